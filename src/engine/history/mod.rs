//! Scripts of ordinary calls, what happened when they were played, and the one model that judges it.
//!
//! An attack writes a [`script::Script`]. [`play`] makes its calls on a new store and records how each
//! ended. [`model`] says what each reader must, may and must not be served after that, and [`judge`]
//! compares the answers. What the model demands depends on the store's [`habits`].

mod answer;
mod cause;
pub(crate) mod cell;
mod coverage;
mod disturb;
pub(crate) mod habits;
mod judge;
mod learn;
mod model;
mod play;
mod record;
pub(crate) mod script;
pub(crate) mod setting;
pub(crate) mod step;
pub(crate) mod texts;
pub(crate) mod visit;
