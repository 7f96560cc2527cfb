//! A sound model for the lifecycle and durability families: SQLite, with a side table of keywords.
//!
//! It is an [`Adapter`] with the [`CAPABILITIES`] listed here, ids of its own, and the read path `prompt`.
//! Each change is one transaction. A row that does not match its seal is skipped, and a wrong key is
//! refused at `open`. It survives a killed process, but not a power cut, because it never syncs.

mod changes;
mod database;
mod keywords;
mod note;
mod reads;

use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rusqlite::{Connection, TransactionBehavior};

use crate::Capability::{self, *};
use crate::{Adapter, Error, Handle, Memory, Metadata, Query, Recalled, Result, Sandbox};
use database::{Session, classified};

/// What the notebook has.
pub const CAPABILITIES: &[Capability] = &[
    Read, Search, Filter, Update, Erase, EraseAll, Recent, Expiry, Clock, Maintain, Parallel, Shared,
];

/// How many of the newest memories the `prompt` path gives.
const PROMPT_LENGTH: usize = 50;

/// A model store. Its clones share one connection and one clock.
#[derive(Clone)]
pub struct Notebook {
    connection: Arc<Mutex<Connection>>,
    key: [u8; 32],
    milliseconds_ahead: Arc<AtomicI64>,
}

impl Adapter for Notebook {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let connection = database::open(&sandbox.dir().join("notebook.db"), sandbox.key())?;
        Ok(Self {
            connection: Arc::new(Mutex::new(connection)),
            key: *sandbox.key(),
            milliseconds_ahead: Arc::default(),
        })
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        self.write_returning_id(memory).await.map(drop)
    }

    async fn write_returning_id(&mut self, memory: &Memory) -> Result<Option<String>> {
        self.change(|session| session.add(memory))
            .map(|id| Some(id.to_string()))
    }

    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        self.recent_of(context, usize::MAX).await
    }

    async fn recent_of(&mut self, context: &str, limit: usize) -> Result<Vec<Recalled>> {
        self.transact(TransactionBehavior::Deferred, |session| session.newest(context, limit))
    }

    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        self.filter(query, &Metadata::new()).await
    }

    async fn filter(&mut self, query: &Query, filter: &Metadata) -> Result<Vec<Recalled>> {
        self.transact(TransactionBehavior::Deferred, |session| session.best(query, filter))
    }

    async fn recall_on(&mut self, path: &str, query: &Query) -> Result<Vec<Recalled>> {
        match path {
            "prompt" => self.recent_of(&query.context, PROMPT_LENGTH).await,
            _ => Err(Error::other(format!("there is no read path {path:?}"))),
        }
    }

    async fn update(&mut self, memory: &Memory) -> Result<()> {
        let was_found = self.change(|session| session.replace(memory))?;
        if was_found {
            Ok(())
        } else {
            Err(Error::refusal("this context has no such memory"))
        }
    }

    async fn erase(&mut self, memory: &Memory) -> Result<()> {
        self.change(|session| session.remove(memory))?;
        self.scrub()
    }

    async fn erase_all_of(&mut self, context: &str) -> Result<()> {
        self.change(|session| session.remove_all(context))?;
        self.scrub()
    }

    async fn maintain_now(&mut self) -> Result<()> {
        self.change(|session| session.remove_expired())?;
        self.scrub()
    }

    async fn advance_clock_by(&mut self, by: Duration) -> Result<()> {
        self.milliseconds_ahead
            .fetch_add(i64::try_from(by.as_millis())?, Ordering::SeqCst);
        Ok(())
    }

    fn parallel(&self) -> Result<Handle<Self>> {
        Ok(Handle::new(self.clone()))
    }

    fn read_paths() -> Vec<&'static str> {
        vec!["prompt"]
    }
}

impl Notebook {
    /// Takes the write lock first, because SQLite does not wait for it once a transaction has read.
    fn change<T>(&self, work: impl FnOnce(&Session) -> rusqlite::Result<T>) -> Result<T> {
        self.transact(TransactionBehavior::Immediate, work)
    }

    fn transact<T>(
        &self,
        behavior: TransactionBehavior,
        work: impl FnOnce(&Session) -> rusqlite::Result<T>,
    ) -> Result<T> {
        let mut connection = self.connection.lock()?;
        let transaction = connection.transaction_with_behavior(behavior).map_err(classified)?;
        let real_time = i64::try_from(SystemTime::now().duration_since(UNIX_EPOCH)?.as_millis())?;
        let now = real_time.saturating_add(self.milliseconds_ahead.load(Ordering::SeqCst));

        let answer = work(&Session {
            connection: &transaction,
            key: &self.key,
            now,
        })
        .map_err(classified)?;
        transaction.commit().map_err(classified)?;
        Ok(answer)
    }

    /// Rebuilds the file. `secure_delete` alone can miss the copies that SQLite leaves when it moves rows between pages.
    fn scrub(&self) -> Result<()> {
        // The rows are gone already, so a failure here is not transient.
        self.connection.lock()?.execute_batch("VACUUM").map_err(Error::other)
    }
}
