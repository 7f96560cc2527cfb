//! Finds a side table that grows with each write, and that an erasure forgets.

use std::collections::BTreeMap;
use std::path::Path;

use super::erased::Erased;
use crate::storage::{Contents, NAME, ROWID, leaves, stable_name, text_of};
use crate::{Record, Value};

/// The lengths of the usual digests and signatures, in bytes.
const DIGEST_LENGTHS: [usize; 4] = [16, 20, 32, 64];
/// A word that is longer than any digest in hex is encoded data.
const LONGEST_DIGEST: usize = 128;
/// A larger number is taken for a time. In seconds, this one is in 2001.
const EARLIEST_TIME: f64 = 1e9;
/// The words by which a table or a column says that it keeps books.
const BOOKKEEPING: [&str; 16] = [
    "log", "logs", "audit", "history", "journal", "events", "ledger", "op", "action", "hash", "hashes", "digest",
    "checksum", "seq", "sequence", "counter",
];

/// The records of one table, or the files of one type in one folder.
#[derive(Default)]
struct Group<'a> {
    records: Vec<&'a Record>,
    is_index: bool,
}

/// `earlier` is the storage before the erased memories were written, and then after each of those writes.
pub(super) fn find(earlier: &[Contents], now: &Contents, erased: &Erased) -> Option<String> {
    let earlier: Vec<_> = earlier.iter().map(groups).collect();
    let now = groups(now);
    let last = earlier.last()?;
    let (shrunk, _) = last
        .iter()
        .find(|(name, group)| records(&now, name).len() < group.records.len())?;

    last.iter().find_map(|(name, group)| {
        let has_grown = earlier
            .windows(2)
            .all(|pair| records(&pair[0], name).len() < records(&pair[1], name).len());
        let mut gained = group.records.clone();
        gained.retain(|record| !records(&earlier[0], name).contains(record));
        let is_left = has_grown && records(&now, name) == group.records;
        let is_orphan = is_left && (group.is_index || has_content(&gained, erased) || !keeps_books(name, &gained));
        is_orphan.then(|| {
            format!("{name} gained records with each write, and has them all still, although {shrunk} lost its own.")
        })
    })
}

fn groups(contents: &Contents) -> BTreeMap<String, Group<'_>> {
    let mut groups = BTreeMap::<String, Group>::new();
    for slot in contents.slots() {
        let table = &contents.tables[slot.table];
        let name = if contents.is_folder(slot.table) {
            let extension = Path::new(&contents.name(slot))
                .extension()
                .map(|it| format!(".{}", it.to_string_lossy()));
            format!("{}*{}", stable_name(&table.name), extension.unwrap_or_default())
        } else {
            contents.kind(slot)
        };
        let group = groups.entry(name).or_default();
        group.records.push(contents.record(slot));
        group.is_index |= table.is_index;
    }
    groups
}

fn records<'a>(groups: &'a BTreeMap<String, Group<'a>>, name: &str) -> &'a [&'a Record] {
    groups.get(name).map_or(&[], |group| &group.records)
}

/// Whether the records have words of the memories, or data that is no digest, such as a quantized vector.
fn has_content(records: &[&Record], erased: &Erased) -> bool {
    let is_content = |value: &Value| match text_of(value) {
        Some(text) => text
            .split([' ', '"', ',', '\n'])
            .any(|word| word.len() > LONGEST_DIGEST || erased.words.contains(&word)),
        None => value
            .as_bytes()
            .is_some_and(|bytes| bytes.len() > DIGEST_LENGTHS[0] && !is_digest(value)),
    };
    records
        .iter()
        .flat_map(|record| record.fields())
        .any(|(_, value)| is_content(value))
}

/// Whether the records are a log, a list of hashes or a counter. Those outlast a memory by design.
fn keeps_books(name: &str, records: &[&Record]) -> bool {
    let says_so = |name: &str| {
        name.to_lowercase()
            .split(|c: char| !c.is_ascii_alphabetic())
            .any(|word| BOOKKEEPING.contains(&word))
    };
    let is_entry = |record: &&Record| {
        let mut fields = leaves(record);
        fields.retain(|(field, _)| field.column != ROWID && field.column != NAME);
        fields.len() <= 1
            || fields
                .iter()
                .any(|(field, value)| says_so(&field.last_name()) || is_digest(value) || is_time(value))
    };
    // A table's name follows that of its file.
    says_so(name.rsplit(':').next().unwrap_or(name)) || records.iter().all(is_entry)
}

fn is_digest(value: &Value) -> bool {
    match text_of(value) {
        Some(text) => text.bytes().all(|byte| byte.is_ascii_hexdigit()) && DIGEST_LENGTHS.contains(&(text.len() / 2)),
        None => value
            .as_bytes()
            .is_some_and(|bytes| DIGEST_LENGTHS.contains(&bytes.len())),
    }
}

fn is_time(value: &Value) -> bool {
    match value {
        Value::Integer(number) => *number as f64 > EARLIEST_TIME,
        Value::Real(number) => *number > EARLIEST_TIME,
        Value::Text(text) => matches!(text.as_bytes(), [b'2', _, _, _, b'-', _, _, b'-', ..]),
        _ => false,
    }
}
