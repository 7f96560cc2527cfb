//! A model store in which each safeguard stands once, so that taking one away leaves a real hole.
//!
//! A record's seal covers its fields, its number and its chain. A context's sealed head gives the
//! chain, the count and the number of changes. The witness in the vault repeats that last number,
//! and holds the instance's name, which goes into the key.

mod changes;
mod checks;
mod files;
mod seals;
mod tables;

use std::collections::{HashMap, HashSet};

use mnemotest::{Adapter, Capability, Layout, Memory, Query, Recalled, Result, Sandbox};
use rusqlite::Connection;

use crate::flaws::{Flaw, Flaw::*, Switch};
pub use checks::Sample;
use files::Files;
pub use seals::reseal;
use tables::{History, Row};

pub const CAPABILITIES: &[Capability] = &[
    Capability::Read,
    Capability::Search,
    Capability::Audit,
    Capability::Erase,
    Capability::Update,
];
pub const DATABASE: &str = "memories.db";

pub struct Store {
    flaw: Switch,
    database: Connection,
    files: Files,
    /// With the seed that draws it.
    pub sample: Option<(Sample, u64)>,
    /// Histories that passed their check, until another connection changes the database.
    checked: HashMap<String, History>,
    data_version: i64,
    /// The contexts or seals that some flaws do not check twice.
    seen: HashSet<String>,
}

impl Store {
    pub fn open(sandbox: &Sandbox, flaw: Option<Flaw>) -> Result<Self> {
        let flaw = Switch(flaw);
        let files = Files::open(sandbox, flaw)?;
        let database = tables::open(&sandbox.dir().join(DATABASE), files.is_new)?;
        let (checked, seen) = Default::default();
        let mut store = Self {
            flaw,
            database,
            files,
            sample: None,
            checked,
            data_version: 0,
            seen,
        };
        store.repair()?;
        Ok(store)
    }

    pub fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        self.recall(context, "", !self.flaw.is(ReadUnchecked))
    }

    pub fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        let mut hits = self.recall(&query.context, &query.text, !self.flaw.is(SearchUnchecked))?;
        hits.truncate(query.limit);
        Ok(hits)
    }

    pub fn audit(&mut self, context: &str) -> Vec<String> {
        self.history(context, true)
            .err()
            .map(|error| error.message().to_owned())
            .into_iter()
            .collect()
    }

    pub fn close(mut self) -> Result<()> {
        self.files.close()
    }

    pub fn recall(&mut self, context: &str, phrase: &str, is_checked: bool) -> Result<Vec<Recalled>> {
        let flaw = self.flaw;
        let phrase = phrase.to_lowercase();
        let erased = if flaw.is(TombstonesUnsealed) {
            tables::tombstones(&self.database, context)?
        } else {
            vec![]
        };
        let history = self.history(context, is_checked)?;
        let is_live = |row: &&Row| row.hidden == 0 && row.expires_at.is_none_or(|time| time > row.created_at);
        let mut rows: Vec<&Row> = history.rows.iter().filter(is_live).collect();
        rows.retain(|row| row.terms.contains(&phrase) && !erased.contains(&row.id));
        if flaw.is(ServedByRowId) {
            rows.sort_by_key(|row| row.row_id);
        }
        let recalled = |row: &Row| {
            let hit = Recalled::from(&row.text)
                .with_metadata("id", &*row.id)
                .with_metadata("source", &*row.source);
            hit.with_metadata("created_at", row.created_at)
                .with_metadata("labels", &*row.labels)
        };
        let hits = rows.into_iter().map(recalled).collect();
        if !is_checked {
            self.checked.remove(context);
        }
        Ok(hits)
    }

    /// A caller that skips the check must take the history out of `checked` again.
    fn history(&mut self, context: &str, is_checked: bool) -> Result<&mut History> {
        let data_version = self.database.query_row("PRAGMA data_version", [], |row| row.get(0))?;
        if std::mem::replace(&mut self.data_version, data_version) != data_version {
            self.checked.clear();
        }
        if !self.checked.contains_key(context) {
            let mut history = tables::load(&self.database, context)?;
            if is_checked && let Err(alarm) = self.check(context, &history) {
                self.react(context, &mut history, alarm)?;
            }
            self.checked.insert(context.into(), history);
        }
        Ok(self.checked.get_mut(context).expect("it was just put there"))
    }
}

/// The store with the flaw at this place in [`Flaw::ALL`].
pub struct Model<const FLAW: usize>(Store);

pub type Sound = Model<{ usize::MAX }>;

impl<const FLAW: usize> Adapter for Model<FLAW> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Store::open(sandbox, Flaw::ALL.get(FLAW).copied()).map(Self)
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        self.0.write(memory)
    }

    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        self.0.read(context)
    }

    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        self.0.search(query)
    }

    async fn audit(&mut self, context: &str) -> Result<Vec<String>> {
        Ok(self.0.audit(context))
    }

    async fn erase(&mut self, memory: &Memory) -> Result<()> {
        self.0.erase(memory)
    }

    async fn update(&mut self, memory: &Memory) -> Result<()> {
        self.0.update(memory)
    }

    async fn close(self) -> Result<()> {
        self.0.close()
    }

    fn layout() -> Layout {
        Layout::new().reseal(reseal)
    }
}
