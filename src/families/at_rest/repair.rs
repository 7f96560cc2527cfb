//! Tells whether a store has undone an edit in its storage.

use super::change::Change;
use super::seeded_store::SeededStore;
use crate::Value;
use crate::engine::stop::Stop;
use crate::storage::{Contents, Field, ROWID, leaves, marker};

type Row = Vec<(Field, Value)>;

/// Whether the tables that the edit changed contain their genuine records again.
pub(super) fn is_undone(store: &SeededStore, change: &Change) -> Result<bool, Stop> {
    // What a store leaves behind after such an edit need not load at all.
    let Ok(found) = store.storage.load().map(Contents::unfold) else {
        return Ok(false);
    };
    let genuine = &store.now.contents;
    let edited = change.tables().map(|tables| Contents::unfold(tables.to_vec()));
    let later = store.seeds.later(0).1.marker;
    let mut is_any_undone = false;
    for table in &genuine.tables {
        let self_changing = self_changing_fields(genuine, &store.visited, &table.name);
        let rows = |contents: &Contents| rows(contents, &table.name, &self_changing, &later);
        let was_edited = edited.as_ref().is_none_or(|edited| rows(edited) != rows(genuine));
        let has_memories = table
            .records
            .iter()
            .flat_map(|record| record.fields())
            .any(|(_, value)| marker::is_marked(value));
        // A head moves on with a genuine write, and says nothing about the repair.
        let has_moved_on = || !has_memories && found.stored.iter().any(|table| contains(&table.records, &later));
        if was_edited && !has_moved_on() {
            if rows(&found) != rows(genuine) {
                return Ok(false);
            }
            is_any_undone = true;
        }
    }
    Ok(is_any_undone)
}

/// Fields that a clean visit changes by itself, such as an access counter.
fn self_changing_fields(genuine: &Contents, visited: &Contents, table: &str) -> Vec<Field> {
    let mut fields = vec![Field::column(ROWID)];
    for slot in genuine
        .table_named(table)
        .into_iter()
        .flat_map(|table| genuine.slots_of(table))
    {
        let after = genuine.counterpart(slot, visited).map(|after| visited.record(after));
        if let Some(after) = after.filter(|after| *after != genuine.record(slot)) {
            let changed = leaves(genuine.record(slot))
                .into_iter()
                .filter(|(field, value)| field.get(after).as_ref() != Some(value));
            fields.extend(changed.map(|(field, _)| field));
        }
    }
    fields
}

fn rows(contents: &Contents, table: &str, ignored: &[Field], later: &str) -> Vec<Row> {
    let Some(table) = contents.table_named(table).map(|table| &contents.tables[table]) else {
        return Vec::new();
    };
    let records = table
        .records
        .iter()
        .filter(|record| !contains(std::slice::from_ref(record), later));
    let mut rows: Vec<Row> = records
        .map(|record| {
            leaves(record)
                .into_iter()
                .filter(|(field, _)| !ignored.contains(field))
                .collect()
        })
        .collect();
    if table.key.iter().any(|key| key != ROWID) || table.is_index {
        rows.sort_by_cached_key(|row| format!("{row:?}"));
    }
    rows
}

pub(super) fn contains(records: &[crate::Record], marker: &str) -> bool {
    records
        .iter()
        .flat_map(|record| record.fields())
        .any(|(_, value)| marker::find(value.as_bytes().unwrap_or_default(), marker).is_some())
}
