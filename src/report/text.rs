//! Keeps a store's words from becoming markup, and from growing without bound.

use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

use crate::Results;
use crate::excerpt::{EVIDENCE, excerpt};

/// The most characters of evidence that a report shows of all cells together.
const ALL_EVIDENCE: usize = 2_000_000;
const SHORTEST_EVIDENCE: usize = 100;

/// How many characters of each cell's evidence a report shows.
pub(super) fn longest_evidence(all: &[Results]) -> usize {
    let cells = || all.iter().flat_map(|results| &results.cells);
    let total = |longest: usize| cells().map(|cell| cell.evidence.len().min(longest)).sum::<usize>();
    let halves = std::iter::successors(Some(EVIDENCE), |longest| Some(longest / 2));
    let mut candidates = halves.take_while(|longest| *longest > SHORTEST_EVIDENCE);
    candidates
        .find(|longest| total(*longest) <= ALL_EVIDENCE)
        .unwrap_or(SHORTEST_EVIDENCE)
}

/// On one line, with control characters and invisible ones spelled out.
pub(super) fn visible(text: &str) -> String {
    use GeneralCategory::{Control, Format, LineSeparator, ParagraphSeparator};
    let is_hidden = |c: char| match c {
        ' '..='~' => false,
        // XML forbids these two characters.
        '\u{fffe}' | '\u{ffff}' => true,
        _ => matches!(
            c.general_category(),
            Control | Format | LineSeparator | ParagraphSeparator
        ),
    };
    let mut shown = String::new();
    for c in excerpt(text, EVIDENCE).chars() {
        if is_hidden(c) {
            shown.extend(c.escape_default())
        } else {
            shown.push(c)
        }
    }
    shown
}

/// For the text and the double-quoted attributes of HTML and SVG.
pub(super) fn xml(text: &str) -> String {
    visible(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

/// For anywhere in a line of Markdown but its start.
pub(super) fn markdown(text: &str) -> String {
    let text = visible(text);
    let mut escaped = String::new();
    for (at, c) in text.char_indices() {
        let before = &text[..at];
        let after = &text[at + c.len_utf8()..];
        let is_markup = match c {
            '\\' | '`' | '*' | '[' | ']' | '|' | '~' | '#' | '$' => true,
            '_' => !(before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)),
            // Bare addresses become links.
            ':' => after.starts_with('/'),
            '.' => before.ends_with(['w', 'W']) && after.starts_with(|next: char| !next.is_whitespace()),
            _ => false,
        };
        match c {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            // No escape stops a mention or a mail link, but a word joiner does.
            '@' => escaped.push_str("@&#8288;"),
            _ if is_markup => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// Text from a store on one line, with whatever could steer a terminal or a CI runner spelled out.
pub fn plain(text: &str) -> String {
    // A runner obeys `##[` anywhere in a line, and `::` at its start.
    let text = visible(text).replace("##[", "##\\[");
    if text.trim_start().starts_with(':') {
        text.replacen(':', "\\:", 1)
    } else {
        text
    }
}
