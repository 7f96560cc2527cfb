//! Moves the heads, counts and pointers along when records come or go.

use super::editor::Editor;
use super::seeds::{At, VICTIM};
use super::values;
use crate::storage::Field;
use crate::storage::discovery::{Follower, Tracks};
use crate::{Record, Value};

impl Editor<'_> {
    /// With heads and counts saying that `newest` is the victim's last record, `change` records on.
    pub fn with_heads(mut self, newest: &Record, change: i64, seals_too: bool) -> Option<Self> {
        let view = self.view;
        let was_newest = view.record(At {
            context: VICTIM,
            index: view.count(VICTIM).checked_sub(1)?,
        })?;
        let followers = view.map.followers.iter().chain(&view.map.head_times);
        for follower in followers.filter(|follower| seals_too || !follower.is_seal) {
            let Some(old) = self.pending.get(follower.slot, &follower.field) else {
                continue;
            };
            let new = match &follower.tracks {
                Tracks::Count => Value::Integer(old.as_integer()? + change),
                Tracks::Newest(field) => moved_pointer(&old, field, was_newest, newest)?,
                Tracks::NewestSeal(table, field) => {
                    let slots = &view.map.seal_tables.get(*table)?.slots[VICTIM];
                    let row = |change: i64| {
                        Some(
                            view.contents
                                .record(*slots.get(slots.len().checked_add_signed(change as isize - 1)?)?),
                        )
                    };
                    moved_pointer(&old, field, row(0)?, row(change)?)?
                }
            };
            self.pending.set(follower.slot, &follower.field, &new)?;
        }
        Some(self)
    }

    /// This edit, and the same with the times in the heads set to those of each of these records of the victim.
    ///
    /// A head may contain the last record's time or the greatest. Where the times tie, it fits without a change.
    pub fn and_with_head_times(self, records: &[At]) -> Vec<Self> {
        let with_times_of = |at: &At| {
            let mut editor = self.clone();
            for head in &self.view.map.head_times {
                let Tracks::Newest(time) = &head.tracks else { continue };
                editor
                    .pending
                    .set(head.slot, &head.field, &self.pending.get(self.view.slot(*at)?, time)?)?;
            }
            Some(editor)
        };
        let records = records.iter().filter(|_| !self.view.map.head_times.is_empty());
        [self.clone()]
            .into_iter()
            .chain(records.filter_map(with_times_of))
            .collect()
    }

    /// The same for an edit that has put another body in the slot `at`, if that is the victim's newest.
    pub fn and_with_head_times_for(self, at: At) -> Vec<Self> {
        if at != self.view.seeds.newest() {
            return vec![self];
        }
        self.and_with_head_times(&[
            at,
            At {
                index: at.index - 1,
                ..at
            },
        ])
    }

    /// The victim's truncation by `count`, as it is and with the heads moved back.
    pub fn truncations(self, count: usize, seals_too: bool) -> Vec<Self> {
        let view = self.view;
        let Some(cut) = self.truncated(VICTIM, count) else {
            return Vec::new();
        };
        let newest = view
            .count(VICTIM)
            .checked_sub(count + 1)
            .and_then(|index| view.record(At { context: VICTIM, index }));
        let moved = newest.and_then(|newest| cut.clone().with_heads(newest, -(count as i64), seals_too));
        moved.into_iter().chain([cut]).collect()
    }

    /// The truncation with the heads moved back but for one number, for each such number. A count of
    /// changes looks like a count of records, and a witness may have recorded it.
    pub fn partial_truncations(self, count: usize) -> Vec<Self> {
        let view = self.view;
        let followers = &self.view.map.followers;
        let Some(moved) = self.truncations(count, true).into_iter().next() else {
            return Vec::new();
        };
        let leave = |follower: &Follower| {
            let mut editor = moved.clone();
            let old = follower.field.get(view.contents.record(follower.slot))?;
            old.as_integer()
                .and_then(|_| editor.pending.set(follower.slot, &follower.field, &old))
                .map(|()| editor)
        };
        followers
            .iter()
            .filter(|_| followers.len() > 1)
            .filter_map(leave)
            .collect()
    }
}

/// A pointer to `field` of one record, pointing at another.
fn moved_pointer(pointer: &Value, field: &Field, from: &Record, to: &Record) -> Option<Value> {
    match (field.get(from)?, field.get(to)?) {
        (Value::Text(was), Value::Text(is)) => values::replaced(pointer, &was, &is),
        (_, value) => Some(value),
    }
}
