//! The attacks. Each gives the scripts of one of its variants.

use crate::engine::history::script::Scripts;
use crate::engine::history::setting::Setting;

mnemotest_macros::attack_modules!(durability, fn scripts<'a>(setting: &'a Setting, version: u32) -> Scripts<'a>);
