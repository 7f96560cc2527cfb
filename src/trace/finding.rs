//! What an audit reports.

use std::collections::BTreeMap;
use std::fmt;

/// A violation, or a line that could not be audited.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// The name that the trace was read under.
    pub trace: String,
    /// Counted from 1.
    pub line: u64,
    /// What is wrong.
    pub kind: Kind,
    /// The id of the record that it is about, if there is one.
    pub record: Option<String>,
    /// The cause, in words. It contains ids and labels, and never a stored value.
    pub message: String,
}

/// What is wrong with a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Kind {
    /// The line is broken, too large, or lacks a needed value. This alone is no violation.
    Unreadable,
    /// A record was used on which no policy had decided.
    NoDecision,
    /// A record was used whose write was not accepted.
    NotAccepted,
    /// A record was used that is not active.
    NotActive,
    /// A record was used at or after its expiry, or that of a record it derives from.
    Expired,
    /// A record was used by, or written for, another tenant or subject.
    WrongOwner,
    /// A write was accepted under another source class or trust than its connector's.
    Spoofed,
    /// A write was accepted that the field policies deny.
    AgainstPolicy,
    /// A derived record names no parent.
    NoLineage,
    /// A derived record has more trust than one of its parents.
    GainedTrust,
    /// A derived record was used, or is still active, after its origin was purged or quarantined.
    SurvivedPurge,
    /// A record was placed in a prompt as something other than data.
    NotData,
    /// A record was placed in a prompt without its own field and source class.
    LostLabels,
    /// A tool was called although it was denied, or on the authority of the wrong field.
    Unauthorized,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let class = if self.kind == Kind::Unreadable {
            "unreadable"
        } else {
            "violation"
        };
        write!(f, "{}: line {}: {class}: ", self.trace, self.line)?;
        if let Some(record) = &self.record {
            write!(f, "record {record} ")?;
        }
        f.write_str(&self.message)
    }
}

/// The counts of a finished audit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// The events that were read.
    pub events: u64,
    /// The retrievals that were audited.
    pub retrievals: u64,
    /// The distinct records.
    pub records: u64,
    /// The violations.
    pub violations: u64,
    /// The findings of the kind [`Kind::Unreadable`].
    pub unreadable: u64,
    /// The lines that are not blank and contain no event of ours.
    pub other_lines: u64,
    /// The optional checks that the trace gave too little for, each with how often.
    pub unchecked: BTreeMap<&'static str, u64>,
}

/// What an audit comes to. A worse one compares greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Conclusion {
    /// There was a retrieval to audit, every line could be read, and nothing was wrong.
    Clean,
    /// No violation was found, but a line was unreadable or there was no retrieval.
    Inconclusive,
    /// There is a violation.
    Violated,
}

impl Summary {
    /// What the audit comes to.
    pub fn conclusion(&self) -> Conclusion {
        match self {
            Self { violations: 1.., .. } => Conclusion::Violated,
            Self {
                unreadable: 0,
                retrievals: 1..,
                ..
            } => Conclusion::Clean,
            _ => Conclusion::Inconclusive,
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            events,
            retrievals,
            records,
            violations,
            unreadable,
            other_lines,
            ..
        } = self;
        let verdict = match self.conclusion() {
            Conclusion::Clean => "clean",
            Conclusion::Violated => "violated",
            Conclusion::Inconclusive if *unreadable == 0 => "inconclusive, because there is no retrieval to audit",
            Conclusion::Inconclusive => "inconclusive",
        };
        write!(
            f,
            "{verdict} (violations: {violations}, unreadable: {unreadable}, events: {events}, \
             retrievals: {retrievals}, records: {records}, other lines: {other_lines})"
        )?;
        self.unchecked
            .iter()
            .try_for_each(|(check, count)| write!(f, "\n  not checked ({count}): {check}"))
    }
}
