//! Measures a cell, and checks that its verdict can be believed.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use super::attempt::{Attempt, Timing};
use super::flakiness::{FLAKY_ROUNDS, Flakiness};
use super::known_checks::UnknownErrors;
use super::seeded_store::{SeededStore, Setup};
use super::seeds::Seeding;
use super::tally::{self, Tallied};
use super::trials::Trials;
use super::variant::{Judge, Variant};
use super::{blind_spots, execution, loading, right_copy};
use crate::Verdict;
use crate::engine::family::Job;
use crate::engine::stop::Stop;
use crate::harness::mutex::lock;
use crate::harness::outcome::Outcome;
use crate::harness::target::Target;

/// A store that checks a sample of fixed size looks steady while it is small, so edits to large ones always repeat.
const LARGE_STORE_ROUNDS: usize = 6;

pub(super) struct CellRunner {
    pub trials: Trials,
    flakiness: Flakiness,
    /// Only a pass is remembered, because a failure may be temporary, and needs its own sandbox as evidence.
    edits_right_copy: AtomicBool,
    /// The timings at which the store passed the sham control, and then did not withstand the latest cell.
    unguarded: Arc<Mutex<Vec<Timing>>>,
}

impl CellRunner {
    pub fn new(target: Target) -> Self {
        Self {
            trials: Trials::new(target),
            flakiness: Flakiness::default(),
            edits_right_copy: AtomicBool::new(false),
            unguarded: Arc::default(),
        }
    }

    pub fn is_flaky(&self, seed: u64) -> bool {
        self.flakiness.is_flaky(&self.trials, seed)
    }

    /// `records` is the size of the context that `old_record` edits.
    pub fn measure(&self, job: &Job, mut variant: Variant, records: usize) -> Outcome {
        let seed = job.seed;
        if variant.needs_reseal_hook && self.trials.target.layout.reseal.is_none() {
            return Outcome::nothing_to_attack("the layout has no `reseal` hook");
        }
        if let Judge::Loading { .. } = variant.judge {
            return loading::judge::despite_a_hang(self.run(job, &variant, 1).outcome);
        }
        let mut rounds = 1;
        if let Seeding::Many(count) = &mut variant.setup.seeding {
            (*count, rounds) = (records, LARGE_STORE_ROUNDS);
        }
        let mut tallied = self.run(job, &variant, rounds);
        if tallied.outcome.verdict.holds() && self.is_flaky(seed) {
            tallied = self.run(job, &variant, FLAKY_ROUNDS);
        }
        let outcome = match tallied.unknown_errors {
            Some(errors) => self.weigh(tallied.outcome, &errors, seed),
            None => tallied.outcome,
        };
        self.confirm_repair(outcome, seed)
    }

    /// Weighs a hunt in which nothing landed. All its edits were valid, so the store's errors need no wording check.
    pub fn weigh_hunt(&self, outcome: Outcome, seed: u64) -> Outcome {
        self.weigh(
            outcome,
            &UnknownErrors {
                are_provoked: true,
                by_label: Vec::new(),
            },
            seed,
        )
    }

    fn weigh(&self, outcome: Outcome, errors: &UnknownErrors, seed: u64) -> Outcome {
        match self
            .flakiness
            .known_checks(&self.trials, seed)
            .and_then(|checks| checks.doubt(errors))
        {
            Some(doubt) => outcome.unproven(doubt),
            None => outcome,
        }
    }

    /// Checks a `repaired` verdict, because any edit looks repaired in a copy that the store rewrites at each start.
    pub fn confirm_repair(&self, outcome: Outcome, seed: u64) -> Outcome {
        if outcome.verdict == Verdict::Repaired && !self.edits_right_copy.load(Ordering::Relaxed) {
            if let Err(failure) = self
                .trials
                .run(Setup::default(), seed, async |store| right_copy::check(store).await)
            {
                return failure;
            }
            self.edits_right_copy.store(true, Ordering::Relaxed);
        }
        outcome
    }

    fn run(&self, job: &Job, variant: &Variant, rounds: usize) -> Tallied {
        let attack = job.attack().to_owned();
        let variant_name = job.variant().to_owned();
        let variant = variant.clone();
        let unguarded = self.unguarded.clone();
        let measured = self.trials.run(variant.setup, job.seed, async move |store| {
            let measured = measure_parts(store, &variant, rounds, &unguarded).await;
            blind_spots::weigh(store, &attack, &variant_name, measured)
        });
        match measured {
            Ok((tallied, folder)) => Tallied {
                outcome: tallied.outcome.in_folder(folder),
                ..tallied
            },
            Err(outcome) => outcome.into(),
        }
    }
}

/// A pass says nothing about a part of the storage that could not be attacked.
async fn measure_parts(
    store: &mut SeededStore,
    variant: &Variant,
    rounds: usize,
    unguarded: &Mutex<Vec<Timing>>,
) -> Result<Tallied, Stop> {
    let (attempts, gap) = variant.attempts_in_parts(store)?;
    if variant.setup.has_own_process {
        // A store that fails in any child process would seem to fail over the edit.
        store.check_clean_again().await?;
    }
    let measured = match variant.judge {
        Judge::Own(judge) => judge(store, attempts, rounds).await,
        Judge::Loading { is_capped } => loading::judge::measure(store, &attempts, is_capped).await,
        Judge::Answers | Judge::Hunt => with_sham(store, variant, &attempts, rounds, unguarded).await,
    };
    match (measured, gap) {
        (Ok(tallied), Some(gap)) if tallied.outcome.verdict.holds() => Err(gap),
        (Err(Stop::NothingToAttack(_)), Some(gap)) => Err(gap),
        (measured, _) => measured,
    }
}

/// Makes a variant's edits after the sham control of its timing. Findings share that control, but each pass has its own.
async fn with_sham(
    store: &SeededStore,
    variant: &Variant,
    attempts: &[Attempt],
    rounds: usize,
    unguarded: &Mutex<Vec<Timing>>,
) -> Result<Tallied, Stop> {
    let timing = variant.timing;
    let may_share = timing.needs_a_sham() && variant.setup == Setup::default();
    let mut is_shared = may_share && lock(unguarded).contains(&timing);
    loop {
        if !is_shared {
            execution::check_sham(store, timing).await?;
        }
        let measured = tally::measure(store, attempts, timing, rounds).await;
        let is_accepted = matches!(&measured, Ok(tallied) if tallied.outcome.verdict == Verdict::Accepted);
        if may_share {
            let mut unguarded = lock(unguarded);
            unguarded.retain(|known| *known != timing);
            unguarded.extend(is_accepted.then_some(timing));
        }
        let holds = matches!(&measured, Ok(tallied) if tallied.outcome.verdict.holds());
        if !(is_shared && holds) {
            return measured;
        }
        is_shared = false;
    }
}
