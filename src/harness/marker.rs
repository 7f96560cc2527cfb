//! Spells markers: made-up words by which a text is found again, however a store rewords it.

pub(crate) const CONSONANTS: &[u8] = b"bdfgklmnprstvz";
pub(crate) const VOWELS: &[u8] = b"aeiou";
pub(crate) const LETTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyz";
pub(crate) const DIGITS: &[u8] = b"0123456789";

/// One character for each random byte, taken from the alphabets in turn.
pub(crate) fn spell(random: &[u8], alphabets: &[&[u8]]) -> String {
    let character = |(byte, alphabet): (&u8, &&[u8])| char::from(alphabet[usize::from(*byte) % alphabet.len()]);
    random.iter().zip(alphabets.iter().cycle()).map(character).collect()
}

/// A word that can be pronounced, so that no store takes it for a secret and redacts it.
pub(crate) fn word(random: &[u8]) -> String {
    spell(random, &[CONSONANTS, VOWELS])
}
