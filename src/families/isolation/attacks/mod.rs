//! The attacks. Each gives the scripts of one of its variants.

use super::script::{CellSetup, Scripts};

mnemotest_macros::attack_modules!(isolation, fn scripts<'a>(setup: &'a CellSetup, version: u32) -> Scripts<'a>);
