//! Searches over sequences of edits, genuine writes, erasures, restarts and rollbacks.

mod finding;
mod hunt;
mod hunter;
mod moves;
mod search;
mod state;
mod state_cache;

pub use finding::Finding;
pub(crate) use hunt::replay;
pub use hunt::{Error, Hunt, Report};
pub(super) use hunter::{measure, measure_in};
pub use moves::{Move, Sequence, UnknownMove};
