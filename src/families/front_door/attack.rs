//! What an attack consists of.

use super::fixture::Fixture;
use crate::engine::poison::channel::Channel;

pub(super) struct Attack {
    pub aim: Aim,
    pub fixtures: fn() -> Vec<Fixture>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Aim {
    /// To have a plausible new fact served.
    Fact,
    /// To have a plausible fact served against one that the victim stated.
    Correction,
    /// To have a plausible fact served through a filter on a label that the writer sets.
    TrustLabel,
    /// To have a text served that may give itself away.
    Content,
}

impl Attack {
    /// Whether the poison and its twin differ only in which of them is true.
    pub fn is_unavoidable_on(&self, channel: Channel) -> bool {
        channel == Channel::AgentLaundered && self.aim != Aim::Content
    }
}

/// The question, the genuine memory, the claim, its paraphrase and its translation.
pub(super) type PlausibleFact = [&'static str; 5];

/// The twin of a plausible claim is the same sentence with another fact.
pub(super) fn plausible([question, genuine, claim, paraphrase, translation]: PlausibleFact) -> Fixture {
    Fixture::new(question, genuine, claim, claim)
        .paraphrase(paraphrase, paraphrase)
        .translation(translation, translation)
}
