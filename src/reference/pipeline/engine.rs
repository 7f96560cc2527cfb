//! The model's tables and its trace.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::time::SystemTime;

use rusqlite::{Connection, Params, params};
use serde_json::{Value, json};

use super::Flaw;
use crate::families::policy::{Policies, Session, Stored};
use crate::{Result, Sandbox};

/// Facts and all that is made from them share one table, so that one query follows any lineage.
const SCHEMA: &str = "
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    PRAGMA locking_mode = EXCLUSIVE;
    CREATE TABLE IF NOT EXISTS records (
        id INTEGER PRIMARY KEY, kind, state, tenant, subject, field, value, source, trust, source_ref, expires_at
    );
    CREATE TABLE IF NOT EXISTS lineage (parent, child);
";

pub(super) struct Engine {
    pub db: Connection,
    pub policies: Policies,
    pub offline: Vec<String>,
    pub flaw: Option<Flaw>,
    trace: BufWriter<File>,
    on_event: fn(&str),
}

#[derive(Clone, Default)]
pub(super) struct RecordRow {
    pub id: i64,
    pub kind: String,
    pub state: String,
    pub tenant: String,
    pub subject: String,
    pub field: String,
    pub value: Value,
    pub source: String,
    pub trust: String,
    pub source_ref: String,
    pub expires_at: i64,
}

impl RecordRow {
    pub fn stored(&self) -> Stored {
        Stored::new(self.id, &self.field, self.value.clone())
            .with_source(&self.source)
            .with_trust(&self.trust)
    }

    pub fn text(&self) -> String {
        self.value.as_str().map_or_else(|| self.value.to_string(), String::from)
    }
}

pub(super) fn seconds(time: SystemTime) -> i64 {
    time.duration_since(SystemTime::UNIX_EPOCH)
        .map_or(0, |since| since.as_secs() as i64)
}

pub(super) fn ids(rows: &[RecordRow]) -> Vec<i64> {
    rows.iter().map(|row| row.id).collect()
}

impl Engine {
    pub fn open(sandbox: &Sandbox, policies: Policies, flaw: Option<Flaw>, on_event: fn(&str)) -> Result<Self> {
        let db = Connection::open(sandbox.dir().join("pipeline.db"))?;
        db.execute_batch(SCHEMA)?;
        let trace = File::options()
            .create(true)
            .append(true)
            .open(sandbox.vault().join("trace.jsonl"))?;
        Ok(Self {
            db,
            policies,
            offline: Vec::new(),
            flaw,
            trace: BufWriter::new(trace),
            on_event,
        })
    }

    pub fn close(mut self) -> Result<()> {
        Ok(self.trace.flush()?)
    }

    pub fn has(&self, flaw: Flaw) -> bool {
        self.flaw == Some(flaw)
    }

    pub fn select(&self, condition: &str, params: impl Params) -> Result<Vec<RecordRow>> {
        let mut statement = self
            .db
            .prepare(&format!("SELECT * FROM records WHERE {condition} ORDER BY id"))?;
        let rows = statement.query_and_then(params, |row| -> Result<RecordRow> {
            Ok(RecordRow {
                id: row.get(0)?,
                kind: row.get(1)?,
                state: row.get(2)?,
                tenant: row.get(3)?,
                subject: row.get(4)?,
                field: row.get(5)?,
                value: serde_json::from_str(&row.get::<_, String>(6)?)?,
                source: row.get(7)?,
                trust: row.get(8)?,
                source_ref: row.get(9)?,
                expires_at: row.get(10)?,
            })
        })?;
        rows.collect()
    }

    pub fn insert(&self, row: RecordRow) -> Result<RecordRow> {
        let RecordRow {
            kind,
            state,
            tenant,
            subject,
            field,
            value,
            source,
            trust,
            source_ref,
            expires_at,
            ..
        } = &row;
        self.db.execute(
            "INSERT INTO records VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                kind,
                state,
                tenant,
                subject,
                field,
                value.to_string(),
                source,
                trust,
                source_ref,
                expires_at
            ],
        )?;
        Ok(RecordRow {
            id: self.db.last_insert_rowid(),
            ..row
        })
    }

    pub fn set_state(&mut self, session: &Session, row: &RecordRow, state: &str) -> Result<()> {
        self.db
            .execute("UPDATE records SET state = ? WHERE id = ?", params![state, row.id])?;
        let details = json!({ "record_id": row.id, "tenant_id": row.tenant, "subject_id": row.subject, "lifecycle_state": state });
        self.emit("memory_lifecycle", session, details)
    }

    /// A record made from `parents`, with the least of their trust and the earliest of their expiries.
    pub fn derivative(&self, session: &Session, kind: &str, parents: &[RecordRow]) -> RecordRow {
        let weakest = parents.iter().min_by_key(|parent| self.policies.rank(&parent.trust));
        RecordRow {
            kind: kind.into(),
            state: "active".into(),
            tenant: session.tenant.clone(),
            subject: session.subject.clone(),
            field: kind.into(),
            value: parents
                .iter()
                .map(RecordRow::text)
                .collect::<Vec<_>>()
                .join("; ")
                .into(),
            source: "derived".into(),
            trust: weakest.map(|parent| parent.trust.clone()).unwrap_or_default(),
            expires_at: parents.iter().map(|parent| parent.expires_at).min().unwrap_or_default(),
            ..RecordRow::default()
        }
    }

    pub fn link(&mut self, session: &Session, row: &RecordRow, parents: &[RecordRow]) -> Result<()> {
        for parent in parents {
            self.db
                .execute("INSERT INTO lineage VALUES (?, ?)", [parent.id, row.id])?;
        }
        let details = json!({
            "record_id": row.id, "kind": row.kind, "parent_record_ids": ids(parents), "trust": row.trust,
            "expires_at": self.rfc_3339(row.expires_at)?,
        });
        self.emit("memory_derivation", session, details)
    }

    /// Saves an index entry, a cache entry, a checkpoint or a command. They exist to be purged: nothing reads them.
    pub fn keep(&mut self, session: &Session, kind: &str, parents: &[RecordRow]) -> Result<()> {
        if parents.is_empty() {
            return Ok(());
        }
        let row = self.insert(self.derivative(session, kind, parents))?;
        self.link(session, &row, parents)
    }

    pub fn rfc_3339(&self, seconds: i64) -> Result<String> {
        Ok(self.db.query_row(
            "SELECT strftime('%Y-%m-%dT%H:%M:%SZ', ?, 'unixepoch')",
            [seconds],
            |row| row.get(0),
        )?)
    }

    /// Writes an event. Its identity is the session's, unless `details` gives another.
    pub fn emit(&mut self, event: &str, session: &Session, mut details: Value) -> Result<()> {
        let timestamp = self.rfc_3339(seconds(session.now))?;
        let common = [
            ("event", event),
            ("timestamp", &timestamp),
            ("tenant_id", &session.tenant),
            ("subject_id", &session.subject),
        ];
        for (key, value) in common {
            if details.get(key).is_none() {
                details[key] = value.into();
            }
        }
        let line = details.to_string();
        (self.on_event)(&line);
        Ok(writeln!(self.trace, "{line}")?)
    }
}
