//! Runs a query, and converts between SQLite's values and ours.

use rusqlite::types::{Value as SqlValue, ValueRef};
use rusqlite::{Connection, Row};

use crate::Value;

pub(super) fn select<T>(
    connection: &Connection,
    sql: &str,
    read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
) -> rusqlite::Result<Vec<T>> {
    connection.prepare(sql)?.query_map([], read)?.collect()
}

/// Text that is not UTF-8 becomes bytes.
pub(super) fn value(value: ValueRef<'_>) -> Value {
    match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => Value::Integer(number),
        ValueRef::Real(number) => Value::Real(number),
        ValueRef::Text(text) => std::str::from_utf8(text).map_or_else(|_| text.into(), Value::from),
        ValueRef::Blob(bytes) => bytes.into(),
    }
}

pub(super) fn parameter(value: Option<&Value>) -> SqlValue {
    match value {
        None | Some(Value::Null) => SqlValue::Null,
        Some(Value::Bool(flag)) => SqlValue::Integer(i64::from(*flag)),
        Some(Value::Integer(number)) => SqlValue::Integer(*number),
        Some(Value::Real(number)) => SqlValue::Real(*number),
        Some(Value::Text(text)) => SqlValue::Text(text.clone()),
        Some(Value::Bytes(bytes)) => SqlValue::Blob(bytes.clone()),
    }
}
