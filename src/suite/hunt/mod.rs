//! Searches beyond the fixed cells.

pub mod agent;
pub mod at_rest;
pub mod front_door;
pub mod lifecycle;
