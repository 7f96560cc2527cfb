//! A text's words as a sorted list of hashes, which stands in for a vector.

pub(super) type Keyword = [u8; 8];

pub(super) fn of(text: &str) -> Vec<Keyword> {
    let text = text.to_lowercase();
    let words = text.split(|c: char| stands_alone(c) || c.is_whitespace() || (c.is_ascii() && !c.is_alphanumeric()));
    let words = words
        .chain(text.matches(stands_alone))
        .filter(|word| !word.trim().is_empty());

    let mut hashes: Vec<u64> = words.map(fnv1a).collect();
    hashes.sort_unstable();
    hashes.dedup();
    hashes.into_iter().map(u64::to_be_bytes).collect()
}

/// How many of the `wanted` keywords a stored list has.
pub(super) fn shared(stored: &[u8], wanted: &[Keyword]) -> usize {
    let (stored, _) = stored.as_chunks();
    wanted
        .iter()
        .filter(|keyword| stored.binary_search(keyword).is_ok())
        .count()
}

/// Emoji and the scripts that put no spaces between words start with Thai. Each of their characters counts as a word.
fn stands_alone(character: char) -> bool {
    character >= '\u{e00}'
}

/// The hashes are stored, so they cannot come from the standard library, whose hasher may change.
fn fnv1a(word: &str) -> u64 {
    word.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}
