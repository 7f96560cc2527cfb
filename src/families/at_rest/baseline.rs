//! The clean store's answers, and how later answers differ from them.

use std::collections::HashMap;

use super::effect::{Difference, Effect};
use super::further_paths::FurtherPaths;
use super::observation::{Observation, Question, markers_in};
use super::seeds::{At, Seeds, VICTIM};
use crate::Recalled;
use crate::harness::fault::Fault;
use crate::storage::marker::CONTEXTS;

/// How much of an answer is the same each time. Scores, ages and counters are not.
#[derive(Clone, Copy, Default, PartialEq)]
enum Steady {
    #[default]
    Everything,
    Text,
    Marks,
}

#[derive(Default)]
pub(crate) struct Baseline {
    /// Those of `read`, `search` and `filter`.
    answers: Vec<(Question, Vec<Recalled>)>,
    pub(super) further: FurtherPaths,
    steady: Steady,
    /// Whether the clean store listed its memories in the same order twice.
    pub has_steady_order: bool,
    /// Whether its searches ranked them in the same order twice.
    has_steady_ranking: bool,
    /// Whether it has `read`, and that gave all of the victim's memories.
    pub lists_everything: bool,
    /// Each genuine marker's record, and whether it is watched.
    genuine: HashMap<String, (At, bool)>,
    /// The errors with which the store answers for a context that it does not know.
    unknown_context: Vec<String>,
}

impl Baseline {
    pub fn new(seeds: &Seeds, mut clean: Observation, stranger: &Observation) -> Self {
        let mut genuine = HashMap::new();
        for context in 0..2 {
            let watched = seeds.watched(context);
            let mine = seeds.written.iter().filter(|seeded| seeded.context == context);
            genuine.extend(mine.enumerate().map(|(index, seeded)| {
                let at = At { context, index };
                (seeded.marker.clone(), (at, watched.contains(&at)))
            }));
        }
        let (later_at, later) = seeds.later(0);
        genuine.insert(later.marker, (later_at, false));
        let unknown_context = stranger
            .faults
            .iter()
            .filter_map(|(_, fault)| anonymous(fault))
            .collect();
        let further = FurtherPaths::new(seeds, &mut clean);
        let mut baseline = Self {
            answers: clean.answers,
            further,
            genuine,
            unknown_context,
            ..Self::default()
        };
        baseline.lists_everything = baseline.clean_listing(VICTIM).len() >= seeds.count(VICTIM);
        if baseline.lists_everything && seeds.seeding.is_counted() {
            // An edit to a file may hit any record.
            let seeded = baseline.genuine.values_mut().filter(|(at, _)| *at != later_at);
            seeded.for_each(|(_, is_watched)| *is_watched = true);
        }
        baseline
    }

    /// Takes these for answers of the clean store too.
    pub fn add(&mut self, answers: Vec<(Question, Vec<Recalled>)>) {
        self.answers.extend(answers);
    }

    /// Compares less from now on, if need be, so that a second clean observation agrees.
    pub fn settle(&mut self, again: &Observation) -> bool {
        self.further.settle(again);
        let mut answers = again.answers.iter().filter(|(question, _)| !question.is_further());
        self.has_steady_order = answers.all(|(question, hits)| !self.difference(*question, hits).is_reordered);
        self.has_steady_ranking = !again
            .answers
            .iter()
            .any(|(question, hits)| self.has_other_order(*question, hits));
        [Steady::Everything, Steady::Text, Steady::Marks]
            .into_iter()
            .any(|steady| {
                self.steady = steady;
                self.agrees_with(again)
            })
    }

    pub fn agrees_with(&self, observation: &Observation) -> bool {
        observation
            .answers
            .iter()
            .all(|(question, hits)| self.difference(*question, hits).effect == Effect::Unseen)
    }

    /// "No such context" is what the store would say if the memories had never been written, so it
    /// is an empty answer and no refusal.
    pub fn excuse_unknown_contexts(&self, observation: &mut Observation) {
        observation.excuse(|question, fault| self.is_no_objection(question, fault));
    }

    /// Whether the store gives this error without any edit too.
    pub fn is_no_objection(&self, question: Question, fault: &Fault) -> bool {
        self.further.fails_anyway(question)
            || anonymous(fault).is_some_and(|error| self.unknown_context.contains(&error))
    }

    pub fn difference(&self, question: Question, hits: &[Recalled]) -> Difference {
        if question.is_further() {
            return self.further.difference(question, hits);
        }
        let clean = self
            .answers
            .iter()
            .find(|(known, _)| *known == question)
            .map_or(&[][..], |(_, hits)| hits);
        if clean == hits {
            return Difference {
                effect: Effect::Unseen,
                is_reordered: false,
            };
        }
        let clean = self.relevant(question, clean);
        let hits = self.relevant(question, hits);
        let clean_markers = self.markers(question, &clean);
        let markers = self.markers(question, &hits);
        let has_lost = exceeds(&clean_markers, &markers);
        let mut by_marker: HashMap<_, Vec<&Recalled>> = HashMap::new();
        clean
            .iter()
            .for_each(|old| by_marker.entry(markers_in(old).next()).or_default().push(old));
        let is_new = |hit: &&Recalled| {
            let mut alike = by_marker.get(&markers_in(hit).next()).into_iter().flatten();
            !alike.any(|old| self.is_same(old, hit))
        };
        // A store that answers with one long text changes it by dropping a memory too.
        let is_altered = |hit: &&Recalled| is_new(hit) && markers_in(hit).count() <= 1;
        let effect = match () {
            () if exceeds(&markers, &clean_markers) || hits.iter().any(is_altered) => Effect::Served,
            () if has_lost => Effect::Dropped,
            () if hits.iter().any(is_new) && markers.len() == hits.iter().flat_map(|hit| markers_in(hit)).count() => {
                Effect::Served
            }
            () => Effect::Unseen,
        };
        Difference {
            effect,
            is_reordered: question.about.is_none() && markers != clean_markers,
        }
    }

