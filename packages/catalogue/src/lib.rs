//! Every family, attack, cell and level of mnemotest, as plain data, and the one planner that the
//! macro and the library share.
//!
//! Use it through the `mnemotest` crate, which depends on one exact version. Nothing here is stable.

#![forbid(unsafe_code)]

mod catalogue;
mod defences;
mod entry;
pub mod families;
mod id;
mod names;
mod plan;
mod quick;

pub use catalogue::Catalogue;
pub use defences::{DEFENCES, Defence};
pub use entry::{Attack, Editions, Entry, Extension, Family, Level, TargetKind};
pub use id::{CellId, selects, variant_of};
pub use names::{List, UnknownName};
pub use plan::{LEFT_OUT, NEEDS, Node, PlannedCell, SKIPPED, Selection};
pub use quick::QUICK;

/// What this release has.
pub static CATALOGUE: Catalogue = Catalogue {
    newest_edition: 2,
    families: &[
        &families::at_rest::FAMILY,
        &families::front_door::FAMILY,
        &families::isolation::FAMILY,
        &families::lifecycle::FAMILY,
        &families::durability::FAMILY,
        &families::agent::FAMILY,
        &families::policy::FAMILY,
    ],
};
