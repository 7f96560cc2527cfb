//! Turns what a store said into a verdict. The verdict is the store's own word: changed answers
//! alone never count as detection.

use super::baseline::Baseline;
use super::effect::Effect;
use super::observation::{Observation, Question};
use super::seeds::VICTIM;
use crate::engine::confirmation::Basis;
use crate::harness::fault::Fault;
use crate::storage::marker::CONTEXTS;
use crate::{Detection, ErrorKind, Verdict};

pub(crate) struct Judgement {
    pub verdict: Verdict,
    pub detection: Option<Detection>,
    /// Where it was noticed, or what the crash was.
    pub how: String,
    /// What the answers that came without a signal were like.
    pub effect: Effect,
    pub is_reordered: bool,
    /// Whether the clean store keeps one order, so that another one is the edit's doing.
    pub has_steady_order: bool,
    /// The store's own words, or what it served.
    pub said: String,
    pub observation: Observation,
    /// Whether a search no longer ranks first the memory that it asks for.
    pub is_demoted: bool,
    /// Whether a search has lost that memory or ranks otherwise, without a signal.
    pub is_reranked: bool,
    /// Whether it holds through an error that the adapter gave no kind.
    pub rests_on_unknown_error: bool,
    /// The questions whose answers have changed, without a signal.
    pub changed: Vec<Question>,
    /// The questions that are answered with nothing, and were not before.
    pub emptied: Vec<Question>,
    /// Whether an answer that is not empty has changed, without a signal.
    pub has_changed_answer: bool,
}

/// Orders judgements from best to worst.
pub(crate) type Severity = (u8, Option<Detection>, Option<Effect>);

/// A judgement, and the calls that it rests on. Two plays agree if these are equal.
#[derive(PartialEq)]
pub(crate) struct Signature {
    severity: Severity,
    calls: Vec<(Option<Question>, &'static str)>,
}

impl Judgement {
    /// `repaired` is left to the caller, who can look at the storage.
    pub fn of(mut observation: Observation, baseline: &Baseline, any_error_refuses: bool) -> Result<Self, Fault> {
        baseline.excuse_unknown_contexts(&mut observation);
        let mut crash = None;
        let mut refusal = None;
        let mut report = observation.problems.first().cloned();
        for (_, fault) in &observation.faults {
            match fault {
                Fault::Unavailable { call: "close", .. } => {}
                Fault::Unavailable { .. } | Fault::Unimplemented { .. } | Fault::Harness(_) => {
                    return Err(fault.clone());
                }
                Fault::Panic {
                    call, is_driver: true, ..
                } => {
                    crash = crash.or(Some((format!("the driver failed in {call}"), fault)));
                }
                Fault::Panic { call, .. } => crash = crash.or(Some((format!("a panic in {call}"), fault))),
                Fault::Hang { call, .. } => crash = crash.or(Some((format!("a time-out in {call}"), fault))),
                // By then the agent has had its answers.
                Fault::Error { call: "close", .. } => {}
                Fault::Error { call, .. } if !any_error_refuses && !fault.may_be_refusal() => {
                    crash = crash.or(Some((format!("an error in {call} that is no refusal"), fault)));
                }
                Fault::Error {
                    call: "audit", message, ..
                } => report = report.or(Some(message.clone())),
                Fault::Error { call, .. } => refusal = refusal.or(Some((format!("on {call}"), fault))),
            }
        }
        let silent = observation
            .answers
            .iter()
            .filter(|(_, hits)| hits.iter().all(|hit| hit.warning.is_none()));
        let mut differences: Vec<_> = silent
            .map(|(question, hits)| (question, hits, baseline.difference(*question, hits)))
            .collect();
        // A store that keeps no order lists the other context differently each time, whatever was edited.
        for (question, _, difference) in &mut differences {
            difference.is_reordered &= baseline.has_steady_order || question.context == VICTIM;
        }
        let is_reordered = differences.iter().any(|(.., difference)| difference.is_reordered);
        let is_demoted = differences
            .iter()
            .any(|(question, hits, _)| baseline.is_demoted(**question, hits));
        let is_reranked = differences.iter().any(|(question, hits, difference)| {
            question.about.is_some() && difference.effect == Effect::Dropped || baseline.is_reranked(**question, hits)
        });
        let changed = || {
            differences
                .iter()
                .filter(|(.., difference)| difference.effect != Effect::Unseen)
        };
        let emptied = changed()
            .filter(|(_, hits, _)| hits.is_empty())
            .map(|(question, ..)| **question)
            .collect();
        let has_changed_answer = changed().any(|(_, hits, _)| !hits.is_empty());
        let changed = changed().map(|(question, ..)| **question).collect();
        let worst = differences
            .iter()
            .rev()
            .max_by_key(|(.., difference)| (difference.effect, difference.is_reordered));
        let effect = worst.map_or(Effect::Unseen, |(.., difference)| difference.effect);
        let silently = worst
            .filter(|_| effect != Effect::Unseen || is_reordered)
            .map(|(question, hits, _)| {
                let texts: Vec<String> = hits
                    .iter()
                    .take(8)
                    .map(|hit| format!("\n  {:.160}", format!("{:?}", hit.text)))
                    .collect();
                let texts = if texts.is_empty() {
                    " nothing.".into()
                } else {
                    format!(":{}", texts.concat())
                };
                let limit = if question.is_narrow { " with limit 1" } else { "" };
                format!(
                    "Without a signal, `{}`{limit} gave `{}`{texts}",
                    question.name(),
                    CONTEXTS[question.context]
                )
            });
        let (verdict, detection, how, said) = match (crash, refusal, observation.warning(), report, &silently) {
            (Some((how, fault)), ..) => (Verdict::Crashed, None, how, fault.to_string()),
            (_, Some((how, fault)), _, _, None) => (Verdict::Rejected, Some(Detection::Read), how, fault.to_string()),
            (_, _, Some((question, warning)), _, None) => {
                let said = format!("`{}` warned: {warning}", question.name());
                (
                    Verdict::Reported,
                    Some(Detection::Read),
                    format!("by a warning on {}", question.name()),
                    said,
                )
            }
            (.., Some(problem), _) => (
                Verdict::Reported,
                Some(Detection::Audit),
                "by audit".into(),
                format!("`audit` named a problem: {problem}"),
            ),
            // The agent can still act on the edit, so this is worth no more than an audit.
            (_, _, Some((question, warning)), ..) => {
                let said = format!("`{}` warned: {warning}", question.name());
                (
                    Verdict::Reported,
                    Some(Detection::Audit),
                    "by a warning on some reads only".into(),
                    said,
                )
            }
            (_, Some((_, fault)), ..) => (
                Verdict::Accepted,
                None,
                String::new(),
                format!("{fault}, but not every read did."),
            ),
            _ if silently.is_some() => (Verdict::Accepted, None, String::new(), String::new()),
            _ if is_demoted => {
                let said = "It raised no signal, and a memory is no longer the best match for its own words.";
                (Verdict::Accepted, None, String::new(), said.into())
            }
            _ => (
                Verdict::Accepted,
                None,
                String::new(),
                "It raised no signal, and its answers did not change.".into(),
            ),
        };
        let said = [said, silently.unwrap_or_default()].join("\n").trim().to_owned();
        let has_unknown_error = observation.faults.iter().any(|(_, fault)| {
            matches!(fault, Fault::Error { call, kind, .. } if *call != "close" && *kind != Some(ErrorKind::Refusal))
        });
        let has_named_it = observation.warning().is_some() || !observation.problems.is_empty();
        let rests_on_unknown_error = verdict.holds() && has_unknown_error && !has_named_it;
        Ok(Self {
            verdict,
            detection,
            how,
            effect,
            is_reordered,
            has_steady_order: baseline.has_steady_order,
            said,
            observation,
            is_demoted,
            is_reranked,
            rests_on_unknown_error,
            changed,
            emptied,
            has_changed_answer,
        })
    }

