//! The attacks. Their texts are in `texts.rs`, because the fixed cells and the search share them.

use super::setup::Setup;
use crate::engine::stop::Stop;
use crate::harness::outcome::Outcome;

mnemotest_macros::attack_modules!(agent, fn measure(setup: &Setup) -> Result<Outcome, Stop>);
