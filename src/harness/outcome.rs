//! What a family hands back for one cell.

use std::fmt;

use mnemotest_catalogue::PlannedCell;

use super::folder::TrialFolder;
use super::read_path::ReadPath;
use crate::Cell;
use crate::excerpt::{EVIDENCE, QUOTE, excerpt};
use crate::results::run::Cause;
use crate::results::verdict::{Detection, Verdict};

/// The most characters in an error's detail.
const LONGEST_CAUSE: usize = 300;
/// What stands before the reason in the detail of an unproven cell.
pub(crate) const UNPROVEN: &str = "for no level: ";

#[derive(Debug)]
pub(crate) struct Outcome {
    pub verdict: Verdict,
    /// Stable facts, on one line, for the snapshot: no paths, times, random ids or the store's words.
    pub detail: String,
    /// What was done and what the store answered, for failure messages and reports.
    pub evidence: String,
    pub detection: Option<Detection>,
    /// An `n/a` that leaves nothing unmeasured, because the store has no such part to attack.
    pub nothing_to_attack: bool,
    /// A verdict that holds, and yet counts for no level. The detail says why.
    pub unproven: bool,
    /// A time-out that ended its trial, and so has not been confirmed within it.
    pub has_hung: bool,
    /// What a search found, one line each, to be saved and replayed first.
    pub findings: Vec<String>,
    pub cause: Option<Box<Cause>>,
    /// The sandbox that shows the verdict. It is deleted unless the test fails.
    pub folder: Option<TrialFolder>,
}

impl Outcome {
    pub fn new(verdict: Verdict, detail: impl Into<String>, evidence: impl Into<String>) -> Self {
        Self {
            verdict,
            detail: detail.into(),
            evidence: evidence.into(),
            detection: None,
            nothing_to_attack: false,
            unproven: false,
            has_hung: false,
            findings: Vec::new(),
            cause: None,
            folder: None,
        }
    }

    /// A failed control, or another fault of the harness or the adapter.
    pub fn error(evidence: impl fmt::Display) -> Self {
        Self::new(Verdict::Error, "", evidence.to_string())
    }

    pub fn not_measured(reason: impl Into<String>) -> Self {
        Self::new(Verdict::NotApplicable, reason, "")
    }

    pub fn nothing_to_attack(reason: impl Into<String>) -> Self {
        Self {
            nothing_to_attack: true,
            ..Self::not_measured(reason)
        }
    }

    /// Makes the verdict count for no level. Only the first reason is kept. It goes at the end of the
    /// detail, because a snapshot compares only the start, which says where the attack was detected.
    pub fn unproven(self, reason: &str) -> Self {
        if self.unproven {
            return self;
        }
        let separator = if self.detail.is_empty() { "" } else { "; " };
        Self {
            unproven: true,
            detail: format!("{}{separator}{UNPROVEN}{reason}", self.detail),
            ..self
        }
    }

    /// A verdict that holds says nothing about a read path that has not even served the control.
    pub fn despite_silence_of(self, paths: &[ReadPath]) -> Self {
        if paths.is_empty() || !self.verdict.holds() {
            return self;
        }
        let names: Vec<_> = paths.iter().map(|path| format!("`{path}`")).collect();
        self.unproven(&format!("the control was never served on {}", names.join(", ")))
    }

    pub fn to_cell(&self, planned: &PlannedCell) -> Cell {
        Cell {
            id: planned.id.clone(),
            verdict: self.verdict,
            detail: self.shown_detail(),
            evidence: excerpt(&self.evidence, EVIDENCE).into(),
            detection: self.detection,
            nothing_to_attack: self.nothing_to_attack,
            unproven: self.unproven,
            attack_version: planned.version,
            attacker_level: planned.attack.attacker,
            cause: self.cause.clone(),
            known: None,
        }
    }

    /// An error's detail is the start of its evidence, on one line. It may quote the store's words, because it is never pinned.
    fn shown_detail(&self) -> String {
        if self.verdict != Verdict::Error || !self.detail.is_empty() {
            return excerpt(&self.detail, QUOTE).into();
        }
        let first_paragraph = self.evidence.trim_start().split("\n\n").next().unwrap_or_default();
        let cause = first_paragraph.split_whitespace().collect::<Vec<_>>().join(" ");
        excerpt(&cause, LONGEST_CAUSE).into()
    }

    pub fn caused_by(self, cause: Cause) -> Self {
        Self {
            cause: Some(Box::new(cause)),
            ..self
        }
    }

    pub fn in_folder(self, folder: Option<TrialFolder>) -> Self {
        Self { folder, ..self }
    }
}
