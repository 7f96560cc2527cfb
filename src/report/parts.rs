//! Joins the results of a run that was split over machines.

use std::collections::HashMap;

use mnemotest_catalogue::CATALOGUE;

use crate::{Cell, Results, Verdict};

/// Whether both are set up alike, and no cell is measured twice.
pub(super) fn are_of_one_run(whole: &Results, part: &Results) -> bool {
    let is_part = |results: &Results| results.hunts.is_empty() && results.not_measured.is_none();
    // Every part lists the cells that the adapter has no method for.
    let is_measured_twice = |cell: &Cell| {
        whole
            .cell(&cell.id)
            .is_some_and(|known| known != cell || cell.verdict != Verdict::NotApplicable)
    };
    is_part(whole) && is_part(part) && setup(whole) == setup(part) && !part.cells.iter().any(is_measured_twice)
}

fn setup(results: &Results) -> impl PartialEq {
    // Every field is named, so that whoever adds one must decide whether it belongs here.
    let Results {
        format,
        store,
        edition,
        seed,
        scale,
        records,
        profile,
        cells: _,
        authorization: _,
        only: _,
        hunts: _,
        not_measured: _,
        footprint: _,
    } = results;
    (format, store, edition, seed, scale, records, profile)
}

pub(super) fn join(whole: &mut Results, mut part: Results) {
    part.cells.retain(|cell| whole.cell(&cell.id).is_none());
    whole.cells.extend(part.cells);
    let positions: HashMap<String, usize> = CATALOGUE.cell_ids(whole.edition).zip(0..).collect();
    whole
        .cells
        .sort_by_key(|cell| positions.get(&cell.id).copied().unwrap_or(usize::MAX));
    whole.only = if whole.only.is_empty() || part.only.is_empty() {
        Vec::new()
    } else {
        [&whole.only[..], &part.only].concat()
    };
    if let Some(footprint) = part.footprint {
        whole.footprint.get_or_insert_default().join(footprint);
    }
    whole.authorization.extend(part.authorization);
    whole.authorization.sort();
    whole.authorization.dedup();
}
