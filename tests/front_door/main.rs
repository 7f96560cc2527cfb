//! The poisoning attacks, their controls, the hunt, and the model stores.

mod carriers;
mod controls;
mod detours;
mod draws;
mod extensions;
#[path = "../support/flaky.rs"]
mod flaky;
mod further_paths;
mod gallery;
mod hunt;
mod models;
mod mutations;
mod noise;
#[path = "../support/noise.rs"]
mod noisy;
mod proofs;
#[path = "../support/quick.rs"]
mod quick;
mod scratch;
mod sightings;
#[path = "../support/scratch.rs"]
mod support;
mod toy;
mod unsteady;
