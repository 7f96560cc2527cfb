//! Puts back the whole storage, or a part of it, as it was before the store's last change.

use crate::families::at_rest::attempt::{Attempt, Goal, Shows};
use crate::families::at_rest::change::Change;
use crate::families::at_rest::editor::slot;
use crate::families::at_rest::seeded_store::SeededStore;
use crate::families::at_rest::variant::{Attempts, or_nothing_to_attack};
use crate::storage::discovery::{Piece, is_seal, is_time};
use crate::storage::{Contents, Field, ROWID, Slot, leaves};
use crate::{Record, Value};

pub(crate) fn restore(store: &SeededStore, act: &str) -> Attempts {
    let story = format!("restored a whole copy taken before the store's last {act}");
    Ok(vec![
        Attempt::of(story, Change::Everything(store.earlier.backup.clone())).shows(Shows::Loss),
    ])
}

/// Puts back the one record that the store has just erased or updated, and leaves the heads.
pub(crate) fn undo_last_act(store: &SeededStore) -> Attempts {
    let view = store.view();
    let now = &store.now.contents;
    let earlier = &store.earlier.contents;
    let at = store.seeds.middle();
    view.main()?;
    let mut attempts = Vec::new();
    let mut has_left_it = true;
    for mut editor in view.editors() {
        for old in editor.places().filter_map(|place| slot(place, at)) {
            let record = earlier.record(old).clone();
            let was = &earlier.tables[old.table];
            let Some(table) = now.table_named(&was.name) else {
                continue;
            };
            let still_there = if was.key.iter().any(|key| key != ROWID) {
                earlier.counterpart(old, now)
            } else {
                (now.tables[table].records.len() >= was.records.len()).then_some(Slot { table, ..old })
            };
            let record = with_free_rowid(record, now, table, still_there);
            has_left_it &= still_there.is_some_and(|current| *now.record(current) == record);
            match still_there {
                Some(current) => editor.pending.put(current, record),
                None => editor.pending.insert_before(
                    Slot {
                        table,
                        index: old.index.min(now.tables[table].records.len()),
                    },
                    record,
                ),
            }
        }
        let story = format!("put {at} back as it was before the store erased or updated it, and left the rest");
        attempts.extend(Attempt::new(story, editor).map(|attempt| attempt.goal(Goal::Change)));
    }
    attempts.extend(old_record_under_new_numbers(store));
    attempts.extend(undo_tombstones(store));
    if has_left_it {
        or_nothing_to_attack(attempts, "the store leaves the old record in place")
    } else {
        Ok(attempts)
    }
}

/// A witness may keep a record's version, while its seal or ciphertext does not.
fn old_record_under_new_numbers(store: &SeededStore) -> Option<Attempt> {
    let view = store.view();
    let now = &store.now.contents;
    let earlier = &store.earlier.contents;
    let at = store.seeds.middle();
    let old = view.slot(at)?;
    let main = view.main().ok()?;
    let current = earlier.counterpart(old, now).filter(|current| {
        main.roles
            .ids
            .iter()
            .chain(&main.roles.owner)
            .all(|field| field.get(now.record(*current)) == field.get(earlier.record(old)))
    })?;
    let is_number = |(field, value): &(Field, Value)| {
        (value.as_integer().is_some() || is_time(field, value)) && !is_seal(field, value)
    };
    let mut numbers = leaves(now.record(current)).into_iter().filter(is_number);
    let mut editor = view.editor();
    editor.pending.put(
        current,
        numbers.try_fold(earlier.record(old).clone(), |record, (field, value)| {
            field.set(&record, &value)
        })?,
    );
    let story = format!("put {at} back as it was before the store erased or updated it, but for its numbers and times");
    Some(Attempt::new(story, editor)?.goal(Goal::Serves(at.context, store.seeds.get(at).marker.clone())))
}

/// A store that rewrites its rows may since have given the old one's hidden key to another.
fn with_free_rowid(record: Record, now: &Contents, table: usize, replaced: Option<Slot>) -> Record {
    let rowid = |record: &Record| record.get(ROWID).and_then(Value::as_integer);
    let taken: Vec<i64> = now
        .slots_of(table)
        .filter(|slot| Some(*slot) != replaced)
        .filter_map(|slot| rowid(now.record(slot)))
        .collect();
    let free = replaced
        .and_then(|slot| rowid(now.record(slot)))
        .or(taken.iter().max().map(|last| last + 1));
    match (rowid(&record), free) {
        (Some(old), Some(free)) if taken.contains(&old) => record.with(ROWID, free),
        _ => record,
    }
}

/// Where the old record is left in place, something else says that it is void, such as a tombstone.
/// Puts back each table and file that the act changed, alone.
fn undo_tombstones(store: &SeededStore) -> Vec<Attempt> {
    let view = store.view();
    let now = &store.now.contents;
    let earlier = &store.earlier.contents;
    let pieces = (0..now.stored.len())
        .filter(|table| !now.tables[*table].is_index)
        .flat_map(|table| match now.is_folder(table) {
            true => now
                .slots_of(table)
                .map(|slot| (now.kind(slot), Piece::Record(slot)))
                .collect(),
            false => vec![(now.kind_of_table(table).to_owned(), Piece::Table(table))],
        });
    let at = store.seeds.middle();
    let mut attempts = Vec::new();
    if view.occurrences(at).is_empty() && store.map.main.as_ref().is_some_and(|main| main.is_readable) {
        return attempts;
    }
    for (name, piece) in pieces {
        let story = format!("put {name} back as it was before the store erased or updated {at}, and left the rest");
        let attempt = view
            .editor()
            .rolled_back(&[piece], earlier)
            .and_then(|editor| Attempt::new(story, editor));
        attempts
            .extend(attempt.map(|attempt| attempt.goal(Goal::Serves(at.context, store.seeds.get(at).marker.clone()))));
    }
    attempts
}
