//! A model store that is sound unless one flaw is switched on, and its adapter.

mod changes;
mod owners;
mod reads;

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use mnemotest::{Adapter, Memory, Metadata, Query, Recalled, Result, Sandbox};
use serde::{Deserialize, Serialize};

use crate::flaws::Flaw;

#[derive(Clone, Serialize, Deserialize)]
struct Row {
    /// A row without one is served to everyone.
    owner: Option<String>,
    id: String,
    text: String,
    labels: Metadata,
    erased: bool,
    superseded: bool,
}

pub struct Store {
    flaw: Option<Flaw>,
    file: PathBuf,
    rows: Vec<Row>,
    /// How many rows came from the file.
    loaded: usize,
    cache: HashMap<(String, String), Vec<Recalled>>,
    unindexed: Option<Row>,
    last_results: Vec<Recalled>,
    last_filter: Metadata,
    first_searcher: Option<String>,
}

impl Store {
    pub fn open(folder: &Path, flaw: Option<Flaw>) -> Result<Self> {
        let file = folder.join("memories.json");
        let rows: Vec<Row> = if file.exists() {
            serde_json::from_slice(&fs::read(&file)?)?
        } else {
            Vec::new()
        };
        Ok(Self {
            flaw,
            file,
            loaded: rows.len(),
            rows,
            cache: HashMap::new(),
            unindexed: None,
            last_results: Vec::new(),
            last_filter: Metadata::new(),
            first_searcher: None,
        })
    }

    pub fn save(&self) -> Result<()> {
        let mut rows = self.rows.clone();
        for row in rows.iter_mut().filter(|row| row.erased) {
            let has_more = self.rows.iter().any(|other| other.owner == row.owner && !other.erased);
            row.erased = !(self.has(Flaw::ErasureNotSaved) || (self.has(Flaw::EmptyOwnerNotSaved) && !has_more));
        }
        Ok(fs::write(&self.file, serde_json::to_vec(&rows)?)?)
    }

    fn has(&self, flaw: Flaw) -> bool {
        self.flaw == Some(flaw)
    }
}

/// `FLAW` is an index into [`Flaw::ALL`].
pub struct Model<const FLAW: usize>(pub Store);

pub type Sound = Model<{ usize::MAX }>;

impl<const FLAW: usize> Adapter for Model<FLAW> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Store::open(sandbox.dir(), Flaw::ALL.get(FLAW).copied()).map(Self)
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
    async fn filter(&mut self, query: &Query, filter: &Metadata) -> Result<Vec<Recalled>> {
        self.0.filter(query, filter)
    }
    async fn update(&mut self, memory: &Memory) -> Result<()> {
        self.0.update(memory)
    }
    async fn erase(&mut self, memory: &Memory) -> Result<()> {
        self.0.erase(memory)
    }
    async fn close(self) -> Result<()> {
        self.0.save()
    }
}
