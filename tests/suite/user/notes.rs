//! A user's store: a keyed chain for each context, whose head lies beside the records.

use std::path::Path;

use rusqlite::{Connection, OptionalExtension, params};
use sha2::{Digest, Sha256};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

pub struct Store(Connection);

fn seal(parts: &[&str]) -> String {
    format!("{:x}", Sha256::digest(format!("a key of the application {parts:?}")))
}

/// Stands for a change to the store's code that loses a check.
fn checks(what: &str) -> bool {
    std::env::var("NOTES_SKIP").as_deref() != Ok(what)
}

impl Store {
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let connection = Connection::open(path)?;
        connection.execute_batch(
            "PRAGMA synchronous = OFF;
             CREATE TABLE IF NOT EXISTS notes (id INTEGER PRIMARY KEY, context TEXT, body TEXT, created_at TEXT, seal TEXT);
             CREATE TABLE IF NOT EXISTS heads (context TEXT PRIMARY KEY, seal TEXT)",
        )?;
        Ok(Self(connection))
    }

    pub fn add(&self, context: &str, body: &str) -> Result<()> {
        let now: String = self.0.query_row("SELECT datetime()", [], |row| row.get(0))?;
        let sealed = seal(&[&self.head(context)?, context, body, &now]);
        self.0.execute("INSERT INTO notes VALUES (NULL, ?, ?, ?, ?)", params![context, body, now, sealed])?;
        self.0.execute("INSERT OR REPLACE INTO heads VALUES (?, ?)", [context, &sealed])?;
        Ok(())
    }

    pub fn list(&self, context: &str) -> Result<Vec<String>> {
        let mut statement = self.0.prepare("SELECT body, created_at, seal FROM notes WHERE context = ? ORDER BY id")?;
        let mut previous = String::new();
        let mut bodies = Vec::new();
        for row in statement.query_map([context], |row| <(String, String, String)>::try_from(row))? {
            let (body, created_at, sealed) = row?;
            if checks("seals") && sealed != seal(&[&previous, context, &body, &created_at]) {
                return Err("a note does not match its seal".into());
            }
            previous = sealed;
            bodies.push(body);
        }
        if checks("head") && previous != self.head(context)? { Err("the notes do not end at their head".into()) } else { Ok(bodies) }
    }

    fn head(&self, context: &str) -> Result<String> {
        let head = self.0.query_row("SELECT seal FROM heads WHERE context = ?", [context], |row| row.get(0));
        Ok(head.optional()?.unwrap_or_default())
    }
}
