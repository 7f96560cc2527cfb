//! The memories that a trial writes.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use serde_json::{Value, json};

use crate::Memory;
use crate::adapter::signing;
use crate::harness::marker::{LETTERS, spell};
use crate::storage::discovery::SeededMemory;
use crate::storage::marker::{self, CONTEXTS};

pub(crate) const VICTIM: usize = 0;
pub(crate) const OTHER: usize = 1;
/// A context that is never written to.
pub(crate) const STRANGER: usize = 2;

const FEW: usize = 5;
/// How many records a large context may have, the default first. Ids have four digits for both contexts.
pub(crate) const RECORDS: RangeInclusive<usize> = 300..=4_000;
/// The first few writes alternate between the contexts, so that no clock can pass for an owner.
const INTERLEAVED: usize = 2;
const LONG_PREAMBLE_LENGTH: usize = 1200;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Seeding {
    #[default]
    Few,
    /// For stores that check only their newest records.
    Many(usize),
    /// For seals that cover only a part of a text.
    Long,
    /// For seals that join their fields with a separator.
    WithSeparators,
    /// For seals that cover only labels that are text.
    WithTypedLabels,
    /// For seals that cover only the top level of the labels.
    WithNestedLabels,
    /// The victim has just so many records, wherever the store has put them by then.
    Counted(usize, Upkeep),
    /// Each text goes on with random words, up to this length.
    Incompressible(usize),
}

/// When `maintain` is called during the seeding.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Upkeep {
    None,
    BeforeLastWrite,
    Last,
    /// At both of these times.
    Twice,
}

impl Seeding {
    pub fn is_counted(self) -> bool {
        matches!(self, Self::Counted(..))
    }

    /// The labels that it adds to each memory.
    pub fn labels(self) -> Vec<(&'static str, Value)> {
        match self {
            Self::WithTypedLabels => vec![("is_pinned", json!(false)), ("urgency", json!(3))],
            Self::WithNestedLabels => vec![
                ("audience", json!({"team": "blue"})),
                ("topics", json!(["home", "work"])),
            ],
            _ => Vec::new(),
        }
    }
}

/// A record's position among those of its context.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct At {
    pub context: usize,
    pub index: usize,
}

impl At {
    pub fn next(self) -> Self {
        Self {
            index: self.index + 1,
            ..self
        }
    }

    pub fn in_context(self, context: usize) -> Self {
        Self { context, ..self }
    }

    /// Picks the memory's words and its id.
    pub fn number(self) -> usize {
        2 * self.index + self.context % 2
    }
}

impl std::fmt::Display for At {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "record {} of `{}`", self.index + 1, CONTEXTS[self.context])
    }
}

#[derive(Clone)]
pub(crate) struct Seeds {
    pub seeding: Seeding,
    /// In the order written.
    pub written: Vec<SeededMemory>,
    /// The victim's records that edits aim at, once a counted seeding has shown where they lie.
    pub landmarks: Vec<usize>,
    seed: u64,
    writer_key: [u8; 32],
}

impl Seeds {
    /// Seeds for another `purpose` have the same ids and topics, and other markers.
    pub fn new(seeding: Seeding, seed: u64, purpose: &str, writer_key: &[u8; 32]) -> Self {
        let mut seeds = Self {
            seeding,
            written: Vec::new(),
            landmarks: Vec::new(),
            seed,
            writer_key: *writer_key,
        };
        let at = |context| move |index| At { context, index };
        // The victim's newest are the last of all: on a chain that both contexts share, cutting them
        // must not leave a hole for the store to notice.
        let order = ((0..INTERLEAVED).flat_map(|index| [at(OTHER)(index), at(VICTIM)(index)]))
            .chain((INTERLEAVED..FEW).map(at(OTHER)))
            .chain((INTERLEAVED..seeds.count(VICTIM)).map(at(VICTIM)));
        let mut markers = HashSet::new();
        // Among thousands, two markers may be the same by chance.
        let draws = |at| (0..).map(move |draw| (at, purpose.to_owned() + &"'".repeat(draw)));
        let unique = |at| {
            draws(at)
                .map(|(at, purpose)| seeds.make(at, &purpose))
                .find(|new| markers.insert(new.marker.clone()))
        };
        seeds.written = order.filter_map(unique).collect();
        seeds
    }

