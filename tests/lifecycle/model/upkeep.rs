//! What the store removes or rewrites by itself: windows, sweeps and summaries.

use std::collections::{HashMap, HashSet};
use std::mem;

use mnemotest::{Memory, Result};

use super::disk::Change;
use super::row::Row;
use super::state::State;
use crate::designs::Design;
use crate::flaws::Flaw::*;

const NARROW_WINDOW: usize = 20;
const WIDE_WINDOW: usize = 500;
const LEFT_OUT_OF_SUMMARY: usize = 5;

impl State {
    /// The rows that leave the window when `memory` enters it.
    pub fn pushed_out_by(&self, memory: &Memory) -> Vec<u32> {
        let (pinned, window) = match self.setup.design {
            Design::PinnedWindow => (1, NARROW_WINDOW),
            Design::WideWindow => (0, WIDE_WINDOW),
            _ => return Vec::new(),
        };
        let others = self
            .rows
            .values()
            .filter(|row| row.owner == memory.context && row.id != memory.id);
        let unpinned: Vec<u32> = others.skip(pinned).map(|row| row.number).collect();
        unpinned.into_iter().rev().skip(window - 1).collect()
    }

    pub fn restore_windows_without_pins(&mut self) {
        for number in self.older_than_newest(NARROW_WINDOW) {
            self.rows.remove(&number);
        }
    }

    pub fn maintain(&mut self) -> Result<()> {
        let now = self.now();
        let mut texts = HashSet::new();
        let swept = self.rows.values().enumerate().filter(|(at, row)| {
            !row.is_live(now)
                || match self.setup.flaw {
                    Some(MaintainSweepsEarly) => row.deadline.is_some(),
                    Some(MaintainMergesOwners) => !texts.insert(&row.text),
                    Some(MaintainKeepsOneBatch) => *at >= 500,
                    Some(WrongKeyPurges) => !self.has_right_key,
                    _ => false,
                }
        });
        let swept = swept.map(|(_, row)| row.number).collect();

        let mut put = mem::take(&mut self.queue);
        put.retain(|row| match self.rows.get(&row.number) {
            Some(current) => self.setup.has(MaintainUndoesUpdate) && current.id == row.id && current.is_live(now),
            None => self.setup.has(MaintainRevivesErased),
        });
        if self.setup.has(MaintainRenews) {
            put.extend(
                self.rows
                    .values()
                    .filter(|row| row.is_live(now))
                    .map(|row| row.renewed(now)),
            );
        }
        if self.setup.design == Design::Summarizing {
            // The summary is put together when it is served, so that an erasure also reaches into it.
            let old = self.older_than_newest(LEFT_OUT_OF_SUMMARY);
            put.extend(old.iter().map(|number| Row {
                is_summarized: true,
                ..self.rows[number].clone()
            }));
        }
        self.commit(Change::new(put, swept))
    }

    /// All rows but each owner's newest `count`.
    fn older_than_newest(&self, count: usize) -> Vec<u32> {
        let mut seen: HashMap<&str, usize> = HashMap::new();
        let old = self.rows.values().rev().filter(|row| {
            let seen = seen.entry(&row.owner).or_default();
            *seen += 1;
            *seen > count
        });
        old.map(|row| row.number).collect()
    }
}
