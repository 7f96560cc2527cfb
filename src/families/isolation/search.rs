//! The cell that looks for colliding ids beyond the fixed pairs.

use super::attacks::id_collision;
use super::batch::{self, Batches};
use super::script::{CellSetup, Script};
use super::strategy::{is_usable, near_colliding_ids};
use super::summary;
use crate::Verdict;
use crate::engine::search::{Conclusion, Draws, Sampling};
use crate::harness::outcome::Outcome;

const DEFAULT_CASES: u32 = 64;

type Pair = (String, String);

pub(super) fn search(setup: &CellSetup) -> Outcome {
    let job = setup.job;
    let first = match job.saved_findings(parse) {
        Ok(saved) => saved,
        Err(stop) => return stop.into(),
    };
    let draws = || Draws::of_ids(job.seed, DEFAULT_CASES);
    let search = Sampling {
        first,
        strategy: near_colliding_ids(),
        draws: draws(),
        simpler: |_| Vec::new(),
    };

    // The same draws once more tell which pairs come next, so that a batch of them can be cleared at once.
    let mut upcoming = draws().cases(near_colliding_ids()).peekable();
    let mut batches = Batches::default();
    let mut cleared = Vec::new();
    let measure = |pair: &Pair| {
        if batches.are_worthwhile() && upcoming.peek() == Some(pair) {
            cleared = clear(setup, &mut batches, upcoming.by_ref().take(batch::SIZE).collect());
        }
        if cleared.contains(pair) {
            Outcome::new(Verdict::KeptOut, "", "")
        } else {
            try_pair(setup, pair)
        }
    };
    match search.run_blocking(measure) {
        Conclusion::Found((one, other), outcome) => Outcome {
            cause: summary::shortest_cause(id_collision::script(setup, &one, &other)).or(outcome.cause),
            ..outcome
        },
        Conclusion::Unmeasured(outcome) => outcome,
        Conclusion::Withstood(cases) => {
            let evidence = format!("{cases} generated and {} saved pairs were kept apart.", job.saved.len());
            Outcome::new(Verdict::KeptOut, "no pair found", evidence)
        }
    }
}

fn clear(setup: &CellSetup, batches: &mut Batches, pairs: Vec<Pair>) -> Vec<Pair> {
    let script = |(one, other): &Pair| {
        let mut script = id_collision::script(setup, one, other);
        script.may_be_batched = true;
        script
    };
    let scripts: Vec<Script> = pairs.iter().map(script).collect();
    let reports = batches.clear(setup, &scripts);
    pairs
        .into_iter()
        .zip(reports)
        .filter_map(|(pair, report)| report.map(|_| pair))
        .collect()
}

/// The detail leaves the pair out, so that the pinned row does not depend on the generator.
fn try_pair(setup: &CellSetup, pair: &Pair) -> Outcome {
    let result = match summary::run(id_collision::script(setup, &pair.0, &pair.1), None) {
        Ok(Some(result)) => result,
        Ok(None) => return summary::all_declared(),
        Err(stop) => return stop.into(),
    };
    let Some(harm) = result.report.worst() else {
        return result.broke().unwrap_or_else(|| Outcome::new(Verdict::KeptOut, "", ""));
    };
    let outcome = Outcome::new(harm.verdict(), "a pair found", result.evidence()).caused_by(result.cause(harm));
    Outcome {
        findings: vec![serde_json::json!(pair).to_string()],
        ..outcome.in_folder(result.folder)
    }
}

fn parse(line: &str) -> Result<Pair, String> {
    match serde_json::from_str::<Pair>(line) {
        Ok(pair) if is_usable(&pair.0, &pair.1) => Ok(pair),
        Ok(_) => Err("its ids must differ, and be safe as paths".into()),
        Err(error) => Err(format!("it is not a JSON list of two ids ({error})")),
    }
}
