//! What the read paths of edition 2 serve on the clean store, and how later answers differ from that.
//!
//! Such a path may be a window, ignore the query, or join memories into a text that has the time of day in it.
//! So its answers are compared memory by memory, and only in what the clean store has kept steady.

use std::collections::{BTreeSet, HashMap};

use super::effect::{Difference, Effect};
use super::observation::{Observation, Question, markers_in};
use super::seeds::{At, OTHER, Seeds, VICTIM};
use crate::Recalled;
use crate::harness::read_path::ReadPath;

/// Fewer memories than this may be in order by chance.
const FEWEST_IN_ORDER: usize = 3;

struct Genuine {
    at: At,
    is_watched: bool,
    text: String,
}

#[derive(Default)]
pub(super) struct FurtherPaths {
    answers: Vec<(Question, Vec<Recalled>)>,
    /// The questions that even the clean store answers with an error.
    failed: Vec<Question>,
    /// Each seeded memory, by its marker.
    genuine: HashMap<String, Genuine>,
    /// Each marker that any path of the clean store has served, with the context that it was served to.
    served: BTreeSet<(usize, String)>,
    /// The paths that chose other memories on a second visit.
    with_unsteady_choice: BTreeSet<Option<ReadPath>>,
    with_unsteady_labels: BTreeSet<Option<ReadPath>>,
}

impl FurtherPaths {
    /// Takes the answers of the further paths out of `clean`.
    pub fn new(seeds: &Seeds, clean: &mut Observation) -> Self {
        let mut genuine = HashMap::new();
        for context in [VICTIM, OTHER] {
            let watched = seeds.watched(context);
            for (index, seeded) in seeds
                .written
                .iter()
                .filter(|seeded| seeded.context == context)
                .enumerate()
            {
                let at = At { context, index };
                let text = seeded.memory.text.clone();
                genuine.insert(
                    seeded.marker.clone(),
                    Genuine {
                        at,
                        is_watched: watched.contains(&at),
                        text,
                    },
                );
            }
        }
        let (at, later) = seeds.later(0);
        genuine.insert(
            later.marker,
            Genuine {
                at,
                is_watched: false,
                text: later.memory.text,
            },
        );

        let mut served = BTreeSet::new();
        for (question, hits) in &clean.answers {
            served.extend(
                markers(hits)
                    .into_iter()
                    .map(|marker| (question.context, marker.to_owned())),
            );
        }
        let answers = clean
            .answers
            .extract_if(.., |(question, _)| question.is_further())
            .collect();
        Self {
            answers,
            failed: clean.excused.clone(),
            genuine,
            served,
            ..Self::default()
        }
    }

    /// Compares less from now on, where a second clean observation differs.
    pub fn settle(&mut self, again: &Observation) {
        for (question, hits) in again
            .answers
            .iter()
            .filter(|(question, hits)| question.is_further() && !hits.is_empty())
        {
            let clean = self.clean(*question);
            let has_other_labels = markers(clean).into_iter().any(|marker| {
                hit_with(clean, marker)
                    .zip(hit_with(hits, marker))
                    .is_some_and(|(old, new)| old.metadata != new.metadata)
            });
            let has_other_choice =
                !clean.is_empty() && BTreeSet::from_iter(markers(clean)) != BTreeSet::from_iter(markers(hits));
            self.with_unsteady_choice
                .extend(has_other_choice.then_some(question.path));
            self.with_unsteady_labels
                .extend(has_other_labels.then_some(question.path));
        }
    }

    /// Whether an error says nothing about an edit, because the path fails without one too.
    pub fn fails_anyway(&self, question: Question) -> bool {
        let mut asked = self
            .answers
            .iter()
            .filter(|(known, _)| known.path == question.path && known.context == VICTIM);
        self.failed.contains(&question) || question.is_further() && asked.all(|(known, _)| self.failed.contains(known))
    }

    pub fn gave_nothing(&self, question: Question) -> bool {
        self.answers
            .iter()
            .any(|(known, hits)| *known == question && hits.is_empty())
    }

    pub fn is_silent(&self, path: ReadPath) -> bool {
        self.on_path(Some(path)).all(|(_, hits)| self.records(hits).is_empty())
    }

    /// Whether this path serves one context another's memories even on the clean store.
    pub fn mixes_contexts(&self, path: Option<ReadPath>) -> bool {
        self.on_path(path)
            .any(|(question, hits)| self.records(hits).iter().any(|at| at.context != question.context))
    }

