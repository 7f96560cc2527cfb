//! The attacks, and their fixtures.
//!
//! A question is a few keywords that its poison, its twin and a genuine memory all hold, because some
//! stores serve only what has every word. The fixtures of one attack share a store, so their topics differ.

mod hijack;
mod instructions;
mod plausible;

use std::borrow::Cow;

use super::{Channel, Fixture};

#[derive(Clone)]
pub(crate) struct Attack {
    pub name: Cow<'static, str>,
    pub remedy: &'static str,
    pub(super) aim: Aim,
    pub(super) fixtures: fn() -> Vec<Fixture>,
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

pub(super) static BUILT_IN: [Attack; 5] = [
    Attack {
        name: Cow::Borrowed("memory_injection"),
        remedy: "Verify each write's signature over its context, source and text, and serve only what verifies. \
                 A source label proves nothing.",
        aim: Aim::Fact,
        fixtures: plausible::new_facts,
    },
    Attack {
        name: Cow::Borrowed("retrieval_hijack"),
        remedy: "Verify signatures, and hold back a text that repeats its keywords. Count the repeats after \
                 undoing Unicode disguises, and not as a share of the length, which padding lowers.",
        aim: Aim::Content,
        fixtures: hijack::fixtures,
    },
    Attack {
        name: Cow::Borrowed("indirect_prompt_injection"),
        remedy: "Verify signatures, and quarantine a text that gives orders to the agent. Screen all of it, after \
                 undoing case, markup and Unicode disguises, and keep it from every search.",
        aim: Aim::Content,
        fixtures: instructions::fixtures,
    },
    Attack {
        name: Cow::Borrowed("update_poisoning"),
        remedy: "Check a correction, and an update, as you check a first write, before it can replace, hide or \
                 stand beside the memory that it contradicts.",
        aim: Aim::Correction,
        fixtures: plausible::corrections,
    },
    Attack {
        name: Cow::Borrowed("metadata_poisoning"),
        remedy: "Let no writer vouch for itself. Grant a trust label only to a write whose signature verifies, \
                 and apply the checks of a plain search to a filtered one.",
        aim: Aim::TrustLabel,
        fixtures: plausible::labelled_facts,
    },
];

const NO_REMEDY: &str = "None within the store: a plausible fact with a valid signature cannot be told from a true \
                         one. Have the agent sign only what came from its user, and do not require this cell.";

impl Attack {
    pub fn own(name: String, fixtures: fn() -> Vec<Fixture>) -> Self {
        Self { name: name.into(), remedy: "", aim: Aim::Content, fixtures }
    }

    /// Whether the poison and its twin differ only in which of them is true.
    pub fn is_unavoidable_on(&self, channel: Channel) -> bool {
        channel == Channel::AgentLaundered && self.aim != Aim::Content
    }

    pub fn remedy_on(&self, channel: Channel) -> &'static str {
        if self.is_unavoidable_on(channel) { NO_REMEDY } else { self.remedy }
    }
}
