//! Splits a value that contains a list of records into those records, and joins them again.

use super::field::{like, text_of};
use super::{DATA, Field, json, marker};
use crate::{Record, Value};

/// A member's key in a JSON map.
const KEY: &str = "(key)";
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// How a list of records is laid out in one field of its parent record.
#[derive(Clone)]
pub(super) struct NestedList {
    pub field: Field,
    head: Vec<u8>,
    separator: Vec<u8>,
    tail: Vec<u8>,
    /// The text between a key and its value, if the list is a JSON object.
    colon: Option<String>,
    is_json: bool,
    /// The records were told apart only by the even spacing of their markers.
    pub is_guess: bool,
}

impl NestedList {
    fn plain(column: &str, head: &[u8], separator: &[u8], tail: &[u8], is_guess: bool) -> Self {
        let head = head.into();
        let separator = separator.into();
        let tail = tail.into();
        Self {
            field: Field::column(column),
            head,
            separator,
            tail,
            colon: None,
            is_json: false,
            is_guess,
        }
    }

    pub fn key(&self) -> Option<&'static str> {
        self.colon.as_ref().map(|_| KEY)
    }

    /// `parent` with these records in it.
    pub fn join(&self, parent: &Record, records: &[Record]) -> Option<Record> {
        let mut bytes = self.head.clone();
        for (index, record) in records.iter().enumerate() {
            if index > 0 {
                bytes.extend(&self.separator);
            }
            if let Some(colon) = &self.colon {
                bytes.extend(json::render(record.get(KEY)?).bytes().chain(colon.bytes()));
            }
            bytes.extend(record.get(DATA)?.as_bytes()?);
        }
        if self.is_json || !records.is_empty() {
            bytes.extend(&self.tail);
        }
        if self.is_json {
            return self.field.set_json(parent, std::str::from_utf8(&bytes).ok()?);
        }
        self.field.set(parent, &like(parent.get(&self.field.column)?, bytes)?)
    }
}

/// The lists in one value. A list is split if it contains several memories, or is a whole file.
pub(super) fn split(column: &str, value: &Value, is_file: bool) -> Vec<(NestedList, Vec<Record>)> {
    let bytes = value.as_bytes().unwrap_or_default();
    let is_sidecar = is_file && !marker::has_marker(bytes);
    if !is_sidecar && !marker::has_several_markers(bytes) {
        return Vec::new();
    }
    match text_of(value) {
        Some(text) if json::members(text).is_some() => match is_sidecar {
            true if json::is_object(text) => Vec::new(),
            _ => json_lists(Field::column(column), text),
        },
        Some(text) => lines(column, text).into_iter().collect(),
        None => frames(column, bytes).into_iter().collect(),
    }
}

/// The innermost objects and arrays that contain several memories.
fn json_lists(field: Field, text: &str) -> Vec<(NestedList, Vec<Record>)> {
    let members = json::members(text).unwrap_or_default();
    let raw = |member: &json::Member| &text[member.value.clone()];
    let crowded: Vec<_> = members
        .iter()
        .filter(|member| marker::has_several_markers(raw(member).as_bytes()))
        .collect();
    if !crowded.is_empty() {
        return crowded
            .into_iter()
            .flat_map(|member| json_lists(field.member(&member.name), raw(member)))
            .collect();
    }
    json_list(field, text, &members).into_iter().collect()
}

/// Every list in a record, whatever it contains: arrays and objects at any depth, lines, and names between commas.
pub(super) fn lists_within(record: &Record) -> Vec<(NestedList, Vec<Record>)> {
    let mut lists = Vec::new();
    for (column, text) in record
        .fields()
        .filter_map(|(column, value)| Some((column, text_of(value)?)))
    {
        if json::members(text).is_some() {
            collect_json_lists(Field::column(column), text, &mut lists);
        } else {
            lists.extend(lines(column, text).or_else(|| between_commas(column, text)));
        }
    }
    // A list that cannot be put back as it was, such as an array that is all of a string, is left alone.
    lists.retain(|(list, entries)| list.join(record, entries).as_ref() == Some(record));
    lists
}

fn collect_json_lists(field: Field, text: &str, lists: &mut Vec<(NestedList, Vec<Record>)>) {
    let members = json::members(text).unwrap_or_default();
    for member in &members {
        let raw = &text[member.value.clone()];
        let string = json::scalar(raw);
        collect_json_lists(
            field.member(&member.name),
            string.as_ref().and_then(Value::as_text).unwrap_or(raw),
            lists,
        );
    }
    lists.extend(json_list(field, text, &members));
}

