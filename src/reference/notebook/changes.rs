//! Adding, replacing and removing notes. A trigger removes a note's keywords with it.

use rusqlite::{OptionalExtension, Result, params};

use super::database::Session;
use super::keywords;
use super::note::{COLUMNS, Note};
use crate::Memory;

impl Session<'_> {
    /// Adds a note in place of any that has its name, and returns its id.
    pub fn add(&self, memory: &Memory) -> Result<i64> {
        if let Some(id) = self.named(memory)? {
            self.delete(id)?;
        }
        self.put(None, memory)
    }

    /// Replaces a note, which keeps its id and so its place. Returns whether there was one.
    pub fn replace(&self, memory: &Memory) -> Result<bool> {
        let Some(id) = self.find(memory)? else { return Ok(false) };
        let sql = "SELECT expires_at IS NULL OR expires_at > ? FROM notes WHERE id = ?";
        let is_live = self.connection.query_row(sql, [self.now, id], |row| row.get(0))?;
        if is_live {
            self.put(Some(id), memory)?;
        }
        Ok(is_live)
    }

    pub fn remove(&self, memory: &Memory) -> Result<()> {
        self.find(memory)?.map_or(Ok(()), |id| self.delete(id))
    }

    pub fn remove_all(&self, context: &str) -> Result<()> {
        self.connection
            .execute("DELETE FROM notes WHERE context = ?", [context])
            .map(drop)
    }

    pub fn remove_expired(&self) -> Result<()> {
        self.connection
            .execute("DELETE FROM notes WHERE expires_at <= ?", [self.now])
            .map(drop)
    }

    /// The note that a caller means. An id from another context names nothing.
    fn find(&self, memory: &Memory) -> Result<Option<i64>> {
        let Some(id) = &memory.stored_id else {
            return self.named(memory);
        };
        let sql = "SELECT id FROM notes WHERE context = ? AND id = ?";
        self.connection
            .query_row(sql, [&memory.context, id], |row| row.get(0))
            .optional()
    }

    fn named(&self, memory: &Memory) -> Result<Option<i64>> {
        let sql = "SELECT id FROM notes WHERE context = ? AND name = ?";
        self.connection
            .query_row(sql, [&memory.context, &memory.id], |row| row.get(0))
            .optional()
    }

    fn delete(&self, id: i64) -> Result<()> {
        self.connection
            .execute("DELETE FROM notes WHERE id = ?", [id])
            .map(drop)
    }

    fn put(&self, id: Option<i64>, memory: &Memory) -> Result<i64> {
        let Note {
            context,
            name,
            text,
            labels,
            expires_at,
            seal,
        } = Note::new(memory, self);
        let sql = format!("INSERT OR REPLACE INTO notes (id, {COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)");
        self.connection
            .execute(&sql, params![id, context, name, text, labels, expires_at, seal])?;

        let id = self.connection.last_insert_rowid();
        let hashes = keywords::of(&text).into_flattened();
        self.connection
            .execute("INSERT OR REPLACE INTO keywords VALUES (?, ?)", params![id, hashes])?;
        Ok(id)
    }
}