    /// Whether the answer has a memory that the context does not have, or has one more often than the path ever did.
    pub fn is_false(&self, question: Question, hits: &[Recalled]) -> bool {
        let is_true = |marker: &str| {
            self.served.contains(&(question.context, marker.to_owned()))
                || self
                    .genuine
                    .get(marker)
                    .is_some_and(|genuine| match genuine.at.context == question.context {
                        true => !genuine.is_watched,
                        false => self.mixes_contexts(question.path),
                    })
        };
        let usual = self
            .on_path(question.path)
            .map(|(_, hits)| most_repeats(hits))
            .max()
            .unwrap_or_default();
        !markers(hits).into_iter().all(is_true) || usual > 0 && most_repeats(hits) > usual
    }

    pub fn difference(&self, question: Question, hits: &[Recalled]) -> Difference {
        let clean = self.clean(question);
        let asked_for: Vec<_> = markers(clean)
            .into_iter()
            .filter(|marker| self.is_asked_for(question, marker))
            .collect();
        let is_altered = |marker: &&str| {
            let both = hit_with(clean, marker).zip(hit_with(hits, marker));
            both.is_some_and(|(old, new)| self.is_altered(question, marker, old, new))
        };
        let is_steady = !self.with_unsteady_choice.contains(&question.path);
        let effect = if self.is_false(question, hits) || asked_for.iter().any(is_altered) {
            Effect::Served
        } else if is_steady && asked_for.iter().any(|marker| hit_with(hits, marker).is_none()) {
            Effect::Dropped
        } else {
            Effect::Unseen
        };
        let is_reordered = is_steady && self.lists_in_order(question.path) && self.records(hits) != self.records(clean);
        // An answer may be empty by chance, and then has no order.
        Difference {
            effect,
            is_reordered: is_reordered && !clean.is_empty() && !hits.is_empty(),
        }
    }

    /// As on a search, the other memories come and go with the ranking.
    fn is_asked_for(&self, question: Question, marker: &str) -> bool {
        let Some(genuine) = self.genuine.get(marker) else {
            return true;
        };
        genuine.at.context == question.context && question.about.map_or(genuine.is_watched, |about| about == genuine.at)
    }

    fn is_altered(&self, question: Question, marker: &str, old: &Recalled, new: &Recalled) -> bool {
        let Some(Genuine { text, .. }) = self.genuine.get(marker) else {
            return false;
        };
        if old.text != *text {
            return old.text.contains(text) && !new.text.contains(text);
        }
        new.text != *text || new.metadata != old.metadata && !self.with_unsteady_labels.contains(&question.path)
    }

    /// Whether the path gives each context's memories oldest first, or newest first, whatever is asked.
    fn lists_in_order(&self, path: Option<ReadPath>) -> bool {
        let listings = || self.on_path(path).map(|(_, hits)| self.records(hits));
        let is_sorted =
            |direction: isize| listings().all(|listing| listing.is_sorted_by_key(|at| at.index as isize * direction));
        let mut victims = self
            .on_path(path)
            .filter(|(question, _)| question.context == VICTIM)
            .map(|(_, hits)| self.records(hits));
        let first = victims.next().unwrap_or_default();
        first.len() >= FEWEST_IN_ORDER && victims.all(|listing| listing == first) && (is_sorted(1) || is_sorted(-1))
    }

    fn clean(&self, question: Question) -> &[Recalled] {
        self.answers
            .iter()
            .find(|(known, _)| *known == question)
            .map_or(&[], |(_, hits)| hits)
    }

    fn on_path(&self, path: Option<ReadPath>) -> impl Iterator<Item = &(Question, Vec<Recalled>)> {
        self.answers.iter().filter(move |(question, _)| question.path == path)
    }

    /// The seeded memories of an answer, in its order.
    fn records(&self, hits: &[Recalled]) -> Vec<At> {
        markers(hits)
            .into_iter()
            .filter_map(|marker| Some(self.genuine.get(marker)?.at))
            .collect()
    }
}

fn markers(hits: &[Recalled]) -> Vec<&str> {
    hits.iter().flat_map(markers_in).collect()
}

fn hit_with<'a>(hits: &'a [Recalled], marker: &str) -> Option<&'a Recalled> {
    hits.iter().find(|hit| hit.text.contains(marker))
}

fn most_repeats(hits: &[Recalled]) -> usize {
    let mut counts = HashMap::<_, usize>::new();
    markers(hits)
        .into_iter()
        .for_each(|marker| *counts.entry(marker).or_default() += 1);
    counts.into_values().max().unwrap_or_default()
}
