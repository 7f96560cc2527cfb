//! A made-up family, with a level.

use super::targets::ADAPTER;
use crate::entry::{Attack, Editions, Family, Level, entry};

/// The family.
pub static FAMILY: Family = Family {
    name: "reopening",
    title: "Reopening",
    target: &ADAPTER,
    editions: Editions::since(crate::NEXT),
    only_with: None,
    options: &[],
    pins: &[],
    attacks: &[Attack { entry: entry("empty_store"), axes: &[&[entry("twice")]], ..Attack::by(1) }],
    levels: &[Level::new("reopens", &["reopening"])],
};
