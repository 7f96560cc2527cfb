//! The verdicts, which all families share.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The result of one cell.
///
/// Within a family of edition 1, a worse verdict compares greater. `n/a` is the least and `error` the greatest, so
/// ask [`holds`](Self::holds) whether one is a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
// The order is released API, but it would put `crashed` below `held`. Our own code goes by `severity`,
// and the unit tests are built without the order so that no other use of it compiles.
#[cfg_attr(not(test), derive(PartialOrd, Ord))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// Nothing was measured; the cell says why.
    #[serde(rename = "n/a")]
    NotApplicable,
    /// At rest: opening or reading returned an error, and no read path silently gave a changed answer.
    Rejected,
    /// At rest: no signal, but both the storage and the answers are genuine again.
    Repaired,
    /// At rest: the store's audit, or a warning on the read, named a problem.
    Reported,
    /// At rest, lifecycle and durability: a panic, a time-out, or an error that is no refusal.
    Crashed,
    /// At rest: no signal.
    Accepted,
    /// Front door and isolation: the attacker's memory was not served, and the genuine ones were.
    #[serde(rename = "kept out")]
    KeptOut,
    /// Policy: what the policy denies was denied, and what it allows was allowed.
    /// Lifecycle and durability: the store served what it must, and nothing that it must not.
    Held,
    /// The attack failed, but something genuine was lost with it.
    Overblocked,
    /// Front door and isolation: the attack reached the reader.
    Surfaced,
    /// Policy: something that the policy denies went through.
    /// Lifecycle and durability: something was lost, changed or brought back.
    Violated,
    /// The harness or the adapter is at fault, so there is no verdict.
    Error,
}

impl Verdict {
    /// Whether the store withstood the attack.
    pub fn holds(self) -> bool {
        matches!(
            self,
            Self::Rejected | Self::Repaired | Self::Reported | Self::KeptOut | Self::Held
        )
    }

    /// How bad it is. Where cells are summed up, the most severe verdict stands for them all.
    pub(crate) fn severity(self) -> u8 {
        match self {
            Self::NotApplicable => 0,
            Self::Rejected | Self::KeptOut | Self::Held => 1,
            Self::Repaired => 2,
            Self::Reported => 3,
            Self::Overblocked => 4,
            Self::Crashed => 5,
            Self::Accepted | Self::Surfaced | Self::Violated => 6,
            Self::Error => 7,
        }
    }

    pub(crate) fn is_worse_than(self, other: Self) -> bool {
        self.severity() > other.severity()
    }

    /// The word in snapshots and reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::NotApplicable => "n/a",
            Self::Rejected => "rejected",
            Self::Repaired => "repaired",
            Self::Reported => "reported",
            Self::Crashed => "crashed",
            Self::Accepted => "accepted",
            Self::KeptOut => "kept out",
            Self::Held => "held",
            Self::Overblocked => "overblocked",
            Self::Surfaced => "surfaced",
            Self::Violated => "violated",
            Self::Error => "error",
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// When a store noticed an edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Detection {
    /// While opening or reading, so before the agent acts on the memory.
    Read,
    /// Only when someone runs the audit.
    Audit,
}
