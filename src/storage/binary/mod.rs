//! Shows MessagePack, CBOR and compressed values as what they contain, so that every edit reaches into them.
//!
//! A record remembers how each such value was stored. One that an edit has left alone is saved byte for byte.

mod tokens;
mod translation;
mod wrappers;

use std::borrow::Cow;
use std::sync::Arc;

pub(crate) use tokens::{Format, Token};
pub(crate) use translation::{decoded, encoded_like, format_of, packed};

use super::like;
use crate::adapter::record::Original;
use crate::{Record, Table, Value};
use wrappers::Wrapper;

/// Decodes each value that can be. Keys and search indexes stay as the backing needs them.
pub(super) fn decode(tables: &mut [Table]) {
    for table in tables.iter_mut().filter(|table| !table.is_index) {
        table
            .records
            .iter_mut()
            .for_each(|record| decode_record(record, &table.key));
    }
}

pub(crate) fn with_values_decoded(mut record: Record) -> Record {
    decode_record(&mut record, &[]);
    record
}

fn decode_record(record: &mut Record, key: &[String]) {
    for (column, value) in record.fields.iter_mut().filter(|(column, _)| !key.contains(column)) {
        if let Some(decoded) = value.as_bytes().and_then(decoded).map(Value::Bytes) {
            record.originals.push(Arc::new(Original {
                column: column.clone(),
                stored: std::mem::replace(value, decoded.clone()),
                decoded,
            }));
        }
    }
}

/// The tables as the backing stores them.
pub(super) fn encode(tables: &[Table]) -> Cow<'_, [Table]> {
    let mut records = tables.iter().flat_map(|table| &table.records);
    if records.all(|record| record.originals.is_empty()) {
        return Cow::Borrowed(tables);
    }
    let encode = |table: &Table| table.with_records(table.records.iter().map(as_stored).collect());
    tables.iter().map(encode).collect()
}

/// The record as the backing stores it.
pub(crate) fn as_stored(record: &Record) -> Record {
    let mut stored = record.clone();
    for original in std::mem::take(&mut stored.originals) {
        let encoded = match record.get(&original.column) {
            Some(value) if *value == original.decoded => Some(original.stored.clone()),
            // A blank is stored as a blank.
            Some(value) => (value.as_bytes().filter(|bytes| !bytes.is_empty()))
                .and_then(|bytes| encoded_like(original.stored.as_bytes()?, bytes))
                .and_then(|bytes| like(&original.stored, bytes)),
            None => None,
        };
        if let Some(encoded) = encoded {
            stored = stored.with(&original.column, encoded);
        }
    }
    stored
}

/// A stored value without its compression and base64.
pub(crate) fn unwrapped(stored: &[u8]) -> Vec<u8> {
    match Wrapper::open(stored) {
        Some((_, inner)) => unwrapped(&inner),
        None => stored.to_vec(),
    }
}

/// `inner`, in the compression and base64 that `stored` has.
pub(crate) fn wrapped_like(stored: &[u8], inner: &[u8]) -> Option<Vec<u8>> {
    match Wrapper::open(stored) {
        Some((wrapper, opened)) => wrapper.wrap(&wrapped_like(&opened, inner)?),
        None => Some(inner.to_vec()),
    }
}

#[cfg(test)]
mod tests;
