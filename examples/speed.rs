//! Our side of the benchmark in `examples/bench/speed`. It prints how much was done, and what that took, as JSON.

use std::time::Instant;

use mnemotest::hunt::at_rest::Hunt;
use mnemotest::reference::ledger::{CAPABILITIES, Ledger, TipInStore, Witnessed};
use mnemotest::reference::notebook::{self, Notebook};
use mnemotest::reference::retrieval::{self, Defended};
use mnemotest::{Cell, Suite, Verdict};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str =
    "usage: speed JOBS (sequences | lifecycle | edits CELL... | records COUNT | front-door SCALE [PART_OF_ID...])";

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let ledger = || Suite::adapter::<Ledger<Witnessed>>(CAPABILITIES);
    let started = Instant::now();
    let count = match arguments[..] {
        [jobs, "sequences"] => sequences(&ledger().jobs(jobs.parse()?))?,
        [jobs, "edits", ref cells @ ..] => edits(&ledger().jobs(jobs.parse()?), cells)?,
        [jobs, "records", count] => {
            // The witnessed model checks its whole chain on each write, so its own time is quadratic.
            let suite = Suite::adapter::<Ledger<TipInStore>>(CAPABILITIES).records(count.parse()?);
            edits(&suite.jobs(jobs.parse()?), &["at_rest::*::old_record"])?
        }
        [jobs, "front-door", scale, ref parts @ ..] => trials(
            &Suite::adapter::<Defended>(retrieval::CAPABILITIES)
                .jobs(jobs.parse()?)
                .scale(scale.parse()?),
            parts,
        )?,
        [jobs, "lifecycle"] => lifecycle(
            &Suite::adapter::<Notebook>(notebook::CAPABILITIES)
                .edition(2)
                .jobs(jobs.parse()?),
        )?,
        _ => return Err(USAGE.into()),
    };
    let seconds = started.elapsed().as_secs_f64();
    println!(
        "{}",
        serde_json::json!({ "count": count, "seconds": seconds, "peak_kibibytes": peak_kibibytes() })
    );
    Ok(())
}

fn sequences(suite: &Suite) -> Result<usize> {
    let report = Hunt::new().depth(3).samples(0).run(suite)?;
    if !report.findings.is_empty() || !report.landing_alone.is_empty() {
        return Err(format!("the witnessed model did not hold, so the search was cut short: {report:?}").into());
    }
    Ok(report.sequences)
}

fn edits(suite: &Suite, patterns: &[&str]) -> Result<usize> {
    let cells = suite.run(patterns).cells;
    match cells.iter().find(|cell| cell.verdict != Verdict::Rejected) {
        Some(cell) => Err(format!("the model did not reject an edit: {cell:?}").into()),
        None => Ok(cells.len()),
    }
}

fn lifecycle(suite: &Suite) -> Result<usize> {
    let cells = suite.run(&["lifecycle", "durability"]).cells;
    match cells
        .iter()
        .find(|cell| ![Verdict::Held, Verdict::NotApplicable].contains(&cell.verdict))
    {
        Some(cell) => Err(format!("the model did not hold, so a cell was cut short: {cell:?}").into()),
        None => Ok(cells.iter().filter(|cell| cell.verdict.holds()).count()),
    }
}

/// A trial is one fixture, on one channel, under one mutation.
fn trials(suite: &Suite, parts: &[&str]) -> Result<usize> {
    // How many fixtures a `chains` cell plays depends on when a chain lands, and is not in the results.
    let is_wanted = |id: &&str| {
        id.starts_with("front_door::") && !id.ends_with("::chains") && parts.iter().all(|part| id.contains(part))
    };
    let ids = suite.cells();
    let ids: Vec<&str> = ids.iter().map(String::as_str).filter(is_wanted).collect();
    if ids.is_empty() {
        return Err(format!("no front-door cell has {parts:?} in its id").into());
    }
    let mut trials = 0;
    for cell in suite.run(&ids).cells {
        match cell.verdict {
            Verdict::KeptOut | Verdict::Overblocked | Verdict::Surfaced => trials += fixtures(&cell)?,
            Verdict::NotApplicable => {}
            _ => return Err(format!("a cell has no verdict: {cell:?}").into()),
        }
    }
    Ok(trials)
}

/// A detail starts as `3 of 5` does.
fn fixtures(cell: &Cell) -> Result<usize> {
    let count = cell
        .detail
        .split([' ', ','])
        .nth(2)
        .and_then(|count| count.parse().ok());
    count.ok_or_else(|| format!("a cell does not count its fixtures: {cell:?}").into())
}

/// The figure that a parent gets from `wait4` is never below the parent's own.
fn peak_kibibytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))?
        .split_whitespace()
        .next()?
        .parse()
        .ok()
}
