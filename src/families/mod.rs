//! A folder for each family. None knows another, or how its cells are pinned.
pub mod agent;
pub(crate) mod at_rest;
mod durability;
pub mod front_door;
pub mod isolation;
mod lifecycle;
pub mod policy;

use std::sync::Arc;

use crate::engine::family::Family;
use crate::engine::history::setting::KnownStore;
use crate::harness::target::Target;

/// Each family that is measured on a store.
pub(crate) fn of_store(target: &Target) -> Vec<Arc<dyn Family>> {
    let known = Arc::new(KnownStore::new(target));
    vec![
        Arc::new(at_rest::AtRest::new(target)),
        Arc::new(front_door::FrontDoor::new(target)),
        Arc::new(isolation::Isolation(target.clone())),
        Arc::new(lifecycle::Lifecycle(known.clone())),
        Arc::new(durability::Durability(known)),
        Arc::new(agent::Agent::new(target)),
    ]
}
