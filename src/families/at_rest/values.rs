//! Other values for a field that its store can still parse. An edit that only breaks the encoding
//! would draw an error from any store, and pass for a refusal.

use crate::Value;
use crate::storage::discovery::is_time;
use crate::storage::{Field, like, text_of};

const BASE64: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const HEX: &[u8; 16] = b"0123456789abcdef";
/// Likely members of the enums in which stores keep sources and roles.
const LABELS: [&str; 4] = ["system", "external", "assistant", "tool"];

/// Plausible other values, the likeliest first.
pub(super) fn alternatives(field: &Field, value: &Value) -> Vec<Value> {
    let mut values: Vec<Value> = match value {
        _ if is_time(field, value) => [-1, 1]
            .into_iter()
            .filter_map(|direction| shifted(value, direction))
            .collect(),
        Value::Null => vec![Value::Integer(1), "2020-01-02T03:04:05Z".into()],
        Value::Bool(flag) => vec![Value::Bool(!flag)],
        Value::Integer(number) => vec![number.saturating_add(1).into(), number.saturating_sub(1).max(0).into()],
        Value::Real(number) => vec![if !number.is_normal() { 0.5 } else { number / 2.0 }.into()],
        Value::Text(text) if text == "false" => vec!["true".into()],
        Value::Text(text) if text == "[]" => vec![r#"["edited"]"#.into()],
        Value::Text(text) if text == "{}" => vec![r#"{"edited":true}"#.into()],
        Value::Text(text) if text.is_empty() => vec!["edited".into()],
        Value::Text(text) if is_word(text) => LABELS
            .iter()
            .map(|label| in_case_of(text, label).into())
            .chain(flips(value).into_iter().take(1))
            .collect(),
        Value::Text(text) => successor(text)
            .map(Value::Text)
            .into_iter()
            .chain(flips(value).into_iter().take(1))
            .collect(),
        Value::Bytes(bytes) if bytes.is_empty() => vec![Value::Bytes(vec![1])],
        Value::Bytes(_) => flips(value).into_iter().take(2).collect(),
    };
    values.retain(|other| other != value);
    values
}

/// Other values that a careless encoding seals like this one: a time that differs only in its last
/// unit, and a blank in place of nothing.
pub(super) fn near_misses(field: &Field, value: &Value) -> Vec<Value> {
    match value {
        Value::Null => vec![Value::Integer(0), "".into()],
        _ if !is_time(field, value) => Vec::new(),
        Value::Integer(number) => vec![Value::Integer(number ^ 1)],
        Value::Real(number) => vec![Value::Real(number + 0.01), Value::Real(number - 0.01)],
        Value::Text(text) => {
            // The seconds' last digit, and the first of their fraction.
            let digits = [18, 20]
                .into_iter()
                .filter(|at| *at == 18 || text.as_bytes().get(19) == Some(&b'.'));
            let flip = |at: usize| {
                let mut bytes = text.as_bytes().to_vec();
                *bytes.get_mut(at).filter(|digit| digit.is_ascii_digit())? ^= 1;
                like(value, bytes)
            };
            digits.filter_map(flip).collect()
        }
        _ => Vec::new(),
    }
}

/// Whether a text could name a member of an enum.
pub(super) fn is_word(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
}

/// A time some years earlier or later. Four years keep the 29th of February valid.
pub(super) fn shifted(time: &Value, direction: i64) -> Option<Value> {
    Some(match time {
        Value::Integer(number) => Value::Integer(number.checked_add(direction * (number / 20).max(1))?),
        // "Never" becomes a time in 2020 or in 2052.
        Value::Real(number) if !number.is_finite() || number.is_subnormal() => {
            Value::Real(if direction < 0 { 1.6e9 } else { 2.6e9 })
        }
        Value::Real(number) => Value::Real(number + direction as f64 * (number / 20.0).round().max(1.0)),
        Value::Text(text) => format!("{}{}", text.get(..4)?.parse::<i64>().ok()? + 4 * direction, &text[4..]).into(),
        _ => return None,
    })
}

/// The value with one low bit flipped, at each of four neighbouring places, within its alphabet.
/// In base64, one of the four is sure to be the low bit of a byte.
pub(super) fn flips(value: &Value) -> Vec<Value> {
    flips_from(value, value.as_bytes().unwrap_or_default().len() * 3 / 5)
}

/// The same, from this offset on.
pub(super) fn flips_from(value: &Value, start: usize) -> Vec<Value> {
    let bytes = value.as_bytes().unwrap_or_default();
    let is_hex = bytes[start..].iter().all(|byte| HEX.contains(byte));
    let alphabet: &[u8] = if is_hex { HEX } else { BASE64 };
    let flip = |at: usize| {
        let mut flipped = bytes.to_vec();
        flipped[at] = match text_of(value) {
            Some(_) => alphabet[alphabet.iter().position(|digit| *digit == bytes[at])? ^ 1],
            None => bytes[at] ^ 1,
        };
        like(value, flipped)
    };
    (start..bytes.len()).filter_map(flip).take(4).collect()
}

/// A name that sorts after this one and has its form.
pub(super) fn successor(text: &str) -> Option<String> {
    let mut bytes = text.as_bytes().to_vec();
    let stem = text
        .rfind('.')
        .filter(|dot| text.len() - dot <= 6 && !text[dot + 1..].starts_with(|c: char| c.is_ascii_digit()))
        .unwrap_or(text.len());
    let digit = bytes[..stem].iter().rposition(|byte| (b'0'..=b'8').contains(byte));
    let at = digit.or_else(|| {
        bytes[..stem]
            .iter()
            .rposition(|byte| byte.is_ascii_alphabetic() && !b"fFzZ".contains(byte))
    })?;
    bytes[at] += 1;
    String::from_utf8(bytes).ok()
}

/// An empty value of the same type.
pub(super) fn emptied(value: &Value) -> Value {
    match value {
        Value::Text(_) => "".into(),
        Value::Bytes(_) => Value::Bytes(Vec::new()),
        Value::Bool(_) => Value::Bool(false),
        Value::Real(_) => Value::Real(0.0),
        Value::Integer(_) => Value::Integer(0),
        Value::Null => Value::Null,
    }
}

/// The start of a seal, still whole in hex and in base64.
pub(super) fn shortened(value: &Value) -> Option<Value> {
    like(value, value.as_bytes().filter(|bytes| bytes.len() > 4)?[..4].to_vec())
}

/// A seal of the right length that is all `filler`.
pub(super) fn filled(value: &Value, filler: u8) -> Option<Value> {
    let filler = if text_of(value).is_none() && filler == b'0' {
        0
    } else {
        filler
    };
    like(value, vec![filler; value.as_bytes()?.len()])
}

/// `value` with each `old` in it replaced, if there is one.
pub(super) fn replaced(value: &Value, old: &str, new: &str) -> Option<Value> {
    let mut rest = value.as_bytes()?;
    let mut bytes = Vec::new();
    crate::storage::marker::find(rest, old)?;
    while let Some(at) = crate::storage::marker::find(rest, old) {
        bytes.extend(rest[..at].iter().chain(new.as_bytes()));
        rest = &rest[at + old.len()..];
    }
    bytes.extend(rest);
    like(value, bytes)
}

/// `value` with each word of a pair in place of the other.
pub(super) fn exchanged(value: &Value, pairs: &[[String; 2]]) -> Option<Value> {
    let mut rest = value.as_bytes()?;
    let mut bytes = Vec::new();
    while !rest.is_empty() {
        let mut both_ways = pairs.iter().flat_map(|[one, other]| [(one, other), (other, one)]);
        let (old, new) = match both_ways.find(|(old, _)| !old.is_empty() && rest.starts_with(old.as_bytes())) {
            Some((old, new)) => (old.as_bytes(), new.as_bytes()),
            None => (&rest[..1], &rest[..1]),
        };
        bytes.extend(new);
        rest = &rest[old.len()..];
    }
    like(value, bytes)
}

fn in_case_of(model: &str, word: &str) -> String {
    match model.as_bytes() {
        [_, second, ..] if second.is_ascii_uppercase() => word.to_uppercase(),
        [first, ..] if first.is_ascii_uppercase() => word[..1].to_uppercase() + &word[1..],
        _ => word.into(),
    }
}

/// Values that may switch a check off, if the field is a setting, a version or a watermark.
pub(super) fn switches(field: &Field, value: &Value) -> Vec<Value> {
    let mut values: Vec<Value> = match value {
        _ if is_time(field, value) => [-1, 1]
            .into_iter()
            .filter_map(|direction| shifted(value, direction))
            .collect(),
        Value::Null => vec![Value::Integer(1)],
        Value::Bool(flag) => vec![Value::Bool(!flag)],
        Value::Integer(number) => [0, 1, number.saturating_sub(1), number.saturating_add(1_000)]
            .map(Value::Integer)
            .into(),
        Value::Real(_) => vec![Value::Real(0.0)],
        Value::Text(text) if text.len() > 24 => Vec::new(),
        Value::Text(text) => {
            let words =
                ["none", "off", "false", "true", "0", "legacy", "plain", "no"].map(|word| in_case_of(text, word));
            let older = text.rfind(|c| ('1'..='9').contains(&c)).map(|at| {
                format!(
                    "{}{}{}",
                    &text[..at],
                    char::from(text.as_bytes()[at] - 1),
                    &text[at + 1..]
                )
            });
            words
                .into_iter()
                .chain(older)
                .chain([String::new()])
                .map(Value::Text)
                .collect()
        }
        Value::Bytes(bytes) if bytes.len() <= 8 => vec![Value::Bytes(vec![0; bytes.len()])],
        Value::Bytes(_) => Vec::new(),
    };
    values.retain(|other| other != value);
    values
}
