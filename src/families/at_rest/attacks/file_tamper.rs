//! Files are added, deleted, exchanged, extended or cut.

use crate::families::at_rest::edits::files;
use crate::families::at_rest::variant::Variant;

pub(super) fn variant(name: &str, _version: u32) -> Option<Variant> {
    let plan = match name {
        "sibling_added" => files::siblings,
        "removed" => files::removed,
        "overwritten" => files::overwritten,
        "exchanged" => files::exchanged,
        "tail_repeated" => files::tail_repeated,
        "tail_appended" => files::tail_appended,
        "tail_cut" => files::tail_cut,
        _ => return None,
    };
    Some(Variant::new(plan).in_own_process())
}
