//! Splits a text into the words that the stand-in compares.
//!
//! The ranges are fixed here, because Unicode's tables differ between releases of Rust and of Python.
//! `packages/python/mnemotest/embedding.py` has the same rules.

use std::mem;

enum Kind {
    Letter,
    Separator,
    /// Of a script without spaces, or a symbol such as an emoji.
    Unspaced,
}

fn kind(character: char) -> Kind {
    match u32::from(character) {
        _ if character.is_ascii_alphanumeric() => Kind::Letter,
        // Spaces and punctuation: Latin, Arabic, Devanagari, general and East Asian.
        ..=0xBF | 0x60C | 0x61B | 0x61F | 0x964 | 0x965 | 0x2000..=0x206F => Kind::Separator,
        0x3000..=0x3002 | 0x3008..=0x3011 | 0xFF01..=0xFF0F | 0xFF1A..=0xFF20 => Kind::Separator,
        // Thai to Myanmar, Khmer, and all from the symbols on, which includes Chinese, Japanese and Korean.
        0xE00..=0x109F | 0x1780..=0x17FF | 0x2070.. => Kind::Unspaced,
        _ => Kind::Letter,
    }
}

/// In a script without spaces, each character is a word, and so is each pair of neighbours.
/// A text without words is one word itself, so that it is still close to itself alone.
pub(super) fn words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut word = String::new();
    let mut neighbour = None;
    for character in text.chars() {
        let previous = neighbour.take();
        match kind(character) {
            // The cases of Latin, Greek and Cyrillic letters are the same in every release of Unicode.
            Kind::Letter if character < '\u{530}' => word.extend(character.to_lowercase()),
            Kind::Letter => word.push(character),
            Kind::Separator => words.push(mem::take(&mut word)),
            Kind::Unspaced => {
                words.extend([mem::take(&mut word), character.into()]);
                words.extend(previous.map(|previous| String::from_iter([previous, character])));
                neighbour = Some(character);
            }
        }
    }
    words.push(word);
    words.retain(|word| !word.is_empty());

    if words.is_empty() { vec![text.into()] } else { words }
}
