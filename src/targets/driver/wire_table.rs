//! Tables as JSON, for a driver that loads and saves its records itself.

use std::fmt;

use serde::de::{self, MapAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use crate::signing::hex;
use crate::{Record, Table, Value};

#[derive(Serialize, Deserialize)]
pub(crate) struct WireTable {
    name: String,
    #[serde(default)]
    key: Vec<String>,
    records: Vec<WireRecord>,
}

impl From<&Table> for WireTable {
    fn from(table: &Table) -> Self {
        let records = table.records.iter().cloned().map(WireRecord).collect();
        Self {
            name: table.name.clone(),
            key: table.key.clone(),
            records,
        }
    }
}

impl From<WireTable> for Table {
    fn from(WireTable { name, key, records }: WireTable) -> Self {
        Self::new(name, records.into_iter().map(|record| record.0).collect()).keyed_by(key)
    }
}

/// An object whose fields keep their order.
struct WireRecord(Record);

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Bytes {
    hex: String,
}

impl Serialize for WireRecord {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for (name, value) in self.0.fields() {
            match value {
                Value::Null => map.serialize_entry(name, &()),
                Value::Bool(flag) => map.serialize_entry(name, flag),
                Value::Integer(number) => map.serialize_entry(name, number),
                Value::Real(number) => map.serialize_entry(name, number),
                Value::Text(text) => map.serialize_entry(name, text),
                Value::Bytes(bytes) => map.serialize_entry(name, &Bytes { hex: hex(bytes) }),
            }?;
        }
        map.end()
    }
}

impl<'de> Deserialize<'de> for WireRecord {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(RecordVisitor)
    }
}

struct RecordVisitor;

impl<'de> Visitor<'de> for RecordVisitor {
    type Value = WireRecord;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a record, as an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<WireRecord, A::Error> {
        let mut record = Record::new();
        while let Some((name, raw)) = map.next_entry::<String, &RawValue>()? {
            let problem = || format!("`{name}` must be null, a flag, a 64-bit number, text or {{\"hex\": …}}");
            let value = value(raw.get()).ok_or_else(|| de::Error::custom(problem()))?;
            record = record.with(name, value);
        }
        Ok(WireRecord(record))
    }
}

fn value(raw: &str) -> Option<Value> {
    Some(match raw.as_bytes().first()? {
        b'n' => Value::Null,
        b't' | b'f' => Value::Bool(raw == "true"),
        b'"' => Value::Text(serde_json::from_str(raw).ok()?),
        b'{' => Value::Bytes(unhex(&serde_json::from_str::<Bytes>(raw).ok()?.hex)?),
        // serde_json's own parser may be off by one bit, which a seal over the number would notice.
        _ if raw.contains(['.', 'e', 'E']) => Value::Real(raw.parse().ok()?),
        _ => Value::Integer(raw.parse().ok()?),
    })
}

fn unhex(text: &str) -> Option<Vec<u8>> {
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    text.as_bytes()
        .chunks(2)
        .map(|pair| u8::try_from(digit(&pair[0])? * 16 + digit(pair.get(1)?)?).ok())
        .collect()
}
