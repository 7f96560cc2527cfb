//! Fields inside a value that is not JSON: the words of a line, or the known parts of a blob.

use std::ops::Range;

use super::marker::{self, CONTEXTS, ID_LENGTH, ID_PREFIX};
use crate::Value;

/// The name of the part that contains the memory's sentence.
const TEXT: &str = "text";
/// A value with more words than this is prose, and is not split into fields.
const MOST_WORDS: usize = 24;

pub(super) type NamedSpan = (String, Range<usize>);

/// The words of a line, numbered from `word1` before the sentence and from `after1` behind it.
pub(super) fn of_text(text: &str) -> Vec<NamedSpan> {
    let numbered = |prefix: &'static str, within: Range<usize>| {
        let spans = spans(&text[within.clone()]).into_iter().enumerate();
        spans.map(move |(at, span)| {
            (
                format!("{prefix}{}", at + 1),
                within.start + span.start..within.start + span.end,
            )
        })
    };
    let words: Vec<NamedSpan> = match marker::sentence_span(text.as_bytes()) {
        Some(sentence) => (numbered("word", 0..sentence.start))
            .chain([(TEXT.into(), sentence.clone())])
            .chain(numbered("after", sentence.end..text.len()))
            .collect(),
        None => numbered("word", 0..text.len()).collect(),
    };
    if words.len() > MOST_WORDS { Vec::new() } else { words }
}

/// The parts of a binary record that can be recognised without knowing its format.
pub(super) fn of_bytes(bytes: &[u8]) -> Vec<NamedSpan> {
    let Some(sentence) = marker::sentence_span(bytes) else {
        return Vec::new();
    };
    let find = |needle: &str, length: usize| {
        marker::find(bytes, needle)
            .map(|at| at..at + length)
            .filter(|span| span.end <= bytes.len())
    };
    let parts = [
        (TEXT, Some(sentence)),
        (
            "owner",
            CONTEXTS.iter().find_map(|context| find(context, context.len())),
        ),
        ("id", find(&format!("{ID_PREFIX}0"), ID_LENGTH)),
        ("source", find("user", 4)),
        ("date", bytes.windows(10).position(is_date).map(|at| at..at + 10)),
    ];
    parts
        .into_iter()
        .filter_map(|(name, span)| Some((name.to_owned(), span?)))
        .collect()
}

/// Whether these bytes start like `2026-12-25`.
pub(super) fn is_date(bytes: &[u8]) -> bool {
    let fits = |(at, byte): (usize, &u8)| {
        if matches!(at, 4 | 7) {
            *byte == b'-'
        } else {
            byte.is_ascii_digit()
        }
    };
    bytes.len() >= 10 && bytes[..10].iter().enumerate().all(fits)
}

pub(super) fn value(word: &[u8]) -> Value {
    let Ok(word) = std::str::from_utf8(word) else {
        return word.into();
    };
    match (word.parse::<i64>(), word.parse::<bool>()) {
        (Ok(number), _) if number.to_string() == word => Value::Integer(number),
        (_, Ok(flag)) => Value::Bool(flag),
        _ => word.into(),
    }
}

pub(super) fn render(value: &Value) -> Vec<u8> {
    match value {
        Value::Null => Vec::new(),
        Value::Bool(flag) => flag.to_string().into(),
        Value::Integer(number) => number.to_string().into(),
        Value::Real(number) => number.to_string().into(),
        Value::Text(text) => text.clone().into(),
        Value::Bytes(bytes) => bytes.clone(),
    }
}

pub(super) fn text(value: &Value) -> String {
    String::from_utf8_lossy(&render(value)).into()
}

fn spans(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let is_delimiter = |at: usize| matches!(bytes[at], b'\t' | b'|');
    let mut spans = Vec::new();
    let mut at = 0;
    while at < bytes.len() {
        let end = (at..bytes.len())
            .find(|at| !is_inside_word(bytes, *at))
            .unwrap_or(bytes.len());
        if bytes[at..end].iter().any(u8::is_ascii_alphanumeric) {
            spans.push(at..end);
        } else if end == at && at > 0 && is_delimiter(at - 1) && is_delimiter(at) {
            // An empty column still counts, so that those after it keep their numbers.
            spans.push(at..at);
        }
        at = end.max(at + 1);
    }
    spans
}

fn is_inside_word(bytes: &[u8], at: usize) -> bool {
    let is_digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    match bytes[at] {
        // A colon separates fields, except in a time of day.
        b':' => {
            at >= 3
                && matches!(bytes[at - 3], b'T' | b' ' | b':' | b'+')
                && [at - 2, at - 1, at + 1, at + 2].into_iter().all(is_digit)
                && bytes
                    .get(at + 3)
                    .is_none_or(|next| !next.is_ascii_alphanumeric() || *next == b'Z')
        }
        byte => byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"-_.+/".contains(&byte),
    }
}
