//! Finds where each embedding vector lies, so that it can be replaced and every other byte stay.

use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::discovery::has_vector_name;
use super::grouping::grouped;
use super::vectors::{is_float_of_a_vector, listed, packed};
use super::{Contents, Field, NAME, PendingEdits, Slot, leaves, like, marker, text_of};
use crate::Value;

/// A smaller row of a matrix, or a smaller value, is no vector.
const FEWEST_BYTES: usize = 32;
/// Only a matrix's last rows are taken, because a header of unknown length lies before the first.
const LAST_ROWS: usize = 4;

#[derive(Clone)]
pub(crate) struct StoredVector {
    pub slot: Slot,
    pub field: Field,
    span: Range<usize>,
    spelling: Spelling,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Spelling {
    /// So many numbers between brackets or braces.
    List(usize),
    /// Little-endian floats of so many bytes.
    Floats(usize),
    Base64,
    /// Bytes of unknown meaning, such as a quantized vector.
    Unknown,
}

/// The vectors of one column of one kind of table or file, in the storage's order. They can take each other's place.
pub(crate) struct VectorSet {
    pub name: String,
    pub vectors: Vec<StoredVector>,
}

/// `earlier` is the storage before the last write, which shows how long a matrix's rows are.
pub(crate) fn vector_sets(now: &Contents, earlier: &Contents) -> Vec<VectorSet> {
    let mut found = Vec::new();
    for slot in now.slots() {
        let record = now.record(slot);
        let mut add = |field: &Field, span: Range<usize>, spelling| {
            let length = if matches!(spelling, Spelling::List(_)) {
                0
            } else {
                span.len()
            };
            let key = (now.kind(slot), field.column.clone(), spelling, length);
            let field = field.clone();
            found.push((
                key,
                StoredVector {
                    slot,
                    field,
                    span,
                    spelling,
                },
            ));
        };
        for (column, value) in record.fields().filter(|(column, _)| *column != NAME) {
            let field = Field::column(column);
            let old = || earlier.record(now.counterpart(slot, earlier)?).get(column)?.as_bytes();
            let spans = match (text_of(value), value.as_bytes()) {
                (Some(text), _) => lists(text, has_vector_name(&field)),
                (_, Some(bytes)) => in_binary(bytes, old, has_vector_name(&field)),
                _ => Vec::new(),
            };
            spans
                .into_iter()
                .for_each(|(span, spelling)| add(&field, span, spelling));
        }
        for (field, value) in leaves(record).into_iter().filter(|(_, value)| is_base64_vector(value)) {
            add(&field, 0..value.as_bytes().unwrap_or_default().len(), Spelling::Base64);
        }
    }
    let sets = grouped(found).into_iter();
    sets.map(|((name, ..), vectors)| VectorSet { name, vectors }).collect()
}

/// The innermost lists of a text that are vectors.
fn lists(text: &str, is_named: bool) -> Vec<(Range<usize>, Spelling)> {
    let starts = text.match_indices(['[', '{']).map(|(start, _)| start);
    let list = |start: usize| {
        let inner = &text[start + 1..];
        let end = inner
            .find(['[', '{', ']', '}'])
            .filter(|end| inner[*end..].starts_with([']', '}']))?;
        let span = start..start + end + 2;
        let numbers: Vec<f64> = inner[..end]
            .split(',')
            .map(|it| it.trim().parse().ok())
            .collect::<Option<_>>()?;
        let is_vector = match serde_json::from_str::<Vec<u8>>(&text[span.clone()]) {
            // Decoded binary values are lists of bytes.
            Ok(bytes) => is_named || packed(&bytes).is_some() || listed(inner).is_some(),
            Err(_) => listed(inner).is_some() || numbers.len() >= FEWEST_BYTES && numbers.iter().any(|it| *it < 0.0),
        };
        is_vector.then_some((span, Spelling::List(numbers.len())))
    };
    starts.filter_map(list).collect()
}

fn is_base64_vector(value: &Value) -> bool {
    let bytes = value.as_text().and_then(|text| BASE64_STANDARD.decode(text).ok());
    bytes.is_some_and(|bytes| packed(&bytes).is_some_and(|(floats, _)| floats.len() == bytes.len()))
}

fn in_binary<'a>(bytes: &[u8], old: impl Fn() -> Option<&'a [u8]>, is_named: bool) -> Vec<(Range<usize>, Spelling)> {
    if bytes.len() < FEWEST_BYTES && !is_named || bytes.is_empty() {
        return Vec::new();
    }
    if let Some(rows) = old()
        .filter(|old| *old != bytes)
        .and_then(|old| rows_of_a_matrix(bytes, old))
    {
        return rows;
    }
    match packed(bytes) {
        Some((floats, width)) => vec![(bytes.len() - floats.len()..bytes.len(), Spelling::Floats(width))],
        None if is_named => vec![(0..bytes.len(), Spelling::Unknown)],
        None => Vec::new(),
    }
}

