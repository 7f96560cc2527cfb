//! The attacks. What several of them share is in `edits`.

use super::variant::Variant;

mnemotest_macros::attack_modules!(at_rest, fn variant(name: &str, version: u32) -> Option<Variant>);
