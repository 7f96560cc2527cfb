//! Helpers for the adapter of a store that embeds its texts: a [`StandIn`] for a model, and a [`Cache`] for a real one.
//!
//! The [guide](crate::guide::adapters#embedders) says when to use which.

mod cache;
mod stand_in;
mod words;

pub use cache::Cache;
pub use stand_in::StandIn;
