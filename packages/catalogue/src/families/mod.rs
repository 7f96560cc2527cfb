//! A file for each family.

pub mod at_rest;
pub mod front_door;
pub mod isolation;
pub mod policy;
pub mod targets;
