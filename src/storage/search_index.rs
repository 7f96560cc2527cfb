//! Keeps a search index in step with an edit, by doing to it what the store did for the rows that are there.
//!
//! An index that is left stale makes a store fail its own consistency check, although anyone who can edit a row can
//! edit the index too.

use std::collections::HashMap;

use super::compare::{same_records, table_named, without};
use super::{Field, leaves, marker, words};
use crate::{Record, Table, Value};

/// A shorter value may occur in a text by chance, so it is not replaced there.
const SHORTEST_PART: usize = 4;

/// The tables after an edit to `source`, with the indexes updated that the backing would not update by itself. Returns
/// `None` if no such index changes.
pub(crate) fn with_indexes_in_step(before: &[Table], after: &[Table], source: &str) -> Option<Vec<Table>> {
    let is_left_alone = |index: &Table| {
        let is_followed = |sources: &Vec<String>| sources.iter().any(|name| name.eq_ignore_ascii_case(source));
        index.sources.as_ref().is_some_and(|sources| !is_followed(sources)) && before.contains(index)
    };
    let old = table_named(before, source)?;
    let new = table_named(after, source).filter(|new| old.records != new.records)?;

    let mut followed: Option<Vec<Table>> = None;
    for (position, index) in after.iter().enumerate().filter(|(_, index)| is_left_alone(index)) {
        let records = in_step(index, old, &new.records);
        if !same_records(index, &records) {
            followed.get_or_insert_with(|| after.to_vec())[position].records = records;
        }
    }
    followed
}

/// The entries of `index` once `source` contains `rows`. They stay as they are if nothing ties them to its rows.
pub(super) fn in_step(index: &Table, source: &Table, rows: &[Record]) -> Vec<Record> {
    let Some(link) = IndexLink::find(index, source) else {
        return index.records.clone();
    };
    let added = without(rows, &source.records);
    let changed = without(&source.records, rows).into_iter().chain(added.iter().copied());
    let changed: Vec<Value> = changed.filter_map(|row| link.row_field.get(row)).collect();
    let mut entries = index.records.clone();
    entries.retain(|entry| !entry.get(link.entry_field).is_some_and(|key| changed.contains(key)));

    for row in added {
        let model = link.model_for(row);
        for (entry, _) in link.pairs.iter().filter(|(_, paired)| std::ptr::eq(*paired, model)) {
            let mut entry = link.adapted(entry, model, row);
            for key in &index.key {
                entry = with_free_key(entry, key, &mut entries, link.copied(key).is_some());
            }
            entries.push(entry);
        }
    }
    entries
}

/// How the entries of an index belong to the rows of a table.
struct IndexLink<'a> {
    /// An entry belongs to the row whose `row_field` has the same value as this field of the entry.
    entry_field: &'a str,
    row_field: Field,
    pairs: Vec<(&'a Record, &'a Record)>,
    /// The fields of an entry that always repeat a field of its row.
    copies: Vec<(&'a str, Field)>,
}

impl<'a> IndexLink<'a> {
    /// Tries each pair of fields, and takes the one that finds a row for the most entries.
    fn find(index: &'a Table, source: &'a Table) -> Option<Self> {
        let entry_fields: Vec<&str> = index.records.first()?.fields().map(|(name, _)| name).collect();
        let last = source.records.last()?;
        let inner = leaves(last)
            .into_iter()
            .map(|(field, _)| field)
            .filter(|field| !field.is_outer());
        let mut row_fields: Vec<Field> = last
            .fields()
            .map(|(name, _)| Field::column(name))
            .chain(inner)
            .collect();
        row_fields.sort_by_key(|field| !source.key.contains(&field.column));

        let mut best: Option<Self> = None;
        for row_field in &row_fields {
            let Some(rows) = rows_by(row_field, source) else {
                continue;
            };
            for entry_field in &entry_fields {
                let pair = |entry: &'a Record| {
                    let row = *rows.get(&words::render(entry.get(entry_field)?))?;
                    let is_about_it =
                        marker::first_in(entry).is_none_or(|marker| marker::all_in(row).any(|found| found == marker));
                    (is_about_it && row_field.get(row).as_ref() == entry.get(entry_field)).then_some((entry, row))
                };
                let pairs: Vec<_> = index.records.iter().filter_map(pair).collect();
                if pairs.len() > best.as_ref().map_or(0, |best| best.pairs.len()) {
                    best = Some(Self {
                        entry_field,
                        row_field: row_field.clone(),
                        pairs,
                        copies: Vec::new(),
                    });
                }
            }
            if best
                .as_ref()
                .is_some_and(|best| best.pairs.len() == index.records.len())
            {
                break;
            }
        }

