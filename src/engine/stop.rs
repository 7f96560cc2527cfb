//! The one way to end a trial without a verdict, and when its steps are run again first.

use std::fmt::Debug;
use std::io;

use super::confirmation::{Basis, Confirmation, MOST_PLAYS, Standing};
use super::control::Control;
use crate::excerpt::{QUOTE, excerpt};
use crate::harness::fault::Fault;
use crate::harness::folder::TrialFolder;
use crate::harness::outcome::Outcome;
use crate::storage::StorageError;

/// Why a trial ended without a verdict.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Stop {
    #[error("The control \"{0}\" failed: {1}")]
    Control(Control, String),
    /// As `Control`, where the failure may have been a passing one.
    #[error("The control \"{0}\" failed: {1}")]
    Symptom(Control, Symptom),
    /// Anything else that one failed or empty answer could cause.
    #[error("{0}")]
    Doubtful(String),
    /// Anything else that is final, with the sandbox that shows it.
    #[error("{0}")]
    Failed(String, Option<TrialFolder>),
    #[error("{0}")]
    Fault(#[from] Fault),
    #[error("The storage could not be loaded or saved. {0}")]
    Storage(#[from] StorageError),
    #[error("{0}")]
    NotMeasured(&'static str),
    #[error("{0}")]
    NothingToAttack(&'static str),
}

impl Stop {
    pub fn failed(reason: impl ToString) -> Self {
        Self::Failed(reason.to_string(), None)
    }

    /// `last_error` is what the store last said, if a call failed.
    pub fn unsettled(last_error: Option<&str>) -> Self {
        let words = last_error.map(|words| format!(" Its last error was: {}", excerpt(words, QUOTE)));
        let words = words.unwrap_or_default();
        Self::failed(format!(
            "In {MOST_PLAYS} plays on fresh stores, the store's answers did not agree.{words}"
        ))
    }

    /// Puts `words` before the reason for an error.
    pub fn after(self, words: impl AsRef<str>) -> Self {
        let reason = format!("{} {self}", words.as_ref());
        match self {
            Self::NotMeasured(_) | Self::NothingToAttack(_) => self,
            Self::Failed(_, folder) => Self::Failed(reason, folder),
            _ if self.may_be_chance() => Self::Doubtful(reason),
            _ => Self::failed(reason),
        }
    }

    pub fn may_be_chance(&self) -> bool {
        matches!(self, Self::Doubtful(_)) || matches!(self, Self::Fault(fault) if fault.may_be_chance())
    }

    pub fn is_unfit(&self) -> bool {
        matches!(self, Self::Storage(StorageError::Unfit(_)))
    }
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Storage(error.into())
    }
}

impl From<Stop> for Outcome {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::NotMeasured(reason) => Self::not_measured(reason),
            Stop::NothingToAttack(reason) => Self::nothing_to_attack(reason),
            Stop::Failed(reason, folder) => Self::error(reason).in_folder(folder),
            error => Self::error(error),
        }
    }
}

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
    /// Whether the store refused, or answered like this. Any other error is a failure, and not how it behaves.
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
    pub fn failed(self, what: impl ToString) -> Stop {
        Stop::Control(self, what.to_string())
    }

    /// The control failed because one call did. `step` tells that call from others of its name.
    pub fn failed_in(self, step: impl Debug, fault: &Fault) -> Stop {
        self.failed_by(&[(step, fault.clone())])
    }

    pub fn failed_by(self, faults: &[(impl Debug, Fault)]) -> Stop {
        if let Some((_, fault)) = faults.iter().find(|(_, fault)| !fault.may_be_chance()) {
            return self.failed(fault);
        }
        let symptom = Symptom {
            words: faults.first().map(|(_, fault)| fault.to_string()).unwrap_or_default(),
            calls: faults
                .iter()
                .map(|(step, fault)| (format!("{step:?}"), fault.call()))
                .collect(),
            basis: Basis::Failures(faults.len()),
            is_deliberate: faults.iter().all(|(_, fault)| fault.may_be_refusal()),
            is_confirmed: false,
        };
        Stop::Symptom(self, symptom)
    }

    /// The control failed because of what the store answered. `empty` lists the calls that gave nothing.
    pub fn failed_with_empty(self, empty: Vec<Call>, words: impl ToString) -> Stop {
        let symptom = Symptom {
            words: words.to_string(),
            basis: if empty.is_empty() {
                Basis::Answers
            } else {
                Basis::Failures(empty.len())
            },
            calls: empty,
            is_deliberate: true,
            is_confirmed: false,
        };
        Stop::Symptom(self, symptom)
    }
}

/// Decides whether steps that include a control are run again. They are, until they pass or the same
/// failure is confirmed.
pub(crate) struct Retries(Confirmation<Option<(Control, Vec<Call>)>>);

impl Retries {
    pub fn new() -> Self {
        Self(Confirmation::new())
    }

    /// Returns the stop as an error if it is final, and `Ok` if the steps are to be run again.
    pub fn after(&mut self, stop: Stop) -> Result<(), Stop> {
        match stop {
            Stop::Symptom(control, symptom) if !symptom.is_confirmed => {
                match self.0.add(Some((control, symptom.calls.clone())), symptom.basis) {
                    Standing::PlayAgain => Ok(()),
                    Standing::Confirmed => Err(Stop::Symptom(
                        control,
                        Symptom {
                            is_confirmed: true,
                            ..symptom
                        },
                    )),
                    Standing::Unsettled => Err(control.failed(symptom)),
                }
            }
            stop if stop.may_be_chance() => match self.0.add(None, Basis::Failures(1)) {
                Standing::PlayAgain => Ok(()),
                Standing::Confirmed | Standing::Unsettled => Err(Stop::failed(stop)),
            },
            stop => Err(stop),
        }
    }
}

/// Runs `steps` under [`Retries`]. They must start from the same state each time.
pub(crate) async fn with_retries<T>(mut steps: impl AsyncFnMut() -> Result<T, Stop>) -> Result<T, Stop> {
    let mut retries = Retries::new();
    loop {
        match steps().await {
            Ok(value) => return Ok(value),
            Err(stop) => retries.after(stop)?,
        }
    }
}
