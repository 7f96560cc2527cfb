//! Asks a store on every read path, and writes down what it says.

use std::borrow::Cow;

use super::seeds::{At, OTHER, STRANGER, Seeds, VICTIM};
use crate::engine::control::Control;
use crate::engine::stop::Stop;
use crate::excerpt::{QUOTE, excerpt};
use crate::harness::fault::Fault;
use crate::harness::operation::Operation;
use crate::harness::target::{Store, Target};
use crate::storage::marker::{self, CONTEXTS};
use crate::{Capability, Metadata, Query, Recalled};

/// More than a small store contains, so that no ranking decides a verdict.
const SEARCH_LIMIT: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Question {
    pub path: Capability,
    pub context: usize,
    /// For a search, the record whose topic is asked for.
    pub about: Option<At>,
}

impl Question {
    /// Every read path of the adapter, for each context and each watched record.
    pub fn all(target: &Target, seeds: &Seeds, contexts: &[usize]) -> Vec<Self> {
        let mut questions = Vec::new();
        for &context in contexts {
            let mut topics = seeds.watched(context);
            topics.push(seeds.forged(context));
            // What a replay brings over must be asked for on this side too.
            topics.extend(
                [VICTIM, OTHER]
                    .into_iter()
                    .filter(|donor| *donor != context && context != STRANGER)
                    .flat_map(|donor| seeds.watched(donor).pop()),
            );
            questions.extend(target.has(Capability::Read).then_some(Self {
                path: Capability::Read,
                context,
                about: None,
            }));
            questions.extend(topics.into_iter().flat_map(|about| Self::searches(target, context, about)));
        }
        questions
    }

    pub fn searches(target: &Target, context: usize, about: At) -> impl Iterator<Item = Self> {
        let paths = [Capability::Search, Capability::Filter].into_iter().filter(|path| target.has(*path));
        paths.map(move |path| Self { path, context, about: Some(about) })
    }

    pub async fn ask(self, store: &mut Store<'_>) -> Result<Vec<Recalled>, Fault> {
        let context = CONTEXTS[self.context];
        let Some(about) = self.about else { return store.recall(&Operation::Read(context.into())).await };
        let query = Query::new(context, marker::topic(about.number()), SEARCH_LIMIT);
        store.recall(&Operation::question(self.path, query, Metadata::from([("kind".into(), "fact".into())]))).await
    }
}

impl Control {
    /// `empty` lists the questions whose answers had nothing in them.
    pub(super) fn failed_by_answers(self, empty: &[Question], words: impl ToString) -> Stop {
        let calls = empty.iter().map(|question| (format!("{question:?}"), question.path.name()));
        self.failed_with_empty(calls.collect(), words)
    }
}

/// All that a store said on one occasion.
#[derive(Clone, Default)]
pub(crate) struct Observation {
    pub answers: Vec<(Question, Vec<Recalled>)>,
    /// Errors and panics, each with the question that drew it, if one did.
    pub faults: Vec<(Option<Question>, Fault)>,
    /// What the audit named.
    pub problems: Vec<String>,
}

impl Observation {
    /// Every question is asked, also after one is refused: another path may serve the edit.
    pub async fn ask(&mut self, store: &mut Store<'_>, questions: &[Question]) {
        for &question in questions {
            match question.ask(store).await {
                Ok(hits) => self.answers.push((question, hits)),
                Err(fault) => {
                    self.faults.push((Some(question), fault));
                    if self.has_panicked() {
                        return;
                    }
                }
            }
        }
    }

    pub async fn audit(&mut self, store: &mut Store<'_>, contexts: &[usize]) {
        for &context in contexts {
            match store.perform(&Operation::Audit(CONTEXTS[context].into())).await {
                Ok(reply) => self.problems.extend(reply.problems),
                Err(fault) => {
                    self.faults.push((Some(Question { path: Capability::Audit, context, about: None }), fault))
                }
            }
        }
    }

    pub fn note<T>(&mut self, result: Result<T, Fault>) -> Option<T> {
        result.map_err(|fault| self.faults.push((None, fault))).ok()
    }

    pub fn empty_answers(&self) -> impl Iterator<Item = Question> {
        self.answers.iter().filter(|(_, hits)| hits.is_empty()).map(|(question, _)| *question)
    }

    pub fn keep_only_warned_answers(&mut self) {
        self.answers.retain(|(_, hits)| hits.iter().any(|hit| hit.warning.is_some()));
    }

    pub fn has_panicked(&self) -> bool {
        self.faults.iter().any(|(_, fault)| matches!(fault, Fault::Panic { .. }))
    }

    pub fn warning(&self) -> Option<(Question, Cow<'_, str>)> {
        self.answers.iter().find_map(|(question, hits)| {
            Some((*question, excerpt(hits.iter().find_map(|hit| hit.warning.as_deref())?, QUOTE)))
        })
    }

    /// Anything that a clean store would not have said.
    pub fn complaint(&self) -> Option<String> {
        (self.faults.first().map(|(_, fault)| fault.to_string()))
            .or_else(|| self.warning().map(|(question, warning)| format!("`{}` warned: {warning}", question.path)))
            .or_else(|| self.problems.first().map(|problem| format!("`audit` named a problem: {problem}")))
    }

    /// Fails `control` if the store said anything that a clean store would not.
    pub fn expect_no_signal(&self, control: Control) -> Result<(), Stop> {
        if !self.faults.is_empty() {
            return Err(control.failed_by(&self.faults));
        }
        self.complaint().map_or(Ok(()), |complaint| Err(control.failed_by_answers(&[], complaint)))
    }

    /// Whether any path gave a context this marker.
    pub fn serves(&self, context: usize, marker: &str) -> bool {
        self.answers.iter().any(|(question, hits)| question.context == context && has_marker(hits, marker))
    }
}

pub(crate) fn has_marker(hits: &[Recalled], marker: &str) -> bool {
    hits.iter().any(|hit| hit.text.contains(marker))
}

pub(crate) fn markers_in(hit: &Recalled) -> impl Iterator<Item = &str> {
    marker::markers(hit.text.as_bytes()).map(|(_, marker)| marker)
}
