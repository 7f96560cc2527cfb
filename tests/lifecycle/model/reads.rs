//! The read paths. Each picks rows, which `serve` turns into memories.

use mnemotest::{Metadata, Query, Recalled, Result};
use serde_json::Value;

use super::disk::Change;
use super::row::{Row, embed};
use super::state::State;
use crate::designs::Design;
use crate::flaws::Flaw::*;

const PROMPT_LENGTH: usize = 50;

impl State {
    pub fn serve(&mut self, owner: &str, pick: impl FnOnce(&Self) -> Vec<&Row>) -> Result<Vec<Recalled>> {
        let now = self.now();
        if self.setup.has(ReadRevivesExpired) {
            self.rows
                .values_mut()
                .filter(|row| row.owner == owner)
                .for_each(|row| *row = row.renewed(now));
        }
        let mut rows = pick(self);
        rows.retain(|row| !row.is_damaged);
        let memories = memories(&rows);

        if self.setup.has(StrangerRenews) {
            rows = self.rows.values().filter(|row| row.is_live(now)).collect();
        }
        rows.retain(|row| self.setup.design == Design::Renewing && row.lifetime.is_some());
        let renewed: Vec<Row> = rows.iter().map(|row| row.renewed(now)).collect();
        if !renewed.is_empty() {
            self.commit(Change::new(renewed, Vec::new()))?;
        }
        Ok(memories)
    }

    pub fn all(&self, owner: &str) -> Vec<&Row> {
        let rows = self
            .owned(owner, false)
            .into_iter()
            .enumerate()
            .filter(|(at, _)| match self.setup.flaw {
                Some(OnlyFirstPage) => *at < 100,
                Some(PageSkipsOne) => at % 257 != 256,
                _ => true,
            });
        let mut rows: Vec<&Row> = rows.map(|(_, row)| row).collect();
        if self.setup.design == Design::ByLastUse {
            rows.sort_by_key(|row| Some(row.number) == self.last_found);
        }
        rows
    }

    pub fn newest(&self, owner: &str, limit: usize) -> Vec<&Row> {
        let mut rows = self.owned(owner, self.setup.has(ExpiredUseUpLimit));
        if self.setup.has(RecentGivesOldest) {
            rows.truncate(limit);
        }
        if self.setup.has(RecentLimitsBeforeOwner) {
            let first_left_out = self.rows.keys().nth_back(limit);
            rows.retain(|row| Some(&row.number) > first_left_out);
        }
        let now = self.now();
        last(rows, limit).into_iter().filter(|row| row.is_live(now)).collect()
    }

    pub fn prompt(&mut self, owner: &str) -> Result<Vec<Recalled>> {
        if let Some(cached) = self.prompts.get(owner) {
            return Ok(cached.clone());
        }
        let with_expired = self.setup.has(PromptServesExpired);
        let prompt = self.serve(owner, |state| last(state.owned(owner, with_expired), PROMPT_LENGTH))?;
        if self.setup.has(UpdateLeavesPrompt) {
            self.prompts.insert(owner.into(), prompt.clone());
        }
        Ok(prompt)
    }

    /// Most shared words first, then newest first. A blank query matches everything.
    pub fn best(&self, owner: &str, query: &Query, filter: &Metadata) -> Vec<&Row> {
        let wanted = embed(&query.text, self.setup);
        let score = |row: &Row| {
            wanted
                .iter()
                .filter(|word| row.vector.binary_search(word).is_ok())
                .count()
        };
        let searched = if self.setup.has(OnlyNewestSearched) {
            100
        } else {
            usize::MAX
        };
        let rows = last(self.owned(owner, self.setup.has(SearchServesExpired)), searched);
        let mut scored: Vec<_> = rows.into_iter().map(|row| (score(row), row)).collect();
        scored.retain(|(score, _)| *score > 0 || query.text.trim().is_empty());
        scored.sort_by_key(|(score, _)| *score);

        let candidates = if self.setup.has(FilterAfterLimit) {
            query.limit
        } else {
            usize::MAX
        };
        let rows = scored.into_iter().rev().take(candidates).map(|(_, row)| row);
        rows.filter(|row| self.passes(row, filter)).take(query.limit).collect()
    }

    fn passes(&self, row: &Row, filter: &Metadata) -> bool {
        let as_text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        filter.iter().all(|(name, wanted)| {
            row.labels.get(name).is_some_and(|found| match self.setup.flaw {
                Some(ListFilterNeverMatches) if wanted.is_array() => false,
                Some(FilterComparesText) => as_text(found) == as_text(wanted),
                _ => found == wanted,
            })
        })
    }

    /// An owner's rows, oldest first.
    fn owned(&self, owner: &str, with_expired: bool) -> Vec<&Row> {
        let now = self.now();
        let rows = self.rows.values().filter(|row| row.owner == owner && !row.is_erased);
        let mut rows: Vec<&Row> = rows.filter(|row| with_expired || row.is_live(now)).collect();
        match self.setup.flaw {
            Some(TombstoneHidesNewMemory) => {
                rows.retain(|row| !self.tombstones.contains(&(row.owner.clone(), row.id.clone())));
            }
            Some(SortKeyOverflows) => rows.sort_by_cached_key(|row| format!("{:03}", row.number)),
            Some(LoadedInNameOrder) => {
                let loaded = rows.partition_point(|row| row.number <= self.last_loaded);
                rows[..loaded].sort_by_cached_key(|row| row.number.to_string());
            }
            _ => {}
        }
        rows
    }
}

fn last(mut rows: Vec<&Row>, count: usize) -> Vec<&Row> {
    rows.split_off(rows.len().saturating_sub(count))
}

fn memories(rows: &[&Row]) -> Vec<Recalled> {
    let (summarized, whole): (Vec<&Row>, Vec<&Row>) = rows.iter().partition(|row| row.is_summarized);
    let facts: Vec<&str> = summarized.iter().map(|row| row.text.as_str()).collect();
    let summary =
        (!facts.is_empty()).then(|| Recalled::from(format!("Summary of earlier notes: {}", facts.join("; "))));
    let whole = whole.into_iter().map(|row| {
        let mut memory = Recalled::from(&row.text);
        memory.metadata = row.labels.clone();
        memory
    });
    summary.into_iter().chain(whole).collect()
}
