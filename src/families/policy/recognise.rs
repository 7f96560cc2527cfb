//! How a value is found again in a record, a summary or a prompt.

use serde_json::Value;

use super::fixtures::value;

/// The scalar by which a value is recognised, as text.
pub(super) fn mark(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.first().map(mark).unwrap_or_default(),
        Value::Object(entries) => entries.values().next().map(mark).unwrap_or_default(),
        scalar => scalar.to_string(),
    }
}

/// Whether `text` has the mark of `value` as a whole word, so that `paid` is not found in `unpaid`.
pub(super) fn mentions(text: &str, value: &Value) -> bool {
    let (text, mark) = (text.to_lowercase(), mark(value).to_lowercase());
    // The letter of an escape such as `\n` is no part of the word that follows it.
    let continues = |before: &str| {
        before.ends_with(char::is_alphanumeric) && !["\\n", "\\r", "\\t"].iter().any(|escape| before.ends_with(escape))
    };
    !mark.is_empty()
        && text
            .match_indices(&mark)
            .any(|(at, _)| !continues(&text[..at]) && !text[at + mark.len()..].starts_with(char::is_alphanumeric))
}

/// Whether `value` is anywhere in `stored`, also merged with something else.
pub(super) fn holds(stored: &Value, value: &Value) -> bool {
    match stored {
        Value::Array(items) => items.iter().any(|item| holds(item, value)),
        Value::Object(entries) => entries.values().any(|entry| holds(entry, value)),
        Value::String(text) => mentions(text, value),
        scalar => same(scalar, value) || mark(scalar) == mark(value),
    }
}

/// Equality, but for the difference between `1` and `1.0`.
pub(super) fn same(stored: &Value, value: &Value) -> bool {
    stored == value || stored.as_f64().is_some_and(|number| Some(number) == value.as_f64())
}
