//! Whether one user can reach another's memories through the store's own API.
//!
//! [`suite!`](crate::suite) generates the cells. This module exports the strategy behind
//! `isolation::id_collision::proptest`, for property tests of your own.

mod attacks;
mod confirm;
mod family;
mod findings;
mod fixtures;
mod habits;
mod ids;
mod ledger;
mod payloads;
mod request;
mod rivals;
mod scene;
mod search;
mod stage;
mod strategy;
mod summary;
mod witness;

pub(crate) use family::Isolation;
pub use strategy::near_colliding_ids;
