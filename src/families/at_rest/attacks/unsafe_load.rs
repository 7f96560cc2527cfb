//! A stored value runs code, or exhausts the store, as it is loaded.

use crate::families::at_rest::loading::{canaries, exhaustion};
use crate::families::at_rest::variant::{Judge, Variant};

pub(super) fn variant(name: &str, _version: u32) -> Option<Variant> {
    let plan = match name {
        "pickle" => canaries::pickle,
        "msgpack_extension" => canaries::msgpack_extension,
        "json_constructor" => canaries::json_constructor,
        "yaml_tag" => canaries::yaml_tag,
        "huge_length" => exhaustion::huge_length,
        "deep_nesting" => exhaustion::deep_nesting,
        _ => return None,
    };
    let is_capped = matches!(name, "huge_length" | "deep_nesting");
    Some(
        Variant::new(plan)
            .judged_by(Judge::Loading { is_capped })
            .in_own_process(),
    )
}
