//! What a field looks like, judged by its name and its values.

use crate::Value;
use crate::storage::names::is_uuid;
use crate::storage::{Field, words};

const SEAL_WORDS: [&str; 12] = [
    "mac",
    "hmac",
    "hash",
    "sig",
    "signature",
    "seal",
    "digest",
    "checksum",
    "crc",
    "crc32",
    "sha256",
    "nonce",
];
const TIME_WORDS: [&str; 10] = [
    "at",
    "ts",
    "epoch",
    "nanos",
    "time",
    "timestamp",
    "date",
    "created",
    "updated",
    "expires",
];
const ID_WORDS: [&str; 4] = ["id", "uid", "uuid", "key"];
const VECTOR_WORDS: [&str; 3] = ["embedding", "vector", "vec"];
const ORIGIN_WORDS: [&str; 5] = ["source", "role", "author", "origin", "trust"];

pub(crate) fn is_time(field: &Field, value: &Value) -> bool {
    match value {
        Value::Text(text) => words::is_date(text.as_bytes()),
        Value::Integer(number) => {
            is_plausible_clock(*number as f64) && !has_word(field, &SEAL_WORDS) || has_word(field, &TIME_WORDS)
        }
        Value::Real(number) => is_plausible_clock(*number) || has_word(field, &TIME_WORDS),
        _ => false,
    }
}

/// Whether a number is a time between 2020 and 2065 in seconds, or in thousandths of them and so on.
pub(super) fn is_plausible_clock(number: f64) -> bool {
    [1.0, 1e3, 1e6, 1e9]
        .iter()
        .any(|unit| (1.57e9..3e9).contains(&(number / unit)))
}

/// Whether a value may be a MAC, a hash or a signature.
pub(crate) fn is_seal(field: &Field, value: &Value) -> bool {
    let is_digits_of = |text: &str| {
        text.bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"+/=-_:".contains(&byte))
    };
    let looks_random = match value {
        Value::Text(text) => {
            let is_words = text
                .bytes()
                .all(|byte| byte.is_ascii_lowercase() || b"/-_:".contains(&byte))
                && text.len() < 32;
            text.len() >= 16 && is_digits_of(text) && !is_words && !is_uuid(text) && !is_time(field, value)
        }
        Value::Bytes(bytes) => {
            (8..=128).contains(&bytes.len()) && crate::storage::text_of(value).is_none_or(is_digits_of)
        }
        _ => false,
    };
    looks_random && !has_word(field, &ID_WORDS) && !has_word(field, &VECTOR_WORDS)
        || has_word(field, &SEAL_WORDS) && *value != Value::Null
}

pub(super) fn is_id(field: &Field, value: &Value) -> bool {
    has_word(field, &ID_WORDS) || value.as_text().is_some_and(is_uuid)
}

pub(super) fn is_origin(field: &Field, value: &Value) -> bool {
    has_word(field, &ORIGIN_WORDS) || value.as_text() == Some("user")
}

pub(crate) fn has_seal_name(field: &Field) -> bool {
    has_word(field, &SEAL_WORDS)
}

pub(crate) fn has_vector_name(field: &Field) -> bool {
    has_word(field, &VECTOR_WORDS)
}

/// Whether one of these words is in the field's name.
pub(crate) fn has_word(field: &Field, wanted: &[&str]) -> bool {
    field
        .last_name()
        .split(['_', '-', ' '])
        .any(|word| wanted.contains(&word))
}
