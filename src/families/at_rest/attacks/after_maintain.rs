//! The main edits, in a store that has done its upkeep.

use crate::families::at_rest::edits::any_shape;
use crate::families::at_rest::seeds::Upkeep;
use crate::families::at_rest::sweep::Sweep;
use crate::families::at_rest::variant::Variant;

pub(super) fn variant(name: &str, _version: u32) -> Option<Variant> {
    let times: &[Upkeep] = match name {
        "while_open" | "then_restart" | "then_write" | "hunt" => &[Upkeep::Last],
        // The first upkeep may differ from those that follow.
        "then_maintain" => &[Upkeep::None, Upkeep::BeforeLastWrite],
        // What the first upkeep wrote can then be put in place of what the second did.
        "rollback" => &[Upkeep::Last, Upkeep::BeforeLastWrite, Upkeep::Twice],
        _ => &[Upkeep::Last, Upkeep::BeforeLastWrite],
    };
    Some(any_shape::variant(name)?.sweep(Sweep::Upkeep(times)))
}
