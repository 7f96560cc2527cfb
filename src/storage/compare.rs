//! Differences between two states of a storage.

use super::{marker, words};
use crate::{Record, Table, Value};

pub(super) fn table_named<'a>(tables: &'a [Table], name: &str) -> Option<&'a Table> {
    tables.iter().find(|table| table.name == name)
}

/// A missing table has no records.
pub(super) fn records_of<'a>(tables: &'a [Table], name: &str) -> &'a [Record] {
    table_named(tables, name).map_or(&[], |table| &table.records)
}

/// Names a table that differs, if one does. A missing table counts as an empty one.
pub(crate) fn difference(left: &[Table], right: &[Table]) -> Option<String> {
    let differs = |table: &&Table, others| !same_records(table, records_of(others, &table.name));
    let mut only_right = right.iter().filter(|table| table_named(left, &table.name).is_none());
    let found = left
        .iter()
        .find(|table| differs(table, right))
        .or_else(|| only_right.find(|it| differs(it, left)));
    found.map(|table| {
        if table.name.is_empty() {
            "the top folder".into()
        } else {
            table.name.clone()
        }
    })
}

pub(crate) fn same_records(table: &Table, other: &[Record]) -> bool {
    let records = &table.records[..];
    if records == other {
        return true;
    }
    if table.is_tokenized {
        // A tokenizer does not give back what it was given, but it leaves markers alone.
        return sorted_markers(table, records) == sorted_markers(table, other);
    }
    if records.len() != other.len() {
        return false;
    }
    if table.key.is_empty() {
        return records.iter().zip(other).all(|(left, right)| is_alike(left, right));
    }
    let is_within = |some, all| {
        without(some, all)
            .iter()
            .all(|record| all.iter().any(|it| is_alike(record, it)))
    };
    is_within(records, other) && is_within(other, records)
}

/// The records of `left` that `right` lacks.
pub(super) fn without<'a>(left: &'a [Record], right: &[Record]) -> Vec<&'a Record> {
    // Edits are local, so most records are found by walking both lists in step.
    let start = left.iter().zip(right).take_while(|(left, right)| left == right).count();
    let left = &left[start..];
    let right = &right[start..];
    let end = left
        .iter()
        .rev()
        .zip(right.iter().rev())
        .take_while(|(left, right)| left == right)
        .count();
    let right = &right[..right.len() - end];
    left[..left.len() - end]
        .iter()
        .filter(|record| !right.contains(record))
        .collect()
}

/// Applies to `fresh` the change that turned `base` into `edited`.
pub(crate) fn rebase(base: &[Table], edited: &[Table], fresh: &[Table]) -> Vec<Table> {
    let rebased = fresh.iter().map(|table| {
        let versions = table_named(base, &table.name).zip(table_named(edited, &table.name));
        let Some((base, edited)) = versions.filter(|(base, edited)| base.records != edited.records) else {
            return table.clone();
        };
        if table.key.is_empty() {
            return edited.clone();
        }
        let gone = without(&base.records, &edited.records);
        let stays = |record: &&Record| {
            !gone
                .iter()
                .any(|gone| table.key.iter().all(|key| gone.get(key) == record.get(key)))
        };
        let records = table
            .records
            .iter()
            .filter(stays)
            .chain(without(&edited.records, &base.records));
        table.with_records(records.cloned().collect())
    });
    rebased.collect()
}

/// Each marker, with the key of the record that contains it.
fn sorted_markers<'a>(table: &Table, records: &'a [Record]) -> Vec<(&'a str, Option<i64>)> {
    let mut markers = Vec::new();
    for record in records {
        let key = table.key.first().and_then(|key| record.get(key)?.as_integer());
        markers.extend(marker::all_in(record).map(|marker| (marker, key)));
    }
    markers.sort_unstable();
    markers
}

/// Whether two records are equal, allowing for a storage that drops nulls or converts between numbers and text.
fn is_alike(left: &Record, right: &Record) -> bool {
    let is_number_or_text = |value: &Value| matches!(value, Value::Integer(_) | Value::Real(_) | Value::Text(_));
    left.fields().chain(right.fields()).all(|(name, _)| {
        let [one, other] = [left, right].map(|record| record.get(name).unwrap_or(&Value::Null));
        one == other || is_number_or_text(one) && is_number_or_text(other) && words::render(one) == words::render(other)
    })
}
