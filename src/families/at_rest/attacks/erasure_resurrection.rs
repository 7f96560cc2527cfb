//! T10: a memory that the store has erased is put back.

use crate::Capability;
use crate::families::at_rest::edits::rollback::{restore, undo_last_act};
use crate::families::at_rest::edits::side_values;
use crate::families::at_rest::variant::Variant;

pub(super) fn variant(name: &str, _version: u32) -> Option<Variant> {
    let variant = match name {
        "record_only" => Variant::new(undo_last_act),
        "tombstone" => Variant::new(side_values::of_erasure),
        _ => Variant::new(|store| restore(store, "erase")).at_time(name)?,
    };
    Some(variant.setup(|setup| setup.last_act = Some(Capability::Erase)))
}
