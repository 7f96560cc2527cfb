//! One record, and its form on disk.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use mnemotest::Metadata;
use serde::{Deserialize, Serialize};

use super::Setup;
use crate::flaws::Flaw::*;

/// Rows by their number, which rises with each write.
pub type Rows = BTreeMap<u32, Row>;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Row {
    pub number: u32,
    pub owner: String,
    pub id: String,
    pub text: String,
    pub labels: Metadata,
    /// In milliseconds.
    pub lifetime: Option<u64>,
    pub deadline: Option<u64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_summarized: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_erased: bool,
    pub checksum: String,
    /// The sorted hashes of the text's words.
    #[serde(skip)]
    pub vector: Vec<u64>,
    /// The row as it is saved, which keeps a compaction quick.
    #[serde(skip)]
    pub json: String,
    #[serde(skip)]
    pub is_damaged: bool,
}

impl Row {
    pub fn encode(&mut self, setup: Setup) {
        let mut saved = self.clone();
        if setup.has(DeadlineNotSaved) {
            saved.deadline = None;
        }
        if setup.has(NestedLabelsLoadAsText) {
            let nested = saved
                .labels
                .values_mut()
                .filter(|value| value.is_array() || value.is_object());
            nested.for_each(|value| *value = value.to_string().into());
        }
        saved.checksum = saved.expected_checksum();
        self.json = serde_json::to_string(&saved).expect("a row has only text keys");
    }

    /// Gives nothing for a damaged record.
    pub fn decode(json: &[u8], setup: Setup) -> Option<Self> {
        let json = str::from_utf8(json).ok()?;
        if setup.has(SplitAtUnicodeLineEnds) && json.contains(['\u{85}', '\u{2028}', '\u{2029}']) {
            // The record falls into pieces, and none of them is JSON.
            return None;
        }
        let mut row = serde_json::from_str::<Self>(json)
            .ok()
            .filter(|row| row.checksum == row.expected_checksum())?;
        if setup.has(LoadedAsLatin1) {
            row.text = row.text.bytes().map(char::from).collect();
        }
        row.vector = embed(&row.text, setup);
        row.json = json.into();
        Some(row)
    }

    pub fn is_live(&self, now: u64) -> bool {
        self.deadline.is_none_or(|deadline| now < deadline)
    }

    pub fn renewed(&self, now: u64) -> Self {
        Self {
            deadline: self.lifetime.map(|lifetime| now + lifetime),
            ..self.clone()
        }
    }

    fn expected_checksum(&self) -> String {
        let place = (self.number, &self.owner, &self.id);
        format!(
            "{:016x}",
            hash((place, &self.text, &self.labels, self.lifetime, self.deadline))
        )
    }
}

/// Emoji, and the characters of scripts without spaces, each count as a word.
pub fn embed(text: &str, setup: Setup) -> Vec<u64> {
    let text = text.to_lowercase();
    let stands_alone = |c: char| c >= '\u{e00}';
    let words = text.split(|c: char| stands_alone(c) || c.is_whitespace() || (c.is_ascii() && !c.is_alphanumeric()));
    let words = words
        .chain(text.matches(stands_alone))
        .filter(|word| !word.trim().is_empty());
    let words = words.filter(|word| !setup.has(OnlyAsciiIndexed) || word.is_ascii());

    let mut vector: Vec<u64> = words
        .take(if setup.has(OnlyHeadIndexed) { 512 } else { usize::MAX })
        .map(hash)
        .collect();
    vector.sort_unstable();
    vector.dedup();
    vector
}

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
