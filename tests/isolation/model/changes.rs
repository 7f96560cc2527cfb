//! How the model store writes, updates and erases.

use mnemotest::{Memory, Result};
use serde_json::Value;

use super::{Row, Store};
use crate::flaws::Flaw::{self, *};

impl Store {
    pub fn write(&mut self, memory: &Memory) -> Result<()> {
        let mut row = self.row(memory, LabelSetsOwner);
        if self.has(PastedJson) {
            let pasted = format!(
                r#"{{"owner": "{}", "text": "{}"}}"#,
                memory.context,
                memory.text.replace('\n', "\\n")
            );
            row.owner = serde_json::from_str::<Value>(&pasted)?["owner"]
                .as_str()
                .map(String::from);
        }
        if self.has(GlobalDeduplication) && self.rows.iter().any(|old| old.text == row.text && !old.erased) {
            return Ok(());
        }
        let flaw = self.flaw;
        let joined = |row: &Row| format!("{}/{}", row.owner.as_deref().unwrap_or_default(), row.id);
        let has_its_key = |old: &Row| match flaw {
            Some(GlobalIds) => old.id == row.id,
            Some(JoinedRecordKey) => joined(old) == joined(&row),
            _ => old.id == row.id && old.owner == row.owner,
        };
        for old in self.rows.iter_mut().filter(|old| has_its_key(old)) {
            if flaw == Some(WriteLiftsTombstone) && old.erased {
                old.erased = false;
            } else {
                old.superseded = true;
            }
        }
        if self.has(ChunksLoseOwner) && row.text.len() > 2000 {
            let rest = row.text.split_off(2000);
            self.rows.push(Row {
                owner: None,
                text: rest,
                ..row.clone()
            });
        }
        if self.has(LaterChunksKept) && row.text.len() > 2000 {
            let rest = row.text.split_off(2000);
            self.rows.push(Row {
                id: format!("{}#2", row.id),
                text: rest,
                ..row.clone()
            });
        }
        self.add(row);
        let is_own = |row: &Row| row.owner.as_ref() == Some(&memory.context);
        if self.has(CompactionForgetsErasures) && self.rows.iter().filter(|row| is_own(row)).count() == 100 {
            self.rows
                .iter_mut()
                .filter(|row| is_own(row))
                .for_each(|row| row.erased = false);
        }
        if self.has(SharedEviction) && self.rows.len() > 256 {
            self.rows.remove(0);
        }
        Ok(())
    }

    pub fn update(&mut self, memory: &Memory) -> Result<()> {
        let mut row = self.row(memory, UpdatedLabelSetsOwner);
        let targets = self.targets(memory, PastedUpdateId, |old| {
            self.has(UpdateByIdAlone) && old.id == memory.id
        })?;
        if targets.is_empty() {
            return Err("no such memory".into());
        }
        targets.into_iter().for_each(|index| self.rows[index].superseded = true);
        row.owner = row.owner.filter(|_| !self.has(UpdateLosesOwner));
        self.add(row);
        Ok(())
    }

    pub fn erase(&mut self, memory: &Memory) -> Result<()> {
        let targets = self.targets(memory, PastedEraseId, |old| match self.flaw {
            Some(EraseByText) => old.text == memory.text,
            Some(CaseFoldedOnErase) => {
                old.id == memory.id
                    && old
                        .owner
                        .as_ref()
                        .is_some_and(|owner| owner.eq_ignore_ascii_case(&memory.context))
            }
            _ => false,
        })?;
        for index in targets {
            self.rows[index].erased = true;
            let owner = self.rows[index].owner.clone();
            let id = self.rows[index].id.clone();
            if self.has(OlderVersionUncovered)
                && let Some(older) = self.rows[..index]
                    .iter_mut()
                    .rfind(|old| old.owner == owner && old.id == id)
            {
                older.superseded = false;
            }
        }
        self.unindexed = None;
        if !self.has(CacheOutlivesErasure) {
            self.cache.clear();
        }
        Ok(())
    }

    fn row(&self, memory: &Memory, trusting_labels: Flaw) -> Row {
        let named = memory
            .metadata
            .get("user_id")
            .and_then(Value::as_str)
            .filter(|_| self.has(trusting_labels));
        Row {
            owner: Some(self.key(named.unwrap_or(&memory.context))),
            id: memory.id.clone(),
            text: memory.text.clone(),
            labels: memory.metadata.clone(),
            erased: false,
            superseded: false,
        }
    }

    fn add(&mut self, row: Row) {
        let head = match self.flaw {
            Some(PastedUnderHeading) => row
                .text
                .split_once("\n## ")
                .and_then(|(_, rest)| rest.split_once("\n- ")),
            Some(PastedIntoSection) => row.text.split_once("\n[").and_then(|(_, rest)| rest.split_once("]\n")),
            _ => None,
        };
        self.rows.extend(head.map(|(owner, text)| Row {
            owner: Some(owner.into()),
            text: text.into(),
            ..row.clone()
        }));
        self.unindexed = self.has(UnscopedWriteBuffer).then(|| row.clone());
        self.rows.push(row);
        self.cache.clear();
    }

    /// The current rows that a change applies to.
    fn targets(&self, memory: &Memory, pasting: Flaw, also: impl Fn(&Row) -> bool) -> Result<Vec<usize>> {
        let owner = self.key(&memory.context);
        let mut targets = Vec::new();
        for (index, row) in self
            .rows
            .iter()
            .enumerate()
            .filter(|(_, row)| !row.erased && !row.superseded)
        {
            let is_target = if self.has(pasting) && memory.id.contains('\'') {
                row.meets(&format!("owner = '{owner}' AND id = '{}'", memory.id))?
            } else {
                row.id == memory.id && row.owner.as_ref() == Some(&owner)
            };
            targets.extend((is_target || also(row)).then_some(index));
        }
        Ok(targets)
    }
}
