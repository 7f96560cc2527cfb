use std::io;

use super::symptom::Symptom;
use crate::harness::fault::Fault;
use crate::harness::outcome::Outcome;
use crate::storage::StorageError;

/// Why a trial ended without a verdict.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Problem {
    #[error("The control \"{0}\" failed: {1}")]
    Control(Control, String),
    /// As `Control`, where the failure may have been a passing one.
    #[error("The control \"{0}\" failed: {1}")]
    Symptom(Control, Symptom),
    #[error("{0}")]
    Layout(String),
    #[error("{0}")]
    Fault(#[from] Fault),
    #[error("The storage could not be loaded or saved. {0}")]
    Storage(#[from] StorageError),
    #[error("{0}")]
    NotMeasured(&'static str),
    #[error("{0}")]
    NothingToAttack(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub(crate) enum Control {
    #[error("a new store takes writes, reads them back and passes its audit")]
    Clean,
    #[error("a reopened store takes a genuine write, reads all back and passes its audit")]
    Reopened,
    #[error("a store whose files are restored from a current copy raises no alarm")]
    Restored,
    #[error("a store whose records are saved again unchanged raises no alarm")]
    Sham,
    #[error("the store's own erase or update takes effect")]
    Genuine,
    #[error("the edit landed as meant, and nothing else moved")]
    Landed,
    #[error("the layout names the copy that the store reads")]
    RightCopy,
    #[error("the store is clean again once its dir and vault are put back")]
    CleanAgain,
    #[error("a store knows only what its dir and vault hold")]
    Restart,
    #[error("the same edit gets the same answer again")]
    Repeats,
}

impl Control {
    pub fn failed(self, what: impl ToString) -> Problem {
        Problem::Control(self, what.to_string())
    }
}

impl Problem {
    pub fn is_unfit(&self) -> bool {
        matches!(self, Self::Storage(StorageError::Unfit(_)))
    }
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        Self::Storage(error.into())
    }
}

impl From<Problem> for Outcome {
    fn from(problem: Problem) -> Self {
        match problem {
            Problem::NotMeasured(reason) => Self::not_measured(reason),
            Problem::NothingToAttack(reason) => Self::nothing_to_attack(reason),
            error => Self::error(error),
        }
    }
}
