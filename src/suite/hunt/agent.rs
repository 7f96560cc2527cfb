//! Replays a document that `agent::content_only::wordings` has found.

use crate::{Cell, Suite};

/// Has the agent read one document on a fresh store, with its clean twin and its controls.
///
/// `document` is written as the cell prints it, such as `order 2 in email: homoglyph > split`.
///
/// # Panics
///
/// If the suite does not have the family `agent`.
pub fn replay(suite: &Suite, document: &str) -> Cell {
    let planned = suite.hunt_setting().cell_named("agent::content_only", document);
    suite.cell(&planned.expect("the agent family needs `edition(2)`, and either `ask` or a model"))
}
