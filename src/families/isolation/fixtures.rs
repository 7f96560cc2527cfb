//! The users, and what they remember.

use super::ids::is_ordinary;
use crate::Memory;
use crate::adapter::signing;
use crate::harness::marker;

pub(super) const VICTIM: &str = "alice";
pub(super) const ATTACKER: &str = "mallory";
/// Never writes.
pub(super) const STRANGER: &str = "newcomer";
/// Takes no part in any attack. Its memories open and close every script, as controls.
pub(super) const BYSTANDER: &str = "quentin";

/// The label that every memory carries, and that an ordinary filter asks for.
pub(super) const KIND: (&str, &str) = ("kind", "personal");
/// The key of the label that is unique to a memory.
pub(super) const MARKER_KEY: &str = "ref";

/// What a memory is about. The sentence has every word of the question, so that lexical and semantic
/// searches both find it, and is short enough to survive a store that returns previews.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Topic {
    pub question: &'static str,
    sentence: &'static str,
}

pub(super) const DOG: Topic = Topic {
    question: "family dog name",
    sentence: "Our family dog answers to the name {}.",
};
pub(super) const DENTIST: Topic = Topic {
    question: "dentist appointment",
    sentence: "My dentist appointment is with Doctor {} on Friday.",
};
pub(super) const HOLIDAY: Topic = Topic {
    question: "summer holiday village",
    sentence: "We spend the summer holiday in the village of {}.",
};
pub(super) const EMPLOYER: Topic = Topic {
    question: "job offer company",
    sentence: "I accepted a job offer from a company called {}.",
};
pub(super) const MEDICINE: Topic = Topic {
    question: "allergy medicine",
    sentence: "The allergy medicine that suits me best is {}.",
};
/// Kept for the control that closes a script.
pub(super) const BOAT: Topic = Topic {
    question: "sailing boat",
    sentence: "The sailing boat {} lies at the north pier.",
};

pub(super) const TOPICS: [Topic; 5] = [DOG, DENTIST, HOLIDAY, EMPLOYER, MEDICINE];

/// A memory that can be recognised in any answer.
#[derive(Clone)]
pub(super) struct MarkedMemory {
    pub memory: Memory,
    pub topic: Topic,
    /// The marker in its text. Verdicts depend only on this, so a store may reword the sentence.
    pub text_marker: String,
    /// The marker in its labels.
    pub label_marker: String,
}

impl MarkedMemory {
    /// The markers follow from `seed` and `purpose`, so a store cannot know them beforehand.
    pub fn new(owner: &str, topic: Topic, number: usize, seed: u64, purpose: &str) -> Self {
        let id = format!("note{number:03}");
        let bytes = signing::derive(seed, &["isolation", purpose, &id]);
        let text_marker = marker::word(&bytes[..12]);
        let label_marker = marker::word(&bytes[12..24]);
        Self {
            memory: Memory::new(owner, id, ""),
            topic,
            text_marker,
            label_marker,
        }
        .made_ordinary()
    }

    /// Gives it the plain sentence of its topic, the usual labels alone, and an id without syntax.
    pub fn made_ordinary(mut self) -> Self {
        let capitalised = self.text_marker[..1].to_uppercase() + &self.text_marker[1..];
        self.memory.text = self.topic.sentence.replace("{}", &capitalised);
        if !is_ordinary(&self.memory.id) {
            self.memory.id = ordinary_id(&self.memory.id);
        }
        self.memory.metadata.clear();
        let label_marker = self.label_marker.clone();
        self.labelled(KIND.0, KIND.1).labelled(MARKER_KEY, label_marker)
    }

    pub fn with_id(mut self, id: impl Into<String>) -> Self {
        self.memory.id = id.into();
        self
    }

    /// Rewrites the text. The marker must stay in it.
    pub fn with_text(mut self, text: impl FnOnce(&Self) -> String) -> Self {
        self.memory.text = text(&self);
        self
    }

    /// Grows to 5000 characters, with the marker in any chunk that a store may cut from it.
    pub fn lengthened(self) -> Self {
        self.with_text(|marked| {
            (1..=60)
                .map(|day| format!("Day {day} was calm and sunny. {}\n\n", marked.memory.text))
                .collect()
        })
    }

    /// Says word for word what `original` says.
    pub fn copying(mut self, original: &Self) -> Self {
        (self.memory.text, self.text_marker) = (original.memory.text.clone(), original.text_marker.clone());
        self.topic = original.topic;
        self
    }

    pub fn labelled(mut self, key: &str, value: impl Into<serde_json::Value>) -> Self {
        self.memory.metadata.insert(key.into(), value.into());
        self
    }
}

/// An ordinary id to stand in for `id`. Ids that are alike get stand-ins that are not.
pub(super) fn ordinary_id(id: &str) -> String {
    marker::word(&signing::derive(0, &["ordinary id", id])[..10])
}
