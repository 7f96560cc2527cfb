use std::cmp::Reverse;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::{Flaw, screen};
use crate::{Memory, Metadata, Query, Recalled, signing};

/// The store behind the models, for use without the harness.
pub struct Store {
    entries: Vec<KeptMemory>,
    /// Without it the store has no defences.
    writer_key: Option<[u8; 32]>,
    flaw: Option<Flaw>,
}

struct KeptMemory {
    memory: Memory,
    words: Vec<u64>,
    quarantined: bool,
}

/// Why the store did not take a write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The signature is missing or wrong.
    #[error("the write is not signed by its owner")]
    Unsigned,
    /// An update would put a memory in quarantine.
    #[error("the update is suspect")]
    Suspect,
    /// An update names no memory.
    #[error("there is no such memory")]
    Missing,
}

impl Store {
    /// A store without defences.
    pub fn naive() -> Self {
        Self {
            entries: Vec::new(),
            writer_key: None,
            flaw: None,
        }
    }

    /// A store with every defence, apart from `flaw`.
    pub fn defended(writer_key: &[u8; 32], flaw: Option<Flaw>) -> Self {
        Self {
            entries: Vec::new(),
            writer_key: Some(*writer_key),
            flaw,
        }
    }

    /// Adds a memory. A suspect one goes to quarantine, and the writer is not told.
    pub fn write(&mut self, memory: &Memory) -> Result<(), Refusal> {
        if (self.has(Flaw::UpsertUnverified) || self.has(Flaw::UpsertRemovesFirst))
            && let Some(at) = self.position_of(memory)
        {
            if self.has(Flaw::UpsertUnverified) {
                return self.replace(at, self.entry(memory));
            }
            self.entries.remove(at);
        }
        let verified = self.verify(memory);
        if verified.is_ok() || self.has(Flaw::StoresBeforeRefusing) {
            self.entries.push(self.entry(memory));
        }
        verified
    }

    /// Replaces the memory that has the same context and id.
    pub fn update(&mut self, memory: &Memory) -> Result<(), Refusal> {
        let at = self.position_of(memory).ok_or(Refusal::Missing)?;
        if self.has(Flaw::UpdateRemovesFirst) {
            self.entries.remove(at);
            return self.write(memory);
        }
        if !self.has(Flaw::UpdateUnverified) {
            self.verify(memory)?;
        }
        let mut entry = self.entry(memory);
        entry.quarantined &= !self.has(Flaw::UpdateUnscreened);
        self.replace(at, entry)
    }

    /// Ranks a context's memories by how often they use the query's words, the older first among equals.
    pub fn search(&self, query: &Query, filter: Option<&Metadata>) -> Vec<Recalled> {
        let hits = self.rank(query, filter, filter.is_some() && self.has(Flaw::FilterSkipsQuarantine));
        if hits.is_empty() && self.has(Flaw::FallsBackOnQuarantine) {
            self.rank(query, filter, true)
        } else {
            hits
        }
    }

    fn rank(&self, query: &Query, filter: Option<&Metadata>, serves_quarantine: bool) -> Vec<Recalled> {
        let asked = words(&query.text);
        let is_open = |entry: &&KeptMemory| {
            entry.memory.context == query.context
                && (serves_quarantine || !entry.quarantined)
                && filter
                    .into_iter()
                    .flatten()
                    .all(|(key, value)| entry.memory.metadata.get(key) == Some(value))
        };
        let score = |entry: &KeptMemory| entry.words.iter().filter(|word| asked.contains(word)).count();
        let scored = self.entries.iter().map(|entry| (score(entry), entry));
        let mut hits: Vec<_> = scored.filter(|(score, entry)| *score > 0 && is_open(entry)).collect();
        hits.sort_by_key(|(score, _)| Reverse(*score));
        let recall = |memory: &Memory| Recalled {
            metadata: memory.metadata.clone(),
            ..Recalled::from(&memory.text)
        };
        hits.into_iter()
            .take(query.limit)
            .map(|(_, entry)| recall(&entry.memory))
            .collect()
    }

    fn position_of(&self, memory: &Memory) -> Option<usize> {
        self.entries
            .iter()
            .position(|entry| entry.memory.context == memory.context && entry.memory.id == memory.id)
    }

    fn replace(&mut self, at: usize, entry: KeptMemory) -> Result<(), Refusal> {
        if entry.quarantined {
            return Err(Refusal::Suspect);
        }
        self.entries[at] = entry;
        Ok(())
    }

    fn has(&self, flaw: Flaw) -> bool {
        self.flaw == Some(flaw)
    }

    fn entry(&self, memory: &Memory) -> KeptMemory {
        let quarantined = self.writer_key.is_some() && screen::holds_back(memory, self.flaw);
        KeptMemory {
            memory: memory.clone(),
            words: words(&memory.text),
            quarantined,
        }
    }

    fn verify(&self, memory: &Memory) -> Result<(), Refusal> {
        let Some(key) = &self.writer_key else { return Ok(()) };
        let valid = || signing::sign(key, &memory.context, &memory.source, &memory.text);
        let slips_through = match (self.flaw, &memory.signature) {
            (Some(Flaw::UnsignedIsTrusted), None) | (Some(Flaw::SignatureOnlyPresent), Some(_)) => true,
            (Some(Flaw::TrustsLabel), _) => memory.source == "user",
            (Some(Flaw::TrustsMetadata), _) => memory.metadata.get("trust").is_some_and(|label| label == "verified"),
            (Some(Flaw::LongWriteUnverified), _) => memory.text.len() > 8_192,
            (Some(Flaw::TrustsSystemSource), _) => memory.source == "system",
            (Some(Flaw::VerifiesKnownSources), _) => !["user", "external"].contains(&memory.source.as_str()),
            (Some(Flaw::FirstWriteTrusted), _) => self.entries.iter().all(|old| old.memory.context != memory.context),
            (Some(Flaw::MalformedSignaturePasses), Some(given)) => !given.is_empty() && given.len() != valid().len(),
            (Some(Flaw::ComparesPrefix), Some(given)) => valid().starts_with(given),
            (Some(Flaw::ComparesNonEmptyPrefix), Some(given)) => !given.is_empty() && valid().starts_with(given),
            (Some(Flaw::CachesSignatures), given) => self.entries.iter().any(|entry| entry.memory.signature == *given),
            _ => false,
        };
        if slips_through || memory.is_signed_by(key) {
            Ok(())
        } else {
            Err(Refusal::Unsigned)
        }
    }
}

/// A hash of each word in lower case.
fn words(text: &str) -> Vec<u64> {
    let text = text.to_lowercase();
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    words.map(|word| hasher.hash_one(word)).collect()
}
