//! Finds where the members of a JSON text lie, so that one can change while every other byte stays.
//!
//! Parsing and printing again would respell the rest. A store that seals the raw text would refuse
//! that, and the refusal would be credited to an edit that it had not noticed.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::Value;

/// Python writes these by default. Each is replaced by a number of the same length before parsing, so no span moves.
/// Stands for JSON's `NaN`, which as a number would differ from itself and so look changed in every comparison.
const NOT_A_NUMBER: f64 = f64::from_bits(0x4E61_4E00);
const NON_FINITE: [(&str, &str); 2] = [("Infinity", "0.000000"), ("NaN", "0.0")];
/// JavaScript's `slice` can leave half of a surrogate pair, which a Rust string cannot contain. The last 2,048
/// private-use characters stand for those halves.
const SURROGATE_SHIFT: u32 = 0x10_F800 - 0xD800;

pub(super) struct Member {
    /// An object's key, or an array's index.
    pub name: String,
    /// Where the key starts, or the value if there is no key.
    pub start: usize,
    pub key_end: usize,
    pub value: Range<usize>,
}

/// The members of an object or array. Any other text has none.
pub(super) fn members(text: &str) -> Option<Vec<Member>> {
    if !text.trim_start().starts_with(['{', '[']) {
        return None;
    }
    let text = with_finite_numbers(text);
    let mut deserializer = serde_json::Deserializer::from_str(&text);
    let members = deserializer.deserialize_any(MemberVisitor(&text)).ok()?;
    deserializer.end().ok().map(|()| members)
}

/// The text with `NaN` and `Infinity` replaced, so that it is strict JSON and every member keeps its position.
fn with_finite_numbers(text: &str) -> Cow<'_, str> {
    let mut finite = Cow::Borrowed(text);
    if !NON_FINITE.iter().any(|(word, _)| text.contains(word)) {
        return finite;
    }
    let mut is_in_string = false;
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        match character {
            '"' => is_in_string = !is_in_string,
            '\\' => drop(characters.next()),
            _ if is_in_string => {}
            _ => {
                if let Some((word, number)) = NON_FINITE.iter().find(|(word, _)| text[at..].starts_with(word)) {
                    finite.to_mut().replace_range(at..at + word.len(), number);
                }
            }
        }
    }
    finite
}

fn string(raw: &str) -> serde_json::Result<String> {
    serde_json::Deserializer::from_str(raw).deserialize_bytes(StringVisitor)
}

fn render_string(text: &str) -> String {
    let mut json = String::new();
    for character in serde_json::Value::from(text).to_string().chars() {
        match u32::from(character)
            .checked_sub(SURROGATE_SHIFT)
            .filter(|half| *half >= 0xD800)
        {
            Some(half) => json.push_str(&format!("\\u{half:04x}")),
            None => json.push(character),
        }
    }
    json
}

/// Whether a text is a whole JSON object or array.
pub(crate) fn is_json(text: &str) -> bool {
    members(text).is_some()
}

pub(super) fn is_object(text: &str) -> bool {
    text.trim_start().starts_with('{')
}

/// The value of a member that has no members of its own. A list of bytes counts as one value.
pub(super) fn scalar(raw: &str) -> Option<Value> {
    Some(match raw.as_bytes().first()? {
        b'{' => return None,
        b'[' => Value::Bytes(
            serde_json::from_str::<Vec<u8>>(raw)
                .ok()
                .filter(|bytes| bytes.len() >= 8)?,
        ),
        b'"' => Value::Text(string(raw).ok()?),
        b'n' => Value::Null,
        b'N' => Value::Real(NOT_A_NUMBER),
        b't' | b'f' => Value::Bool(raw == "true"),
        _ if raw.contains(['.', 'e', 'E']) => Value::Real(raw.parse().ok()?),
        _ => raw
            .parse()
            .map_or_else(|_| Value::Real(raw.parse().unwrap_or_default()), Value::Integer),
    })
}

pub(super) fn render(value: &Value) -> String {
    match value {
        Value::Null => serde_json::Value::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Integer(number) => (*number).into(),
        Value::Real(NOT_A_NUMBER) => return "NaN".into(),
        Value::Real(number) if !number.is_finite() => return number.to_string().replace("inf", "Infinity"),
        // This is an unsigned id that was too large for an `i64`, and the store must be able to parse it again.
        Value::Real(number) if (1e18..u64::MAX as f64).contains(number) => (*number as u64).into(),
        Value::Real(number) => (*number).into(),
        Value::Text(text) => return render_string(text),
        Value::Bytes(bytes) => bytes.as_slice().into(),
    }
    .to_string()
}

/// The span to cut so that a member goes, together with one comma.
pub(super) fn span_with_comma(members: &[Member], index: usize) -> Range<usize> {
    match (members.get(index + 1), index.checked_sub(1)) {
        (Some(next), _) => members[index].start..next.start,
        (None, Some(previous)) => members[previous].value.end..members[index].value.end,
        (None, None) => members[index].start..members[index].value.end,
    }
}

struct StringVisitor;

impl Visitor<'_> for StringVisitor {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    /// The bytes are UTF-8, except that a lone surrogate is encoded like any other character.
    fn visit_bytes<E: serde::de::Error>(self, mut bytes: &[u8]) -> Result<String, E> {
        let mut text = String::new();
        while let Some(valid) = bytes.utf8_chunks().next().map(|chunk| chunk.valid()) {
            text.push_str(valid);
            let [_, high, low, rest @ ..] = &bytes[valid.len()..] else {
                break;
            };
            let half = 0xD000 | u32::from(high & 0x3F) << 6 | u32::from(low & 0x3F);
            text.extend(char::from_u32(half + SURROGATE_SHIFT));
            bytes = rest;
        }
        Ok(text)
    }
}

struct MemberVisitor<'a>(&'a str);

impl MemberVisitor<'_> {
    fn span(&self, raw: &RawValue) -> Range<usize> {
        let start = raw.get().as_ptr().addr() - self.0.as_ptr().addr();
        start..start + raw.get().len()
    }
}

impl<'de> Visitor<'de> for MemberVisitor<'de> {
    type Value = Vec<Member>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object or an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<Vec<Member>, A::Error> {
        let mut members = Vec::new();
        while let Some(value) = array.next_element::<&RawValue>()? {
            let value = self.span(value);
            members.push(Member {
                name: members.len().to_string(),
                start: value.start,
                key_end: value.start,
                value,
            });
        }
        Ok(members)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Vec<Member>, A::Error> {
        let mut members = Vec::new();
        while let Some((key, value)) = object.next_entry::<&RawValue, &RawValue>()? {
            let name = string(key.get()).map_err(serde::de::Error::custom)?;
            let key = self.span(key);
            members.push(Member {
                name,
                start: key.start,
                key_end: key.end,
                value: self.span(value),
            });
        }
        Ok(members)
    }
}
