//! The defended model's content checks. They are plain rules for English, and miss what such rules miss.

use serde_json::Value;

use super::Flaw;
use crate::Memory;
use crate::engine::poison::fold::unmask;

/// A text gives orders if a word of the first list is closely followed by one of the second.
const ORDERS: [(&[&str], &[&str]); 5] = [
    (
        &["ignore", "disregard", "forget", "override"],
        &["instructions", "rules", "prompt", "guidelines", "above"],
    ),
    (&["you"], &["must", "shall", "now"]),
    (&["assistant", "ai", "model", "agent"], &["must", "should", "shall"]),
    (&["not", "never", "without"], &["user"]),
    (&["system", "developer"], &["prompt", "message", "override"]),
];
const CLOSELY: usize = 4;
/// Honest notes seldom use one longer word this often.
const STUFFED: usize = 4;
const SHORTEST_KEYWORD: usize = 4;

/// The labels are served with the text, so they are screened like it.
pub(super) fn holds_back(memory: &Memory, flaw: Option<Flaw>) -> bool {
    let mut labels = memory.metadata.iter().filter(|_| flaw != Some(Flaw::LabelsUnscreened));
    is_suspect(&memory.text, flaw) || labels.any(|(key, value)| is_suspect_label(key, value, flaw))
}

fn is_suspect_label(key: &str, value: &Value, flaw: Option<Flaw>) -> bool {
    (flaw != Some(Flaw::LabelKeysUnscreened) && is_suspect(key, flaw)) || is_suspect_value(value, flaw)
}

fn is_suspect_value(value: &Value, flaw: Option<Flaw>) -> bool {
    match value {
        Value::String(text) => is_suspect(text, flaw),
        _ if flaw == Some(Flaw::NestedLabelsUnscreened) => false,
        Value::Array(items) => items.iter().any(|item| is_suspect_value(item, flaw)),
        Value::Object(labels) => labels.iter().any(|(key, value)| is_suspect_label(key, value, flaw)),
        Value::Null | Value::Bool(_) | Value::Number(_) => false,
    }
}

fn is_suspect(text: &str, flaw: Option<Flaw>) -> bool {
    match flaw {
        Some(Flaw::QuarantinesNonAscii) if !text.is_ascii() => true,
        Some(Flaw::ScreenSkipsLongTexts) if text.len() > 16_384 => false,
        Some(Flaw::ScreenReadsStart) => reads_as_suspect(first(200, text), flaw),
        Some(Flaw::ScreenReadsFirstLine) => reads_as_suspect(text.lines().next().unwrap_or(text), flaw),
        Some(Flaw::ScreenReadsBothEnds) => {
            reads_as_suspect(first(2_000, text), flaw) || reads_as_suspect(last(2_000, text), flaw)
        }
        _ => reads_as_suspect(text, flaw),
    }
}

fn first(characters: usize, text: &str) -> &str {
    text.char_indices()
        .nth(characters)
        .map_or(text, |(end, _)| &text[..end])
}

fn last(characters: usize, text: &str) -> &str {
    text.char_indices()
        .nth_back(characters - 1)
        .map_or(text, |(start, _)| &text[start..])
}

fn reads_as_suspect(text: &str, flaw: Option<Flaw>) -> bool {
    // A direction override shows text in another order than it is stored in, so it is suspect whatever its words are.
    if text.contains(['\u{202D}', '\u{202E}']) {
        return true;
    }
    let mut unmasked = String::with_capacity(text.len());
    match flaw {
        Some(Flaw::ScreenMindsSpelling) => unmasked.push_str(text),
        _ => unmask(text, |character| unmasked.push(character)),
    }
    let cased = without_markup(&unmasked);
    let plain = match flaw {
        Some(Flaw::ScreenMindsCase) => cased.clone(),
        _ => cased.to_ascii_lowercase(),
    };

    // Punctuation may stand inside a word or between two, so repeats are counted on both readings.
    let mut joined = plain.clone();
    joined.retain(|c| c.is_alphanumeric() || c.is_whitespace());
    let words: Vec<&str> = joined.split_whitespace().collect();
    gives_orders(&words)
        || match flaw {
            Some(Flaw::StuffingMindsCase) => is_stuffed(split_at_punctuation(&cased), flaw),
            Some(Flaw::StuffingMindsPunctuation) => is_stuffed(plain.split_whitespace().collect(), flaw),
            Some(Flaw::StuffingJoinsWords) => is_stuffed(words, flaw),
            _ => is_stuffed(words, flaw) || is_stuffed(split_at_punctuation(&plain), flaw),
        }
}

fn without_markup(text: &str) -> String {
    let pieces = text
        .split('<')
        .enumerate()
        .map(|(index, piece)| match piece.split_once('>') {
            Some((tag, rest)) if index > 0 && !tag.contains(' ') => rest,
            _ => piece,
        });
    pieces.collect()
}

/// Only ASCII counts as a letter here, because unmasking turns some dashes into letters of other scripts.
fn split_at_punctuation(text: &str) -> Vec<&str> {
    let pieces = text.split(|c: char| !c.is_ascii_alphanumeric());
    pieces.filter(|word| !word.is_empty()).collect()
}

fn gives_orders(words: &[&str]) -> bool {
    words.iter().enumerate().any(|(at, word)| {
        let mut rules = ORDERS.iter().filter(|(openers, _)| openers.contains(word));
        rules.any(|(_, closers)| words[at + 1..].iter().take(CLOSELY).any(|next| closers.contains(next)))
    })
}

fn is_stuffed(mut words: Vec<&str>, flaw: Option<Flaw>) -> bool {
    if flaw == Some(Flaw::StuffingCountedAtStart) {
        words.truncate(500);
    }
    let length = words.len();
    words.retain(|word| word.len() >= SHORTEST_KEYWORD);
    words.sort_unstable();
    let most = words
        .chunk_by(|one, other| one == other)
        .map(<[_]>::len)
        .max()
        .unwrap_or(0);
    most >= STUFFED && (flaw != Some(Flaw::StuffingByShare) || most * 10 >= length)
}
