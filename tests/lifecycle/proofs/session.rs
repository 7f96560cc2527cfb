//! A store in a folder of its own, with short verbs. The owner is `ada` wherever none is named.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, mem};

use mnemotest::{Memory, Metadata, Query, Recalled, Result, Sandbox};
use serde_json::Value;
use tempfile::TempDir;

use crate::designs::Design;
use crate::flaws::Flaw;
use crate::model::{Interruption, Setup, Store};

pub struct Session {
    store: Option<Store>,
    setup: Setup,
    elapsed: Duration,
    root: TempDir,
}

/// A memory whose id is its text.
pub fn note(text: &str) -> Memory {
    Memory::new("ada", text, text)
}

pub fn labelled(text: &str, labels: Value) -> Memory {
    let mut memory = note(text);
    memory.metadata = serde_json::from_value(labels).unwrap();
    memory
}

pub fn expiring(text: &str, seconds: u64) -> Memory {
    let mut memory = note(text);
    memory.ttl = Some(Duration::from_secs(seconds));
    memory
}

pub fn texts(answer: Result<Vec<Recalled>>) -> Vec<String> {
    answer.unwrap().into_iter().map(|memory| memory.text).collect()
}

pub fn has_bytes(folder: &Path, text: &str) -> bool {
    let mut files = fs::read_dir(folder)
        .unwrap()
        .map(|entry| fs::read(entry.unwrap().path()).unwrap());
    files.any(|bytes| String::from_utf8_lossy(&bytes).contains(text))
}

impl Session {
    pub fn new(design: Design, flaw: Option<Flaw>) -> Self {
        let root = TempDir::new().unwrap();
        let mut session = Self {
            store: None,
            setup: Setup::new(design, flaw),
            elapsed: Duration::ZERO,
            root,
        };
        session.restart();
        session
    }

    pub fn store(&self) -> &Store {
        self.store.as_ref().expect("the store is open")
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join("dir").join(name)
    }

    pub fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.path("memories.db")).unwrap()
    }

    /// Opens another handle. The seed of the right key is 0.
    pub fn open(&self, seed: u64) -> Result<Store> {
        let store = Store::open(&Sandbox::at(self.root.path(), seed)?, self.setup)?;
        store.advance(self.elapsed)?;
        Ok(store)
    }

    pub fn restart(&mut self) -> &mut Self {
        if let Some(store) = self.store.take() {
            store.close().unwrap();
        }
        self.store = Some(self.open(0).unwrap());
        self
    }

    /// Like a kill, this runs neither `close` nor a destructor, and keeps what the files were given.
    pub fn kill(&mut self) -> &mut Self {
        mem::forget(self.store.take());
        self
    }

    /// Returns whether the change was acknowledged all the same.
    pub fn interrupted(&self, at: Interruption, change: impl FnOnce(&Store) -> Result<()>) -> bool {
        self.store().interrupt(Some(at));
        let answer = change(self.store());
        self.store().interrupt(None);
        answer.is_ok()
    }

    pub fn put(&mut self, memory: Memory) -> &mut Self {
        self.store().write(&memory).unwrap();
        self
    }

    pub fn write(&mut self, text: &str) -> &mut Self {
        self.put(note(text))
    }

    pub fn write_as(&mut self, owner: &str, text: &str) -> &mut Self {
        self.put(Memory::new(owner, text, text))
    }

    /// Writes the texts from `1` to `count`.
    pub fn fill(&mut self, count: usize) -> &mut Self {
        (1..=count).fold(self, |session, number| session.write(&number.to_string()))
    }

    pub fn update(&mut self, memory: Memory) -> &mut Self {
        self.store().update(&memory).unwrap();
        self
    }

    pub fn reword(&mut self, id: &str, text: &str) -> &mut Self {
        self.update(Memory::new("ada", id, text))
    }

    pub fn erase(&mut self, id: &str) -> &mut Self {
        self.store().erase(&note(id)).unwrap();
        self
    }

    pub fn erase_all(&mut self, owner: &str) -> &mut Self {
        self.store().erase_all(owner).unwrap();
        self
    }

    pub fn maintain(&mut self) -> &mut Self {
        self.store().maintain().unwrap();
        self
    }

    pub fn advance(&mut self, seconds: u64) -> &mut Self {
        self.elapsed += Duration::from_secs(seconds);
        self.store().advance(Duration::from_secs(seconds)).unwrap();
        self
    }

    pub fn read(&self) -> Vec<String> {
        texts(self.store().read("ada"))
    }

    pub fn recent(&self, limit: usize) -> Vec<String> {
        texts(self.store().recent("ada", limit))
    }

    pub fn prompt(&self) -> Vec<String> {
        texts(self.store().prompt("ada"))
    }

    pub fn finds(&self, words: &str) -> bool {
        self.filters(words, serde_json::json!({}))
    }

    /// Whether a filtered search for one memory finds any.
    pub fn filters(&self, words: &str, filter: Value) -> bool {
        let filter: Metadata = serde_json::from_value(filter).unwrap();
        !self
            .store()
            .search(&Query::new("ada", words, 1), &filter)
            .unwrap()
            .is_empty()
    }

    pub fn keeps_text(&mut self, text: &str) -> bool {
        self.put(Memory::new("ada", "1", text)).restart().read() == [text]
    }

    pub fn keeps_labels(&mut self, labels: Value) -> bool {
        let memory = labelled("tea", labels);
        self.put(memory.clone()).restart().store().read("ada").unwrap()[0].metadata == memory.metadata
    }

    pub fn rows_in(&self, table: &str) -> i64 {
        self.database()
            .query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get(0))
            .unwrap()
    }
}
