//! A folder for each family. None knows another, or how its cells are pinned.
pub(crate) mod at_rest;
pub mod front_door;
pub mod isolation;
pub mod policy;
