//! Writing, updating and erasing.

use std::mem;

use mnemotest::{Error, Memory, Metadata, Result};
use serde_json::{Value, json};

use super::disk::Change;
use super::row::{Row, embed};
use super::state::State;
use crate::designs::Design;
use crate::flaws::Flaw::*;

const CHUNK_BYTES: usize = 1000;
const STRICT_BYTES: usize = 2000;

impl State {
    /// A memory replaces any that has its id.
    pub fn write(&mut self, memory: &Memory, number: Option<u32>) -> Result<()> {
        let is_repeat =
            |row: &Row| row.owner == memory.context && row.text.bytes().take(256).eq(memory.text.bytes().take(256));
        if self.setup.has(RepeatsKnownByStart) && self.rows.values().any(is_repeat) {
            return Ok(());
        }

        let mut put = self.rows_for(memory)?;
        let first = number.unwrap_or_else(|| self.next_number());
        put.iter_mut()
            .zip(first..)
            .for_each(|(row, number)| row.number = number);
        if self.setup.has(MaintainRevivesErased) || self.setup.has(MaintainUndoesUpdate) {
            self.queue.extend(put.clone());
        }

        let mut removed = self.numbers_of(memory);
        removed.extend(self.pushed_out_by(memory));
        self.commit(Change::new(put, removed))
    }

    /// A memory keeps its place, unless it needs more chunks than it had.
    pub fn update(&mut self, memory: &Memory) -> Result<()> {
        let mut numbers = self.numbers_of(memory);
        let old = numbers.first().map(|number| self.rows[number].clone());
        let old = old
            .filter(|old| old.is_live(self.now()))
            .ok_or_else(|| Error::refusal("there is no such memory"))?;
        let mut put = self.rows_for(memory)?;
        if put.len() > numbers.len() {
            return self.write(memory, None);
        }

        let spare = numbers.split_off(put.len());
        for (row, number) in put.iter_mut().zip(numbers) {
            row.number = number;
            match self.setup.flaw {
                Some(UpdateKeepsVector) => row.vector = old.vector.clone(),
                Some(UpdateAddsToIndex) => {
                    row.vector.extend(&old.vector);
                    row.vector.sort_unstable();
                }
                Some(UpdateMergesLabels) => {
                    row.labels = old.labels.clone().into_iter().chain(row.labels.clone()).collect()
                }
                Some(UpdateKeepsLabels) => row.labels = old.labels.clone(),
                Some(UpdateKeepsDeadline) => row.deadline = old.deadline,
                _ => {}
            }
        }

        let prompts = mem::take(&mut self.prompts);
        self.commit(Change::new(
            put,
            if self.setup.has(UpdateLeavesChunks) {
                Vec::new()
            } else {
                spare
            },
        ))?;
        if self.setup.has(UpdateLeavesPrompt) {
            self.prompts = prompts;
        }
        Ok(())
    }

    pub fn erase(&mut self, memory: &Memory) -> Result<()> {
        let numbers = self.numbers_of(memory);
        if self.setup.has(TombstoneHidesNewMemory) {
            self.tombstones.insert((memory.context.clone(), memory.id.clone()));
        }
        if self.setup.has(ErasureOnlyFlags) {
            let flagged = numbers.iter().map(|number| Row {
                is_erased: true,
                ..self.rows[number].clone()
            });
            return self.commit(Change::new(flagged.collect(), Vec::new()));
        }
        self.commit(Change::new(Vec::new(), numbers))
    }

    pub fn erase_all(&mut self, owner: &str) -> Result<()> {
        let user_of = |owner: &str| self.setup.owner_parts().split(owner).remove("user");
        let rows = self.rows.values().filter(|row| match self.setup.flaw {
            Some(EraseAllIgnoresSession) => user_of(&row.owner) == user_of(owner),
            Some(EraseAllTakesEveryone) => true,
            Some(EraseAllByPrefix) => row.owner.starts_with(owner),
            Some(EraseAllByLike) => is_like(row.owner.as_bytes(), owner.as_bytes()),
            _ => row.owner == owner,
        });
        let rows = rows.enumerate().filter(|(at, _)| match self.setup.flaw {
            Some(EraseAllStopsAtThousand) => *at < 1000,
            Some(EraseAllSkipsPages) => at % 200 < 100,
            _ => true,
        });
        let removed = rows.map(|(_, row)| row.number).collect();
        self.commit(Change {
            is_bulk: true,
            ..Change::new(Vec::new(), removed)
        })
    }

