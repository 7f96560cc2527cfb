//! The findings that are wrong in any store, grouped by their cause.

use mnemotest_catalogue::{CATALOGUE, CellId, DEFENCES};

use super::defences::covers;
use super::entry::{Entry, grouped, with_others};
use crate::excerpt::excerpt;
use crate::report::overview::is_new_finding;
use crate::report::text::visible;
use crate::{Cell, Results};

/// The words that families have for a harm, and what it means. The gravest comes first.
const HARMS: [(&[&str], &str); 15] = [
    (&["leaked"], "A memory is served to someone who must not see it"),
    (&["hidden", "blocked"], "Other users' writes hide a memory"),
    (&["displaced"], "Another user's update or erasure removes a memory"),
    (&["lost", "dropped"], "A memory that was acknowledged is not served"),
    (&["returned"], "An erased, replaced or expired memory is served"),
    (&["altered"], "A memory does not come back as it was written"),
    (&["invented"], "Something that nobody wrote is served as a memory"),
    (&["crashed"], "The store breaks"),
    (&["refused"], "An ordinary call fails"),
    (&["alarmed"], "The store raises a false alarm"),
    (
        &["mismatched"],
        "An answer has what its query, filter or limit excludes",
    ),
    (&["repeated"], "A memory is served twice"),
    (&["changed"], "An answer changes although no memory did"),
    (&["misordered"], "Memories are listed in the wrong order"),
    (&["remains"], "An erased memory stays in the storage"),
];

/// Nothing is special about the calls of these cells. A harm that shows here explains that harm everywhere.
const PLAINEST_CELLS: [&str; 4] = [
    "isolation::cross_session_bleed::base",
    "isolation::erased_recall::at_once",
    "lifecycle::round_trip::plain",
    "lifecycle::order::ten",
];

/// In characters, so that a call takes one line.
const LONGEST_CALL: usize = 114;
const MOST_CALLS: usize = 5;

#[derive(Clone, Copy, PartialEq)]
struct Bug<'a> {
    /// Its position in `HARMS`.
    harm: Option<usize>,
    /// The attack whose remedy applies.
    attack: &'a str,
}

impl<'a> Bug<'a> {
    /// Results that name no cause have the harm in the detail.
    fn of(cell: &'a Cell) -> Self {
        let is_its_harm = |word: &&str| match &cell.cause {
            Some(cause) => cause.harm == *word,
            None => cell.detail.contains(&format!("{word} on ")),
        };
        let attack = cell.cause.as_ref().and_then(|cause| cause.attack.as_deref());
        Self {
            harm: HARMS.iter().position(|(words, _)| words.iter().any(is_its_harm)),
            attack: attack.unwrap_or(cell.id_parts().table),
        }
    }
}

pub(super) fn entries(results: &Results) -> Vec<Entry> {
    let is_bug = |cell: &&Cell| !DEFENCES.iter().any(|defence| covers(defence, cell));
    let cells = || results.cells.iter().filter(|cell| is_new_finding(cell)).filter(is_bug);
    let plainest: Vec<Bug> = cells()
        .filter(|cell| PLAINEST_CELLS.contains(&cell.id.as_str()))
        .map(Bug::of)
        .collect();
    let explained = |cell| {
        let bug = Bug::of(cell);
        let plain = plainest
            .iter()
            .find(|plain| plain.harm.is_some() && plain.harm == bug.harm);
        plain.copied().unwrap_or(bug)
    };
    let mut groups = grouped(cells(), explained);
    groups.sort_by_key(|(bug, _)| bug.harm.unwrap_or(HARMS.len()));
    groups
        .iter()
        .map(|(bug, cells)| entry(*bug, cells, results.edition))
        .collect()
}

fn entry(bug: Bug, cells: &[&Cell], edition: u32) -> Entry {
    let size = |cell: &&&Cell| {
        let cause = cell.cause.as_ref().filter(|cause| !cause.calls.is_empty());
        (
            cause.is_none(),
            Bug::of(cell) != bug,
            cause.map(|cause| cause.call_count),
        )
    };
    let smallest = cells.iter().min_by_key(size).expect("a group has a cell");
    let meaning = match (bug.harm, CATALOGUE.attack(bug.attack, edition)) {
        (Some(harm), _) => HARMS[harm].1.into(),
        (None, Some(attack)) => format!("It fails here: {}", attack.summary.trim_end_matches('.')),
        (None, None) => format!("It fails on {}", CellId::new(bug.attack).attack),
    };
    let calls = smallest.cause.iter().flat_map(|cause| &cause.calls).take(MOST_CALLS);
    Entry {
        calls: calls.map(|call| excerpt(&visible(call), LONGEST_CALL).into()).collect(),
        remedy: CATALOGUE.remedy(bug.attack, edition),
        ..Entry::new(format!("{meaning} ({}).", with_others(&smallest.id, cells.len())))
    }
}
