//! The model store's adapter. It is thin, because it is compiled once for each design and each flaw.

use std::time::Duration;

use mnemotest::{Adapter, Handle, Memory, Metadata, OwnerParts, Query, Recalled, Result, Sandbox};

use super::{Setup, Store};
use crate::designs::Design;
use crate::flaws::Flaw;

/// `INDEX` points into [`Flaw::ALL`] or into [`Design::ALL`].
pub struct Model<const IS_FLAWED: bool, const INDEX: usize>(Store);

pub type Sound<const DESIGN: usize> = Model<false, DESIGN>;
pub type Flawed<const FLAW: usize> = Model<true, FLAW>;

fn setup(is_flawed: bool, index: usize) -> Setup {
    let flaw = is_flawed.then(|| Flaw::ALL[index]);
    Setup::new(flaw.map_or_else(|| Design::ALL[index], Flaw::design), flaw)
}

impl<const IS_FLAWED: bool, const INDEX: usize> Adapter for Model<IS_FLAWED, INDEX> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self(Store::open(sandbox, setup(IS_FLAWED, INDEX))?))
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        self.0.write(memory)
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        self.0.read(context)
    }
    async fn recent_of(&mut self, context: &str, limit: usize) -> Result<Vec<Recalled>> {
        self.0.recent(context, limit)
    }
    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        self.0.search(query, &Metadata::new())
    }
    async fn filter(&mut self, query: &Query, filter: &Metadata) -> Result<Vec<Recalled>> {
        self.0.search(query, filter)
    }
    async fn recall_on(&mut self, _path: &str, query: &Query) -> Result<Vec<Recalled>> {
        self.0.prompt(&query.context)
    }
    async fn update(&mut self, memory: &Memory) -> Result<()> {
        self.0.update(memory)
    }
    async fn erase(&mut self, memory: &Memory) -> Result<()> {
        self.0.erase(memory)
    }
    async fn erase_all_of(&mut self, context: &str) -> Result<()> {
        self.0.erase_all(context)
    }
    async fn advance_clock_by(&mut self, by: Duration) -> Result<()> {
        self.0.advance(by)
    }
    async fn maintain_now(&mut self) -> Result<()> {
        self.0.maintain()
    }
    fn parallel(&self) -> Result<Handle<Self>> {
        Ok(Handle::new(Self(self.0.clone())))
    }
    async fn close(self) -> Result<()> {
        self.0.close()
    }
    fn owner_parts() -> OwnerParts {
        setup(IS_FLAWED, INDEX).owner_parts()
    }
    fn read_paths() -> Vec<&'static str> {
        vec!["prompt"]
    }
}
