//! BLAKE2b-256, the one primitive of the format.
//!
//! Python's standard library has it too, and without SHA instructions it is several times as fast as SHA-256.

use std::hint::black_box;

use blake2b_simd::{Params, State};
use zeroize::Zeroizing;

pub(crate) type Tag = [u8; 32];

pub(crate) fn hash(parts: &[&[u8]]) -> Tag {
    // With an empty key, BLAKE2 is the plain hash.
    let mut mac = Mac::new(&[]);
    for part in parts {
        mac.update(part);
    }
    mac.tag()
}

/// A key that is wiped when it is dropped. It is on the heap, so that moving it leaves no copy.
#[derive(Clone)]
pub(crate) struct Key(Box<Zeroizing<Tag>>);

impl Key {
    pub fn derived_by(mac: &Mac) -> Self {
        Self(Box::new(Zeroizing::new(mac.tag())))
    }

    pub fn mac(&self) -> Mac {
        Mac::new(&self.0[..])
    }
}

/// The keyed hash of some bytes, as they come in.
pub(crate) struct Mac(State);

impl Mac {
    /// The key has at most 64 bytes.
    pub fn new(key: &[u8]) -> Self {
        let mut params = Params::new();
        let state = params.hash_length(size_of::<Tag>()).key(key).to_state();
        black_box(params.key(&[]));
        Self(state)
    }

    pub fn update(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    /// Adds the bytes with their length in front.
    pub fn update_sized(&mut self, bytes: &[u8]) {
        self.update(&(bytes.len() as u64).to_be_bytes());
        self.update(bytes);
    }

    pub fn tag(&self) -> Tag {
        let mut tag = Tag::default();
        tag.copy_from_slice(self.0.finalize().as_bytes());
        tag
    }

    /// Compares in constant time, as `blake2b_simd::Hash` does.
    pub fn has_tag(&self, tag: &Tag) -> bool {
        self.0.finalize() == tag[..]
    }
}

impl Drop for Mac {
    fn drop(&mut self) {
        // The state depends on the key, and has no way to be wiped but this. `black_box` keeps the write.
        self.0 = State::new();
        black_box(&self.0);
    }
}
