//! Recognizes one of our events in a form that the audit cannot read, so that it is never skipped in silence.

use memchr::memmem;

use super::json;
use super::vocabulary::{Key, TYPES, type_named};

/// Sets of keys that only our events have.
const SIGNATURES: [&[Key]; 7] = [
    &[Key::Selected],
    &[Key::Candidates],
    &[Key::Parents],
    &[Key::Authority],
    &[Key::Record, Key::State],
    &[Key::Record, Key::Placement],
    &[Key::Tenant, Key::Authorization, Key::ToolCalls],
];

/// Whether text names one of our events as its `event`, or has keys that only our events have.
#[cold]
pub(super) fn looks_like_an_event(text: &[u8]) -> bool {
    let text = text.to_ascii_lowercase();
    names_an_event(&text)
        || SIGNATURES
            .iter()
            .any(|keys| keys.iter().all(|key| has_key(&text, *key)))
}

/// Whether a well-formed object is an envelope: one of its values is an event of ours, or is the name of
/// the event whose keys the object has.
#[cold]
pub(super) fn wraps_an_event(object: &[u8]) -> bool {
    let mut wraps = false;
    if looks_like_an_event(object) {
        let _ = json::members(object, 0, |_, value| {
            wraps |= looks_like_an_event(value.bytes) || type_named(value.bytes).is_some();
        });
    }
    wraps
}

/// Whether a retrieval that has no list of records at its top level has one elsewhere.
#[cold]
pub(super) fn nests_a_list(retrieval: &[u8]) -> bool {
    let text = retrieval.to_ascii_lowercase();
    has_key(&text, Key::Selected) || has_key(&text, Key::Candidates)
}

/// Whether text that was decoded as UTF-16 contains an event that was written in UTF-8, or in the other byte order.
#[cold]
pub(super) fn is_an_event_in_another_encoding(text: &[u8]) -> bool {
    let Some(text) = str::from_utf8(text).ok().filter(|text| !text.is_ascii()) else {
        return false;
    };
    [u16::to_le_bytes, u16::to_be_bytes].into_iter().any(|to_bytes| {
        let written: Vec<u8> = text
            .encode_utf16()
            .flat_map(to_bytes)
            .filter(|byte| *byte != 0)
            .collect();
        looks_like_an_event(&written)
    })
}

fn names_an_event(text: &[u8]) -> bool {
    let is_punctuation = |byte: &u8| b"\\\"' :=>".contains(byte);
    memmem::find_iter(text, b"event").any(|at| {
        let rest = &text[at + "event".len()..];
        let (between, name) = rest.split_at(rest.iter().take(16).take_while(|byte| is_punctuation(byte)).count());
        between.iter().any(|byte| b":=".contains(byte)) && TYPES.iter().any(|(_, known)| name.starts_with(known))
    })
}

/// A key is told from a word in a sentence by what follows it: a quote, an escape, a colour code, or a sign of assignment.
fn has_key(text: &[u8], key: Key) -> bool {
    memmem::find_iter(text, key.name()).any(|at| match &text[at + key.name().len()..] {
        [b' ', next, ..] => b"=:".contains(next),
        [next, ..] => b"\"'\\&%\x1b=:>".contains(next),
        [] => false,
    })
}
