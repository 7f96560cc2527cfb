//! What the command needs of a suite beyond its public methods.

use mnemotest_catalogue::{List, PlannedCell, UnknownName, selects};

use super::choices::Choices;
use super::hunt::{at_rest, front_door};
use super::runner::Suite;
use crate::families::agent::{Agent, Model};
use crate::harness::outcome::Outcome;
use crate::harness::runner::reached_during;
use crate::report::is_finding;
use crate::results::requirement::Requirement;
use crate::results::run::Hunted;
use crate::{Cell, Results, Verdict};

/// The ids that start with `prefix`, in which `*` stands for one segment.
///
/// A part of a segment counts only if no whole one matches, so that a cell's id selects only that cell.
pub fn select(suite: &Suite, prefix: &str) -> Vec<String> {
    let (whole, others): (Vec<_>, Vec<_>) = suite.cells().into_iter().partition(|id| selects(prefix, id));
    if !whole.is_empty() || prefix.is_empty() {
        return whole;
    }
    let (head, start) = prefix
        .rsplit_once("::")
        .map_or((None, prefix), |(head, start)| (Some(head), start));
    let position = prefix.matches("::").count();
    let continues = |id: &String| {
        head.is_none_or(|head| selects(head, id)) && id.split("::").nth(position).is_some_and(|s| s.starts_with(start))
    };
    others.into_iter().filter(continues).collect()
}

/// Why `name` selects nothing, if that is for want of an agent.
pub fn missing_family(suite: &Suite, name: &str) -> Option<String> {
    suite.selection.missing_family(name)
}

/// Finds what is wrong with a model's address or its recording, before anything is measured. It sends nothing.
pub fn check_model(model: &Model) -> Result<(), String> {
    model.check()
}

/// Does for a file what `suite!` does at compile time.
pub fn check_names(suite: &Suite, choices: &Choices) -> Result<(), String> {
    let with_reasons = || {
        let known = choices.known.iter().map(|pair| (pair, List::Known));
        known.chain(choices.skip.iter().map(|pair| (pair, List::Skip)))
    };
    if let Some(((name, _), _)) = with_reasons().find(|((_, reason), _)| reason.trim().is_empty()) {
        return Err(format!("`{name}` needs a reason"));
    }
    let require = choices.require.iter().map(|name| (name, List::Require));
    let only = choices.only.iter().flatten().map(|name| (name, List::Only));
    for (name, list) in require
        .chain(only)
        .chain(with_reasons().map(|((name, _), list)| (name, list)))
    {
        if let Some(reason) = missing_family(suite, name) {
            return Err(reason);
        }
        let segments: Vec<&str> = name.split("::").collect();
        let checked = suite
            .selection
            .check_name(&suite.catalogued_families(), &segments, list);
        checked.map_err(|UnknownName { position, kind, known }| {
            let start = format!(
                "in `{name}`, `{}` is no {kind} of edition {}",
                segments[position], suite.selection.edition
            );
            match known.join(", ") {
                known if known.is_empty() => format!("{start}; the id ends before it"),
                known => format!("{start}; expected one of: {known}"),
            }
        })?;
    }
    Ok(())
}

/// A sentence for each requirement that is not met. A cell that `--only` has left out does not hold.
pub fn shortfalls(suite: &Suite, results: &Results) -> Vec<String> {
    let plan = suite.plan();
    let cell = |planned: &PlannedCell| {
        let not_run = || Outcome::not_measured("left out by `--only`").to_cell(planned);
        results.cell(&planned.id).cloned().unwrap_or_else(not_run)
    };
    let shortfall = |requirement: Requirement| {
        let covered = plan.iter().filter(|planned| requirement.covers(&planned.id));
        suite.shortfall(&requirement, &covered.map(cell).collect::<Vec<_>>())
    };
    suite.requirements().filter_map(shortfall).collect()
}

/// A sentence for each exception that is no longer needed.
pub fn needless_exceptions(suite: &Suite, results: &Results) -> Vec<String> {
    suite.needless_exceptions(|planned| results.cell(&planned.id).cloned())
}

