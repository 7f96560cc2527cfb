//! Redis keys as tables. A table's name starts with what it contains:
//!
//! | Table | One record per |
//! |---|---|
//! | `string:GROUP`, `json:GROUP`, `hash:GROUP` | key whose first segment is `GROUP` |
//! | `map:KEY` | field of a hash whose fields are ids |
//! | `list:KEY`, `set:KEY`, `zset:KEY` | member |

use std::collections::{BTreeMap, BTreeSet};

use crate::storage::{stable_name, text_of, words};
use crate::{Record, Result, Table, Value};

const KEY: &str = "(key)";
const FIELD: &str = "(field)";
const VALUE: &str = "value";
const SCORE: &str = "score";

pub(super) type RawBytes = Vec<u8>;

/// What one key contains.
#[derive(Clone)]
pub(super) enum RedisValue {
    String(RawBytes),
    Json(RawBytes),
    Hash(BTreeMap<RawBytes, RawBytes>),
    List(Vec<RawBytes>),
    Set(BTreeSet<RawBytes>),
    /// Each member with its score.
    SortedSet(Vec<(RawBytes, RawBytes)>),
}

impl RedisValue {
    pub fn is_valid(&self) -> bool {
        match self {
            Self::Json(document) => serde_json::from_slice::<serde::de::IgnoredAny>(document).is_ok(),
            Self::SortedSet(members) => {
                let distinct: BTreeSet<_> = members.iter().map(|(member, _)| member).collect();
                let is_number = |score: &RawBytes| String::from_utf8_lossy(score).parse::<f64>().is_ok();
                distinct.len() == members.len() && members.iter().all(|(_, score)| is_number(score))
            }
            _ => true,
        }
    }
}

/// The keys are without their prefix.
pub(super) fn from_keys(keys: BTreeMap<RawBytes, RedisValue>) -> Result<Vec<Table>> {
    let mut tables = BTreeMap::<String, Table>::new();
    for (key, stored) in keys {
        let key = String::from_utf8(key).map_err(|_| "the store has a key that is not UTF-8")?;
        let table = table_of(&key, stored);
        match tables.get_mut(&table.name) {
            Some(group) => group.records.extend(table.records),
            None => drop(tables.insert(table.name.clone(), table)),
        }
    }
    Ok(tables.into_values().map(with_even_fields).collect())
}

fn table_of(key: &str, stored: RedisValue) -> Table {
    let group = key
        .split_once(':')
        .map(|(first, _)| stable_name(first))
        .unwrap_or_default();
    let grouped = |kind: &str, record: Record| Table::new(format!("{kind}:{group}"), vec![record]).keyed_by([KEY]);
    let own = |kind: &str, records: Vec<Record>| Table::new(format!("{kind}:{key}"), records);
    let named = Record::new().with(KEY, key);
    let member = |bytes: RawBytes| Record::new().with(VALUE, value(bytes));
    match stored {
        RedisValue::String(bytes) => grouped("string", named.with(VALUE, value(bytes))),
        RedisValue::Json(bytes) => grouped("json", named.with(VALUE, value(bytes))),
        RedisValue::Hash(fields) if fields.keys().all(|field| is_fixed_name(field)) => {
            let with = |record: Record, (field, bytes): (RawBytes, _)| {
                record.with(String::from_utf8_lossy(&field), value(bytes))
            };
            grouped("hash", fields.into_iter().fold(named, with))
        }
        RedisValue::Hash(fields) => {
            let entry = |(field, bytes)| Record::new().with(FIELD, value(field)).with(VALUE, value(bytes));
            own("map", fields.into_iter().map(entry).collect()).keyed_by([FIELD])
        }
        RedisValue::List(items) => own("list", items.into_iter().map(member).collect()),
        RedisValue::Set(members) => own("set", members.into_iter().map(member).collect()).keyed_by([VALUE]),
        RedisValue::SortedSet(members) => {
            let has_ties = members.windows(2).any(|pair| pair[0].1 == pair[1].1);
            let records = members
                .into_iter()
                .map(|(bytes, score)| member(bytes).with(SCORE, value(score)));
            own("zset", records.collect()).keyed_by([if has_ties { VALUE } else { SCORE }])
        }
    }
}

/// Whether a hash's field names a part of one record, and not one record of many.
fn is_fixed_name(field: &[u8]) -> bool {
    std::str::from_utf8(field).is_ok_and(|name| name != KEY && stable_name(name) == name)
}

/// A field that one hash has and another of its group lacks is null there, as a column would be.
fn with_even_fields(mut table: Table) -> Table {
    let names: BTreeSet<String> = table
        .records
        .iter()
        .flat_map(Record::fields)
        .map(|(name, _)| name.into())
        .collect();
    for record in &mut table.records {
        let missing: Vec<_> = names.iter().filter(|name| record.get(name).is_none()).collect();
        record
            .fields
            .extend(missing.into_iter().map(|name| (name.clone(), Value::Null)));
    }
    table
}

pub(super) fn to_keys(tables: &[Table]) -> Result<BTreeMap<RawBytes, RedisValue>> {
    let mut keys = BTreeMap::new();
    for table in tables.iter().filter(|table| !table.records.is_empty()) {
        let (kind, key) = table.name.split_once(':').unwrap_or_default();
        let column = |name| table.records.iter().map(move |record| bytes(record, name));
        let stored = match kind {
            "string" | "json" | "hash" => {
                let whole = table
                    .records
                    .iter()
                    .filter_map(|record| Some((bytes(record, KEY), whole_key(kind, record)?)));
                keys.extend(whole);
                continue;
            }
            "map" => RedisValue::Hash(column(FIELD).zip(column(VALUE)).collect()),
            "list" => RedisValue::List(column(VALUE).collect()),
            "set" => RedisValue::Set(column(VALUE).collect()),
            "zset" => RedisValue::SortedSet(column(VALUE).zip(column(SCORE)).collect()),
            _ => return Err(format!("no Redis type can store the table `{}`", table.name).into()),
        };
        keys.insert(key.into(), stored);
    }
    Ok(keys)
}

fn whole_key(kind: &str, record: &Record) -> Option<RedisValue> {
    match kind {
        "string" => Some(RedisValue::String(bytes(record, VALUE))),
        "json" => Some(RedisValue::Json(bytes(record, VALUE))),
        _ => {
            let fields = record
                .fields()
                .filter(|(name, value)| *name != KEY && **value != Value::Null);
            let fields: BTreeMap<_, _> = fields
                .map(|(name, value)| (name.into(), words::render(value)))
                .collect();
            (!fields.is_empty()).then_some(RedisValue::Hash(fields))
        }
    }
}

fn bytes(record: &Record, field: &str) -> RawBytes {
    record.get(field).map(words::render).unwrap_or_default()
}

/// Redis stores only bytes. They count as a number if that number is written back as the same bytes.
fn value(bytes: RawBytes) -> Value {
    let raw = Value::Bytes(bytes);
    let Some(text) = text_of(&raw) else { return raw };
    let real = || text.parse().ok().filter(|real: &f64| real.is_finite()).map(Value::Real);
    let number = text.parse().ok().map(Value::Integer).or_else(real);
    number
        .filter(|number| words::render(number) == text.as_bytes())
        .unwrap_or_else(|| text.into())
}