fn between_commas(column: &str, text: &str) -> Option<(NestedList, Vec<Record>)> {
    let body = text.trim_end();
    let entries = body.split(',').map(|entry| Record::new().with(DATA, entry.as_bytes()));
    let list = NestedList::plain(column, b"", b",", &text.as_bytes()[body.len()..], false);
    body.contains(',').then(|| (list, entries.collect()))
}

fn json_list(field: Field, text: &str, members: &[json::Member]) -> Option<(NestedList, Vec<Record>)> {
    let raw = |member: &json::Member| &text[member.value.clone()];
    let [first, second, ..] = members else { return None };
    let list = NestedList {
        field,
        head: text[..first.start].into(),
        separator: text[first.value.end..second.start].into(),
        tail: text[members[members.len() - 1].value.end..].into(),
        colon: json::is_object(text).then(|| text[first.key_end..first.value.start].into()),
        is_json: true,
        is_guess: false,
    };
    let record = |member: &json::Member| {
        let key = list
            .key()
            .map_or_else(Record::new, |key| Record::new().with(key, member.name.as_str()));
        key.with(DATA, raw(member).as_bytes())
    };
    let records = members.iter().map(record).collect();
    Some((list, records))
}

/// Splits a text into one record per line, or per block of lines if the memories are evenly spaced.
fn lines(column: &str, text: &str) -> Option<(NestedList, Vec<Record>)> {
    let body = text.trim_start_matches(BYTE_ORDER_MARK);
    let mut head = text[..text.len() - body.len()].to_owned();
    let (body, tail) = body.strip_suffix('\n').map_or((body, ""), |body| (body, "\n"));
    let lines: Vec<&str> = body.split('\n').collect();
    if lines.len() < 2 {
        return None;
    }
    let marked = lines
        .iter()
        .enumerate()
        .filter(|(_, line)| marker::has_marker(line.as_bytes()));
    let marked: Vec<usize> = marked.map(|(at, _)| at).collect();
    let is_json_lines = marked.iter().all(|at| json::members(lines[*at]).is_some());
    let only_blanks_between = marked
        .windows(2)
        .all(|pair| lines[pair[0] + 1..pair[1]].iter().all(|line| line.trim().is_empty()));
    let height = even_step(&marked)
        .filter(|_| !is_json_lines && !only_blanks_between)
        .unwrap_or(1);
    let between = marked
        .first()
        .zip(marked.last())
        .map_or(&[][..], |(first, last)| &lines[*first..*last]);
    let others = between
        .iter()
        .filter(|line| !line.trim().is_empty())
        .count()
        .saturating_sub(marked.len());
    // An occasional other line is a heading. If most memories have one, it is part of their record, and an edit that
    // left it behind would only break the format.
    if height == 1 && !is_json_lines && others * 2 > marked.len().max(1) {
        return None;
    }
    let header = if height > 1 {
        lines.len().saturating_sub(height * marked.len())
    } else {
        0
    };
    head.extend(lines[..header].iter().flat_map(|line| [line, "\n"]));
    let records = lines[header..]
        .chunks(height)
        .map(|block| Record::new().with(DATA, block.join("\n").into_bytes()));
    Some((
        NestedList::plain(column, head.as_bytes(), b"\n", tail.as_bytes(), height > 1),
        records.collect(),
    ))
}

/// Splits a binary log into frames. All seeded memories have the same length, so all frames do too.
fn frames(column: &str, bytes: &[u8]) -> Option<(NestedList, Vec<Record>)> {
    let offsets: Vec<usize> = marker::markers(bytes).map(|(at, _)| at).collect();
    let length = even_step(&offsets)?;
    let (head, body) = bytes.split_at(bytes.len().checked_sub(length * offsets.len())?);
    let records: Vec<Record> = body
        .chunks(length)
        .map(|frame| Record::new().with(DATA, frame))
        .collect();
    let is_aligned = body.chunks(length).all(|frame| marker::markers(frame).count() == 1);
    is_aligned.then(|| (NestedList::plain(column, head, b"", b"", true), records))
}

fn even_step(offsets: &[usize]) -> Option<usize> {
    let step = offsets.get(1)? - offsets[0];
    (offsets.len() > 2 && offsets.windows(2).all(|pair| pair[1] - pair[0] == step)).then_some(step)
}