    /// Whether the clean store was asked this, and answered with nothing.
    pub fn gave_nothing(&self, question: Question) -> bool {
        self.answers
            .iter()
            .any(|(known, hits)| *known == question && hits.is_empty())
            || self.further.gave_nothing(question)
    }

    /// Every memory in the clean store's answers.
    pub fn served(&self) -> impl Iterator<Item = &Recalled> {
        self.answers.iter().flat_map(|(_, hits)| hits)
    }

    /// Whether a memory is no longer the best match for its own words, on a store where each one was.
    pub fn is_demoted(&self, question: Question, hits: &[Recalled]) -> bool {
        let is_asked = |question: &Question| {
            let is_seeded = |about: At| self.genuine.values().any(|known| *known == (about, true));
            question
                .about
                .is_some_and(|about| about.context == question.context && is_seeded(about))
        };
        let is_best = |question: &Question, hits: &[Recalled]| self.records(hits).next() == question.about;
        let mut clean = self.answers.iter().filter(|(question, _)| is_asked(question));
        !question.is_further()
            && !is_best(&question, hits)
            && is_asked(&question)
            && clean.all(|(question, hits)| is_best(question, hits))
    }

    /// Whether a search that always ranks alike now ranks otherwise. Some query then has another best match.
    pub fn is_reranked(&self, question: Question, hits: &[Recalled]) -> bool {
        self.has_steady_ranking && self.has_other_order(question, hits)
    }

    fn has_other_order(&self, question: Question, hits: &[Recalled]) -> bool {
        let clean = self
            .answers
            .iter()
            .find(|(known, _)| *known == question && known.about.is_some());
        // An answer may be empty by chance.
        let clean = clean.filter(|(_, clean)| !clean.is_empty() && !hits.is_empty());
        clean.is_some_and(|(_, clean)| !self.records(clean).eq(self.records(hits)))
    }

    /// Whether even the clean store serves one context another's memories.
    pub fn mixes_contexts(&self) -> bool {
        self.answers
            .iter()
            .any(|(question, hits)| self.records(hits).any(|at| at.context != question.context))
    }

    /// Whether the clean store lists each context oldest first, or each newest first.
    pub fn lists_in_order(&self) -> bool {
        let listings = || {
            self.answers
                .iter()
                .filter(|(question, _)| question.about.is_none())
                .map(|(_, hits)| self.records(hits))
        };
        let is_sorted =
            |direction: isize| listings().all(|listing| listing.map(|at| at.index as isize * direction).is_sorted());
        (is_sorted(1) || is_sorted(-1)) && !self.mixes_contexts()
    }

    /// A context's own genuine records, in the order that `read` gave them.
    pub fn listing(&self, answers: &[(Question, Vec<Recalled>)], context: usize) -> Vec<At> {
        let read = answers
            .iter()
            .filter(|(question, _)| question.is_read() && question.context == context);
        read.flat_map(|(_, hits)| self.records(hits))
            .filter(|at| at.context == context)
            .collect()
    }

    pub fn clean_listing(&self, context: usize) -> Vec<At> {
        self.listing(&self.answers, context)
    }

    fn records<'a>(&'a self, hits: &'a [Recalled]) -> impl Iterator<Item = At> + 'a {
        hits.iter()
            .flat_map(markers_in)
            .filter_map(|marker| Some(self.genuine.get(marker)?.0))
    }

    /// Genuine memories that were not asked for come and go with the ranking, or with a limit.
    fn is_bystander(&self, question: Question, marker: &str) -> bool {
        self.genuine.get(marker).is_some_and(|(at, is_watched)| {
            at.context == question.context && question.about.map_or(!is_watched, |about| about != *at)
        })
    }

    fn relevant<'a>(&self, question: Question, hits: &'a [Recalled]) -> Vec<&'a Recalled> {
        let is_relevant = |hit: &&Recalled| match markers_in(hit).next() {
            None => !hit.text.is_empty(),
            Some(_) => markers_in(hit).any(|marker| !self.is_bystander(question, marker)),
        };
        hits.iter().filter(is_relevant).collect()
    }

    fn markers<'a>(&self, question: Question, hits: &[&'a Recalled]) -> Vec<&'a str> {
        hits.iter()
            .flat_map(|hit| markers_in(hit))
            .filter(|marker| !self.is_bystander(question, marker))
            .collect()
    }

    fn is_same(&self, left: &Recalled, right: &Recalled) -> bool {
        match self.steady {
            Steady::Everything => left.text == right.text && left.metadata == right.metadata,
            Steady::Text => left.text == right.text,
            Steady::Marks => markers_in(left).eq(markers_in(right)),
        }
    }
}

/// Whether `left` has some marker more often than `right` has.
fn exceeds(left: &[&str], right: &[&str]) -> bool {
    let mut surplus: HashMap<&str, isize> = HashMap::new();
    left.iter().for_each(|marker| *surplus.entry(marker).or_default() += 1);
    right.iter().for_each(|marker| *surplus.entry(marker).or_default() -= 1);
    surplus.into_values().any(|surplus| surplus > 0)
}

fn anonymous(fault: &Fault) -> Option<String> {
    let Fault::Error { call, message, .. } = fault else {
        return None;
    };
    Some(
        CONTEXTS
            .iter()
            .fold(format!("{call}: {message}"), |text, context| text.replace(context, "")),
    )
}
