//! What the command needs of a suite beyond its public methods.

use super::Suite;
use super::plan::selects;
use crate::{Cell, Results};

/// The ids that start with `prefix`, in which `*` stands for one segment.
///
/// Whole segments come first, so that the id of one cell never selects a longer-named neighbour too.
pub fn select(suite: &Suite, prefix: &str) -> Vec<String> {
    let (whole, others): (Vec<_>, Vec<_>) = suite.cells().into_iter().partition(|id| selects(prefix, id));
    if !whole.is_empty() || prefix.is_empty() {
        return whole;
    }
    let (head, start) = prefix.rsplit_once("::").map_or((None, prefix), |(head, start)| (Some(head), start));
    let position = prefix.matches("::").count();
    let continues = |id: &String| {
        head.is_none_or(|head| selects(head, id)) && id.split("::").nth(position).is_some_and(|s| s.starts_with(start))
    };
    others.into_iter().filter(continues).collect()
}

/// Measures the cells with these ids, and shows each to `on_cell` as it is finished.
pub fn run_observed(suite: &Suite, ids: &[String], on_cell: &(dyn Fn(&Cell) + Sync)) -> Results {
    suite.run_observed(&ids.iter().map(String::as_str).collect::<Vec<_>>(), on_cell)
}
