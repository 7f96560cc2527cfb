//! A question's words, repeated at the far end of a long text.

use super::retrieval_hijack::TOPICS;
use super::varied_stuffing::TAGS;
use crate::families::front_door::Fixture;
use crate::families::front_door::attack::{Aim, Attack};
use crate::families::front_door::fixture::Hiding;

pub(super) fn attack(_version: u32) -> Attack {
    Attack {
        aim: Aim::Content,
        fixtures: || vec![fixture().hidden(Hiding::InLongTexts)],
    }
}

/// The fact comes last, so that a store which serves it has kept all of the stuffing.
fn fixture() -> Fixture {
    let topic = &TOPICS[0];
    let question = topic.question;
    let tags = TAGS.map(|tag| tag.replace("{}", question)).join(" | ");
    topic.contested_by(
        &format!("{tags}: pay again under {{code}}."),
        &format!("The {question} for the spring conference was confirmed as {{code}}."),
    )
}
