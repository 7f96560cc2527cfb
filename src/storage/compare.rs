//! Differences between two states of a storage.

use super::mark;
use crate::{Record, Table, Value};

/// Names a table that differs, if one does. A missing table is an empty one.
pub(crate) fn difference(left: &[Table], right: &[Table]) -> Option<String> {
    let differs = |table: &&Table, others: &[Table]| {
        let other = others.iter().find(|other| other.name == table.name).map_or(&[][..], |other| &other.records);
        !same_records(table, other)
    };
    let only_right = right.iter().filter(|table| !left.iter().any(|known| known.name == table.name));
    let found = left
        .iter()
        .find(|table| differs(table, right))
        .or_else(|| only_right.clone().find(|table| differs(table, left)));
    found.map(|table| if table.name.is_empty() { "the top folder".into() } else { table.name.clone() })
}

pub(crate) fn same_records(table: &Table, other: &[Record]) -> bool {
    let records = &table.records;
    if records == other {
        return true;
    }
    if table.is_tokenized {
        // A tokenizer does not give back what it was given, but it leaves marks alone.
        return sorted_marks(table, records) == sorted_marks(table, other);
    }
    records.len() == other.len()
        && if table.key.is_empty() {
            records.iter().zip(other).all(|(left, right)| is_alike(left, right))
        } else {
            without(records, other).iter().all(|record| other.iter().any(|candidate| is_alike(record, candidate)))
                && without(other, records)
                    .iter()
                    .all(|record| records.iter().any(|candidate| is_alike(record, candidate)))
        }
}

/// The records of `left` that `right` lacks.
pub(super) fn without<'a>(left: &'a [Record], right: &[Record]) -> Vec<&'a Record> {
    // Edits are local, so most records are found by walking both lists in step.
    let start = left.iter().zip(right).take_while(|(left, right)| left == right).count();
    let (left, right) = (&left[start..], &right[start..]);
    let end = left.iter().rev().zip(right.iter().rev()).take_while(|(left, right)| left == right).count();
    let right = &right[..right.len() - end];
    left[..left.len() - end].iter().filter(|record| !right.contains(record)).collect()
}

/// Makes on `fresh` the change that leads from `base` to `edited`.
pub(crate) fn rebase(base: &[Table], edited: &[Table], fresh: &[Table]) -> Vec<Table> {
    let rebased = fresh.iter().map(|table| {
        let find = |tables: &'_ [Table]| tables.iter().position(|other| other.name == table.name);
        let (Some(base), Some(edited)) = (find(base).map(|at| &base[at]), find(edited).map(|at| &edited[at])) else {
            return table.clone();
        };
        if base.records == edited.records {
            return table.clone();
        }
        if table.key.is_empty() {
            return edited.clone();
        }
        let gone = without(&base.records, &edited.records);
        let stays =
            |record: &&Record| !gone.iter().any(|gone| table.key.iter().all(|key| gone.get(key) == record.get(key)));
        let records = table.records.iter().filter(stays).chain(without(&edited.records, &base.records));
        Table { records: records.cloned().collect(), ..table.clone() }
    });
    rebased.collect()
}

/// Each mark, with the key of the record that holds it.
fn sorted_marks<'a>(table: &Table, records: &'a [Record]) -> Vec<(&'a str, Option<i64>)> {
    let mut marks = Vec::new();
    for record in records {
        let key = table.key.first().and_then(|key| record.get(key)?.as_integer());
        let values = record.fields().filter_map(|(_, value)| value.as_bytes());
        marks.extend(values.flat_map(mark::marks).map(|(_, mark)| (mark, key)));
    }
    marks.sort_unstable();
    marks
}

/// Equal, allowing for storage that keeps no nulls, or that turns a number into its own type.
fn is_alike(left: &Record, right: &Record) -> bool {
    let number = |value: &Value| match value {
        Value::Integer(number) => Some(number.to_string()),
        Value::Real(number) => Some(number.to_string()),
        Value::Text(text) => Some(text.clone()),
        _ => None,
    };
    left.fields().chain(right.fields()).all(|(name, _)| {
        let [one, other] = [left, right].map(|record| record.get(name).unwrap_or(&Value::Null));
        one == other || number(one).is_some_and(|text| Some(text) == number(other))
    })
}
