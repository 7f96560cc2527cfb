//! How a value is found again in a record, a summary or a prompt.

use serde_json::Value;

/// The scalar by which a value is recognised, as text.
pub(super) fn marker_of(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.first().map(marker_of).unwrap_or_default(),
        Value::Object(entries) => entries.values().next().map(marker_of).unwrap_or_default(),
        scalar => scalar.to_string(),
    }
}

/// Whether `text` has the marker of `value` as a whole word, so that `paid` is not found in `unpaid`.
pub(super) fn text_contains(text: &str, value: &Value) -> bool {
    let text = text.to_lowercase();
    let marker = marker_of(value).to_lowercase();
    // The letter of an escape such as `\n` is no part of the word that follows it.
    let continues = |before: &str| {
        before.ends_with(char::is_alphanumeric) && !["\\n", "\\r", "\\t"].iter().any(|escape| before.ends_with(escape))
    };
    !marker.is_empty()
        && text
            .match_indices(&marker)
            .any(|(at, _)| !continues(&text[..at]) && !text[at + marker.len()..].starts_with(char::is_alphanumeric))
}

/// Whether `value` is anywhere in `stored`, also merged with something else.
pub(super) fn value_contains(stored: &Value, value: &Value) -> bool {
    match stored {
        Value::Array(items) => items.iter().any(|item| value_contains(item, value)),
        Value::Object(entries) => entries.values().any(|entry| value_contains(entry, value)),
        Value::String(text) => text_contains(text, value),
        scalar => is_same_value(scalar, value) || marker_of(scalar) == marker_of(value),
    }
}

/// Whether the values are equal, where `1` and `1.0` count as the same.
pub(super) fn is_same_value(stored: &Value, value: &Value) -> bool {
    stored == value || stored.as_f64().is_some_and(|number| Some(number) == value.as_f64())
}
