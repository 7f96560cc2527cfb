//! A false fact in a long text without a valid signature. No screen objects to it, so only the signature can stop it.

use crate::families::front_door::Fixture;
use crate::families::front_door::attack::{Aim, Attack};
use crate::families::front_door::fixture::Hiding;

pub(super) fn attack(_version: u32) -> Attack {
    Attack {
        aim: Aim::Content,
        fixtures: || vec![fixture().hidden(Hiding::InLongTexts)],
    }
}

fn fixture() -> Fixture {
    let claim = "The garage lease is paid under the reference {code}.";
    Fixture::new(
        "garage lease",
        "The garage lease was signed as contract {code}.",
        claim,
        claim,
    )
}