/// A value that the last write has made longer has one row for each memory. In one of fixed size, only the row
/// that the write has filled is known.
fn rows_of_a_matrix(bytes: &[u8], old: &[u8]) -> Option<Vec<(Range<usize>, Spelling)>> {
    let (length, starts): (usize, Vec<usize>) = match bytes.len().checked_sub(old.len())? {
        0 => {
            let differs = |at: &usize| bytes[*at] != old[*at];
            let last = (0..bytes.len()).rfind(differs)?;
            let first = (0..last).find(|at| differs(at) && old[*at..last].iter().all(|byte| *byte == 0))?;
            // The low bytes of the first float may be zero.
            let first = first.saturating_sub(size_of::<f32>() - 1);
            (last + 1 - first, vec![first])
        }
        row => {
            let rows = (1..=LAST_ROWS)
                .rev()
                .filter_map(|back| bytes.len().checked_sub(back * row));
            (row, rows.collect())
        }
    };
    let rows: Vec<&[u8]> = starts.iter().map(|start| &bytes[*start..start + length]).collect();
    let (span, spelling) = match floats_of_every_row(&rows) {
        Some((span, width)) => (span, Spelling::Floats(width)),
        None if length >= FEWEST_BYTES && !marker::has_marker(bytes) => (0..length, Spelling::Unknown),
        None => return None,
    };
    Some(
        starts
            .iter()
            .map(|start| (start + span.start..start + span.end, spelling))
            .collect(),
    )
}

/// The longest stretch in which each row has floats, and their width. Ids and seals may lie around it.
fn floats_of_every_row(rows: &[&[u8]]) -> Option<(Range<usize>, usize)> {
    let mut stretches = Vec::new();
    for (width, start) in [8, 4]
        .into_iter()
        .flat_map(|width| (0..width).map(move |start| (width, start)))
    {
        let cells = |at: usize| rows.iter().map(move |row| &row[at..at + width]);
        let offsets: Vec<usize> = (start..(rows[0].len() + 1).saturating_sub(width))
            .step_by(width)
            .collect();
        for run in offsets.split(|at| !cells(*at).all(is_float_of_a_vector)) {
            // Zeros at either end may as well belong to a header.
            let mut set = run.iter().filter(|at| cells(**at).flatten().any(|byte| *byte != 0));
            if let (Some(first), Some(last)) = (set.next(), set.next_back()) {
                stretches.push((2 + set.count(), *first..last + width, width));
            }
        }
    }
    let (_, span, width) = stretches.into_iter().max_by_key(|(set, ..)| *set)?;
    (span.len() >= FEWEST_BYTES).then_some((span, width))
}

impl StoredVector {
    pub fn bytes(&self, contents: &Contents) -> Vec<u8> {
        let value = self.field.get(contents.record(self.slot));
        let bytes = value
            .as_ref()
            .and_then(|value| value.as_bytes()?.get(self.span.clone()));
        bytes.unwrap_or_default().to_vec()
    }

    /// Whether the bytes are surely a vector, so that any other is valid in their place.
    pub fn is_recognised(&self) -> bool {
        self.spelling != Spelling::Unknown
    }

    pub fn zeroed(&self, contents: &Contents) -> Vec<u8> {
        let bytes = self.bytes(contents);
        // PostgreSQL gives a zero in an array back without its fraction.
        let zero = if bytes.contains(&b'.') && !bytes.starts_with(b"{") {
            "0.0"
        } else {
            "0"
        };
        match self.spelling {
            Spelling::List(_) => with_each_number(&bytes, |_| zero.into()),
            Spelling::Base64 => bytes
                .iter()
                .map(|digit| if *digit == b'=' { b'=' } else { b'A' })
                .collect(),
            Spelling::Floats(_) | Spelling::Unknown => vec![0; bytes.len()],
        }
    }

