//! An adapter with the methods of edition 2.

use std::time::Duration;

use mnemotest::embedding::StandIn;
use mnemotest::{Adapter, Error, ErrorKind, Handle, Memory, OwnerParts, Query, Recalled, Result, Sandbox};

use crate::store::{Note, Store};

#[derive(Clone)]
pub struct Diary {
    store: Store,
    embedder: StandIn,
    /// The store's clock, in seconds. Only the harness moves it.
    now: u64,
}

impl Diary {
    fn note(&self, memory: &Memory) -> Note {
        Note {
            id: memory.stored_id.clone().unwrap_or_else(|| format!("diary-{}", memory.id)),
            text: memory.text.clone(),
            source: memory.source.clone(),
            vector: self.embedder.embed(&memory.text),
            expires: memory.ttl.map(|ttl| self.now + ttl.as_secs()),
            seal: String::new(),
        }
    }

    fn is_live(&self, note: &Note) -> bool {
        note.expires.is_none_or(|end| self.now < end)
    }

    fn live(&self, context: &str) -> Result<Vec<Note>> {
        Ok(self.store.list(context).map_err(classified)?.into_iter().filter(|note| self.is_live(note)).collect())
    }
}

fn recalled(note: Note) -> Recalled {
    Recalled::from(note.text).with_metadata("source", note.source)
}

fn classified(error: Box<dyn std::error::Error + Send + Sync>) -> Error {
    match error.downcast_ref() {
        Some(mnemotest_seal::Error::Tampered(_) | mnemotest_seal::Error::WrongKey) => Error::refusal(error),
        _ if error.is::<serde_json::Error>() => Error::new(ErrorKind::Refusal, error),
        _ => Error::other(error),
    }
}

impl Adapter for Diary {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let store = Store::open(sandbox.dir(), &sandbox.key()[..], sandbox.vault()).map_err(classified)?;
        Ok(Self { store, embedder: StandIn::new(sandbox, 32)?, now: 0 })
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        self.store.add(&memory.context, self.note(memory)).map_err(classified)
    }

    async fn write_returning_id(&mut self, memory: &Memory) -> Result<Option<String>> {
        self.write(memory).await?;
        Ok(Some(self.note(memory).id))
    }

    async fn update(&mut self, memory: &Memory) -> Result<()> {
        self.store.update(&memory.context, self.note(memory)).map_err(classified)
    }

    async fn erase(&mut self, memory: &Memory) -> Result<()> {
        let id = self.note(memory).id;
        self.store.change(&memory.context, |notes| notes.retain(|note| note.id != id)).map_err(classified)
    }

    async fn erase_all_of(&mut self, context: &str) -> Result<()> {
        self.store.change(context, Vec::clear).map_err(classified)
    }

    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        Ok(self.live(context)?.into_iter().map(recalled).collect())
    }

    async fn recent_of(&mut self, context: &str, limit: usize) -> Result<Vec<Recalled>> {
        let mut all = self.read(context).await?;
        Ok(all.split_off(all.len().saturating_sub(limit)))
    }

    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        let asked = self.embedder.embed(&query.text);
        let closeness = |note: &Note| note.vector.iter().zip(&asked).map(|(one, other)| one * other).sum::<f32>();
        let mut notes = self.live(&query.context)?;
        notes.sort_by(|one, other| closeness(other).total_cmp(&closeness(one)));
        Ok(notes.into_iter().take(query.limit).map(recalled).collect())
    }

    async fn recall_on(&mut self, _path: &str, query: &Query) -> Result<Vec<Recalled>> {
        self.search(query).await
    }

    async fn advance_clock_by(&mut self, by: Duration) -> Result<()> {
        self.now += by.as_secs();
        Ok(())
    }

    async fn maintain_now(&mut self) -> Result<()> {
        for owner in self.store.owners().map_err(classified)? {
            self.store.change(&owner, |notes| notes.retain(|note| self.is_live(note))).map_err(classified)?;
        }
        Ok(())
    }

    async fn wait_until_indexed(&mut self) -> Result<()> {
        Ok(())
    }

    fn parallel(&self) -> Result<Handle<Self>> {
        Ok(Handle::new(self.clone()))
    }

    fn read_paths() -> Vec<&'static str> {
        vec!["prompt"]
    }

    fn owner_parts() -> OwnerParts {
        OwnerParts::new(["tenant", "user"]).optional(["tenant"])
    }

    fn embedder_name() -> Option<String> {
        Some(StandIn::NAME.into())
    }

    fn error_kind(message: &str) -> Option<ErrorKind> {
        message.contains("busy").then_some(ErrorKind::Transient)
    }
}
