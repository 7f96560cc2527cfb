//! Whether one user can reach another's memories through the store's own API.
//!
//! [`suite!`](crate::suite) generates the cells. This module exports the strategy behind
//! `isolation::id_collision::proptest`, for property tests of your own.

mod attacks;
mod batch;
mod behaviour;
mod cause;
mod confirm;
mod execute;
mod family;
mod fixtures;
mod ids;
mod observations;
mod owners;
mod payloads;
mod request;
mod rivals;
mod script;
mod search;
mod shrink;
mod stored_ids;
mod strategy;
mod summary;
mod tracked;
mod visibility;

pub(crate) use family::Isolation;
pub use strategy::near_colliding_ids;
