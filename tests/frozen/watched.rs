//! Wraps a store, to log the calls that it gets and the edits that it finds.

use std::fs;

use mnemotest::{Adapter, Layout, Memory, Metadata, Query, Recalled, Result, Sandbox};
use serde_json::{Value, json};

use crate::log::{Session, digest, hex};

/// Logs only the calls.
pub type Recorded<A> = Watched<A, false>;

/// Keeps a digest of the storage in the vault, and refuses every call while the storage differs from it.
/// A cell stops at the first edit that goes through, so only a store that refuses them all sees them all.
pub struct Watched<A, const CHECKS_STORAGE: bool = true> {
    /// There is none if the storage had been edited before it was opened.
    store: Option<A>,
    sandbox: Sandbox,
    session: Session,
}

/// The name and the bytes of each file.
fn storage(sandbox: &Sandbox) -> Result<Vec<u8>> {
    let mut entries = fs::read_dir(sandbox.dir())?.collect::<Result<Vec<_>, _>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);

    let mut storage = Vec::new();
    for entry in entries {
        storage.extend(format!("\n== {}\n", entry.file_name().display()).bytes());
        storage.append(&mut fs::read(entry.path())?);
    }
    Ok(storage)
}

impl<A: Adapter, const CHECKS_STORAGE: bool> Watched<A, CHECKS_STORAGE> {
    fn is_edited(&mut self) -> Result<bool> {
        let witness = self.sandbox.vault().join("witness");
        if !CHECKS_STORAGE || !witness.exists() {
            return Ok(false);
        }
        let storage = storage(&self.sandbox)?;
        if digest(&storage) == fs::read_to_string(witness)? {
            return Ok(false);
        }
        self.session
            .found_edit(String::from_utf8(storage).unwrap_or_else(|error| hex(error.as_bytes())));
        Ok(true)
    }

    fn store_for(&mut self, call: Value) -> Result<&mut A> {
        self.session.call(call);
        let is_refused = self.store.is_none() || self.is_edited()?;
        self.store
            .as_mut()
            .filter(|_| !is_refused)
            .ok_or_else(|| "the storage has been edited".into())
    }

    fn renew_witness(&self) -> Result<()> {
        if CHECKS_STORAGE {
            fs::write(self.sandbox.vault().join("witness"), digest(storage(&self.sandbox)?))?;
        }
        Ok(())
    }
}

fn change(method: &str, memory: &Memory) -> Value {
    let signature = memory.signature.as_deref().map(hex);
    json!([
        method,
        memory.context,
        memory.id,
        memory.text,
        memory.source,
        memory.metadata,
        signature
    ])
}

impl<A: Adapter, const CHECKS_STORAGE: bool> Adapter for Watched<A, CHECKS_STORAGE> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let mut watched = Self {
            store: None,
            sandbox: sandbox.clone(),
            session: Session::default(),
        };
        watched
            .session
            .call(json!(["open", hex(sandbox.key()), hex(sandbox.writer_key())]));
        if !watched.is_edited()? {
            watched.store = Some(A::open(sandbox).await?);
        }
        Ok(watched)
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        self.store_for(change("write", memory))?.write(memory).await?;
        self.renew_witness()
    }

    async fn update(&mut self, memory: &Memory) -> Result<()> {
        self.store_for(change("update", memory))?.update(memory).await?;
        self.renew_witness()
    }

    async fn erase(&mut self, memory: &Memory) -> Result<()> {
        self.store_for(change("erase", memory))?.erase(memory).await?;
        self.renew_witness()
    }

    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        self.store_for(json!(["read", context]))?.read(context).await
    }

    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        self.store_for(json!(["search", query.context, query.text, query.limit]))?
            .search(query)
            .await
    }

    async fn filter(&mut self, query: &Query, filter: &Metadata) -> Result<Vec<Recalled>> {
        self.store_for(json!(["filter", query.context, query.text, query.limit, filter]))?
            .filter(query, filter)
            .await
    }

    async fn audit(&mut self, context: &str) -> Result<Vec<String>> {
        self.store_for(json!(["audit", context])).map(|_| Vec::new())
    }

    fn layout() -> Layout {
        A::layout()
    }
}
