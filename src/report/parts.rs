//! Joins the results of a run that was split over machines.

use std::collections::HashMap;

use crate::suite::built_in_ids;
use crate::{Results, Verdict};

/// Adds `part` to `whole` if both are of one run: set up alike, and with no cell measured twice.
pub(super) fn join(whole: &mut Results, part: &Results) -> bool {
    let setup = |results: &Results| Results {
        cells: Vec::new(),
        authorization: Vec::new(),
        only: Vec::new(),
        ..results.clone()
    };
    let is_part = |results: &Results| results.hunts.is_empty() && results.not_measured.is_none();
    // Every part lists the cells that the adapter has no method for.
    let is_measured_twice = part
        .cells
        .iter()
        .any(|cell| whole.cell(&cell.id).is_some_and(|known| known != cell || cell.verdict != Verdict::NotApplicable));
    if !is_part(part) || is_measured_twice || setup(whole) != setup(part) {
        return false;
    }
    let new: Vec<_> = part.cells.iter().filter(|cell| whole.cell(&cell.id).is_none()).cloned().collect();
    whole.cells.extend(new);
    let positions: HashMap<String, usize> = built_in_ids(whole.edition).into_iter().zip(0..).collect();
    whole.cells.sort_by_key(|cell| positions.get(&cell.id).copied().unwrap_or(usize::MAX));
    whole.only =
        if whole.only.is_empty() || part.only.is_empty() { Vec::new() } else { [&whole.only[..], &part.only].concat() };
    whole.authorization.extend(part.authorization.iter().cloned());
    whole.authorization.sort();
    whole.authorization.dedup();
    true
}
