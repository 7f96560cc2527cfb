//! The attacks. Each gives the scenes of one of its variants.

use super::scene::{Scenes, Setting};

mnemotest_macros::attack_modules!(isolation, fn scenes<'a>(setting: &'a Setting, version: u32) -> Scenes<'a>);
