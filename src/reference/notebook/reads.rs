//! Listing and searching. Limits are applied here and not in SQL, so that a skipped row takes no place.

use rusqlite::Result;

use super::database::Session;
use super::keywords;
use super::note::{COLUMNS, Note};
use crate::{Metadata, Query, Recalled};

impl Session<'_> {
    /// The newest memories, oldest first.
    pub fn newest(&self, context: &str, limit: usize) -> Result<Vec<Recalled>> {
        let sql = format!("SELECT {COLUMNS} FROM notes WHERE context = ? ORDER BY id DESC");
        let mut statement = self.connection.prepare(&sql)?;
        let rows = statement.query_map([context], |row| Ok(Note::recall(row, self)))?;

        let mut found = rows
            .filter_map(Result::transpose)
            .take(limit)
            .collect::<Result<Vec<_>>>()?;
        found.reverse();
        Ok(found)
    }

    /// The memories that have every label of `filter`, best match first.
    pub fn best(&self, query: &Query, filter: &Metadata) -> Result<Vec<Recalled>> {
        let mut statement = self
            .connection
            .prepare(&format!("SELECT {COLUMNS} FROM notes WHERE id = ?"))?;
        let passes = |memory: &Recalled| {
            filter
                .iter()
                .all(|(name, value)| memory.metadata.get(name) == Some(value))
        };

        let mut found = Vec::new();
        for id in self.ranked(query)? {
            if found.len() == query.limit {
                break;
            }
            found.extend(
                statement
                    .query_row([id], |row| Ok(Note::recall(row, self)))?
                    .filter(passes),
            );
        }
        Ok(found)
    }

    /// The ids of the notes that share words with the query: most words first, then newest first.
    /// A query without words matches every note.
    fn ranked(&self, query: &Query) -> Result<Vec<i64>> {
        let wanted = keywords::of(&query.text);
        let sql = "SELECT id, hashes FROM notes LEFT JOIN keywords ON note = id WHERE context = ?";
        let mut statement = self.connection.prepare(sql)?;
        let mut rows = statement.query([&query.context])?;

        let mut scores: Vec<(usize, i64)> = Vec::new();
        while let Some(row) = rows.next()? {
            let score = keywords::shared(row.get_ref(1)?.as_blob().unwrap_or_default(), &wanted);
            if score > 0 || wanted.is_empty() {
                scores.push((score, row.get(0)?));
            }
        }
        scores.sort_unstable();
        Ok(scores.into_iter().rev().map(|(_, id)| id).collect())
    }
}
