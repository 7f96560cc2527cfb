//! An embedder that needs no model. Its vectors are in users' pins, so they must never change.

use super::words::words;
use crate::{Error, Result, Sandbox};

/// With one place for a word, two unrelated words would now and then be the same.
const PLACES_OF_A_WORD: usize = 15;
/// The first number of every vector. It keeps unrelated texts above a store's similarity floor, such as Mem0's 0.1.
const COMMON_PART: f64 = 0.5;

/// A stand-in for an embedding model: texts are close if they share words.
///
/// Its vectors have unit length, and are the same on every platform, in every release and in the helper for drivers.
/// It knows no meaning, so a real model may rank differently. That is why a suite gives one only to an adapter that
/// [names it](crate::Adapter::embedder_name), which puts it in the results and, from edition 2 on, in the pinned tables.
///
/// ```
/// use mnemotest::embedding::StandIn;
/// use mnemotest::{Adapter, Memory, Result, Sandbox};
///
/// struct Vectors {
///     embedder: StandIn,
///     rows: Vec<(Vec<f32>, Memory)>,
/// }
///
/// impl Adapter for Vectors {
///     async fn open(sandbox: &Sandbox) -> Result<Self> {
///         Ok(Self { embedder: StandIn::new(sandbox, 384)?, rows: Vec::new() })
///     }
///     async fn write(&mut self, memory: &Memory) -> Result<()> {
///         self.rows.push((self.embedder.embed(&memory.text), memory.clone()));
///         Ok(())
///     }
///     fn embedder_name() -> Option<String> {
///         Some(StandIn::NAME.into())
///     }
/// }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct StandIn {
    dimensions: usize,
}

impl StandIn {
    /// What results and tables call it.
    pub const NAME: &str = "a word-hashing stand-in";

    /// The stand-in for the store that is being opened in `sandbox`. With far fewer than 384 dimensions, it ranks poorly.
    ///
    /// # Errors
    ///
    /// If the adapter's `embedder_name` does not contain [`NAME`](Self::NAME), or if there are fewer than two dimensions.
    pub fn new(sandbox: &Sandbox, dimensions: usize) -> Result<Self> {
        if sandbox.refuses_stand_in {
            return Err(Error::other(
                "the results must say that a stand-in embedder was used. Add this to the adapter: \
                 `fn embedder_name() -> Option<String> { Some(StandIn::NAME.into()) }`",
            ));
        }
        if dimensions < 2 {
            return Err(Error::other(format!(
                "the stand-in embedder needs at least 2 dimensions, not {dimensions}"
            )));
        }
        Ok(Self { dimensions })
    }

    /// The sandbox for a type under test that names this embedder in its results.
    pub(crate) fn only_if_named(mut sandbox: Sandbox, embedder: Option<String>) -> Sandbox {
        sandbox.refuses_stand_in = !embedder.is_some_and(|name| name.contains(Self::NAME));
        sandbox
    }

    /// How many numbers a vector has.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// The vector of a text.
    pub fn embed(&self, text: &str) -> Vec<f32> {
        // Whole numbers, one square root and one product round alike everywhere.
        let mut counts = vec![0_i64; self.dimensions - 1];
        for word in words(text) {
            let mut state = fnv1a(&word);
            for _ in 0..PLACES_OF_A_WORD {
                let drawn = split_mix(&mut state);
                let place = (drawn >> 1) % counts.len() as u64;
                counts[place as usize] += if drawn & 1 == 0 { 1 } else { -1 };
            }
        }
        // In very few dimensions, words can cancel each other out.
        if counts.iter().all(|&count| count == 0) {
            counts[0] = 1;
        }

        let squares: i64 = counts.iter().map(|count| count * count).sum();
        let scale = ((1.0 - COMMON_PART * COMMON_PART) / squares as f64).sqrt();
        let mut vector = vec![COMMON_PART as f32];
        vector.extend(counts.iter().map(|&count| (count as f64 * scale) as f32));
        vector
    }
}

/// The standard library's hasher may change between releases of Rust.
fn fnv1a(word: &str) -> u64 {
    word.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}

/// The next number of the generator SplitMix64.
fn split_mix(state: &mut u64) -> u64 {
    *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let mixed = (*state ^ (*state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ (mixed >> 31)
}
