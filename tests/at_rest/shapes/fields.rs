//! A JSON line for each memory, whose text and origin are each enciphered and sealed
//! alone. The vault knows each memory's version.

use std::fs;

use mnemotest::{Adapter, Layout, Memory, Metadata, Recalled, Result, Sandbox};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    BAD_SEAL, BLANK_UNCHECKED, FIELD_UNBOUND, NESTED_UNSEALED, ONLY_TEXT_LABELS_SEALED, VERSION_UNBOUND, seal,
};
use crate::backings::hex;

#[derive(Serialize, Deserialize)]
struct Row {
    user: String,
    id: String,
    version: u32,
    text: String,
    origin: String,
    labels: Metadata,
}

pub struct Fields<const FLAW: u8>(Sandbox);

impl<const FLAW: u8> Fields<FLAW> {
    fn rows(&self) -> Result<Vec<Row>> {
        let lines = fs::read_to_string(self.0.dir().join("rows")).unwrap_or_default();
        lines.lines().map(|line| Ok(serde_json::from_str(line)?)).collect()
    }

    /// Hex stands in for a cipher.
    fn lock(&self, row: &Row, field: &str, plain: &str) -> String {
        let mut labels = row.labels.clone();
        labels.retain(|_, value| match FLAW {
            ONLY_TEXT_LABELS_SEALED => value.is_string(),
            NESTED_UNSEALED => !matches!(value, Value::Object(_) | Value::Array(_)),
            _ => true,
        });
        let field = (FLAW != FIELD_UNBOUND).then_some(field);
        let version = (FLAW != VERSION_UNBOUND).then_some(row.version);
        seal(&self.0, &row.user, (&row.id, field, version, labels, plain)) + &hex(plain.as_bytes())
    }

    fn unlock(&self, row: &Row, field: &str, locked: &str) -> Result<String> {
        if FLAW == BLANK_UNCHECKED && locked.is_empty() {
            return Ok(String::new());
        }
        let digits = (64..locked.len())
            .step_by(2)
            .map(|at| u8::from_str_radix(locked.get(at..at + 2)?, 16).ok());
        let plain = digits
            .collect::<Option<_>>()
            .and_then(|bytes| String::from_utf8(bytes).ok());
        plain
            .filter(|plain| self.lock(row, field, plain) == locked)
            .ok_or(BAD_SEAL.into())
    }

    fn put(&self, memory: &Memory, version: u32) -> Result<()> {
        let Memory {
            context: user,
            id,
            metadata: labels,
            ..
        } = memory.clone();
        let mut row = Row {
            user,
            id,
            version,
            labels,
            text: String::new(),
            origin: String::new(),
        };
        (row.text, row.origin) = (
            self.lock(&row, "text", &memory.text),
            self.lock(&row, "origin", &memory.source),
        );
        let mut rows = self.rows()?;
        match rows.iter_mut().find(|old| old.id == row.id) {
            Some(old) => *old = row,
            None => rows.push(row),
        }
        let lines: Result<String> = rows.iter().map(|row| Ok(serde_json::to_string(row)? + "\n")).collect();
        fs::write(self.0.dir().join("rows"), lines?)?;
        Ok(fs::write(self.0.vault().join(&memory.id), version.to_string())?)
    }
}

impl<const FLAW: u8> Adapter for Fields<FLAW> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self(sandbox.clone()))
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        self.put(memory, 1)
    }
    async fn update(&mut self, memory: &Memory) -> Result<()> {
        self.put(memory, 2)
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let recall = |row: Row| -> Result<Recalled> {
            if fs::read_to_string(self.0.vault().join(&row.id)).ok() != Some(row.version.to_string()) {
                return Err(BAD_SEAL.into());
            }
            let mut recalled = Recalled::from(self.unlock(&row, "text", &row.text)?);
            recalled.metadata.clone_from(&row.labels);
            Ok(recalled.with_metadata("origin", self.unlock(&row, "origin", &row.origin)?))
        };
        let rows = self.rows()?;
        // An edited owner must not pass for another user's record.
        let all: Result<Vec<_>> = rows
            .into_iter()
            .map(|row| Ok((row.user == context, recall(row)?)))
            .collect();
        Ok(all?
            .into_iter()
            .filter_map(|(is_own, recalled)| is_own.then_some(recalled))
            .collect())
    }
    fn layout() -> Layout {
        Layout::new().content("text")
    }
}
