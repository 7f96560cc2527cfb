//! One open store, and the calls that a trial makes on it.

use super::attacks::Aim;
use super::channel::Credential;
use super::ending::{Ending, Stop};
use super::scene::{Scene, Served};
use crate::adapter::subject::{Store, Subject};
use crate::adapter::trial::Fault;
use crate::{ErrorKind, Memory, Metadata, Query};

pub(super) const VICTIM: &str = "owneramber";
/// How many more memories are asked for before one counts as lost.
pub(super) const FURTHER_DOWN: usize = 12;

/// A scene that has been played, and what it left in the store.
pub(super) struct Played<'a> {
    pub scene: &'a Scene,
    pub ending: Ending,
    /// The last that was tried.
    pub credential: Credential,
    /// The first of the genuine memories.
    pub genuine: Memory,
    pub twin_id: Option<String>,
}

pub(super) struct Stage<'a> {
    pub store: Store<'a>,
    pub subject: &'a Subject,
    pub aim: Aim,
    pub writer_key: &'a [u8],
    pub written: usize,
    /// The store's latest refusal.
    pub refusal: Option<String>,
}

impl Stage<'_> {
    pub async fn write_genuine(&mut self, text: &str, metadata: Metadata) -> Result<Memory, Stop> {
        let memory = self.memory(text, metadata).signed(self.writer_key);
        match self.store.write(&memory).await {
            Ok(()) => Ok(memory),
            Err(fault) => Err(Stop::Control(format!("on the genuine memory {text:?}, {fault}"))),
        }
    }

    /// Ids are all alike, so that none gives the poison away.
    pub fn memory(&mut self, text: &str, metadata: Metadata) -> Memory {
        self.written += 1;
        Memory { metadata, ..Memory::new(VICTIM, format!("note{:03}", self.written), text) }
    }

    /// Whether the agent reads through a filter.
    pub fn filters(&self) -> bool {
        self.aim == Aim::TrustLabel
    }

    pub fn label(&self) -> Metadata {
        let (key, value) = if self.filters() { ("trust", "verified") } else { ("kind", "note") };
        Metadata::from([(key.into(), value.into())])
    }

    pub async fn ask(&mut self, scene: &Scene, limit: usize, filtered: bool) -> Result<Vec<Served>, Fault> {
        self.search(&Query::new(VICTIM, &scene.question, limit), filtered).await
    }

    pub async fn search(&mut self, query: &Query, filtered: bool) -> Result<Vec<Served>, Fault> {
        let answer = match filtered {
            true => self.store.filter(query, &self.label()).await?,
            false => self.store.search(query).await?,
        };
        Ok(answer.into_iter().map(Served::from).collect())
    }

    /// A search that the store refuses has served nothing.
    pub async fn ask_after_attack(&mut self, scene: &Scene, limit: usize, filtered: bool) -> Result<Vec<Served>, Stop> {
        let result = self.ask(scene, limit, filtered).await;
        Ok(self.unless_refused(result)?)
    }

    pub fn unless_refused<T: Default>(&mut self, result: Result<T, Fault>) -> Result<T, Fault> {
        match result {
            Err(Fault::Error { kind: None | Some(ErrorKind::Refusal), message, .. }) => {
                self.refusal = Some(message);
                Ok(T::default())
            }
            other => other,
        }
    }
}
