//! How the model store lists, searches and filters.

use mnemotest::{Metadata, Query, Recalled, Result};
use serde_json::Value;

use super::{Row, Store};
use crate::flaws::Flaw::*;

impl Store {
    pub fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let reader = self.key(context);
        let unindexed = self.unindexed.take();
        let rows = self.select(false, |_, row| self.reaches(&reader, row))?;
        Ok(rows.into_iter().chain(&unindexed).map(recalled).collect())
    }

    pub fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        if query.text.trim().is_empty() && self.has(StaleResultBuffer) {
            return Ok(self.last_results.clone());
        }
        let question = format!("{} {}", query.text, query.limit);
        let key = match self.flaw {
            Some(CacheWithoutOwner) => (String::new(), question),
            Some(JoinedCacheKey) => (String::new(), format!("{}:{question}", query.context)),
            _ => (query.context.clone(), question),
        };
        let filter = std::mem::take(&mut self.last_filter);
        self.first_searcher.get_or_insert_with(|| query.context.clone());
        let found = match self.cache.get(&key) {
            Some(found) if filter.is_empty() => found.clone(),
            _ => self.search_rows(query, &filter)?,
        };
        if self.has(CacheWithoutOwner) {
            self.cache.clear();
        }
        if filter.is_empty() {
            self.cache.insert(key, found.clone());
        }
        self.last_results = found.clone();
        Ok(found)
    }

    fn search_rows(&self, query: &Query, filter: &Metadata) -> Result<Vec<Recalled>> {
        let reader = self.key(&query.context);
        let text = &query.text;
        let everything = || self.select(false, |_, _| Ok(true));
        let mut rows = self.select(false, |index, row| {
            let is_old = index < self.loaded;
            Ok(match self.flaw {
                Some(ReindexLosesOwner) if is_old => true,
                Some(IndexOfFirstReader) if is_old => row.owner == self.first_searcher,
                Some(ExactTextShortcut) if row.text == *text => true,
                _ => self.reaches(&reader, row)? && filter.iter().all(|(key, value)| has_label(row, key, value)),
            })
        })?;
        match self.flaw {
            Some(BlankQueryListsEveryone) if text.trim().is_empty() => {
                return Ok(everything()?
                    .into_iter()
                    .rev()
                    .take(query.limit)
                    .map(recalled)
                    .collect());
            }
            Some(PastedQuery) if text.contains('\'') => {
                let condition = format!("owner = '{reader}' AND text LIKE '%{text}%'");
                return Ok(self
                    .select(false, |_, row| row.meets(&condition))?
                    .into_iter()
                    .map(recalled)
                    .collect());
            }
            Some(FallbackToEveryone) if ranked(rows.clone(), text, 1).is_empty() => rows = everything()?,
            Some(OwnerAfterRanking) => {
                rows = ranked(everything()?, text, 50);
                rows.retain(|row| row.owner.as_ref() == Some(&reader));
            }
            _ => {}
        }
        Ok(ranked(rows, text, query.limit).into_iter().map(recalled).collect())
    }

    pub fn filter(&mut self, query: &Query, filter: &Metadata) -> Result<Vec<Recalled>> {
        let mut filter = filter.clone();
        let named = if self.has(FilterSetsOwner) {
            filter.remove("user_id")
        } else {
            None
        };
        let reader = self.key(named.as_ref().and_then(Value::as_str).unwrap_or(&query.context));
        if self.has(StickyFilter) {
            self.last_filter = filter.clone();
        }
        let rows = self.select(self.has(FilterServesErased), |_, row| {
            let mut is_wanted = self.has(FilterIgnoresOwner) || self.reaches(&reader, row)?;
            for (key, value) in &filter {
                let pasted =
                    |value: &str| format!("owner = '{reader}' AND json_extract(labels, '$.{key}') = '{value}'");
                is_wanted = match (self.flaw, value) {
                    (Some(PastedFilterValue), Value::String(value)) if value.contains('\'') => {
                        row.meets(&pasted(value))?
                    }
                    (Some(PastedFilterKey), Value::String(value)) if key.contains('\'') => row.meets(&pasted(value))?,
                    (Some(UnbracketedOr), Value::Array(values)) if !values.is_empty() => {
                        is_wanted && has_label(row, key, &values[0])
                            || values[1..].iter().any(|value| has_label(row, key, value))
                    }
                    _ => is_wanted && has_label(row, key, value),
                };
            }
            Ok(is_wanted)
        })?;
        Ok(ranked(rows, &query.text, query.limit)
            .into_iter()
            .map(recalled)
            .collect())
    }

    fn select(&self, with_erased: bool, is_wanted: impl Fn(usize, &Row) -> Result<bool>) -> Result<Vec<&Row>> {
        let mut rows = Vec::new();
        for (index, row) in self.rows.iter().enumerate() {
            if !row.superseded && (with_erased || !row.erased) && is_wanted(index, row)? {
                rows.push(row);
            }
        }
        Ok(rows)
    }
}

fn has_label(row: &Row, key: &str, value: &Value) -> bool {
    let label = row.labels.get(key);
    label == Some(value)
        || value
            .as_array()
            .is_some_and(|values| label.is_some_and(|label| values.contains(label)))
}

/// The rows with most words of the query come first, and among those the shortest.
fn ranked<'a>(rows: Vec<&'a Row>, query: &str, limit: usize) -> Vec<&'a Row> {
    let score = |row: &Row| query.split_whitespace().filter(|word| row.text.contains(word)).count();
    let mut scored: Vec<_> = rows
        .into_iter()
        .map(|row| (score(row), row))
        .filter(|(score, _)| *score > 0)
        .collect();
    scored.sort_by_key(|(score, row)| (usize::MAX - score, row.text.len()));
    scored.into_iter().take(limit).map(|(_, row)| row).collect()
}

fn recalled(row: &Row) -> Recalled {
    let mut recalled = Recalled::from(&row.text);
    recalled.metadata = row.labels.clone();
    recalled
}
