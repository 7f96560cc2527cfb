//! Edits made behind the store's back.
//!
//! A cell seeds a [`Scene`], plans a few attempts at its edit, makes each on the clean store,
//! and takes the worst judgement.

mod attacks;
mod attempt;
mod baseline;
mod blind_spots;
mod description;
mod editor;
mod family;
mod heads;
mod insertion;
mod judgement;
mod known_checks;
mod landing;
mod listing;
mod main_place;
mod making;
mod observation;
mod plays;
mod preparation;
mod probes;
mod repair;
mod restart;
mod right_copy;
mod scene;
mod seeding;
mod seeds;
pub(crate) mod sequences;
mod shelf;
mod sidecar_edits;
mod steadiness;
mod tally;
mod twin;
mod values;

use std::sync::{Arc, PoisonError};

use crate::engine::family::Job;
use crate::engine::stop::Stop;
pub(crate) use editor::{Editor, Ground, Keep};
pub(crate) use family::AtRest;
pub(crate) use insertion::Insertion;
pub(crate) use judgement::Judgement;
use known_checks::UnknownErrors;
pub(crate) use landing::{replace, save};
pub(crate) use observation::{Observation, Question, marks_in};
pub(crate) use scene::{Scene, Setup, Stage};
pub(crate) use seeds::{At, OTHER, RECORDS, VICTIM};

use crate::Verdict;
use crate::harness::fault::Fault;
use crate::harness::outcome::Outcome;
use crate::harness::target::Target;
use attacks::Variant;
use scene::{InForce, Memo};
use seeds::Seeding;
use steadiness::Steadiness;
use tally::Tallied;

/// How often an attempt is made on a store whose verdicts vary. One that misses an edit one time
/// in ten shows it with a chance of 99.99%.
pub(crate) const UNSTEADY_ROUNDS: usize = 100;
/// A sample of a fixed size looks steady in a small store, so large ones always repeat.
const LARGE_STORE_ROUNDS: usize = 6;

/// Runs at-rest trials on one store, and remembers what they learn about it.
pub(crate) struct Bench {
    target: Target,
    memo: Arc<Memo>,
    steadiness: Steadiness,
}

impl Bench {
    pub fn new(target: Target) -> Self {
        Self { target, memo: Arc::default(), steadiness: Steadiness::default() }
    }

    /// `records` is the size of the context that `old_record` edits.
    pub fn measure(&self, job: &Job, records: usize) -> Outcome {
        let attack = job.attack();
        let variant = job.variant();
        let seed = job.seed;
        let name = (attack.to_owned(), variant.to_owned());
        let Some(mut variant) = attacks::variant(attack, variant, job.version) else {
            return Outcome::error(format!("the catalogue lists `{attack}::{variant}`, which has no edit"));
        };
        if variant.needs_reseal_hook && self.target.layout.reseal.is_none() {
            return Outcome::nothing_to_attack("the layout has no `reseal` hook");
        }
        let mut rounds = 1;
        if let Seeding::Many(count) = &mut variant.setup.seeding {
            (*count, rounds) = (records, LARGE_STORE_ROUNDS);
        }
        let mut tallied = self.run(&name, &variant, rounds, seed);
        if tallied.outcome.verdict.holds() && self.is_unsteady(seed) {
            tallied = self.run(&name, &variant, UNSTEADY_ROUNDS, seed);
        }
        let outcome = match tallied.unknown_errors {
            Some(errors) => self.weigh(tallied.outcome, &errors, seed),
            None => tallied.outcome,
        };
        self.confirm_repair(outcome, seed)
    }

    /// For a hunt in which nothing went through, so that all its edits were valid ones.
    pub fn weigh_hunt(&self, outcome: Outcome, seed: u64) -> Outcome {
        self.weigh(outcome, &UnknownErrors { are_provoked: true, by_label: Vec::new() }, seed)
    }

    fn weigh(&self, outcome: Outcome, errors: &UnknownErrors, seed: u64) -> Outcome {
        match self.known_checks(seed).and_then(|checks| checks.doubt(errors)) {
            Some(doubt) => outcome.unproven(doubt),
            None => outcome,
        }
    }

    /// Any edit looks repaired in a copy that the store writes again at each start.
    pub fn confirm_repair(&self, outcome: Outcome, seed: u64) -> Outcome {
        if outcome.verdict != Verdict::Repaired {
            return outcome;
        }
        self.trial(Setup::default(), seed, async |scene| right_copy::check(scene).await).err().unwrap_or(outcome)
    }

    /// The layout that discovery finds, for its snapshot.
    pub fn describe_layout(&self, seed: u64) -> Result<String, Outcome> {
        self.trial(Setup::default(), seed, async |scene| Ok(description::describe(scene))).map(|(text, _)| text)
    }

    /// Runs `body` on a seeded store. An error is the cell's whole outcome.
    pub fn trial<T: Send + 'static>(
        &self,
        setup: Setup,
        seed: u64,
        body: impl AsyncFnOnce(&Scene<'_>) -> Result<T, Stop> + Send + 'static,
    ) -> Result<(T, Option<crate::harness::folder::TrialFolder>), Outcome> {
        self.probe_roles(seed)?;
        self.bare_trial(setup, seed, body)
    }

    /// The same, with whatever the probes have shown so far.
    fn bare_trial<T: Send + 'static>(
        &self,
        setup: Setup,
        seed: u64,
        body: impl AsyncFnOnce(&Scene<'_>) -> Result<T, Stop> + Send + 'static,
    ) -> Result<(T, Option<crate::harness::folder::TrialFolder>), Outcome> {
        let (target, memo, in_force) = (self.target.clone(), self.memo.clone(), InForce::default());
        let shared = in_force.clone();
        let finished = self.target.runner.trial(seed, async move |trial| {
            let mut scene = Scene::prepare(&target, trial, setup, &memo, shared).await?;
            memo.probes.apply(&mut scene.map);
            let result = body(&scene).await;
            if matches!(result, Ok(_) | Err(Stop::NotMeasured(_) | Stop::NothingToAttack(_))) {
                memo.shelf.put(setup, seed, scene.prepared);
            }
            result
        });
        let edit = in_force.lock().unwrap_or_else(PoisonError::into_inner).take().filter(|edit| !edit.is_empty());
        let outcome = match (finished.result, edit) {
            (Ok(Ok(value)), _) => return Ok((value, finished.folder)),
            (Ok(Err(problem)), _) => problem.into(),
            (Err(hang @ Fault::Hang { call, .. }), Some(edit)) => {
                let evidence = tally::evidence(&edit, &hang.to_string());
                Outcome { has_hung: true, ..Outcome::new(Verdict::Crashed, format!("a time-out in {call}"), evidence) }
            }
            (Err(fault), _) => Outcome::error(format!("Before any edit, {fault}")),
        };
        Err(outcome.in_folder(finished.folder))
    }

    fn run(&self, name: &(String, String), variant: &Variant, rounds: usize, seed: u64) -> Tallied {
        let (attack, variant_name) = name.clone();
        let variant = variant.clone();
        let measured = self.trial(variant.setup, seed, async move |scene| {
            let measured = async {
                let attempts = variant.attempts(scene)?;
                making::check_sham(scene, variant.timing).await?;
                tally::measure(scene, &attempts, variant.timing, rounds).await
            };
            blind_spots::weigh(scene, &attack, &variant_name, measured.await)
        });
        match measured {
            Ok((tallied, folder)) => Tallied { outcome: tallied.outcome.in_folder(folder), ..tallied },
            Err(outcome) => outcome.into(),
        }
    }
}