    fn numbers_of(&self, memory: &Memory) -> Vec<u32> {
        let rows = self
            .rows
            .values()
            .filter(|row| row.id == memory.id && row.owner == memory.context && !row.is_erased);
        rows.map(|row| row.number).collect()
    }

    /// The rows that keep a memory, without their numbers.
    fn rows_for(&self, memory: &Memory) -> Result<Vec<Row>> {
        let is_nested = memory
            .metadata
            .values()
            .any(|value| value.is_array() || value.is_object());
        if self.setup.design == Design::Strict && (is_nested || memory.text.len() > STRICT_BYTES) {
            return Err(Error::refusal(format!(
                "a text has at most {STRICT_BYTES} bytes, and labels are flat"
            )));
        }

        let text = memory.text.as_str();
        let end = match self.setup.flaw {
            Some(CutAtEmoji) => text.find(|c: char| c.len_utf8() == 4),
            Some(CutAtNul) => text.find('\0'),
            Some(LongTextCut) => (0..=65_535).rfind(|at| text.is_char_boundary(*at)),
            _ => None,
        };
        let texts = match self.setup.design {
            Design::Rewording => vec![reworded(text)],
            Design::Chunking => chunks(text),
            _ if self.setup.has(MarkupEscaped) => vec![text.replace('&', "&amp;").replace('<', "&lt;")],
            _ => vec![text[..end.unwrap_or(text.len())].to_owned()],
        };

        let lifetime = memory.ttl.map(|ttl| ttl.as_millis() as u64);
        let row = |text: String| Row {
            owner: memory.context.clone(),
            id: memory.id.clone(),
            vector: embed(&text, self.setup),
            text,
            labels: self.labels_of(memory),
            lifetime,
            deadline: lifetime.map(|lifetime| self.now() + lifetime),
            ..Row::default()
        };
        Ok(texts.into_iter().map(row).collect())
    }

    fn labels_of(&self, memory: &Memory) -> Metadata {
        let mut labels = memory.metadata.clone();
        if self.setup.has(FalsyLabelsDropped) {
            let falsy = [Value::Null, json!(false), json!(0), json!(""), json!([]), json!({})];
            labels.retain(|_, value| !falsy.contains(value));
        }
        for value in labels.values_mut().filter(|_| self.setup.has(BigNumbersRounded)) {
            if let Some(number) = value.as_i64() {
                *value = json!(number as f64 as i64);
            }
        }
        labels
    }
}

fn reworded(text: &str) -> String {
    let words = text
        .split_whitespace()
        .filter(|word| !["a", "an", "the"].contains(&word.to_lowercase().as_str()));
    let words = words.map(|word| match word {
        "I" => "they",
        "my" | "My" => "their",
        _ => word,
    });
    format!("User mentioned that {}", Vec::from_iter(words).join(" "))
}

/// Cuts between words only.
fn chunks(text: &str) -> Vec<String> {
    let mut chunks = Vec::new();
    let mut chunk = String::new();
    for word in text.split_inclusive(char::is_whitespace) {
        if !chunk.is_empty() && chunk.len() + word.len() > CHUNK_BYTES {
            chunks.push(mem::take(&mut chunk));
        }
        chunk += word;
    }
    chunks.push(chunk);
    chunks
}

fn is_like(text: &[u8], pattern: &[u8]) -> bool {
    match (text, pattern) {
        (_, [b'%', rest @ ..]) => (0..=text.len()).any(|at| is_like(&text[at..], rest)),
        ([found, text @ ..], [wanted, rest @ ..]) => {
            (*wanted == b'_' || wanted.eq_ignore_ascii_case(found)) && is_like(text, rest)
        }
        _ => text.is_empty() && pattern.is_empty(),
    }
}
