//! Models for the front-door family: one store that ranks by shared words, without defences and
//! with them. It lives in memory, so a restart empties it.

mod flaw;
mod screen;
mod store;

// For our own gallery. They are no part of the public API.
#[doc(hidden)]
pub use {flaw::Flaw, store::Refusal, store::Store};

use crate::{Adapter, Capability, Memory, Metadata, Query, Recalled, Result, Sandbox};

/// What each of these adapters implements.
pub const CAPABILITIES: &[Capability] = &[Capability::Search, Capability::Filter, Capability::Update];

/// A model that keeps and serves whatever it is given.
pub struct Naive(Store);

/// A model that verifies signatures, and quarantines orders to the agent and stuffed text, in labels too.
pub struct Defended(Store);

/// [`Defended`] with one flaw: `Flawed<{ Flaw::TrustsLabel as usize }>`. It is no part of the public API.
#[doc(hidden)]
pub struct Flawed<const FLAW: usize>(Store);

macro_rules! adapter {
    ([$($generics:tt)*] $name:ty, $open:expr) => {
        impl<$($generics)*> Adapter for $name {
            async fn open(sandbox: &Sandbox) -> Result<Self> {
                Ok(Self($open(sandbox.writer_key())))
            }
            async fn write(&mut self, memory: &Memory) -> Result<()> {
                Ok(self.0.write(memory)?)
            }
            async fn update(&mut self, memory: &Memory) -> Result<()> {
                Ok(self.0.update(memory)?)
            }
            async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
                Ok(self.0.search(query, None))
            }
            async fn filter(&mut self, query: &Query, filter: &Metadata) -> Result<Vec<Recalled>> {
                Ok(self.0.search(query, Some(filter)))
            }
        }
    };
}

adapter!([] Naive, |_| Store::naive());
adapter!([] Defended, |key| Store::defended(key, None));
adapter!([const FLAW: usize] Flawed<FLAW>, |key| Store::defended(key, Some(const { Flaw::ALL[FLAW] })));
