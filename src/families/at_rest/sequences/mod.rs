//! Searches over sequences of edits, genuine writes, erasures, restarts and rollbacks.

mod atlas;
mod finding;
mod hunt;
mod moves;
mod quarry;
mod search;
mod state;

pub use finding::Finding;
pub(crate) use hunt::replay;
pub use hunt::{Error, Hunt, Report};
pub use moves::{Move, Sequence, UnknownMove};
pub(super) use quarry::measure;
