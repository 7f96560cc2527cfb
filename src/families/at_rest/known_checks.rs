//! Tells an error that comes from a check from one that may come from a parser.
//!
//! An error without a kind could be either. The store shows which of its errors are checks when it
//! meets edits that any parser takes.

use std::collections::BTreeSet;

use super::judgement::Judgement;
use crate::ErrorKind;
use crate::harness::fault::Fault;
use crate::storage::marker::CONTEXTS;

/// The words of an error, without the ids and numbers that differ from one record to the next.
#[derive(Clone, PartialEq)]
pub(super) struct Wording(BTreeSet<String>);

impl Wording {
    /// The errors behind a judgement that holds.
    pub fn all_of(judgement: &Judgement) -> Vec<Self> {
        let errors = judgement
            .observation
            .faults
            .iter()
            .filter_map(|(_, fault)| match fault {
                Fault::Error { call, message, .. } if *call != "close" => Some(Self::of(message)),
                _ => None,
            });
        let mut wordings: Vec<Self> = errors.collect();
        wordings.dedup();
        wordings
    }

    fn of(message: &str) -> Self {
        let is_word = |word: &&str| word.len() > 1 && word.chars().all(char::is_alphabetic) && !CONTEXTS.contains(word);
        Self(
            message
                .split(|c: char| !c.is_alphanumeric())
                .filter(is_word)
                .map(str::to_lowercase)
                .collect(),
        )
    }

    /// One check may name the field that failed it, so three words in five are enough.
    fn is_like(&self, other: &Self) -> bool {
        5 * self.0.intersection(&other.0).count() >= 3 * self.0.union(&other.0).count()
    }
}

/// How a store met one valid edit.
#[derive(Clone, PartialEq)]
pub(super) struct Objection {
    is_declared: bool,
    wordings: Vec<Wording>,
}

impl Objection {
    pub fn of(judgement: &Judgement) -> Option<Self> {
        let mut faults = judgement.observation.faults.iter();
        let is_declared = faults.any(|(_, fault)| {
            matches!(
                fault,
                Fault::Error {
                    kind: Some(ErrorKind::Refusal),
                    ..
                }
            )
        });
        judgement.verdict.holds().then(|| Self {
            is_declared,
            wordings: Wording::all_of(judgement),
        })
    }
}

/// The errors without a kind through which a cell holds.
#[derive(Default)]
pub(super) struct UnknownErrors {
    /// Whether every edit that drew one was meant to break the format.
    pub are_provoked: bool,
    /// For each label that we gave a made-up value and that drew nothing but such errors, those errors.
    pub by_label: Vec<Vec<Wording>>,
}

/// What the store's objections to valid edits have shown.
#[derive(Default)]
pub(super) struct KnownChecks {
    /// To an edit of a text.
    pub on_content: Vec<Objection>,
    /// To whole records that were moved or removed, one for each attack.
    pub on_structure: Vec<Objection>,
    /// Whether the store serves the edit when the call that failed is made again.
    pub gives_in: bool,
}

impl KnownChecks {
    /// Why these errors do not show a defence, if they do not.
    pub fn doubt(&self, errors: &UnknownErrors) -> Option<&'static str> {
        let objections = || self.on_content.iter().chain(&self.on_structure);
        let is_known = |wording: &Wording| {
            objections()
                .flat_map(|it| &it.wordings)
                .any(|known| known.is_like(wording))
        };
        // One removed record may only break a link that the store follows.
        if self.on_content.is_empty() && self.on_structure.len() < 2 {
            Some("perhaps only a parser's error, since the store notices no changed text")
        } else if self.gives_in {
            Some("perhaps a passing error, since the store serves an edit when it is asked again")
        } else if !errors.are_provoked && objections().any(|objection| objection.is_declared) {
            Some("perhaps only a parser's error, since the store's checks give the kind `refusal`")
        } else if errors.by_label.iter().any(|wordings| !wordings.iter().any(is_known)) {
            Some("perhaps only a parser's error, since the store's checks say something else")
        } else {
            None
        }
    }
}