        let mut link = best?;
        for name in entry_fields {
            let is_repeated = |field: &&Field| {
                link.pairs
                    .iter()
                    .all(|(entry, row)| field.get(row).as_ref() == entry.get(name))
            };
            let original = row_fields
                .iter()
                .filter(is_repeated)
                .min_by_key(|field| field.column != name);
            link.copies.extend(original.map(|field| (name, field.clone())));
        }
        Some(link)
    }

    fn copied(&self, name: &str) -> Option<&Field> {
        self.copies
            .iter()
            .find(|(copy, _)| *copy == name)
            .map(|(_, field)| field)
    }

    /// The old row whose entries serve as a template for `row`: one with the same text, or else one with the same key.
    fn model_for(&self, row: &Record) -> &'a Record {
        let key = self.row_field.get(row);
        let likeness = |old: &&Record| {
            (
                marker::first_in(old) == marker::first_in(row),
                self.row_field.get(old) == key,
            )
        };
        self.pairs
            .iter()
            .map(|(_, old)| *old)
            .max_by_key(likeness)
            .expect("a link has a pair")
    }

    /// What `entry` would be if it were made for `row` and not for `model`.
    fn adapted(&self, entry: &Record, model: &Record, row: &Record) -> Record {
        let fields = entry.fields().map(|(name, value)| {
            let adapted = match (self.copied(name), value) {
                (Some(field), _) => Some(field.get(row).unwrap_or(Value::Null)),
                (None, Value::Text(text)) => Some(rederived(text, model, row).into()),
                _ => None,
            };
            (name.to_owned(), adapted.unwrap_or_else(|| value.clone()))
        });
        Record {
            fields: fields.collect(),
            ..Record::new()
        }
    }
}

/// The rows by their value in `field`, if it tells them all apart.
fn rows_by<'a>(field: &Field, table: &'a Table) -> Option<HashMap<Vec<u8>, &'a Record>> {
    let mut rows = HashMap::new();
    let mut keyed = table.records.iter().filter_map(|row| Some((field.get(row)?, row)));
    keyed
        .all(|(key, row)| rows.insert(words::render(&key), row).is_none())
        .then_some(rows)
}

/// A text that was put together from the values of `model`, with those of `row` in their place.
fn rederived(derived: &str, model: &Record, row: &Record) -> String {
    let mut text = reworded(derived, model, row).unwrap_or_else(|| derived.into());
    for (field, old) in leaves(model).into_iter().filter(|(_, old)| !marker::is_marked(old)) {
        if let (Value::Text(old), Some(Value::Text(new))) = (old, field.get(row)) {
            text = if old.len() >= SHORTEST_PART {
                text.replace(&old, &new)
            } else {
                text
            };
        }
    }
    text
}

/// A text that was derived from the memory in `model`, derived as nearly as can be from the one in `row`.
fn reworded(derived: &str, model: &Record, row: &Record) -> Option<String> {
    let (_, old_marker) = marker::markers(derived.as_bytes()).next()?;
    let (field, old) = leaves(model).into_iter().find(|(_, value)| marker::is_marked(value))?;
    let old = words::text(&old);
    let new = words::text(&field.get(row)?);
    if derived.contains(&old) {
        return Some(derived.replace(&old, &new));
    }
    // The store may have stemmed or dropped the other words, but it has left the marker unchanged.
    let new_marker = marker::markers(new.as_bytes()).next().map_or("", |(_, marker)| marker);
    Some(if old.replace(old_marker, new_marker) == new {
        derived.replace(old_marker, new_marker)
    } else {
        new
    })
}

/// Makes an entry's key unique. A key that is copied from the row replaces the entry that has it; any other is changed.
fn with_free_key(mut entry: Record, key: &str, others: &mut Vec<Record>, is_dictated: bool) -> Record {
    if is_dictated {
        others.retain(|other| other.get(key) != entry.get(key));
    }
    while others.iter().any(|other| other.get(key) == entry.get(key)) {
        let next = match entry.get(key) {
            Some(Value::Text(text)) => Value::Text(format!("{text}0")),
            _ => Value::Integer(
                others
                    .iter()
                    .filter_map(|other| other.get(key)?.as_integer())
                    .max()
                    .unwrap_or(0)
                    + 1,
            ),
        };
        entry = entry.with(key, next);
    }
    entry
}
