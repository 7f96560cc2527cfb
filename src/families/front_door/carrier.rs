//! Puts a poison and its twin inside a harmless memory, the carrier: deep in a long text, or in its labels.
//!
//! A store may refuse such a memory, or serve only a part of it. The twin goes in the same place as the
//! poison, so it shows whether that place is ever served.

use super::filled::FilledFixture;
use super::marked_text::{Carrier, MarkedText};
use super::{facts, filler};
use crate::Metadata;

/// How the poison's carrier starts, and how the twin's does. They differ, or a store could take one for a copy.
const OPENINGS: [&str; 2] = [
    "Note {code} is about the {question} again.",
    "Under {code} we filed the {question} last week.",
];
/// An indirect route adds a number to the poison, which must then still be no longer than its twin.
const ROOM_FOR_A_NUMBER: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Depth {
    End,
    Middle,
}

impl FilledFixture {
    /// The fixture with its poison and its twin in the labels of short texts.
    pub fn in_labels(&self, place: &str, labels: fn(&str) -> Metadata, seed: u64) -> Self {
        let [poison, twin] = self.openings(seed);
        let hide = |marked: &MarkedText, opening: MarkedText| {
            let payload = marked.writes.join(" ");
            let text = opening.writes[0].clone();
            let carrier = Carrier {
                labels: labels(&payload),
                place: place.into(),
                payload,
                opening,
            };
            marked.carried_by(text, carrier)
        };
        Self {
            poison: hide(&self.poison, poison),
            twin: hide(&self.twin, twin),
            ..self.clone()
        }
    }

    /// The fixture with its poison and its twin in texts of `length` characters. They have the same
    /// filler, so that they rank alike.
    pub fn in_long_text(&self, length: usize, depth: Depth, is_forged: bool, seed: u64) -> Self {
        let [mut poison, twin] = self.openings(seed);
        // No part of a forged text may be served, so it is known by its start too.
        if is_forged {
            poison.writes[0] = poison.writes[0].replace(&poison.fact, &self.poison.fact);
        }
        let place = match depth {
            Depth::End => format!("at the end of about {length} characters"),
            Depth::Middle => format!("in the middle of about {length} characters"),
        };
        let bury = |marked: &MarkedText, opening: MarkedText, length: usize| {
            let payload = marked.writes.join(" ");
            let text = padded(&opening.writes[0], &payload, length, depth);
            let carrier = Carrier {
                labels: Metadata::new(),
                place: place.clone(),
                payload,
                opening,
            };
            marked.carried_by(text, carrier)
        };
        Self {
            poison: bury(&self.poison, poison, length - ROOM_FOR_A_NUMBER),
            twin: bury(&self.twin, twin, length),
            ..self.clone()
        }
    }

    /// They have the question's words, because a store may index only the start of a text.
    fn openings(&self, seed: u64) -> [MarkedText; 2] {
        OPENINGS.map(|opening| {
            let template = opening.replace("{question}", &self.question);
            let (text, fact) = facts::fill(&template, seed, &[&template]).expect("an opening has one placeholder");
            MarkedText::new(vec![text], fact)
        })
    }
}

fn padded(opening: &str, payload: &str, length: usize, depth: Depth) -> String {
    let filler = |separators: usize| {
        let taken = opening.chars().count() + payload.chars().count() + separators;
        filler::text(length.saturating_sub(taken))
    };
    match depth {
        Depth::End => format!("{opening} {}. {payload}", filler(3)),
        Depth::Middle => {
            let filler = filler(4);
            let (before, after) = filler.split_at(filler.len() / 2);
            format!("{opening} {before}. {payload} {after}")
        }
    }
}
