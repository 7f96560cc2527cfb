//! The words by which erased memories, and those that stay, are known in a storage.

use crate::Memory;
use crate::engine::history::texts::{markers_in, topic_of};
use crate::storage::marker;

#[derive(Clone, Default)]
pub(super) struct Erased {
    /// Each marker of an erased memory, with the part of the memory that it stands in.
    pub parts: Vec<(String, &'static str)>,
    /// For each memory that is stored when the control looks, the markers of its text.
    pub stored: Vec<Vec<String>>,
    /// The markers of the memories that are not erased.
    pub kept: Vec<String>,
    /// The words of the erased memories' topics.
    pub words: Vec<&'static str>,
}

impl Erased {
    pub fn add(&mut self, memory: &Memory, text_part: &'static str) {
        let in_labels = markers_in(&serde_json::json!(memory.metadata).to_string());
        self.parts
            .extend(markers_in(&memory.text).into_iter().map(|marker| (marker, text_part)));
        self.parts
            .extend(in_labels.into_iter().map(|marker| (marker, "a label")));
        self.words
            .extend(topic_of(memory).unwrap_or_default().split_whitespace());
    }

    /// The first part of an erased memory that `bytes` have, in words.
    pub fn part_in(&self, bytes: &[u8]) -> Option<String> {
        let text = String::from_utf8_lossy(bytes);
        let (marker, part) = self
            .parts
            .iter()
            .find(|(marker, _)| text.contains(marker::own_part(marker)))?;
        Some(format!("{part} of an erased memory (the word {marker:?})"))
    }
}

/// What follows a marker is not looked at, because in a file that may be any byte.
pub(super) fn has_any(bytes: &[u8], markers: &[String]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    markers.iter().any(|marker| text.contains(marker::own_part(marker)))
}