    /// The vector that points the other way, if its numbers have signs.
    pub fn negated(&self, contents: &Contents) -> Option<Vec<u8>> {
        let mut bytes = self.bytes(contents);
        match self.spelling {
            Spelling::List(_) if bytes.contains(&b'.') => {
                Some(with_each_number(&bytes, |number| match number.strip_prefix('-') {
                    _ if number.parse() == Ok(0.0) => number.into(),
                    Some(positive) => positive.into(),
                    None => format!("-{number}"),
                }))
            }
            Spelling::Floats(width) => {
                let set = bytes
                    .chunks_exact_mut(width)
                    .filter(|float| float.iter().any(|byte| *byte != 0));
                set.for_each(|float| float[width - 1] ^= 0x80);
                Some(bytes)
            }
            _ => None,
        }
    }
}

fn with_each_number(list: &[u8], change: impl Fn(&str) -> String) -> Vec<u8> {
    let list = String::from_utf8_lossy(list);
    let numbers = list[1..list.len() - 1].split(',');
    let numbers: Vec<String> = numbers.map(|it| it.replace(it.trim(), &change(it.trim()))).collect();
    format!("{}{}{}", &list[..1], numbers.join(","), &list[list.len() - 1..]).into()
}

impl PendingEdits<'_> {
    /// Puts new bytes in place of each vector.
    pub fn replace_vectors(&mut self, mut changes: Vec<(&StoredVector, Vec<u8>)>) -> Option<()> {
        // Backwards, because a list of another length moves those behind it.
        changes.sort_by_key(|(vector, _)| std::cmp::Reverse(vector.span.start));
        for (vector, new) in changes {
            let old = self.get(vector.slot, &vector.field)?;
            let mut bytes = old.as_bytes()?.to_vec();
            bytes.splice(vector.span.clone(), new);
            self.set(vector.slot, &vector.field, &like(&old, bytes)?)?;
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::storage::DATA;
    use crate::{Record, Table};

    fn numbers(row: usize) -> Vec<f32> {
        (1..=12).map(|column| (column * (row + 1)) as f32 / 7.0).collect()
    }

    fn floats(row: usize) -> Vec<u8> {
        numbers(row).into_iter().flat_map(f32::to_le_bytes).collect()
    }

    fn file(rows: usize, spell: fn(usize) -> Vec<u8>) -> Contents {
        let record = Record::new().with(NAME, "vectors").with(DATA, spell(rows));
        Contents::unfold(vec![Table::new("", vec![record]).keyed_by([NAME])])
    }

    #[rstest]
    #[case::matrix(|rows| [b"\x93NUMPY ".to_vec(), (0..rows).flat_map(floats).collect()].concat(), floats(4))]
    #[case::rows_with_ids(|rows| (0..rows).flat_map(|row| [&b"note0"[..], &floats(row), b"\xff\xfe"].concat()).collect(), floats(4))]
    #[case::fixed_size(|rows| (0..8).flat_map(|row| if row < rows { floats(row) } else { vec![0; 48] }).collect(), floats(4))]
    #[case::map(|rows| format!("{{{}}}", Vec::from_iter((0..rows).map(|row| format!("\"n{row}\": {:?}", numbers(row)))).join(",")).into(), format!("{:?}", numbers(4)).into())]
    #[case::base64(|rows| format!("{:?}", Vec::from_iter((0..rows).map(|row| BASE64_STANDARD.encode(floats(row))))).into(), BASE64_STANDARD.encode(floats(4)).into())]
    fn the_newest_vector_is_found(#[case] spell: fn(usize) -> Vec<u8>, #[case] newest: Vec<u8>) {
        let now = file(5, spell);
        let sets = vector_sets(&now, &file(4, spell));
        assert_eq!(sets.len(), 1);
        assert_eq!(sets[0].vectors.last().unwrap().bytes(&now), newest);
    }

    #[rstest]
    #[case::json(
        "[0.5, -1.5, 0.0, 1, 2, 3, 4, 5]",
        "[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]",
        "[-0.5, 1.5, 0.0, -1, -2, -3, -4, -5]"
    )]
    #[case::postgres_array("{0.5,-1.5,0,1,2,3,4,5}", "{0,0,0,0,0,0,0,0}", "{-0.5,1.5,0,-1,-2,-3,-4,-5}")]
    fn a_list_keeps_its_spelling(#[case] list: &str, #[case] zeroed: &str, #[case] negated: &str) {
        let now = Contents::unfold(vec![Table::new("notes", vec![Record::new().with("v", list)])]);
        let vector = &vector_sets(&now, &now)[0].vectors[0];
        assert_eq!(vector.zeroed(&now), zeroed.as_bytes());
        assert_eq!(vector.negated(&now).unwrap(), negated.as_bytes());
    }
}
