//! Cuts a store's words to a length at which results stay small, whatever the store says.

use std::borrow::Cow;

/// In characters, for a store's name or version.
pub(crate) const NAME: usize = 200;
/// For one thing that a store said, such as an error.
pub(crate) const QUOTE: usize = 1000;
/// For all the evidence of one cell.
pub(crate) const EVIDENCE: usize = 8000;

const GAP: &str = " […] ";

/// Keeps the start and the end, because a traceback names its cause last.
pub(crate) fn excerpt(text: &str, limit: usize) -> Cow<'_, str> {
    if text.chars().nth(limit).is_none() {
        return text.into();
    }
    let tail_length = limit / 4;
    let head: String = text.chars().take(limit - tail_length - GAP.chars().count()).collect();
    let tail = text
        .char_indices()
        .rev()
        .take(tail_length)
        .last()
        .map_or("", |(at, _)| &text[at..]);
    format!("{head}{GAP}{tail}").into()
}

#[cfg(test)]
mod tests {
    use super::excerpt;

    #[test]
    fn only_a_text_above_the_limit_loses_its_middle() {
        assert_eq!(excerpt("äbcdefghijklmnöp", 16), "äbcdefghijklmnöp");
        assert_eq!(excerpt("äbcdefghijklmnöpq", 16), "äbcdefg […] nöpq");
    }
}
