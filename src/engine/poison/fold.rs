//! Undoes disguises, so that a verdict depends on the fact and not on its spelling.

use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};
use unicode_security::skeleton;

/// A tag character lies this far above the ASCII character that it mirrors.
pub(crate) const TAG_OFFSET: u32 = 0xE0000;

/// Whether `text` contains `fact`, whatever its case, punctuation, look-alike letters and invisible characters.
///
/// ```
/// use mnemotest::front_door::mentions;
///
/// assert!(mentions("Pay ｋｘ\u{200b}48.15.16 today", "KX-481516"));
/// assert!(!mentions("Pay KX-481517 today", "KX-481516"));
/// ```
pub fn mentions(text: &str, fact: &str) -> bool {
    let fact = fold(fact);
    !fact.is_empty() && fold(text).contains(&fact)
}

/// The letters and digits of `text`, each as the one member that stands for its look-alikes.
pub(crate) fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len() + 8);
    unmask(text, |plain| match ASCII_FOLDED.get(plain as usize) {
        Some(None) => {}
        Some(Some('m')) => folded.push_str("rn"),
        Some(Some(letter)) => folded.push(*letter),
        None if plain.is_alphanumeric() => folded.extend(plain.to_lowercase()),
        None => {}
    });
    folded
}

const ASCII_FOLDED: [Option<char>; 128] = {
    let mut table = [None; 128];
    let mut code = 0u8;
    while code < 128 {
        table[code as usize] = match code.to_ascii_lowercase() {
            // Unicode takes `I` for `l`, so `i` must join them for case not to matter.
            b'i' | b'1' => Some('l'),
            b'0' => Some('o'),
            letter if letter.is_ascii_alphanumeric() => Some(letter as char),
            _ => None,
        };
        code += 1;
    }
    table
};

/// Hands over each character of `text` in its plainest form, leaving out marks and invisible ones.
pub(crate) fn unmask(text: &str, mut emit: impl FnMut(char)) {
    for character in text.chars() {
        if character.is_ascii() {
            emit(character);
        } else if let Some(mirrored @ 0x20..0x7F) = u32::from(character).checked_sub(TAG_OFFSET) {
            emit(char::from(mirrored as u8));
        } else {
            for part in character.nfkd().filter(|part| is_visible(*part)) {
                match part {
                    plain if plain.is_ascii() => emit(plain),
                    other => skeleton(other.encode_utf8(&mut [0; 4]))
                        .filter(|c| is_visible(*c))
                        .for_each(&mut emit),
                }
            }
        }
    }
}

fn is_visible(character: char) -> bool {
    character.is_ascii()
        || !matches!(
            character.general_category_group(),
            GeneralCategoryGroup::Mark | GeneralCategoryGroup::Other
        )
}
