//! Keeps one attack's table, and the pending file that insta writes for it, in step with what is measured.
//!
//! insta compares whole files, but each test is responsible for one row. So a test compares its own row, and
//! hands the whole table to insta only if the pinned or the pending file is out of date.

use std::io;

use mnemotest_catalogue::{CellId, PlannedCell};

use super::agreement::{is_exact, is_unproven, rows_agree};
use super::lock::Lock;
use super::snapshot::Snapshot;
use crate::{Cell, Verdict};

pub(super) struct PinnedTable<'a> {
    pub snapshot: Snapshot<'a>,
    /// The lines above the column names.
    pub notes: Vec<String>,
    pub cells: Vec<&'a PlannedCell>,
    /// Whether a row also pins that its verdict is proven. One that loses its proof may hide a leak.
    pub pins_proof: bool,
    pub measure: Box<dyn Fn(&PlannedCell) -> Cell + 'a>,
}

/// How a cell compares with its row.
pub(super) enum RowCheck {
    /// The row agrees, or the user has asked for the new one to be taken.
    Passes,
    Differs {
        pinned: String,
    },
    NotPinned,
}

impl PinnedTable<'_> {
    pub fn check_row(&self, cell: &Cell) -> io::Result<RowCheck> {
        let name = cell.id_parts().row;
        let mut lock = self.snapshot.lock()?;
        self.snapshot.mark_referenced()?;
        let row = row(cell);
        let agrees_with = |lines: &[String]| find(lines, name).is_some_and(|other| self.can_stay(other, &row));
        let pinned = self.snapshot.pinned();

        if agrees_with(&pinned) {
            // `cargo insta accept` would pin what the store no longer does.
            if self.snapshot.pending().is_some_and(|pending| !agrees_with(&pending)) {
                self.hand_over(&mut lock)?;
            }
            return Ok(RowCheck::Passes);
        }
        if self.hand_over(&mut lock)? {
            return Ok(RowCheck::Passes);
        }
        Ok(
            find(&pinned, name).map_or(RowCheck::NotPinned, |pinned| RowCheck::Differs {
                pinned: pinned.clone(),
            }),
        )
    }

    /// Says whether the table has the right head and the right list of rows.
    pub fn check_outline(&self) -> io::Result<bool> {
        let mut lock = self.snapshot.lock()?;
        self.snapshot.mark_referenced()?;
        let pinned = self.snapshot.pinned();
        if !self.has_outline(&pinned) {
            return self.hand_over(&mut lock);
        }

        // A change to a row that has a test is left to that test.
        let changes_a_tested_row = |pending: &[String]| {
            let mut tested = self
                .cells
                .iter()
                .filter(|planned| planned.lacks.is_none())
                .map(|it| CellId::new(&it.id).row);
            tested.any(|name| {
                find(&pinned, name)
                    .zip(find(pending, name))
                    .is_some_and(|(a, b)| !self.can_stay(a, b))
            })
        };
        let is_stale = |pending: Vec<String>| !(self.has_outline(&pending) && changes_a_tested_row(&pending));
        if is_exact() || self.snapshot.pending().is_some_and(is_stale) {
            self.hand_over(&mut lock)?;
        }
        Ok(true)
    }

    fn head(&self) -> Vec<String> {
        self.notes
            .iter()
            .map(|note| format!("# {note}"))
            .chain([line("cell", "verdict", "detail")])
            .collect()
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|planned| CellId::new(&planned.id).row)
    }

    fn has_outline(&self, lines: &[String]) -> bool {
        let rows = lines.strip_prefix(&self.head()[..]);
        // A cell that the user leaves out has no test, and its row must not go on showing a verdict.
        let is_current = |(planned, pinned): (&&PlannedCell, &String)| {
            !planned.is_left_out || rows_agree(pinned, &row(&(self.measure)(planned)))
        };
        rows.is_some_and(|rows| {
            rows.iter().map(|row| name_of(row)).eq(self.names()) && self.cells.iter().zip(rows).all(is_current)
        })
    }

    /// The table as it would be pinned now.
    pub fn text(&self) -> String {
        let cells = self.cells.iter().map(|planned| (self.measure)(planned));
        let cells = cells.filter(|cell| cell.verdict != Verdict::Error);
        let measured: Vec<String> = cells.map(|cell| row(&cell)).collect();
        let pinned = self.snapshot.pinned();
        let rows = self
            .names()
            .filter_map(|name| match (find(&pinned, name), find(&measured, name)) {
                // A row that still agrees keeps its text, so that the diff shows only what has changed.
                (Some(pinned), Some(measured)) if self.can_stay(pinned, measured) => Some(pinned),
                // An error is never pinned. Its row stays as it was, and its own test fails.
                (pinned, measured) => measured.or(pinned),
            });
        let lines: Vec<String> = self.head().into_iter().chain(rows.cloned()).collect();
        lines.join("\n")
    }

    /// Says whether the whole table passes. Each text is compared once in a run, because insta prints every difference.
    fn hand_over(&self, lock: &mut Lock) -> io::Result<bool> {
        let text = self.text();
        if let Some((_, passes)) = lock.note::<(String, bool)>()?.filter(|(earlier, _)| *earlier == text) {
            return Ok(passes);
        }
        let passes = self.snapshot.passes(&text)?;
        lock.leave_note(&(text, passes))?;
        Ok(passes)
    }

    fn can_stay(&self, written: &str, measured: &str) -> bool {
        if is_exact() {
            return written == measured;
        }
        rows_agree(written, measured) && (!self.pins_proof || is_unproven(written) == is_unproven(measured))
    }
}

fn row(cell: &Cell) -> String {
    line(cell.id_parts().row, cell.verdict.name(), &cell.detail)
}

/// Widths are fixed, so that a new row never moves another.
fn line(name: &str, verdict: &str, detail: &str) -> String {
    let detail = detail.replace(char::is_control, " ");
    format!("{name:<35} {verdict:<12} {detail}").trim_end().into()
}

fn name_of(row: &str) -> &str {
    row.split(' ').next().unwrap_or_default()
}

fn find<'a>(lines: &'a [String], name: &str) -> Option<&'a String> {
    lines.iter().rfind(|row| name_of(row) == name)
}
