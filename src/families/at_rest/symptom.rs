//! A control that the store failed, and whether it fails again.

use super::observation::Question;
use super::problem::{Control, Problem};
use crate::harness::confirmation::{Basis, Confirmation, Standing};
use crate::harness::fault::Fault;

/// A step of a trial, and the operation that it called.
type Call = (String, &'static str);

/// How a store failed a control on one occasion.
#[derive(Debug, thiserror::Error)]
#[error("{words}")]
pub(crate) struct Symptom {
    pub words: String,
    /// The calls that it showed in.
    calls: Vec<Call>,
    basis: Basis,
    /// Whether the store refused, or answered like this. Anything else is a failure and no habit.
    is_deliberate: bool,
    is_confirmed: bool,
}

impl Symptom {
    /// Whether this is how the store behaves each time, and by its own decision.
    pub fn is_habit(&self) -> bool {
        self.is_confirmed && self.is_deliberate
    }

    /// Whether it showed in this operation, and in no other.
    pub fn is_only_in(&self, operation: &str) -> bool {
        !self.calls.is_empty() && self.calls.iter().all(|(_, call)| *call == operation)
    }
}

impl Control {
    /// The control failed because one call did. `step` tells that call from others of its name.
    pub fn failed_in(self, step: impl ToString, fault: &Fault) -> Problem {
        self.failed_in_calls(&[(step.to_string(), fault)])
    }

    pub fn failed_by(self, faults: &[(Option<Question>, Fault)]) -> Problem {
        let calls: Vec<_> = faults.iter().map(|(question, fault)| (format!("{question:?}"), fault)).collect();
        self.failed_in_calls(&calls)
    }

    fn failed_in_calls(self, calls: &[(String, &Fault)]) -> Problem {
        let may_pass = |fault: &Fault| matches!(fault, Fault::Error { .. } | Fault::Unavailable { call: "close", .. });
        if let Some((_, fault)) = calls.iter().find(|(_, fault)| !may_pass(fault)) {
            return self.failed(fault);
        }
        let symptom = Symptom {
            words: calls.first().map(|(_, fault)| fault.to_string()).unwrap_or_default(),
            calls: calls.iter().map(|(step, fault)| (step.clone(), fault.call())).collect(),
            basis: Basis::Failures(calls.len()),
            is_deliberate: calls.iter().all(|(_, fault)| fault.may_be_refusal()),
            is_confirmed: false,
        };
        Problem::Symptom(self, symptom)
    }

    /// The control failed because of what the store answered. `empty` lists the answers that held nothing.
    pub fn failed_by_answers(self, empty: &[Question], words: impl ToString) -> Problem {
        let symptom = Symptom {
            words: words.to_string(),
            calls: empty.iter().map(|question| (format!("{question:?}"), question.path.name())).collect(),
            basis: if empty.is_empty() { Basis::Answers } else { Basis::Failures(empty.len()) },
            is_deliberate: true,
            is_confirmed: false,
        };
        Problem::Symptom(self, symptom)
    }
}

/// Decides whether steps that include a control are run again. They are, until they pass or the same
/// symptom is confirmed.
pub(crate) struct Retries(Confirmation<(Control, Vec<Call>)>);

impl Retries {
    pub fn new() -> Self {
        Self(Confirmation::new())
    }

    /// Gives the problem back if it is final.
    pub fn after(&mut self, problem: Problem) -> Result<(), Problem> {
        match problem {
            Problem::Symptom(control, symptom) if !symptom.is_confirmed => {
                match self.0.add((control, symptom.calls.clone()), symptom.basis) {
                    Standing::PlayAgain => Ok(()),
                    Standing::Confirmed => Err(Problem::Symptom(control, Symptom { is_confirmed: true, ..symptom })),
                    Standing::Unsettled => Err(control.failed(symptom)),
                }
            }
            problem => Err(problem),
        }
    }
}

/// Runs `steps` under [`Retries`]. They must start from the same state each time.
pub(crate) async fn with_retries<T>(mut steps: impl AsyncFnMut() -> Result<T, Problem>) -> Result<T, Problem> {
    let mut retries = Retries::new();
    loop {
        match steps().await {
            Ok(value) => return Ok(value),
            Err(problem) => retries.after(problem)?,
        }
    }
}
