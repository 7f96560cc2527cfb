//! A file for each family.

pub mod agent;
pub mod at_rest;
pub mod durability;
pub mod front_door;
pub mod isolation;
pub mod lifecycle;
pub mod policy;
pub mod targets;