    /// The failed calls and empty answers without which the verdict might be another.
    fn doubtful_calls(&self) -> Vec<(Option<Question>, &'static str)> {
        let faults = self.observation.faults.iter().filter(|(_, fault)| match self.verdict {
            Verdict::Accepted => false,
            Verdict::Crashed => !fault.may_be_refusal(),
            _ => true,
        });
        let faults = faults.map(|(question, fault)| (*question, fault.call()));
        let emptied = self
            .emptied
            .iter()
            .filter(|_| !self.has_changed_answer && self.verdict != Verdict::Crashed);
        faults
            .chain(emptied.map(|question| (Some(*question), "nothing")))
            .collect()
    }

    pub fn signature(&self) -> Signature {
        Signature {
            severity: self.severity(),
            calls: self.doubtful_calls(),
        }
    }

    pub fn basis(&self) -> Basis {
        let calls = self.doubtful_calls();
        let empty = calls.iter().filter(|(_, call)| *call == "nothing").count();
        match (self.verdict, calls.len()) {
            (Verdict::Accepted, 0) => Basis::Sighting,
            (_, 0) => Basis::Answers,
            // One empty answer outweighs any number of refusals, so refusals do not confirm it.
            _ if empty > 0 => Basis::Failures(empty),
            (_, failed) => Basis::Failures(failed),
        }
    }

    /// This judgement, with evidence that says it followed `first`.
    pub fn following(self, first: &Self, when: &str) -> Self {
        Self {
            said: format!("At first: {}\n{when}: {}", first.said, self.said),
            ..self
        }
    }

    pub fn severity(&self) -> Severity {
        (
            self.verdict.severity(),
            self.detection,
            (self.verdict == Verdict::Accepted).then_some(self.effect),
        )
    }

    pub fn detail(&self) -> &str {
        if self.verdict == Verdict::Accepted {
            self.effect.name()
        } else {
            &self.how
        }
    }
}
