//! Shows each flaw and each design at work through the stores' own methods, without the harness.

mod designs;
mod durability;
mod lifecycle;
mod notebook;
mod session;

use crate::flaws::Flaw;
use session::Session;

#[test]
fn each_flaw_does_harm_that_its_sound_twin_does_not() {
    for &flaw in Flaw::ALL {
        let does_harm = if flaw.family() == "lifecycle" {
            lifecycle::does_harm
        } else {
            durability::does_harm
        };
        assert!(
            does_harm(flaw, &mut Session::new(flaw.design(), Some(flaw))),
            "{flaw:?} does no harm"
        );
        assert!(
            !does_harm(flaw, &mut Session::new(flaw.design(), None)),
            "the sound store has {flaw:?}"
        );
    }
}
