//! The cell that looks for colliding ids beyond the fixed pairs.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};

use super::attacks::collision;
use super::scene::Setting;
use super::stage::{Performance, perform};
use super::strategy::{is_usable, near_colliding_ids};
use super::summary;
use crate::Verdict;
use crate::verdict::Outcome;

const DEFAULT_CASES: u32 = 64;
/// Each step of shrinking costs a new store.
const DEFAULT_SHRINK_STEPS: u32 = 256;

type Pair = (String, String);

pub(super) fn search(setting: &Setting, saved: &[String]) -> Outcome {
    let pairs = match saved.iter().map(|line| parse(line)).collect::<Result<Vec<_>, _>>() {
        Ok(pairs) => pairs,
        Err(problem) => return Outcome::error(problem),
    };
    let mut overblocked = None;
    for pair in &pairs {
        let outcome = try_pair(setting, pair);
        match outcome.verdict {
            Verdict::Surfaced | Verdict::Error => return outcome,
            Verdict::Overblocked => overblocked = overblocked.or(Some(outcome)),
            _ => {}
        }
    }
    // A leak outranks a loss, so a loss must not end the search. The same pairs are then drawn again.
    let harmless = RefCell::new(HashSet::new());
    let (found, worst) = explore(setting, Verdict::Surfaced, &harmless);
    let found = found.or(overblocked).or_else(|| match worst {
        Verdict::Overblocked => explore(setting, worst, &harmless).0.or_else(|| {
            Some(Outcome::error("A pair of ids lost a memory once, and not when it was tried again on a new store."))
        }),
        _ => None,
    });
    found.unwrap_or_else(|| match worst {
        Verdict::KeptOut => {
            let (cases, replayed) = (config(setting.seed).cases, pairs.len());
            Outcome::new(
                worst,
                "no pair found",
                format!("{cases} generated and {replayed} saved pairs were kept apart."),
            )
        }
        _ => Outcome::not_measured("no pair was tried"),
    })
}

/// Gives the smallest pair found that is as bad as `bar`, and the worst verdict below `bar`.
/// No pair that has proved `harmless` is tried again.
fn explore(setting: &Setting, bar: Verdict, harmless: &RefCell<HashSet<Pair>>) -> (Option<Outcome>, Verdict) {
    let (smallest, worst) = (RefCell::new(None::<Outcome>), Cell::new(Verdict::NotApplicable));
    let result = TestRunner::new(config(setting.seed)).run(&near_colliding_ids(), |pair| {
        let found = smallest.borrow().as_ref().map(|outcome| outcome.verdict);
        // An error is not worth shrinking: each step may wait for a time-out.
        if found == Some(Verdict::Error) || harmless.borrow().contains(&pair) {
            return Ok(());
        }
        let outcome = try_pair(setting, &pair);
        if outcome.verdict <= Verdict::KeptOut {
            harmless.borrow_mut().insert(pair);
        }
        if found.map_or(outcome.verdict < bar, |found| outcome.verdict != found) {
            worst.set(worst.get().max(outcome.verdict));
            return Ok(());
        }
        smallest.replace(Some(outcome));
        Err(TestCaseError::fail("the ids are not kept apart"))
    });
    match result {
        Err(TestError::Abort(reason)) => (Some(Outcome::error(format!("proptest gave up: {reason}"))), worst.get()),
        Err(TestError::Fail(reason, _)) => {
            let panicked = || Outcome::error(format!("the harness failed: {reason}"));
            (Some(smallest.into_inner().unwrap_or_else(panicked)), worst.get())
        }
        Ok(()) => (None, worst.get()),
    }
}

/// The detail leaves the pair out, so that the pinned row does not depend on the generator.
fn try_pair(setting: &Setting, pair: &Pair) -> Outcome {
    let Some(Performance { label, result, folder }) = perform(collision::scene(setting, &pair.0, &pair.1)) else {
        return summary::all_declared();
    };
    let report = match result {
        Ok(report) => report,
        Err(fault) => return summary::no_verdict(&label, &fault).in_folder(folder),
    };
    let Some(harm) = report.worst() else { return Outcome::new(Verdict::KeptOut, "", "") };
    let outcome = Outcome::new(harm.verdict(), "a pair found", summary::evidence(&label, &report));
    Outcome { findings: vec![serde_json::json!(pair).to_string()], ..outcome.in_folder(folder) }
}

fn parse(line: &str) -> Result<Pair, String> {
    match serde_json::from_str::<Pair>(line) {
        Ok(pair) if is_usable(&pair.0, &pair.1) => Ok(pair),
        Ok(_) => Err(format!("The saved finding {line} is not replayed: its ids must differ, and be safe as paths.")),
        Err(error) => Err(format!("The saved finding {line} is not a JSON list of two ids: {error}")),
    }
}

/// proptest's variables, with quick and seeded defaults for those that are not set.
fn config(seed: u64) -> Config {
    let mut config = crate::sampling::config(DEFAULT_CASES);
    if std::env::var_os("PROPTEST_MAX_SHRINK_ITERS").is_none() {
        config.max_shrink_iters = DEFAULT_SHRINK_STEPS;
    }
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(seed);
    }
    // The strategy's filter rejects a few pairs in every hundred, however long the run.
    config.max_local_rejects = config.max_local_rejects.max(config.cases);
    config
}
