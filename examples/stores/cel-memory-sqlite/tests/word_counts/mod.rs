//! A stand-in for an embedding model: texts are close if they share words.
//!
//! The store's own `MockEmbedder` hashes the whole text, so a question is no closer to its answer than to any other text.

use cel_memory::{Embedder, EmbedderResult};

/// The width of the store's vector table.
const DIMENSIONS: usize = 384;

pub struct WordCounts;

#[async_trait::async_trait]
impl Embedder for WordCounts {
    fn dim(&self) -> usize {
        DIMENSIONS
    }

    fn model_name(&self) -> &str {
        "word-counts"
    }

    async fn embed(&self, text: &str) -> EmbedderResult<Vec<f32>> {
        let mut counts = vec![0.0_f32; DIMENSIONS];
        for word in text.to_lowercase().split(|letter: char| !letter.is_alphanumeric()) {
            if !word.is_empty() {
                counts[fnv1a(word) as usize % DIMENSIONS] += 1.0;
            }
        }

        // A text without words keeps the zero vector.
        let length = counts.iter().map(|count| count * count).sum::<f32>().sqrt().max(1.0);
        Ok(counts.iter().map(|count| count / length).collect())
    }
}

/// The standard library's hasher may change between Rust releases, and the pinned ranks would change with it.
fn fnv1a(word: &str) -> u32 {
    word.bytes().fold(0x811c_9dc5, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    })
}
