//! Replays a sequence that `lifecycle::sequences::generated` has found.

use crate::{Cell, Suite};

/// Plays one sequence on a fresh store, and compares every answer with the model.
///
/// `sequence` is written as the cell prints it, such as `write alice 1, erase alice 1, restart`. Its
/// actions are `write`, `write_expiring`, `update` and `erase` with an owner and a number, `erase_all`
/// with an owner, and `read`, `restart`, `maintain` and `expire`. The owners are `alice` and `bruno`.
///
/// # Panics
///
/// If the suite is not that of a store in edition 2 or later.
pub fn replay(suite: &Suite, sequence: &str) -> Cell {
    let planned = suite.hunt_setting().cell_named("lifecycle::sequences", sequence);
    let planned = planned.expect("the lifecycle family needs the suite of a store, and `edition(2)`");
    suite.outcome(&planned, &[]).to_cell(&planned)
}
