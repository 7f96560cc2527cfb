//! Model stores. None is a product, and none measures one.

pub mod ledger;
pub mod notebook;
pub mod pipeline;
pub mod retrieval;
