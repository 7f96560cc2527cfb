//! One row, and its seal.

use hmac::Mac;
use rusqlite::Row;

use super::database::Session;
use crate::adapter::signing;
use crate::{Memory, Recalled};

/// The columns, in the order in which [`Note::from_row`] reads them.
pub(super) const COLUMNS: &str = "context, name, text, labels, expires_at, seal";

pub(super) struct Note {
    pub context: String,
    pub name: String,
    pub text: String,
    pub labels: String,
    pub expires_at: Option<i64>,
    pub seal: Vec<u8>,
}

impl Note {
    pub fn new(memory: &Memory, session: &Session) -> Self {
        let lifetime = memory.ttl.map(|ttl| i64::try_from(ttl.as_millis()).unwrap_or(i64::MAX));
        let mut note = Self {
            context: memory.context.clone(),
            name: memory.id.clone(),
            text: memory.text.clone(),
            labels: serde_json::json!(memory.metadata).to_string(),
            expires_at: lifetime.map(|lifetime| session.now.saturating_add(lifetime)),
            seal: Vec::new(),
        };
        note.seal = note.seal_under(session.key);
        note
    }

    /// The memory in a row, unless the row is damaged or has expired.
    pub fn recall(row: &Row, session: &Session) -> Option<Recalled> {
        let note = Self::from_row(row).ok()?;
        if note.expires_at.is_some_and(|end| end <= session.now) || note.seal != note.seal_under(session.key) {
            return None;
        }
        Some(Recalled {
            metadata: serde_json::from_str(&note.labels).ok()?,
            ..note.text.into()
        })
    }

    fn from_row(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            context: row.get(0)?,
            name: row.get(1)?,
            text: row.get(2)?,
            labels: row.get(3)?,
            expires_at: row.get(4)?,
            seal: row.get(5)?,
        })
    }

    fn seal_under(&self, key: &[u8]) -> Vec<u8> {
        let expires_at = self.expires_at.map(|end| end.to_string()).unwrap_or_default();
        let parts = [&self.context, &self.name, &self.text, &self.labels, &expires_at].map(String::as_str);
        signing::mac(key, &parts).finalize().into_bytes().to_vec()
    }
}
