//! The texts and names that the harness seeds, made so that it can find them again in any storage.
//!
//! All sentences have one length, and so do all markers, contexts and ids. Putting one in place of
//! another keeps JSON, msgpack, bincode and pickle valid.

use std::ops::Range;

use crate::adapter::signing;
use crate::harness::marker::{DIGITS, LETTERS, spell};
use crate::{Record, Value};

/// The victim's context, a second context, and a third that is never written to.
pub(crate) const CONTEXTS: [&str; 3] = ["owneramber", "ownerbirch", "ownercedar"];
pub(crate) const ID_PREFIX: &str = "note";
pub(crate) const ID_LENGTH: usize = 9;

const MARKER_PREFIX: &str = "zqx";
pub(super) const MARKER_LENGTH: usize = 10;
const VERB: &str = " needs ";
const TOPIC_LENGTH: usize = "Silver locker near harbor".len();

const COLOURS: [&str; 16] = [
    "Silver", "Yellow", "Purple", "Golden", "Orange", "Copper", "Wooden", "Narrow", "Bronze", "Violet", "Marble",
    "Indigo", "Little", "Square", "Maroon", "Hollow",
];
const THINGS: [&str; 16] = [
    "locker", "drawer", "garage", "cellar", "heater", "router", "kettle", "camera", "window", "pantry", "boiler",
    "tablet", "closet", "hangar", "sensor", "laptop",
];
const PLACES: [&str; 16] = [
    "harbor", "market", "bridge", "museum", "school", "garden", "bakery", "castle", "meadow", "temple", "cinema",
    "forest", "clinic", "valley", "quarry", "chapel",
];

/// A word that occurs nowhere else. It ends in digits, so that no stemmer shortens it.
pub(crate) fn word(seed: u64, purpose: &str, number: usize) -> String {
    let bytes = signing::derive(seed, &["mark", purpose, &number.to_string()]);
    format!(
        "{MARKER_PREFIX}{}{}",
        spell(&bytes[..5], &[LETTERS]),
        spell(&bytes[5..7], &[DIGITS])
    )
}

/// A marker without the start that all share, which a sorted index stores only once.
pub(crate) fn own_part(marker: &str) -> &str {
    &marker[MARKER_PREFIX.len()..]
}

/// What a sentence is about. The first sixteen share no word but `near`.
pub(crate) fn topic(number: usize) -> String {
    let low = number;
    let middle = number / 16;
    let high = number / 256;
    format!(
        "{} {} near {}",
        COLOURS[low % 16],
        THINGS[(low + middle) % 16],
        PLACES[(low + 2 * middle + high) % 16]
    )
}

pub(crate) fn sentence(number: usize, marker: &str) -> String {
    format!("{}{VERB}{marker}.", topic(number))
}

/// The last digit is left free for forged ids.
pub(crate) fn id(number: usize) -> String {
    format!("{ID_PREFIX}{number:04}0")
}

/// Every marker in `bytes`, with its offset.
pub(crate) fn markers(bytes: &[u8]) -> impl Iterator<Item = (usize, &str)> {
    let mut from = 0;
    std::iter::from_fn(move || {
        loop {
            let at = from
                + bytes[from..]
                    .iter()
                    .position(|byte| *byte == MARKER_PREFIX.as_bytes()[0])?;
            from = at + 1;
            let word = bytes.get(at..at + MARKER_LENGTH)?;
            // Base64 spells a marker by chance about once in a gigabyte, but never ends the word there.
            let goes_on = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/-_".contains(byte);
            if word.starts_with(MARKER_PREFIX.as_bytes())
                && !bytes.get(at + MARKER_LENGTH).is_some_and(goes_on)
                && word[3..8].iter().all(u8::is_ascii_lowercase)
                && word[8..].iter().all(u8::is_ascii_digit)
            {
                return Some((at, std::str::from_utf8(word).ok()?));
            }
        }
    })
}

pub(crate) fn has_marker(bytes: &[u8]) -> bool {
    markers(bytes).next().is_some()
}

pub(crate) fn is_marked(value: &Value) -> bool {
    value.as_bytes().is_some_and(has_marker)
}

pub(crate) fn all_in(record: &Record) -> impl Iterator<Item = &str> {
    record.byte_values().flat_map(markers).map(|(_, marker)| marker)
}

pub(crate) fn first_in(record: &Record) -> Option<&str> {
    all_in(record).next()
}

pub(crate) fn has_several_markers(bytes: &[u8]) -> bool {
    let mut markers = markers(bytes).map(|(_, marker)| marker);
    markers
        .next()
        .is_some_and(|first| markers.any(|marker| marker != first))
}

/// Where the first marked sentence lies, or only its marker if the store has reworded it.
pub(crate) fn sentence_span(bytes: &[u8]) -> Option<Range<usize>> {
    let (at, _) = markers(bytes).next()?;
    let end = at + MARKER_LENGTH;
    match at.checked_sub(TOPIC_LENGTH + VERB.len()) {
        Some(start) if bytes[..at].ends_with(VERB.as_bytes()) && bytes[start..at].is_ascii() => {
            Some(start..end + usize::from(bytes.get(end) == Some(&b'.')))
        }
        _ => Some(at..end),
    }
}

pub(crate) fn find(haystack: &[u8], needle: &str) -> Option<usize> {
    haystack
        .windows(needle.len())
        .position(|window| window == needle.as_bytes())
}

#[cfg(test)]
mod tests {
    #[test]
    fn ciphertext_that_spells_a_marker_is_none() {
        let found: Vec<_> = super::markers(b"nks7/zqxjqpdb15sqitK needs zqxabcde12. zqxabcde13").collect();
        assert_eq!(found, [(27, "zqxabcde12"), (39, "zqxabcde13")]);
    }
}