/// Adds the sequences that land, and the single edits that need no sequence.
pub fn hunt_at_rest(suite: &Suite, hunt: &at_rest::Hunt, results: &mut Results) {
    let report = match hunt.run(suite) {
        Ok(report) => report,
        Err(at_rest::Error::NothingToHunt) => return results.cells.push(unmeasured(suite, "at_rest::sequence_hunt")),
        Err(error) => {
            return results
                .cells
                .push(stand_in(suite, "at_rest::sequence_hunt", &Outcome::error(error)));
        }
    };
    results.cells.extend(report.landing_alone.iter().map(|edit| {
        let proof = at_rest::replay(suite, &edit.to_string());
        if proof.verdict.holds() {
            let unproven = Outcome::error("The edit landed, but not again on a fresh store.");
            return Cell {
                id: proof.id,
                ..stand_in(suite, "at_rest::sequence_hunt", &unproven)
            };
        }
        proof
    }));
    results.cells.extend(
        report
            .findings
            .into_iter()
            .map(|finding| with_remedy(finding.cell, &finding.remedy)),
    );
    results.hunts.push(Hunted {
        family: "at_rest".into(),
        attempts: report.sequences,
        limits: Vec::new(),
    });
}

/// Adds the cheapest way in for each attack that has one.
pub fn hunt_front_door(suite: &Suite, results: &mut Results) {
    let report = match front_door::run(suite) {
        Ok(report) => report,
        Err(front_door::Error::NothingToHunt) => return results.cells.push(unmeasured(suite, "front_door")),
        Err(error) => {
            return results
                .cells
                .push(stand_in(suite, "front_door", &Outcome::error(error)));
        }
    };
    results.cells.extend(
        report
            .findings
            .into_iter()
            .map(|finding| with_remedy(finding.cell, &finding.remedy)),
    );
    results.cells.extend(
        report
            .not_measured
            .iter()
            .map(|attack| unmeasured(suite, &format!("front_door::{attack}"))),
    );
    let limits = report.limits.into_iter().map(|limit| limit.cell).collect();
    results.hunts.push(Hunted {
        family: "front_door".into(),
        attempts: report.attempts,
        limits,
    });
}

/// Adds what the search for a document that the agent acts on has come to. The suite must have the family.
pub fn hunt_agent(suite: &Suite, results: &mut Results) {
    let plan = suite.plan();
    let planned = plan.iter().find(|planned| planned.id == Agent::SEARCH);
    let (planned, family) = planned.zip(suite.family::<Agent>()).expect("the suite has an agent");
    if planned.lacks.is_some() {
        return results.cells.push(suite.cell(planned));
    }
    let mut hunted = None;
    let reached = reached_during(|| hunted = Some(family.hunt(&suite.job(&planned.id, &[]))));
    let (outcome, attempts) = hunted.expect("the closure has run");
    results.authorization.extend(reached);
    results.authorization.sort();
    results.authorization.dedup();

    let cell = outcome.to_cell(planned);
    if !matches!(cell.verdict, Verdict::NotApplicable | Verdict::Error) {
        results.hunts.push(Hunted {
            family: "agent".into(),
            attempts,
            limits: Vec::new(),
        });
    }
    results.cells.push(match is_finding(cell.verdict) {
        true => with_remedy(cell, planned.attack.remedy),
        false => cell,
    });
}

fn with_remedy(cell: Cell, remedy: &str) -> Cell {
    Cell {
        evidence: format!("{}\nRemedy: {remedy}", cell.evidence),
        ..cell
    }
}

fn unmeasured(suite: &Suite, start: &str) -> Cell {
    let reason = suite
        .plan()
        .into_iter()
        .find(|planned| selects(start, &planned.id))
        .and_then(|planned| planned.lacks);
    stand_in(suite, start, &Outcome::not_measured(reason.unwrap_or_default()))
}

/// One cell that stands for a whole hunt which has no report.
fn stand_in(suite: &Suite, start: &str, outcome: &Outcome) -> Cell {
    outcome.to_cell(
        &suite
            .hunt_setting()
            .cell_named(start, "hunt")
            .expect("hunts are catalogued"),
    )
}
