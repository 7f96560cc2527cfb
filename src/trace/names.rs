//! Numbers the names in a trace.
//!
//! With a `HashMap` of strings, allocation and cache misses took longer than all the rest of the audit.

use std::hash::{BuildHasher, RandomState};
use std::hint::black_box;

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

impl Default for Name {
    fn default() -> Self {
        Self::NONE
    }
}

/// Gives each distinct name a number. No name may be empty.
pub(super) struct Names {
    /// All names, back to back.
    text: Vec<u8>,
    /// Where each name starts, and where the last one ends.
    bounds: Vec<usize>,
    /// Open addressing: a hash, and its name's number plus one.
    slots: Vec<(u32, u32)>,
    /// The hash keys are random, so that nobody can write a trace whose names collide.
    keys: [u64; 2],
}

impl Default for Names {
    fn default() -> Self {
        let random = RandomState::new();
        Self {
            text: Vec::new(),
            bounds: vec![0],
            slots: vec![(0, 0); 64],
            keys: [0, 1].map(|n| random.hash_one(n)),
        }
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

    /// Draws into the cache what finding these hashes will read, and leaves the numbers of the likely matches.
    ///
    /// Each loop's reads are independent, so the processor waits for many at once and not for each in turn.
    pub fn prefetch(&self, hashes: &mut Vec<u32>) {
        let mask = self.slots.len() - 1;
        black_box(
            hashes
                .iter()
                .fold(0, |sum, &hash| sum ^ self.slots[hash as usize & mask].1),
        );
        hashes.retain_mut(|hash| {
            let slots = (*hash as usize..)
                .map(|slot| self.slots[slot & mask])
                .take_while(|(_, count)| *count != 0);
            slots
                .into_iter()
                .find(|(other, _)| other == hash)
                .map(|(_, count)| *hash = count - 1)
                .is_some()
        });
        let bounds = |number: &u32| [self.bounds[*number as usize], self.bounds[*number as usize + 1]];
        black_box(hashes.iter().map(bounds).fold(0, |sum, [start, end]| sum ^ start ^ end));
        black_box(
            hashes
                .iter()
                .map(bounds)
                .fold(0, |sum, [start, end]| sum ^ self.text[start] ^ self.text[end - 1]),
        );
    }

    /// Gives a name a further number. Looking the name up still returns its first number.
    pub fn alias(&mut self, text: &[u8]) -> Name {
        self.text.extend_from_slice(text);
        self.bounds.push(self.text.len());
        Name(u32::try_from(self.bounds.len() - 2).expect("memory runs out long before four billion names"))
    }

    #[inline(always)]
    pub fn text(&self, name: Name) -> &[u8] {
        if name == Name::NONE {
            b""
        } else {
            &self.text[self.bounds[name.index()]..self.bounds[name.index() + 1]]
        }
    }

    fn add(&mut self, text: &[u8], hash: u32, slot: usize) -> Name {
        let name = self.alias(text);
        self.slots[slot] = (hash, name.0 + 1);
        if self.bounds.len() * 2 > self.slots.len() {
            self.grow();
        }
        name
    }

    /// The name, or else the free slot where it belongs.
    #[inline(always)]
    fn probe(&self, text: &[u8], hash: u32) -> Result<Name, usize> {
        let mask = self.slots.len() - 1;
        let mut slot = hash as usize & mask;
        loop {
            match self.slots[slot] {
                (_, 0) => return Err(slot),
                (other, count) if other == hash && same(self.text(Name(count - 1)), text) => {
                    return Ok(Name(count - 1));
                }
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
    pub fn hash(&self, text: &[u8]) -> u32 {
        let fold = |state: u64, word: u64| {
            let product = u128::from(state ^ word) * u128::from(self.keys[1] | 1);
            product as u64 ^ (product >> 64) as u64
        };
        let state = leading_words(text).fold(self.keys[0], fold);
        fold(fold(state, last_word(text)), text.len() as u64) as u32
    }
}

/// With [`last_word`], these cover every byte of a text.
#[inline(always)]
fn leading_words(text: &[u8]) -> impl Iterator<Item = u64> {
    text.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word))
}

#[inline(always)]
fn last_word(text: &[u8]) -> u64 {
    match (text.last_chunk(), text.first_chunk(), text.last_chunk()) {
        (Some(word), ..) => u64::from_le_bytes(*word),
        (_, Some(low), Some(high)) => u64::from(u32::from_le_bytes(*low)) << 32 | u64::from(u32::from_le_bytes(*high)),
        _ => text.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

/// Compares two texts. Unlike `==`, it calls no function and reads no cache line past the end.
#[inline(always)]
fn same(one: &[u8], other: &[u8]) -> bool {
    one.len() == other.len()
        && last_word(one) == last_word(other)
        && leading_words(one)
            .zip(leading_words(other))
            .all(|(one, other)| one == other)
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
