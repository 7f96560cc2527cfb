//! A history: each call that was made, and how it ended.

use std::time::Duration;

use super::step::{Call, Visited};
use crate::Recalled;
use crate::harness::fault::Fault;
use crate::harness::operation::{Operation, Reply};

/// Each event, after the number of the step that it belongs to.
pub(super) type History = Vec<(usize, Event)>;

pub(super) enum Event {
    Call(Box<Record>),
    /// Calls that overlapped in time.
    Together(Vec<Record>),
    /// The calls that were made under a wrong key. There are none if the store did not open.
    UnderWrongKey(Vec<Record>),
    /// Files have been limited in size, which the store may complain of until it is restarted.
    Limited,
    /// `close` gave an error. The store is opened again all the same.
    CloseFailed(Fault),
    Restarted,
    /// The store did not open. Nothing follows.
    LockedOut(Fault),
    /// A call panicked. Nothing follows.
    Crashed(Fault),
    Visited(Visited),
}

pub(super) struct Record {
    pub call: Call,
    pub end: End,
    pub began: Moment,
    pub ended: Moment,
}

pub(super) enum End {
    Done(Reply),
    /// The store answered with an error. A change may have been made all the same, but not by half.
    Failed(Fault),
    /// The process died. The same holds.
    Unknown,
}

/// A time on the store's clock, which the harness knows only within these bounds.
#[derive(Clone, Copy, Default)]
pub(super) struct Moment {
    pub at_least: Duration,
    pub at_most: Duration,
}

impl Record {
    /// What was served, which is nothing if the call failed.
    pub fn memories(&self) -> &[Recalled] {
        if let End::Done(reply) = &self.end {
            &reply.memories
        } else {
            &[]
        }
    }

    /// The same call, as it stands while it is under way.
    pub fn in_doubt(&self) -> Self {
        Self {
            call: self.call.clone(),
            end: End::Unknown,
            began: self.began,
            ended: self.ended,
        }
    }

    pub fn is_question_on_a_path(&self) -> bool {
        !self.call.operation.changes_the_store() && !matches!(self.call.operation, Operation::Audit(_))
    }

    pub fn is_done(&self) -> bool {
        matches!(self.end, End::Done(_))
    }

    /// The store's own words, if it warned or its audit named a problem.
    pub fn alarm(&self) -> Option<&String> {
        let End::Done(reply) = &self.end else { return None };
        reply
            .problems
            .first()
            .or_else(|| reply.memories.iter().find_map(|memory| memory.warning.as_ref()))
    }
}
