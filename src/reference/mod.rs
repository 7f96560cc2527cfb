//! Model stores, against which the attacks are tried. None is a real product, and none stands in for one.

pub mod ledger;
pub mod notebook;
pub mod pipeline;
pub mod retrieval;
