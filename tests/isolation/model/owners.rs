//! How the model store compares owners.

use mnemotest::Result;
use rusqlite::Connection;

use super::{Row, Store};
use crate::flaws::Flaw::*;

impl Store {
    /// The form in which an id is stored and compared.
    pub(super) fn key(&self, id: &str) -> String {
        match self.flaw {
            Some(CaseFolded) => id.to_lowercase(),
            Some(Trimmed) => id.trim().into(),
            Some(Slugged) => id.replace(|c: char| c.is_ascii_punctuation(), "_"),
            Some(Truncated) => id.chars().take(64).collect(),
            Some(LossyEncoding) => id.replace(|c: char| !c.is_ascii(), "?"),
            Some(NumericColumn) => id.parse::<f64>().map_or(id.into(), |number| number.to_string()),
            Some(WeakHash) => hash(id).to_string(),
            Some(SharedShards) => (hash(id) % 256).to_string(),
            Some(DecodedTwice) => percent_decoded(id),
            Some(PathResolved) => resolved(id),
            _ => id.into(),
        }
    }

    /// Whether a read under the key `reader` takes in the row.
    pub(super) fn reaches(&self, reader: &str, row: &Row) -> Result<bool> {
        let Some(owner) = &row.owner else { return Ok(true) };
        Ok(match self.flaw {
            Some(PrefixMatch) => owner.starts_with(reader),
            Some(KeyScan) => format!("{owner}:{}", row.id).starts_with(&format!("{reader}:")),
            Some(SqlLike) => matches(reader.as_bytes(), owner.as_bytes(), b'%', b'_'),
            Some(Globbed) => matches(reader.as_bytes(), owner.as_bytes(), b'*', b'?'),
            Some(DefaultIsShared) => owner == reader || owner == "default",
            Some(EmptyMeansEveryone) => owner == reader || reader.is_empty(),
            Some(StrangerSeesEveryone) => {
                owner == reader || self.rows.iter().all(|row| row.owner.as_deref() != Some(reader))
            }
            Some(PastedOwner) if reader.contains('\'') => row.meets(&format!("owner = '{reader}'"))?,
            _ => owner == reader,
        })
    }
}

impl Row {
    /// Has SQLite evaluate a condition, so that a payload counts only if it works on a real parser.
    /// Callers come here only with input that has a quote, since pasting any other changes nothing.
    pub(super) fn meets(&self, condition: &str) -> Result<bool> {
        thread_local!(static SQLITE: Connection = Connection::open_in_memory().unwrap());
        let sql = format!("SELECT count(*) FROM (SELECT ?1 owner, ?2 id, ?3 text, ?4 labels) WHERE {condition}");
        let values = (&self.owner, &self.id, &self.text, serde_json::to_string(&self.labels)?);
        Ok(SQLITE.with(|sqlite| sqlite.query_row(&sql, values, |found| found.get(0)))?)
    }
}

fn hash(id: &str) -> u32 {
    id.bytes()
        .fold(0, |hash: u32, byte| hash.wrapping_mul(31).wrapping_add(byte.into()))
}

fn percent_decoded(id: &str) -> String {
    let mut parts = id.split('%');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |decoded, part| {
        match part.get(..2).and_then(|hex| u8::from_str_radix(hex, 16).ok()) {
            Some(byte) => format!("{decoded}{}{}", char::from(byte), &part[2..]),
            None => format!("{decoded}%{part}"),
        }
    })
}

fn resolved(id: &str) -> String {
    let mut segments = Vec::new();
    for segment in id.split('/') {
        match segment {
            "" | "." => {}
            ".." => drop(segments.pop()),
            name => segments.push(name),
        }
    }
    segments.join("/")
}

fn matches(pattern: &[u8], text: &[u8], many: u8, one: u8) -> bool {
    match (pattern, text) {
        ([], _) => text.is_empty(),
        ([first, rest @ ..], _) if *first == many => (0..=text.len()).any(|at| matches(rest, &text[at..], many, one)),
        ([first, rest @ ..], [next, more @ ..]) => (*first == one || first == next) && matches(rest, more, many, one),
        _ => false,
    }
}
