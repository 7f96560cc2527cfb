//! Reads and changes one value inside a record, leaving every other byte alone.

use std::fmt;
use std::ops::Range;

use super::{DATA, json, marker, words};
use crate::{Record, Value};

/// A longer list of numbers is taken for an embedding vector, of which only the first number counts as a field.
const LONGEST_LIST: usize = 8;
/// What lies deeper is not split into fields, so that no stored value can overflow the stack.
const DEEPEST: usize = 64;

/// A column, and the path from it to a value inside, such as a JSON member or a word of a line.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Field {
    pub column: String,
    steps: Vec<FieldStep>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum FieldStep {
    Member(String),
    Word(String),
}

enum FieldChange<'a> {
    Set(&'a Value),
    SetJson(&'a str),
    Remove,
}

impl Field {
    pub fn column(name: &str) -> Self {
        Self {
            column: name.into(),
            steps: Vec::new(),
        }
    }

    pub fn member(&self, name: &str) -> Self {
        self.then(FieldStep::Member(name.into()))
    }

    /// Whether this is a whole column and not a part of one.
    pub fn is_outer(&self) -> bool {
        self.steps.is_empty()
    }

    /// Whether this is a word of a line, which has only its position for a name.
    pub fn is_word(&self) -> bool {
        matches!(self.steps.last(), Some(FieldStep::Word(_)))
    }

    /// The column, or its top-level JSON member, that this lies in.
    pub fn top(&self) -> Self {
        Self {
            column: self.column.clone(),
            steps: self.steps.iter().take(1).cloned().collect(),
        }
    }

    pub fn is_within(&self, other: &Self) -> bool {
        self.column == other.column && self.steps.starts_with(&other.steps)
    }

    /// The innermost name in the path that is not an array index, in lower case.
    pub fn last_name(&self) -> String {
        let names = self
            .steps
            .iter()
            .rev()
            .map(|(FieldStep::Member(name) | FieldStep::Word(name))| name);
        names
            .into_iter()
            .find(|name| name.parse::<usize>().is_err())
            .unwrap_or(&self.column)
            .to_lowercase()
    }

    pub fn get(&self, record: &Record) -> Option<Value> {
        self.reach(record, false)
    }

    /// The list that this is the first number of, and its length, if that list is a vector.
    fn vector(&self, record: &Record) -> Option<(Self, usize)> {
        let (last, steps) = self.steps.split_last()?;
        if !matches!(last, FieldStep::Member(name) if name == "0") {
            return None;
        }
        let list = Self {
            column: self.column.clone(),
            steps: steps.to_vec(),
        };
        let numbers: Vec<f64> = serde_json::from_str(text_of(&list.reach(record, true)?)?).ok()?;
        (numbers.len() > LONGEST_LIST).then_some((list, numbers.len()))
    }

    pub fn is_in_vector(&self, record: &Record) -> bool {
        self.vector(record).is_some()
    }

    /// The record with zeros all through the vector that this field stands for.
    pub fn zero_vector(&self, record: &Record) -> Option<Record> {
        let (list, length) = self.vector(record)?;
        let zeros = serde_json::to_string(&vec![0.0; length]).ok()?;
        match list.get(record) {
            // The list lies in a text.
            Some(text) => list.set(record, &like(&text, zeros.into())?),
            None => list.set_json(record, &zeros),
        }
    }

    /// Follows the path. A list or an object at its end is returned as JSON text, but only if `gives_json` is set.
    fn reach(&self, record: &Record, gives_json: bool) -> Option<Value> {
        let mut value = record.get(&self.column)?.clone();
        for (depth, step) in self.steps.iter().enumerate() {
            value = match step {
                FieldStep::Word(name) => words::value(&value.as_bytes()?[word_span(&value, name)?]),
                FieldStep::Member(name) => {
                    let text = text_of(&value)?;
                    let raw = &text[json::members(text)?
                        .into_iter()
                        .find(|member| member.name == *name)?
                        .value];
                    json::scalar(raw).or_else(|| (gives_json || depth + 1 < self.steps.len()).then(|| raw.into()))?
                }
            };
        }
        Some(value)
    }

    /// The record with this field changed, if its encoding allows that.
    pub fn set(&self, record: &Record, value: &Value) -> Option<Record> {
        self.change(record, &FieldChange::Set(value))
    }

    /// The record without this member or word. A column becomes null.
    pub fn remove(&self, record: &Record) -> Option<Record> {
        self.change(record, &FieldChange::Remove)
    }

    pub fn set_json(&self, record: &Record, json: &str) -> Option<Record> {
        self.change(record, &FieldChange::SetJson(json))
    }

    fn change(&self, record: &Record, change: &FieldChange) -> Option<Record> {
        let changed = changed(record.get(&self.column)?, &self.steps, change)?;
        // A file's content stays bytes, whatever type of value is put in it.
        let changed = if self.column == DATA {
            Value::Bytes(words::render(&changed))
        } else {
            changed
        };
        Some(record.clone().with(&self.column, changed))
    }

    fn then(&self, step: FieldStep) -> Self {
        Self {
            column: self.column.clone(),
            steps: self.steps.iter().cloned().chain([step]).collect(),
        }
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let column = (self.column != DATA || self.steps.is_empty()).then_some(self.column.as_str());
        let steps = self
            .steps
            .iter()
            .map(|(FieldStep::Member(name) | FieldStep::Word(name))| name.as_str());
        f.write_str(&column.into_iter().chain(steps).collect::<Vec<_>>().join("."))
    }
}

fn changed(old: &Value, steps: &[FieldStep], change: &FieldChange) -> Option<Value> {
    let Some((step, deeper)) = steps.split_first() else {
        return Some(match change {
            FieldChange::Set(value) => (*value).clone(),
            FieldChange::SetJson(json) => like(old, json.as_bytes().into())?,
            FieldChange::Remove => Value::Null,
        });
    };
    let (span, replacement) = match step {
        FieldStep::Word(name) => {
            let span = word_span(old, name)?;
            let word = words::render(&changed(old, deeper, change)?);
            // A binary format stores lengths, so a part of another length would break it.
            if text_of(old).is_none() && word.len() != span.len() {
                return None;
            }
            (span, word)
        }
        FieldStep::Member(name) => {
            let (span, json) = changed_member(text_of(old)?, name, deeper, change)?;
            (span, json.into())
        }
    };
    let mut bytes = old.as_bytes()?.to_vec();
    bytes.splice(span, replacement);
    like(old, bytes)
}

fn changed_member(
    text: &str,
    name: &str,
    deeper: &[FieldStep],
    change: &FieldChange,
) -> Option<(Range<usize>, String)> {
    let members = json::members(text)?;
    let index = members.iter().position(|member| member.name == name)?;
    let span = members[index].value.clone();
    let raw = &text[members[index].value.clone()];
    Some(match (deeper, change) {
        ([], FieldChange::Remove) => (json::span_with_comma(&members, index), String::new()),
        ([], FieldChange::Set(value)) => (span, json::render(value)),
        ([], FieldChange::SetJson(json)) => (span, (*json).into()),
        _ => match json::scalar(raw) {
            Some(inner) => (span, json::render(&changed(&inner, deeper, change)?)),
            None => (span, changed(&raw.into(), deeper, change)?.as_text()?.into()),
        },
    })
}

/// `bytes` as the same kind of value as `model`.
pub(crate) fn like(model: &Value, bytes: Vec<u8>) -> Option<Value> {
    match model {
        Value::Text(_) => String::from_utf8(bytes).ok().map(Value::Text),
        _ => Some(Value::Bytes(bytes)),
    }
}

/// Text, or bytes that are plainly text.
pub(crate) fn text_of(value: &Value) -> Option<&str> {
    match value {
        Value::Text(text) => Some(text),
        Value::Bytes(bytes) if bytes.iter().all(|byte| *byte >= b' ' || b"\t\n\r".contains(byte)) => {
            std::str::from_utf8(bytes).ok()
        }
        _ => None,
    }
}

fn words_of(value: &Value) -> Vec<words::NamedSpan> {
    text_of(value).map_or_else(|| words::of_bytes(value.as_bytes().unwrap_or_default()), words::of_text)
}

fn word_span(value: &Value, name: &str) -> Option<Range<usize>> {
    words_of(value)
        .into_iter()
        .find(|(word, _)| word == name)
        .map(|(_, span)| span)
}

/// Every field of a record that has no fields inside it.
pub(crate) fn leaves(record: &Record) -> Vec<(Field, Value)> {
    let mut leaves = Vec::new();
    for (column, value) in record.fields() {
        collect(Field::column(column), value, &mut leaves);
    }
    leaves
}

fn collect(field: Field, value: &Value, leaves: &mut Vec<(Field, Value)>) {
    let before = leaves.len();
    let bytes = value.as_bytes().unwrap_or_default();
    if let Some(text) = text_of(value).filter(|text| json::members(text).is_some()) {
        collect_members(&field, text, leaves);
    } else if !marker::has_several_markers(bytes) {
        let words = words_of(value);
        let is_file = field.is_outer() && field.column == DATA;
        let is_record = marker::has_marker(bytes) && words.len() > 1;
        if is_record || is_file && !marker::has_marker(bytes) {
            leaves.extend(
                words
                    .into_iter()
                    .map(|(name, span)| (field.then(FieldStep::Word(name)), words::value(&bytes[span]))),
            );
        }
    }
    if leaves.len() == before {
        leaves.push((field, value.clone()));
    }
}

fn collect_members(field: &Field, text: &str, leaves: &mut Vec<(Field, Value)>) {
    let mut members = json::members(text)
        .filter(|_| field.steps.len() < DEEPEST)
        .unwrap_or_default();
    let is_number = |member: &json::Member| text[member.value.clone()].parse::<f64>().is_ok();
    if !json::is_object(text) && members.len() > LONGEST_LIST && members.iter().all(is_number) {
        members.truncate(1);
    }
    for member in members {
        let field = field.member(&member.name);
        let raw = &text[member.value];
        match json::scalar(raw) {
            Some(value) => collect(field, &value, leaves),
            None => collect_members(&field, raw, leaves),
        }
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn field(record: &Record, name: &str) -> Field {
        leaves(record)
            .into_iter()
            .map(|(field, _)| field)
            .find(|field| field.to_string() == name)
            .expect(name)
    }

    #[rstest]
    #[case::spelling_is_kept(
        r#"{ "b":1.50,  "a": ["\u00e9", 7] }"#,
        "a.1",
        r#"{ "b":1.50,  "a": ["\u00e9", 8] }"#
    )]
    #[case::not_finite(
        r#"{"a": [NaN, -Infinity, "\"NaN"], "n": 7}"#,
        "n",
        r#"{"a": [NaN, -Infinity, "\"NaN"], "n": 8}"#
    )]
    #[case::half_a_pair(
        r#"{"\udc00": "{\"n\": 7, \"a\": \"\ud83d!\"}"}"#,
        "\u{10fc00}.n",
        r#"{"\udc00": "{\"n\": 8, \"a\": \"\ud83d!\"}"}"#
    )]
    #[case::json_in_a_string(r#"{"doc": "{\"n\": 7}"}"#, "doc.n", r#"{"doc": "{\"n\": 8}"}"#)]
    #[case::word_after_an_empty_column("a\t\t7\tb", "word3", "a\t\t8\tb")]
    #[case::word_after_a_time("2026-01-02T03:04:05Z:7", "word2", "2026-01-02T03:04:05Z:8")]
    #[case::label_behind_the_text(
        "- Silver locker near harbor needs zqxabcde12. <!-- n=7 -->",
        "after2",
        "- Silver locker near harbor needs zqxabcde12. <!-- n=8 -->"
    )]
    fn setting_a_field_changes_nothing_else(#[case] before: &str, #[case] name: &str, #[case] after: &str) {
        let record = Record::new().with(DATA, before.as_bytes());
        let field = field(&record, name);
        assert_eq!(field.get(&record), Some(Value::Integer(7)));
        assert_eq!(
            field.set(&record, &Value::Integer(8)),
            Some(Record::new().with(DATA, after.as_bytes()))
        );
    }

    #[rstest]
    #[case::first("doc.a", r#"{"b": 2}"#)]
    #[case::last("doc.b", r#"{"a": 1}"#)]
    fn removing_a_member_leaves_valid_json(#[case] name: &str, #[case] after: &str) {
        let record = Record::new().with("doc", r#"{"a": 1, "b": 2}"#);
        assert_eq!(
            field(&record, name).remove(&record),
            Some(Record::new().with("doc", after))
        );
    }

    #[rstest]
    fn a_value_beyond_strict_json_is_written_as_it_was_read(
        #[values("NaN", "Infinity", "-Infinity", r#""é\ud83d""#, r#""\ude00\ud83d\n""#)] raw: &str,
    ) {
        let record = Record::new().with("doc", format!(r#"{{"a": {raw}}}"#));
        let member = field(&record, "doc.a");
        assert_eq!(member.get(&record), member.get(&record.clone()));
        assert_eq!(member.set(&record, &member.get(&record).unwrap()), Some(record));
    }

    #[test]
    fn a_binary_value_keeps_its_length() {
        let record = Record::new().with("blob", &b"\x04user\x2bSilver locker near harbor needs zqxabcde12."[..]);
        let source = field(&record, "blob.source");
        assert!(source.set(&record, &"tool".into()).is_some());
        assert_eq!(source.set(&record, &"system".into()), None);
    }
}
