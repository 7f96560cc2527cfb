//! What a failing test says, a function per situation.

use std::path::Path;

use super::home::Home;
use crate::{Cell, Verdict};

fn accept(home: &Home) -> String {
    format!("{}, and read the snapshots", home.how_to_update())
}

/// The command and the pytest plugin show the summary by themselves, however its test ends.
fn unless_shown(home: &Home, summary: &str) -> String {
    match home {
        Home::Crate(_) => format!("{summary}\n"),
        Home::Folder(_) => String::new(),
    }
}

pub(super) fn no_verdict(id: &str, evidence: &str) -> String {
    format!("{id} has no verdict.\n\n{evidence}\n\nNext: fix the adapter or its layout. This cannot be pinned.")
}

pub(super) fn not_pinned(home: &Home, cell: &Cell, remedy: &str) -> String {
    let accept = accept(home);
    format!(
        "{} is {}, and is not pinned yet.\n\n{}Next: {accept}.",
        cell.id,
        verdict(cell),
        explanation(cell, remedy)
    )
}

pub(super) fn changed(home: &Home, cell: &Cell, pinned: &str, remedy: &str) -> String {
    let accept = accept(home);
    let pinned = pinned.split_whitespace().skip(1).collect::<Vec<_>>().join(" ");
    format!(
        "{} is now {}, but the snapshot says: {pinned}\n\n{}Next: fix the store, or if this is meant, {accept}.",
        cell.id,
        verdict(cell),
        explanation(cell, remedy)
    )
}

pub(super) fn required(cell: &Cell, requirement: &str, remedy: &str) -> String {
    let too_late = match cell.verdict.holds() {
        true if cell.unproven => " beyond doubt",
        true => " on read",
        false => "",
    };
    format!(
        "{} is {}, but `require: [{requirement}]` says that it must hold{too_late}.\n\n{}\
         Next: fix the store, or change `require`. Accepting a snapshot does not help.",
        cell.id,
        verdict(cell),
        explanation(cell, remedy)
    )
}

pub(super) fn requirements_unmet(unmet: &[String]) -> String {
    let lines = unmet.join("\n");
    format!("{lines}\n\nNext: fix the store or the adapter, or require less. What is not measured does not hold.")
}

pub(super) fn first_run(home: &Home, id: &str) -> String {
    let accept = accept(home);
    format!(
        "{id} is not pinned yet. Other tests that have no snapshot let this one speak for them.\n\n\
         Next: read what the test `summary` prints, then {accept}."
    )
}

pub(super) fn summary_differs(home: &Home, summary: &str, is_new: bool) -> String {
    let summary = unless_shown(home, summary);
    let accept = accept(home);
    let evidence = home.how_to_see_evidence();
    let state = if is_new { "is not pinned yet" } else { "has changed" };
    format!("The summary {state}.\n\n{summary}{evidence}\nNext: fix the store, or to pin what it does now, {accept}.")
}

pub(super) fn summary_has_errors(home: &Home, summary: &str) -> String {
    let summary = unless_shown(home, summary);
    format!(
        "Some cells have no verdict.\n\n{summary}Next: fix the adapter, or `skip` those cells. This cannot be pinned."
    )
}

/// The first line of a message, for a run in which many tests fail.
pub(super) fn shortened(message: &str) -> String {
    format!(
        "{} Run this test alone for the rest.",
        message.lines().next().unwrap_or_default()
    )
}

pub(super) fn stale(home: &Home, id: &str, difference: &str) -> String {
    let accept = accept(home);
    format!(
        "The snapshot of {id} is missing, or does not describe this suite and store.\n\n{difference}Next: {accept}."
    )
}

pub(super) fn capabilities(place: &str, declared: &[&str], implemented: &[&str]) -> String {
    let missing = declared.iter().filter(|name| !implemented.contains(name));
    let unlisted = implemented.iter().filter(|name| !declared.contains(name));
    let mut text = String::new();
    text.extend(missing.map(|name| format!("`has` lists `{name}`, but the adapter does not implement it.\n")));
    text.extend(unlisted.map(|name| format!("The adapter implements `{name}`, but `has` leaves it out.\n")));
    format!("{text}\nNext: at {place}, write `has: [{}]`.", implemented.join(", "))
}

pub(super) fn unusable_file(path: &Path, error: &std::io::Error) -> String {
    format!("{} cannot be used: {error}", path.display())
}

pub(super) fn kept(folder: &Path) -> String {
    format!("\nThe sandbox is kept at {}", folder.display())
}

fn verdict(cell: &Cell) -> String {
    match cell.detail.as_str() {
        "" => format!("`{}`", cell.verdict),
        detail => format!("`{}` ({detail})", cell.verdict),
    }
}

pub(super) fn explanation(cell: &Cell, remedy: &str) -> String {
    let needs_remedy = !cell.verdict.holds() && cell.verdict != Verdict::NotApplicable && !remedy.is_empty();
    let remedy = if needs_remedy {
        format!("Remedy: {remedy}")
    } else {
        String::new()
    };
    [cell.evidence.as_str(), &remedy]
        .iter()
        .filter(|part| !part.is_empty())
        .map(|part| format!("{part}\n\n"))
        .collect()
}
