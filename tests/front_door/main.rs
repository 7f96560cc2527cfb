//! The poisoning attacks, their controls, the hunt, and the model stores.

mod controls;
mod detours;
mod extensions;
mod gallery;
mod hunt;
mod models;
mod mutations;
mod proofs;
mod scratch;
mod sightings;
#[path = "../support/scratch.rs"]
mod support;
mod toy;
