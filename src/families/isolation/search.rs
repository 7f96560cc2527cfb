//! The cell that looks for colliding ids beyond the fixed pairs.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::attacks::collision;
use super::scene::Setting;
use super::strategy::{is_usable, near_colliding_ids};
use super::summary;
use crate::Verdict;
use crate::harness::outcome::Outcome;
use crate::harness::search;

const DEFAULT_CASES: u32 = 64;
/// Each step of shrinking costs a new store.
const DEFAULT_SHRINK_STEPS: u32 = 256;

type Pair = (String, String);
/// The pairs that did no harm, each with its outcome if that was only because the store broke on it.
type Harmless = BTreeMap<Pair, Option<Outcome>>;

pub(super) fn search(setting: &Setting, saved: &[String]) -> Outcome {
    let pairs = match saved.iter().map(|line| parse(line)).collect::<Result<Vec<_>, _>>() {
        Ok(pairs) => pairs,
        Err(problem) => return Outcome::error(problem),
    };
    let mut overblocked = None;
    let mut unmeasured = None;
    for pair in &pairs {
        let outcome = try_pair(setting, pair);
        match outcome.verdict {
            Verdict::Surfaced | Verdict::Error => return outcome,
            Verdict::Overblocked => overblocked = overblocked.or(Some(outcome)),
            Verdict::NotApplicable if !outcome.nothing_to_attack => unmeasured = Some(outcome),
            _ => {}
        }
    }
    // A leak outranks a loss, so a loss must not end the search. The same pairs are then drawn again.
    let harmless = RefCell::default();
    let (found, worst) = explore(setting, Verdict::Surfaced, &harmless);
    let found = found.or(overblocked).or_else(|| match worst {
        Verdict::Overblocked => explore(setting, worst, &harmless).0.or_else(|| {
            Some(Outcome::error("A pair of ids lost a memory, and not when it was tried again on new stores."))
        }),
        _ => None,
    });
    let unmeasured = unmeasured.or_else(|| harmless.into_inner().into_values().flatten().next());
    found.or(unmeasured).unwrap_or_else(|| match worst {
        Verdict::KeptOut => {
            let cases = config(setting.seed).cases;
            let evidence = format!("{cases} generated and {} saved pairs were kept apart.", pairs.len());
            Outcome::new(worst, "no pair found", evidence)
        }
        _ => Outcome::not_measured("no pair was tried"),
    })
}

/// Gives the smallest pair found that is as bad as `bar`, and the worst verdict below `bar`.
/// No pair that has proved `harmless` is tried again.
fn explore(setting: &Setting, bar: Verdict, harmless: &RefCell<Harmless>) -> (Option<Outcome>, Verdict) {
    let smallest = RefCell::new(None::<Outcome>);
    let worst = Cell::new(Verdict::NotApplicable);
    let falls = |pair: Pair| {
        let found = smallest.borrow().as_ref().map(|outcome| outcome.verdict);
        // An error is not worth shrinking: each step may wait for a time-out.
        if found == Some(Verdict::Error) || harmless.borrow().contains_key(&pair) {
            return false;
        }
        let outcome = try_pair(setting, &pair);
        let verdict = outcome.verdict;
        if found.map_or(verdict >= bar, |found| verdict == found) {
            smallest.replace(Some(outcome));
            return true;
        }
        worst.set(worst.get().max(verdict));
        if verdict <= Verdict::KeptOut {
            let is_unmeasured = verdict == Verdict::NotApplicable && !outcome.nothing_to_attack;
            harmless.borrow_mut().insert(pair, is_unmeasured.then_some(outcome));
        }
        false
    };
    match search::search(&mut TestRunner::new(config(setting.seed)), &near_colliding_ids(), falls) {
        Ok(()) => (smallest.into_inner(), worst.get()),
        Err(problem) => (Some(Outcome::error(problem)), worst.get()),
    }
}

/// The outcome is confirmed, so a call that fails by chance cannot steer the search.
/// The detail leaves the pair out, so that the pinned row does not depend on the generator.
fn try_pair(setting: &Setting, pair: &Pair) -> Outcome {
    let performance = match summary::perform(collision::scene(setting, &pair.0, &pair.1)) {
        Ok(Some(performance)) => performance,
        Ok(None) => return summary::all_declared(),
        Err(stop) => return stop.into(),
    };
    let Some(harm) = performance.report.worst() else {
        return performance.broke().unwrap_or_else(|| Outcome::new(Verdict::KeptOut, "", ""));
    };
    let outcome = Outcome::new(harm.verdict(), "a pair found", performance.evidence());
    Outcome { findings: vec![serde_json::json!(pair).to_string()], ..outcome.in_folder(performance.folder) }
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
    let mut config = search::config(DEFAULT_CASES);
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
