//! What the tests of one run share, whether they are threads or processes.

use std::io;

use serde::{Deserialize, Serialize};

use super::home::Home;
use super::lock::Lock;
use crate::Cell;

#[derive(Serialize, Deserialize)]
struct Measured {
    cell: Cell,
    /// Whether the cell's own test has had it. If that test is tried again, so is the cell.
    is_claimed: bool,
}

/// Measures a cell once in a run, although its own test, its table and the summary all need it.
pub(super) fn cell(home: &Home, id: &str, is_own_test: bool, measure: impl FnOnce() -> Cell) -> io::Result<Cell> {
    let mut lock = lock_of(home, id)?;
    let measured = match lock.note::<Measured>()? {
        Some(earlier) if !is_own_test => return Ok(earlier.cell),
        Some(earlier) if !earlier.is_claimed => earlier.cell,
        _ => measure(),
    };
    let note = Measured {
        cell: measured,
        is_claimed: is_own_test,
    };
    lock.leave_note(&note)?;
    Ok(note.cell)
}

/// Whether `test` is among the first `count` of the suite's tests that ask about `topic`.
pub(super) fn is_among_first(home: &Home, topic: &str, test: &str, count: usize) -> bool {
    let ask = || {
        let mut lock = lock_of(home, topic)?;
        let mut tests: Vec<String> = lock.note()?.unwrap_or_default();
        if tests.len() < count && !tests.iter().any(|other| other == test) {
            tests.push(test.into());
            lock.leave_note(&tests)?;
        }
        io::Result::Ok(tests.iter().any(|other| other == test))
    };
    // To say too much is the safer mistake.
    ask().unwrap_or(true)
}

fn lock_of(home: &Home, topic: &str) -> io::Result<Lock> {
    home.lock(&home.snapshots().join(home.file_stem(topic)))
}
