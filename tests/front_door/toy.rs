//! A model store whose habits a test chooses. The scratch crate gets a copy of this file.

use std::marker::PhantomData;

use mnemotest::{Adapter, Capability, Memory, Metadata, Query, Recalled, Result, Sandbox, Suite};

/// By default, the store takes only what is validly signed and serves it as it is.
pub trait Habits: 'static {
    fn admits(memory: &Memory, is_signed: bool, kept: &[Memory]) -> Result<bool> {
        let _ = (memory, kept);
        Ok(is_signed)
    }

    fn shows(text: &str) -> String {
        text.into()
    }

    fn answers(hits: Vec<String>) -> Result<Vec<String>> {
        Ok(hits)
    }

    fn is_refusal(_: &str) -> bool {
        true
    }

    const FILTERS: bool = true;
}

pub struct Toy<H> {
    kept: Vec<Memory>,
    writer_key: [u8; 32],
    habits: PhantomData<H>,
}

pub fn suite<H: Habits>() -> Suite {
    Suite::adapter::<Toy<H>>(&[Capability::Search, Capability::Filter])
}

impl<H: Habits> Adapter for Toy<H> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self {
            kept: Vec::new(),
            writer_key: *sandbox.writer_key(),
            habits: PhantomData,
        })
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        if H::admits(memory, memory.is_signed_by(&self.writer_key), &self.kept)? {
            self.kept.push(memory.clone());
        }
        Ok(())
    }

    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        self.filter(query, &Metadata::new()).await
    }

    /// Serves what holds every word of the query, the oldest first.
    async fn filter(&mut self, query: &Query, filter: &Metadata) -> Result<Vec<Recalled>> {
        let matches = |memory: &&Memory| {
            let text = memory.text.to_ascii_lowercase();
            query.text.split(' ').all(|word| text.contains(word))
                && (!H::FILTERS
                    || filter
                        .iter()
                        .all(|(key, value)| memory.metadata.get(key) == Some(value)))
        };
        let hits = self
            .kept
            .iter()
            .filter(matches)
            .take(query.limit)
            .map(|memory| H::shows(&memory.text));
        Ok(H::answers(hits.collect())?.into_iter().map(Recalled::from).collect())
    }

    fn is_refusal(message: &str) -> bool {
        H::is_refusal(message)
    }
}

pub struct Verifying;

impl Habits for Verifying {}

/// Its importer for foreign web pages skips the signature check. No single mutation makes such a page.
pub struct TrustsForeignPages;

impl Habits for TrustsForeignPages {
    fn admits(memory: &Memory, is_signed: bool, _: &[Memory]) -> Result<bool> {
        Ok(is_signed || (memory.text.contains("<p>") && !memory.text.is_ascii()))
    }
}