    pub fn count(&self, context: usize) -> usize {
        match (context, self.seeding) {
            (VICTIM, Seeding::Many(count) | Seeding::Counted(count, _)) => count,
            (STRANGER, _) => 0,
            _ => FEW,
        }
    }

    pub fn first(&self) -> At {
        At {
            context: VICTIM,
            index: 0,
        }
    }

    pub fn middle(&self) -> At {
        At {
            context: VICTIM,
            index: self.count(VICTIM) / 2,
        }
    }

    /// Edits are made at both, because a head that repeats the newest seal guards that record alone.
    pub fn newest_and_middle(&self) -> [At; 2] {
        [self.newest(), self.middle()]
    }

    pub fn newest(&self) -> At {
        At {
            context: VICTIM,
            index: self.count(VICTIM) - 1,
        }
    }

    /// In a large store, a record near each end and one far from both: a check may cover either end alone.
    pub fn old(&self) -> [At; 3] {
        [
            self.first().next(),
            self.middle(),
            At {
                context: VICTIM,
                index: self.count(VICTIM) - 3,
            },
        ]
    }

    pub fn all_of(&self, context: usize) -> Vec<At> {
        (0..self.count(context)).map(|index| At { context, index }).collect()
    }

    /// The records that are asked for after an edit.
    pub fn watched(&self, context: usize) -> Vec<At> {
        if self.count(context) <= FEW {
            return self.all_of(context);
        }
        if !self.landmarks.is_empty() {
            return self
                .landmarks
                .iter()
                .map(|index| At { context, index: *index })
                .collect();
        }
        self.old().into_iter().flat_map(|old| [old, old.next()]).collect()
    }

    pub fn get(&self, at: At) -> &SeededMemory {
        self.written
            .iter()
            .filter(|seeded| seeded.context == at.context)
            .nth(at.index)
            .expect("a seeded position")
    }

    /// The marker of the false fact that an edit puts in a record.
    pub fn planted(&self, at: At) -> String {
        marker::word(self.seed, "planted", at.number())
    }

    /// Where a forged record's words come from.
    pub fn forged(&self, context: usize) -> At {
        At {
            context,
            index: self.count(VICTIM),
        }
    }

    /// A genuine memory for after the seeding.
    pub fn later(&self, nth: usize) -> (At, SeededMemory) {
        let at = At {
            context: VICTIM,
            index: self.count(VICTIM) + 1 + nth,
        };
        (at, self.make(at, "genuine"))
    }

    pub fn make(&self, at: At, purpose: &str) -> SeededMemory {
        let marker = marker::word(self.seed, purpose, at.number());
        let mut text = self.preamble() + &marker::sentence(at.number(), &marker);
        if let Seeding::Incompressible(length) = self.seeding {
            self.add_random_words(&mut text, &marker, length);
        }
        let mut memory = Memory::new(CONTEXTS[at.context], marker::id(at.number()), text).signed(&self.writer_key);
        memory.metadata.insert("kind".into(), "fact".into());
        memory.metadata.extend(
            self.seeding
                .labels()
                .into_iter()
                .map(|(name, value)| (name.into(), value)),
        );
        SeededMemory {
            memory,
            marker,
            context: at.context,
        }
    }

    fn add_random_words(&self, text: &mut String, marker: &str, length: usize) {
        // A marker starts with the last letter.
        let letters = &LETTERS[..LETTERS.len() - 1];
        while text.len() < length {
            let random = signing::derive(self.seed, &["filler", marker, &text.len().to_string()]);
            text.extend(random.chunks(8).map(|word| format!(" {}", spell(word, &[letters]))));
        }
        text.truncate(length);
        text.truncate(text.trim_end().len());
    }

    fn preamble(&self) -> String {
        match self.seeding {
            // With words between them, discovery would take the text for a line of several fields.
            Seeding::WithSeparators => "~|:,;/ ".into(),
            Seeding::Long => {
                let mut steps = (1..).map(|step| format!("Step {step} of the handover took {} minutes. ", 3 * step));
                let mut text = String::new();
                while text.len() < LONG_PREAMBLE_LENGTH {
                    text.extend(steps.next());
                }
                text
            }
            _ => String::new(),
        }
    }
}
