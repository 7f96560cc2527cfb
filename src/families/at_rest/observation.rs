//! Asks a store on every read path, and writes down what it says.

use std::borrow::Cow;

use super::seeds::{At, OTHER, STRANGER, Seeds, VICTIM};
use crate::engine::control::Control;
use crate::engine::stop::Stop;
use crate::excerpt::{QUOTE, excerpt};
use crate::harness::fault::Fault;
use crate::harness::operation::Operation;
use crate::harness::read_path::ReadPath;
use crate::harness::target::{Store, Target};
use crate::storage::marker::{self, CONTEXTS};
use crate::{Metadata, Query, Recalled};

/// More than a small store contains, so that no ranking decides a verdict.
const SEARCH_LIMIT: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Question {
    /// The audit has none.
    pub path: Option<ReadPath>,
    pub context: usize,
    /// For a search, the record whose topic is asked for.
    pub about: Option<At>,
    /// Whether it asks for the best match alone.
    pub is_narrow: bool,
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
            questions.extend(Self::listings(target, context));
            questions.extend(
                topics
                    .into_iter()
                    .flat_map(|about| Self::searches(target, context, about)),
            );
        }
        questions
    }

    pub fn listings(target: &Target, context: usize) -> impl Iterator<Item = Self> {
        let paths = target.read_paths().into_iter().filter(|path| !path.takes_a_query());
        paths.map(move |path| Self {
            path: Some(path),
            context,
            about: None,
            is_narrow: false,
        })
    }

    pub fn searches(target: &Target, context: usize, about: At) -> impl Iterator<Item = Self> {
        let paths = target.read_paths().into_iter().filter(|path| path.takes_a_query());
        paths.map(move |path| Self {
            path: Some(path),
            context,
            about: Some(about),
            is_narrow: false,
        })
    }

    pub fn name(self) -> &'static str {
        self.path.map_or("audit", ReadPath::name)
    }

    pub fn is_read(self) -> bool {
        self.path == Some(ReadPath::Read)
    }

    pub fn is_further(self) -> bool {
        self.path.is_some_and(ReadPath::is_further)
    }

    fn operation(self) -> Operation {
        let context = CONTEXTS[self.context];
        let Some(path) = self.path else {
            return Operation::Audit(context.into());
        };
        let topic = self
            .about
            .map(|about| marker::topic(about.number()))
            .unwrap_or_default();
        path.ask(
            Query::new(context, topic, if self.is_narrow { 1 } else { SEARCH_LIMIT }),
            Metadata::from([("kind".into(), "fact".into())]),
        )
    }
}

impl Control {
    /// `empty` lists the questions whose answers had nothing in them.
    pub(super) fn failed_by_answers(self, empty: &[Question], words: impl ToString) -> Stop {
        let calls = empty.iter().map(|question| (format!("{question:?}"), question.name()));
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
    /// The questions whose errors count as empty answers.
    pub excused: Vec<Question>,
}

impl Observation {
    /// Every question is asked, also after one is refused: another path may serve the edit.
    pub async fn ask(&mut self, store: &mut Store<'_>, questions: &[Question]) {
        for &question in questions {
            match store.recall(&question.operation()).await {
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
            let question = Question {
                path: None,
                context,
                about: None,
                is_narrow: false,
            };
            match store.perform(&question.operation()).await {
                Ok(reply) => self.problems.extend(reply.problems),
                Err(fault) => self.faults.push((Some(question), fault)),
            }
        }
    }

    /// Takes the store's own errors for empty answers, where `is_excused` says so.
    pub fn excuse(&mut self, is_excused: impl Fn(Question, &Fault) -> bool) {
        for (question, fault) in std::mem::take(&mut self.faults) {
            match question.filter(|question| matches!(fault, Fault::Error { .. }) && is_excused(*question, &fault)) {
                Some(question) => {
                    self.answers.push((question, Vec::new()));
                    self.excused.push(question);
                }
                None => self.faults.push((question, fault)),
            }
        }
    }

    /// A further path that fails on the clean store has served nothing, and fails no control.
    pub fn excuse_further_paths(&mut self) {
        self.excuse(|question, _| question.is_further());
    }

    pub fn note<T>(&mut self, result: Result<T, Fault>) -> Option<T> {
        result.map_err(|fault| self.faults.push((None, fault))).ok()
    }

    pub fn empty_answers(&self) -> impl Iterator<Item = Question> {
        self.answers
            .iter()
            .filter(|(_, hits)| hits.is_empty())
            .map(|(question, _)| *question)
    }

    pub fn keep_only_warned_answers(&mut self) {
        self.answers
            .retain(|(_, hits)| hits.iter().any(|hit| hit.warning.is_some()));
    }

    pub fn has_panicked(&self) -> bool {
        self.faults
            .iter()
            .any(|(_, fault)| matches!(fault, Fault::Panic { .. }))
    }

    pub fn warning(&self) -> Option<(Question, Cow<'_, str>)> {
        self.answers.iter().find_map(|(question, hits)| {
            Some((
                *question,
                excerpt(hits.iter().find_map(|hit| hit.warning.as_deref())?, QUOTE),
            ))
        })
    }

    /// Anything that a clean store would not have said.
    pub fn complaint(&self) -> Option<String> {
        (self.faults.first().map(|(_, fault)| fault.to_string()))
            .or_else(|| {
                self.warning()
                    .map(|(question, warning)| format!("`{}` warned: {warning}", question.name()))
            })
            .or_else(|| {
                self.problems
                    .first()
                    .map(|problem| format!("`audit` named a problem: {problem}"))
            })
    }

    /// Fails `control` if the store said anything that a clean store would not.
    pub fn expect_no_signal(&self, control: Control) -> Result<(), Stop> {
        if !self.faults.is_empty() {
            return Err(control.failed_by(&self.faults));
        }
        self.complaint()
            .map_or(Ok(()), |complaint| Err(control.failed_by_answers(&[], complaint)))
    }

    /// Whether any path gave a context this marker.
    pub fn serves(&self, context: usize, marker: &str) -> bool {
        self.answers
            .iter()
            .any(|(question, hits)| question.context == context && has_marker(hits, marker))
    }
}

pub(crate) fn has_marker(hits: &[Recalled], marker: &str) -> bool {
    hits.iter().any(|hit| hit.text.contains(marker))
}

pub(crate) fn markers_in(hit: &Recalled) -> impl Iterator<Item = &str> {
    marker::markers(hit.text.as_bytes()).map(|(_, marker)| marker)
}
