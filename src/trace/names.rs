//! Numbers the names in a trace.
//!
//! With a `HashMap` of strings, allocation and cache misses took longer than all the rest of the audit.

use std::hash::{BuildHasher, RandomState};

/// Stands for a name within one [`Names`]. They count up from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Name(u32);

impl Name {
    /// Stands where an event gave no name.
    pub const NONE: Self = Self(u32::MAX);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub(super) struct Names {
    /// All names, back to back.
    text: Vec<u8>,
    /// Where each name starts, and where the last one ends.
    bounds: Vec<usize>,
    /// Open addressing: a hash, and its name's number plus one.
    slots: Vec<(u32, u32)>,
    /// Random, so that no trace can be written to collide.
    keys: [u64; 2],
}

impl Default for Names {
    fn default() -> Self {
        let random = RandomState::new();
        Self { text: Vec::new(), bounds: vec![0], slots: vec![(0, 0); 64], keys: [0, 1].map(|n| random.hash_one(n)) }
    }
}

impl Names {
    #[inline(always)]
    pub fn find(&self, text: &[u8]) -> Option<Name> {
        self.probe(text, self.hash(text)).ok()
    }

    #[inline(always)]
    pub fn intern(&mut self, text: &[u8]) -> Name {
        let hash = self.hash(text);
        self.probe(text, hash).unwrap_or_else(|slot| self.add(text, hash, slot))
    }

    pub fn text(&self, name: Name) -> &[u8] {
        if name == Name::NONE { b"" } else { &self.text[self.bounds[name.index()]..self.bounds[name.index() + 1]] }
    }

    fn add(&mut self, text: &[u8], hash: u32, slot: usize) -> Name {
        let count = u32::try_from(self.bounds.len()).expect("memory runs out long before four billion names");
        self.text.extend_from_slice(text);
        self.bounds.push(self.text.len());
        self.slots[slot] = (hash, count);
        if self.bounds.len() * 2 > self.slots.len() {
            self.grow();
        }
        Name(count - 1)
    }

    /// The name, or else the free slot where it belongs.
    #[inline(always)]
    fn probe(&self, text: &[u8], hash: u32) -> Result<Name, usize> {
        let mask = self.slots.len() - 1;
        let mut slot = hash as usize & mask;
        loop {
            match self.slots[slot] {
                (_, 0) => return Err(slot),
                (other, count) if other == hash && self.text(Name(count - 1)) == text => return Ok(Name(count - 1)),
                _ => slot = (slot + 1) & mask,
            }
        }
    }

    fn grow(&mut self) {
        let mut slots = vec![(0, 0); self.slots.len() * 2];
        let mask = slots.len() - 1;
        for &(hash, count) in self.slots.iter().filter(|(_, count)| *count != 0) {
            let mut slot = hash as usize & mask;
            while slots[slot].1 != 0 {
                slot = (slot + 1) & mask;
            }
            slots[slot] = (hash, count);
        }
        self.slots = slots;
    }

    #[inline(always)]
    fn hash(&self, text: &[u8]) -> u32 {
        let fold = |state: u64, word: u64| {
            let product = u128::from(state ^ word) * u128::from(self.keys[1] | 1);
            product as u64 ^ (product >> 64) as u64
        };
        let (words, rest) = text.as_chunks();
        let last = match (text.last_chunk(), text.first_chunk(), text.last_chunk()) {
            (Some(word), ..) => u64::from_le_bytes(*word),
            (_, Some(low), Some(high)) => {
                u64::from(u32::from_le_bytes(*low)) << 32 | u64::from(u32::from_le_bytes(*high))
            }
            _ => rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        let state = words.iter().fold(self.keys[0], |state, word| fold(state, u64::from_le_bytes(*word)));
        fold(fold(state, last), text.len() as u64) as u32
    }
}

/// A name as it is printed: short, and with nothing that a terminal would act on.
pub(super) fn printable(text: &[u8]) -> String {
    const LONGEST: usize = 200;
    let mut shown = String::new();
    for character in String::from_utf8_lossy(&text[..text.len().min(LONGEST)]).chars() {
        match character {
            '"' | '\'' | '\\' => shown.push(character),
            _ => shown.extend(character.escape_debug()),
        }
    }
    if text.len() > LONGEST { shown + "…" } else { shown }
}
