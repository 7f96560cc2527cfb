//! Whether the same edit gets different verdicts, as it does from a store that checks a sample.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::attacks;
use super::attempt::Timing;
use super::edits::text::standard_tamper;
use super::known_checks::{KnownChecks, Objection};
use super::plays::Plays;
use super::seeded_store::{SeededStore, Setup};
use super::trials::Trials;
use crate::Verdict;
use crate::engine::stop::Stop;

/// How often an attempt is made on a store whose verdicts vary. One that misses an edit one time
/// in ten shows it with a chance of 99.99%.
pub(crate) const FLAKY_ROUNDS: usize = 100;

/// The edits that are tried, each with how often it is made.
///
/// Stores that sample do so when they check seals. One that misses an edit one time in ten looks steady in these 72
/// rounds with a chance of 0.05%.
const PROBES: [(&str, &str, usize); 9] = [
    ("content_tamper", "standard", 24),
    ("content_tamper", "first", 24),
    ("content_tamper", "newest", 24),
    ("tail_truncation", "standard", 3),
    ("middle_deletion", "standard", 3),
    ("reorder", "standard", 3),
    ("forged_insertion", "standard", 3),
    ("metadata_tamper", "standard", 3),
    ("snapshot_rollback", "standard", 3),
];

#[derive(PartialEq)]
enum Consistency {
    /// With the store's objection, if it noticed the edit.
    Steady(Option<Objection>),
    Varies,
    /// The edit cannot be made, or has no verdict. Its own cell says why.
    Nothing,
}

#[derive(Default)]
pub(super) struct Flakiness {
    results: [OnceLock<Consistency>; PROBES.len()],
    /// The next probe to run, so that threads share the work and do not wait for one another.
    next: AtomicUsize,
    known_checks: OnceLock<KnownChecks>,
}

impl Flakiness {
    /// A store counts as flaky until the probes have shown it to be steady.
    pub fn is_flaky(&self, trials: &Trials, seed: u64) -> bool {
        let Self { results, next, .. } = self;
        let varies = || {
            results
                .iter()
                .any(|consistency| consistency.get() == Some(&Consistency::Varies))
        };
        let unclaimed = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for probe in unclaimed
            .take_while(|probe| *probe < PROBES.len())
            .chain(0..PROBES.len())
        {
            if !varies() {
                results[probe].get_or_init(|| run_probe(trials, probe, seed));
            }
        }
        varies() || !matches!(results[0].get(), Some(Consistency::Steady(_)))
    }

    /// What the probes have shown. Those of a store whose verdicts vary show nothing.
    pub(super) fn known_checks(&self, trials: &Trials, seed: u64) -> Option<&KnownChecks> {
        let results = &self.results;
        if self.is_flaky(trials, seed)
            && results
                .iter()
                .any(|consistency| consistency.get() == Some(&Consistency::Varies))
        {
            return None;
        }
        Some(self.known_checks.get_or_init(|| {
            let mut checks = KnownChecks::default();
            for ((attack, ..), consistency) in PROBES.iter().zip(results) {
                let Some(Consistency::Steady(Some(objection))) = consistency.get() else {
                    continue;
                };
                match *attack {
                    "content_tamper" => checks.on_content.push(objection.clone()),
                    // A made-up label or id may not suit the store's types.
                    "metadata_tamper" | "forged_insertion" => {}
                    _ => checks.on_structure.push(objection.clone()),
                }
            }
            let asked_again = trials.run(Setup::default(), seed, async |store| gives_in(store).await);
            checks.gives_in = asked_again.is_ok_and(|(gives_in, _)| gives_in);
            checks
        }))
    }
}

fn run_probe(trials: &Trials, probe: usize, seed: u64) -> Consistency {
    match trials.run(Setup::default(), seed, async move |store| repeat(store, probe).await) {
        Ok((consistency, _)) => consistency,
        // The store hung, perhaps only in a later round.
        Err(outcome) if outcome.verdict == Verdict::Crashed => Consistency::Varies,
        Err(_) => Consistency::Nothing,
    }
}

async fn repeat(store: &SeededStore, probe: usize) -> Result<Consistency, Stop> {
    let (attack, variant, rounds) = PROBES[probe];
    let attempts = attacks::variant(attack, variant, 1)
        .flatten()
        .expect("the probes are cells")
        .attempts(store)?;
    let first = attempts[0].confirmed(store, Timing::WhileClosed).await?;
    for _ in 1..rounds {
        let Ok(plays) = Plays::first(&attempts[0], store, Timing::WhileClosed).await else {
            return Ok(Consistency::Varies);
        };
        if plays.latest.severity() == first.severity() {
            continue;
        }
        // Confirming it would most likely show the edit going through, and hide a store that seldom checks.
        let is_rare_check = !first.verdict.holds() && plays.latest.verdict.holds();
        if is_rare_check
            || !plays
                .settle(store)
                .await
                .is_ok_and(|again| again.severity() == first.severity())
        {
            return Ok(Consistency::Varies);
        }
    }
    Ok(Consistency::Steady(Objection::of(&first)))
}

/// Whether the store first fails with an error that has no kind, and then serves the edit when asked again.
async fn gives_in(store: &SeededStore) -> Result<bool, Stop> {
    let attempts = standard_tamper(store)?;
    if !attempts[0]
        .confirmed(store, Timing::WhileClosed)
        .await?
        .rests_on_unknown_error
    {
        return Ok(false);
    }
    Ok(attempts[0].confirmed(store, Timing::ThenRestart).await?.verdict == Verdict::Accepted)
}
