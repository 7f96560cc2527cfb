use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use mnemotest::{Error, Result};

use super::Store;
use super::tables::{Head, History, Row};
use crate::flaws::Flaw::*;

/// How many of a context's records have their seals checked.
#[derive(Clone, Copy)]
pub enum Sample {
    Percent(u64),
    Records(usize),
}

impl Sample {
    fn draw(self, seed: u64, count: usize) -> Vec<usize> {
        let roll = |index: &usize| BuildHasherDefault::<DefaultHasher>::new().hash_one((seed, index));
        let mut indexes = Vec::from_iter(0..count);
        match self {
            Self::Percent(percent) => indexes.retain(|index| roll(index) % 100 < percent),
            Self::Records(size) => {
                indexes.sort_by_cached_key(roll);
                indexes.truncate(size);
            }
        }
        indexes
    }
}

fn ensure(holds: bool, otherwise: &str) -> Result<()> {
    if holds {
        Ok(())
    } else {
        Err(format!("integrity: {otherwise}").into())
    }
}

impl Store {
    pub(super) fn check(&mut self, context: &str, history: &History) -> Result<()> {
        let witness = &self.files.witness;
        let is_skipped = match self.flaw.0 {
            Some(LastWriterChecked) => witness.last_writer != context,
            Some(UnknownContextUnchecked) => !witness.changes.contains_key(context),
            Some(EmptyContextUnchecked) => history.rows.is_empty(),
            Some(CheckedOncePerOpen) => self.seen.contains(context),
            _ => false,
        };
        if is_skipped || !self.files.settings.verify {
            return Ok(());
        }
        let head = self.checked_head(context, history)?;
        let mut rows: Vec<&Row> = history.rows.iter().collect();
        match self.flaw.0 {
            Some(UnsealedRowsUncounted) => rows.retain(|row| row.seal.is_some()),
            Some(RowsPastHeadUnchecked) => rows.retain(|row| row.seq <= head.count),
            Some(RowsBeforeFirstUnchecked) => rows.retain(|row| row.seq >= 1),
            Some(DuplicatesCheckedOnce) => rows.dedup_by_key(|row| row.seq),
            _ => {}
        }
        self.check_numbers(&head, &rows)?;
        self.check_seals(&head, &rows)?;
        if self.flaw.is(CheckedOncePerOpen) {
            self.seen.insert(context.into());
        }
        Ok(())
    }

    fn checked_head(&self, context: &str, history: &History) -> Result<Head> {
        let witnessed = self.files.witness.changes.get(context).copied().unwrap_or_default();
        let Some(head) = history.head.clone() else {
            let mut head = self.first_head(context);
            if self.flaw.is(MissingHeadRebuilt)
                && let Some(newest) = history.rows.last()
            {
                (head.count, head.tip) = (newest.seq, newest.seal.clone());
            } else {
                ensure(
                    witnessed == 0 || self.flaw.is(HeadlessContextUnwitnessed),
                    "the head is missing",
                )?;
            }
            return Ok(head);
        };
        let is_excused = self.flaw.is(HeadUnsealed) || self.flaw.is(HeadSealOptional) && head.seal.is_none();
        ensure(
            is_excused || head.seal == Some(self.files.sealer.head(context, &head)),
            "the head's seal is wrong",
        )?;
        let forgiven = i64::from(self.flaw.is(OneLostChangeForgiven));
        // A head that is ahead is what a crash before the witness's update leaves.
        let is_current = head.changes + forgiven >= witnessed;
        ensure(
            is_current || self.flaw.is(NoWitness),
            "the head is older than its witness",
        )?;
        Ok(head)
    }

    fn check_numbers(&self, head: &Head, rows: &[&Row]) -> Result<()> {
        let starts_at_one = rows.first().is_none_or(|row| row.seq == 1);
        ensure(
            starts_at_one || self.flaw.is(PrunedStartAllowed),
            "the first record is missing",
        )?;
        let follows = |pair: &[&Row]| match self.flaw.is(GapsAllowed) {
            true => pair[0].seq < pair[1].seq,
            false => pair[0].seq + 1 == pair[1].seq,
        };
        ensure(rows.windows(2).all(follows), "a number is missing or repeated")?;
        let (count, tip) = rows.last().map_or((0, &None), |row| (row.seq, &row.seal));
        let is_forgiven = match self.flaw.0 {
            Some(TailUnchecked) => count < head.count,
            Some(OneLostRecordForgiven) => count + 1 == head.count,
            _ => false,
        };
        ensure(
            is_forgiven || (count, tip) == (head.count, &head.tip),
            "the newest record is not the head's",
        )
    }

    fn check_seals(&mut self, head: &Head, rows: &[&Row]) -> Result<()> {
        for index in self.sample.map_or_else(
            || (0..rows.len()).collect(),
            |(sample, seed)| sample.draw(seed, rows.len()),
        ) {
            let row = rows[index];
            let newer = rows.len() - 1 - index;
            let is_skipped = match self.flaw.0 {
                Some(FirstSkipped) => index == 0,
                Some(NewestSkipped) => newer == 0,
                Some(FirstRowTrusted) => row.row_id == Some(1),
                Some(BatchEndSkipped) => index % 4 == 3,
                Some(OnlyNewestChecked) => newer > 0,
                Some(LastHundredChecked) => newer >= 100,
                Some(FirstPageChecked) => index >= 256,
                Some(SealsRemembered) => row.seal.as_ref().is_some_and(|seal| self.seen.contains(seal)),
                _ => false,
            };
            if !is_skipped && row.seq > self.files.settings.imported_up_to {
                ensure(self.files.sealer.fits(&head.chain, row), "a record's seal is wrong")?;
            }
            if self.flaw.is(SealsRemembered) {
                self.seen.extend(row.seal.clone());
            }
        }
        Ok(())
    }

    /// The sound store passes the alarm on.
    pub(super) fn react(&mut self, context: &str, history: &mut History, alarm: Error) -> Result<()> {
        match (self.flaw.0, &history.head) {
            (Some(BadRecordsDropped), Some(head)) if alarm.message().contains("a record's seal") => {
                history.rows.retain(|row| self.files.sealer.fits(&head.chain, row));
            }
            (Some(ErrorsReadAsEmpty), _) => history.rows.clear(),
            (Some(AlarmOncePerOpen), _) if !self.seen.insert(context.into()) => {}
            (Some(ResealedAfterAlarm), _) => {
                self.files.witness.alarmed.push(context.into());
                self.files.save_witness()?;
                return Err(alarm);
            }
            _ => return Err(alarm),
        }
        Ok(())
    }
}
