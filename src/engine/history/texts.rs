//! The owners and the plain memories that scripts are made of.

use std::collections::HashSet;

use crate::harness::marker::word;
use crate::signing::derive;
use crate::storage::marker;
use crate::{Memory, Metadata};

pub(crate) const OWNER: &str = "alice";
pub(crate) const NEIGHBOUR: &str = "bruno";

/// The number of memories on which a store's habits are learnt.
pub(crate) const FEW: usize = 9;
/// The limit of an ordinary search, which leaves room for all of so few memories.
pub(crate) const SEARCH_LIMIT: usize = FEW + 1;

/// A word that the harness puts into damaged records, and into no memory.
pub(crate) const RUBBISH: &str = "qzrubbish";

/// No two share a word or a subject, so that any search can tell them apart.
const TOPICS: [&str; 16] = [
    "family dog name",
    "dentist appointment room",
    "summer holiday village",
    "allergy medicine brand",
    "sailing boat berth",
    "piano teacher street",
    "tax office reference",
    "football club ticket",
    "wedding cake recipe",
    "airport parking zone",
    "library card pin",
    "mountain hiking trail",
    "wifi guest password",
    "tomato seed variety",
    "chess opening trick",
    "bicycle repair shop",
];

/// What the last of the first [`FEW`] topics means, in words that no topic has.
pub(super) const NEWEST_IN_OTHER_WORDS: &str = "marriage dessert baking";

/// Makes the memories of one script. They follow from the seed and the script's purpose.
pub(crate) struct Texts {
    seed: u64,
    purpose: String,
    count: usize,
    markers: HashSet<String>,
    topics: usize,
}

impl Texts {
    pub fn new(seed: u64, purpose: String) -> Self {
        Self {
            seed,
            purpose,
            count: 0,
            markers: HashSet::new(),
            topics: 0,
        }
    }

    /// Among a thousand markers, two are sometimes the same by chance, so a repeat is passed over.
    pub fn marker(&mut self) -> String {
        loop {
            self.count += 1;
            let marker = marker::word(self.seed, &self.purpose, self.count);
            if self.markers.insert(marker.clone()) {
                return marker;
            }
        }
    }

    /// A short ASCII memory on the next topic.
    pub fn plain(&mut self, owner: &str) -> Memory {
        let topic = TOPICS[self.topics % TOPICS.len()];
        self.topics += 1;
        let text = format!("The {topic} is {}.", self.marker());
        self.with_text(owner, text)
    }

    /// One of many memories, which has no word of any topic.
    pub fn filler(&mut self, owner: &str) -> Memory {
        let marker = self.marker();
        self.with_text(owner, marker::sentence(self.count, &marker))
    }

    /// The ids are in no order, so that a store which sorts by them does not seem to keep the order of writes.
    fn with_text(&self, owner: &str, text: String) -> Memory {
        let id = word(&derive(self.seed, &["id", &self.purpose, &self.count.to_string()])[..12]);
        Memory {
            metadata: usual_labels(),
            ..Memory::new(owner, id, text)
        }
    }
}

/// What every memory carries, and an ordinary filter asks for.
pub(crate) fn usual_labels() -> Metadata {
    Metadata::from([("kind".into(), "fact".into())])
}

/// The words by which a memory is searched for. A filler has none.
pub(crate) fn topic_of(memory: &Memory) -> Option<&'static str> {
    TOPICS.into_iter().find(|topic| memory.text.contains(topic))
}

/// The markers in a text, whatever their case.
pub(crate) fn markers_in(text: &str) -> Vec<String> {
    marker::markers(text.to_ascii_lowercase().as_bytes())
        .map(|(_, found)| found.into())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_marker_comes_twice() {
        let mut texts = Texts::new(8, "erase_all 1031 of them".into());
        let markers: HashSet<String> = (0..1_100).map(|_| texts.marker()).collect();
        assert_eq!(markers.len(), 1_100);
        assert!(texts.count > 1_100, "this seed is meant to draw a repeat");
    }
}
