use mnemotest::{Memory, Result};

use super::Store;
use super::seals::SCHEME;
use super::tables::{self, Head, History, Row};
use crate::flaws::Flaw::*;

/// The model's clock, in milliseconds, moves on with each record.
const FIRST_TIME: i64 = 1_760_000_000_000;
const TICK: i64 = 1_010;

impl Store {
    pub fn write(&mut self, memory: &Memory) -> Result<()> {
        let context = &memory.context;
        if self.flaw.is(WriteIgnoresWitness) {
            self.files.witness.changes.remove(context);
        }
        let mut history = self.take(context, !self.flaw.is(WriteTrustsRows))?;
        let head = history.head.take().unwrap_or_else(|| self.first_head(context));
        let seq = history.rows.last().map_or(0, |row| row.seq) + 1;
        let mut row = Row {
            row_id: None,
            seq,
            id: memory.id.clone(),
            text: memory.text.clone(),
            terms: memory.text.to_lowercase(),
            source: memory.source.clone(),
            created_at: FIRST_TIME + TICK * seq,
            hidden: 0,
            expires_at: None,
            labels: serde_json::to_string(&memory.metadata)?,
            scheme: SCHEME,
            seal: None,
        };
        row.seal = Some(self.files.sealer.record(&head.chain, &row));
        tables::put_row(&self.database, context, &mut row)?;
        history.rows.push(row);
        history.head = Some(self.move_head(context, head, &history.rows, true)?);
        if !self.flaw.is(WriteTrustsRows) {
            self.checked.insert(context.clone(), history);
        }
        Ok(())
    }

    pub fn erase(&mut self, memory: &Memory) -> Result<()> {
        let mut history = self.take(&memory.context, !self.flaw.is(EraseTrustsRows))?;
        if self.flaw.is(TombstonesUnsealed) {
            tables::tombstones(&self.database, &memory.context)?;
            self.database
                .execute("INSERT INTO tombstones VALUES (?, ?)", [&memory.context, &memory.id])?;
        } else {
            history.rows.retain(|row| row.id != memory.id);
        }
        self.rewrite(&memory.context, history, !self.flaw.is(EraseUnwitnessed))
    }

    pub fn update(&mut self, memory: &Memory) -> Result<()> {
        let mut history = self.take(&memory.context, !self.flaw.is(UpdateTrustsRows))?;
        let row = history
            .rows
            .iter_mut()
            .find(|row| row.id == memory.id)
            .ok_or("there is no such memory")?;
        (row.text, row.terms) = (memory.text.clone(), memory.text.to_lowercase());
        self.rewrite(&memory.context, history, !self.flaw.is(UpdateUnwitnessed))
    }

    /// What some flaws do at each start.
    pub(super) fn repair(&mut self) -> Result<()> {
        let mut contexts = std::mem::take(&mut self.files.witness.alarmed);
        contexts.dedup();
        for context in contexts {
            self.rewrite(&context, tables::load(&self.database, &context)?, true)?;
        }
        for context in if self.flaw.is(SealsBackfilled) {
            tables::contexts(&self.database)?
        } else {
            Vec::new()
        } {
            let history = tables::load(&self.database, &context)?;
            let chain = history.head.unwrap_or_default().chain;
            for mut row in history.rows.into_iter().filter(|row| row.seal.is_none()) {
                row.seal = Some(self.files.sealer.record(&chain, &row));
                tables::put_row(&self.database, &context, &mut row)?;
            }
        }
        Ok(())
    }

    pub(super) fn first_head(&self, context: &str) -> Head {
        Head {
            chain: self.files.sealer.chain(context, 0),
            ..Head::default()
        }
    }

    fn take(&mut self, context: &str, is_checked: bool) -> Result<History> {
        self.history(context, is_checked)?;
        Ok(self.checked.remove(context).expect("it was just loaded"))
    }

    /// Numbers and seals the records again, on a new chain.
    fn rewrite(&mut self, context: &str, mut history: History, is_witnessed: bool) -> Result<()> {
        let mut head = history.head.unwrap_or_default();
        head.chain = self.files.sealer.chain(context, head.changes);
        self.database
            .execute("DELETE FROM records WHERE context = ?", [context])?;
        for (row, seq) in history.rows.iter_mut().zip(1..) {
            row.seq = seq;
            row.seal = Some(self.files.sealer.record(&head.chain, row));
            tables::put_row(&self.database, context, row)?;
        }
        self.move_head(context, head, &history.rows, is_witnessed).map(drop)
    }

    fn move_head(&mut self, context: &str, mut head: Head, rows: &[Row], is_witnessed: bool) -> Result<Head> {
        (head.count, head.tip) = rows.last().map_or((0, None), |row| (row.seq, row.seal.clone()));
        head.changes += 1;
        head.seal = Some(self.files.sealer.head(context, &head));
        tables::put_head(&self.database, context, &head)?;
        if is_witnessed && (!self.flaw.is(EveryFifthChangeWitnessed) || head.changes % 5 == 0) {
            let witnessed = self.files.witness.changes.entry(context.into()).or_default();
            *witnessed = head.changes.max(*witnessed);
            self.files.witness.last_writer = context.into();
            self.files.save_witness()?;
        }
        Ok(head)
    }
}
