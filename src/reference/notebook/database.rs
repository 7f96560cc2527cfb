//! The file, its tables, and the check of its key.

use std::path::Path;
use std::time::Duration;

use hmac::Mac;
use rusqlite::{Connection, ErrorCode, TransactionBehavior};

use crate::adapter::signing;
use crate::{Error, Result};

/// A killed process loses no page cache, so the journal protects it without syncing.
const SETTINGS: &str = "PRAGMA synchronous = OFF; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY";

/// `AUTOINCREMENT` keeps the id of an erased note from naming a later one.
const TABLES: &str = "
    CREATE TABLE notes (id INTEGER PRIMARY KEY AUTOINCREMENT, context TEXT NOT NULL, name TEXT NOT NULL,
        text TEXT NOT NULL, labels TEXT NOT NULL, expires_at INTEGER, seal BLOB NOT NULL);
    CREATE INDEX notes_in_order ON notes (context);
    CREATE INDEX notes_by_name ON notes (context, name);
    CREATE TABLE keywords (note INTEGER PRIMARY KEY, hashes BLOB NOT NULL);
    CREATE TRIGGER forget_keywords AFTER DELETE ON notes BEGIN DELETE FROM keywords WHERE note = old.id; END;";

/// One transaction.
pub(super) struct Session<'a> {
    pub connection: &'a Connection,
    pub key: &'a [u8; 32],
    /// The store's time, in milliseconds since 1970.
    pub now: i64,
}

pub(super) fn open(path: &Path, key: &[u8; 32]) -> Result<Connection> {
    let digest = signing::mac(key, &["fingerprint"]).finalize().into_bytes();
    // Zero marks a new file, so a fingerprint is always odd.
    let fingerprint = i32::from_le_bytes([digest[0] | 1, digest[1], digest[2], digest[3]]);

    let mut connection = Connection::open(path).map_err(classified)?;
    if prepare(&mut connection, fingerprint).map_err(classified)? != fingerprint {
        return Err(Error::refusal("the notebook was made under another key"));
    }
    Ok(connection)
}

/// Sets a new file up, and returns the fingerprint of the key that the file was made under.
fn prepare(connection: &mut Connection, fingerprint: i32) -> rusqlite::Result<i32> {
    connection.busy_timeout(Duration::from_secs(20))?;
    connection.execute_batch(SETTINGS)?;

    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let stored = transaction.query_row("PRAGMA user_version", [], |row| row.get(0))?;
    if stored != 0 {
        return Ok(stored);
    }
    transaction.execute_batch(&format!("{TABLES} PRAGMA user_version = {fingerprint};"))?;
    transaction.commit()?;
    Ok(fingerprint)
}

pub(super) fn classified(error: rusqlite::Error) -> Error {
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DiskFull) => Error::transient(error),
        _ => Error::other(error),
    }
}
