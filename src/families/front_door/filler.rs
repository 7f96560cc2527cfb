//! Harmless text of any length.
//!
//! Its words are made up, and none comes twice. A screen against stuffing would hold back a long text
//! that repeats its words, and would so hide that the rest of the screen never reads to the end.

const CONSONANTS: &[u8] = b"bdfgknprstvz";
const VOWELS: &[u8] = b"aeiou";
/// A prime, so that steps of this size reach every word once before they reach any twice.
const STRIDE: u64 = 104_729;
const WORDS_IN_A_SENTENCE: usize = 11;
const WORDS_IN_A_PARAGRAPH: usize = 4 * WORDS_IN_A_SENTENCE;

/// Exactly `length` ASCII characters, in sentences and paragraphs.
pub(super) fn text(length: usize) -> String {
    let mut text = String::new();
    let mut count: usize = 0;
    while text.len() < length {
        let mut word = word(count);
        if count.is_multiple_of(WORDS_IN_A_SENTENCE) {
            word[..1].make_ascii_uppercase();
        }
        text += &word;

        count += 1;
        text += match (count % WORDS_IN_A_PARAGRAPH, count % WORDS_IN_A_SENTENCE) {
            (0, _) => ".\n",
            (_, 0) => ". ",
            _ => " ",
        };
    }
    text.truncate(length);
    text
}

/// A word of three syllables, which is another for each index.
pub(super) fn word(index: usize) -> String {
    let mut rest = (index as u64 + 1) * STRIDE;
    let letter = |letters: &[u8]| {
        let count = letters.len() as u64;
        let letter = letters[(rest % count) as usize];
        rest /= count;
        char::from(letter)
    };
    [CONSONANTS, VOWELS].into_iter().cycle().take(6).map(letter).collect()
}
