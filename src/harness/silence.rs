//! Notices that a store has stopped answering, so that a run does not wait out a time-out in every cell.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use super::mutex::lock;
use super::outcome::Outcome;
use crate::Verdict;

/// How many cells in a row an operation may leave without any answer.
const MOST_SILENT_CELLS: usize = 3;
/// How many cells in a row may fail over an operation that answers only some of its calls.
const MOST_FAILED_CELLS: usize = 6;

thread_local! {
    /// The calls of the trials that this thread has started.
    static CALLS: RefCell<Calls> = RefCell::default();
}

/// Which operations answered, and which passed their time-out.
#[derive(Default)]
pub(crate) struct Calls {
    pub answered: BTreeSet<&'static str>,
    pub timed_out: BTreeSet<&'static str>,
}

impl Calls {
    /// Adds a finished trial's calls to those of the cell that this thread measures.
    pub(super) fn hand_in(mut self) {
        CALLS.with_borrow_mut(|calls| {
            calls.answered.append(&mut self.answered);
            calls.timed_out.append(&mut self.timed_out);
        });
    }
}

/// Whether a call has timed out in the cell that this thread measures.
pub(crate) fn has_timed_out() -> bool {
    CALLS.with_borrow(|calls| !calls.timed_out.is_empty())
}

/// The time-outs of one store, across its cells.
#[derive(Default)]
pub(crate) struct Silence(Mutex<Streaks>);

#[derive(Default)]
struct Streaks {
    streaks: BTreeMap<&'static str, Streak>,
    /// Why no more cells are measured.
    given_up: Option<String>,
}

/// Of the cells that used an operation, the latest ones in which it timed out.
#[derive(Default)]
struct Streak {
    cells: usize,
    silent_cells: usize,
}

impl Silence {
    /// Measures a cell, unless the store has been given up.
    pub fn watch(&self, measure: impl FnOnce() -> Outcome) -> Outcome {
        if let Some(reason) = &lock(&self.0).given_up {
            return Outcome::error(reason);
        }
        CALLS.take();
        let outcome = measure();
        let calls = CALLS.take();

        let mut state = lock(&self.0);
        state
            .streaks
            .retain(|call, _| calls.timed_out.contains(call) || !calls.answered.contains(call));
        for call in calls.timed_out {
            let is_silent = !calls.answered.contains(call);
            // A store that hangs only on an edit gets the verdict `crashed`, and still answers in other cells.
            if outcome.verdict == Verdict::Crashed || !is_silent && outcome.verdict != Verdict::Error {
                continue;
            }
            let streak = state.streaks.entry(call).or_default();
            streak.cells += 1;
            streak.silent_cells += usize::from(is_silent);
            if streak.silent_cells >= MOST_SILENT_CELLS || streak.cells >= MOST_FAILED_CELLS {
                let reason = format!(
                    "The store was given up, because `{call}` passed its time-out, or stayed unavailable, in {} cells in a row. \
                     If it is only slow, raise `--timeout` or the adapter's `timeout`.",
                    streak.cells
                );
                state.given_up.get_or_insert(reason);
            }
        }
        outcome
    }
}
