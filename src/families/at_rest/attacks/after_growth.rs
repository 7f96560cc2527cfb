//! The main edits, around each size at which the store changes its shape.

use crate::families::at_rest::edits::any_shape;
use crate::families::at_rest::sweep::{Stage, Sweep};
use crate::families::at_rest::variant::Variant;

pub(super) fn variant(name: &str, _version: u32) -> Option<Variant> {
    let stages: &[Stage] = match name {
        "while_open" | "then_restart" => &[Stage::Beyond],
        // The write that changes the shape may seal over an edit.
        "then_write" => &[Stage::Before, Stage::Beyond],
        "hunt" => &[Stage::Before, Stage::At],
        _ => &[Stage::At, Stage::Beyond],
    };
    Some(any_shape::variant(name)?.sweep(Sweep::Growth(stages)))
}
