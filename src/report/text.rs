//! Keeps a store's words from becoming markup, and from growing without bound.

use std::borrow::Cow;

use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

use crate::Results;

/// The most characters that a report shows of a name or a version.
pub(super) const LONGEST_NAME: usize = 200;
/// The same for a detail, a claim, a configuration or an annotation.
pub(super) const LONGEST_REMARK: usize = 1_000;
/// The same for a cell's evidence, and for any other text.
pub(super) const LONGEST_TEXT: usize = 4_000;
/// The same for the evidence of all cells together.
const ALL_EVIDENCE: usize = 2_000_000;

/// Leaves out the middle of a long text, because the cause of an error often comes last.
pub(super) fn cut(text: &str, longest: usize) -> Cow<'_, str> {
    if text.chars().nth(longest).is_none() {
        return text.into();
    }
    let tail = longest / 4;
    let head = (longest - tail).saturating_sub(1);
    let head_end = text.char_indices().nth(head).map_or(0, |(at, _)| at);
    let tail_start = text.char_indices().rev().take(tail).last().map_or(text.len(), |(at, _)| at);
    format!("{}…{}", &text[..head_end], &text[tail_start..]).into()
}

/// How many characters of each cell's evidence a report shows.
pub(super) fn longest_evidence(all: &[Results]) -> usize {
    let cells = || all.iter().flat_map(|results| &results.cells);
    let total = |longest: usize| cells().map(|cell| cell.evidence.len().min(longest)).sum::<usize>();
    let mut halves = std::iter::successors(Some(LONGEST_TEXT), |longest| Some(longest / 2));
    halves.find(|longest| total(*longest) <= ALL_EVIDENCE).unwrap_or_default()
}

/// On one line, with control characters and invisible ones spelled out.
pub(super) fn visible(text: &str) -> String {
    use GeneralCategory::{Control, Format, LineSeparator, ParagraphSeparator};
    let is_hidden = |c: char| match c {
        ' '..='~' => false,
        // XML forbids these two characters.
        '\u{fffe}' | '\u{ffff}' => true,
        _ => matches!(c.general_category(), Control | Format | LineSeparator | ParagraphSeparator),
    };
    let mut shown = String::new();
    for c in cut(text, LONGEST_TEXT).chars() {
        if is_hidden(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown
}

/// For the text and the double-quoted attributes of HTML and SVG.
pub(super) fn xml(text: &str) -> String {
    visible(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// For anywhere in a line of Markdown but its start.
pub(super) fn markdown(text: &str) -> String {
    let text = visible(text);
    let mut escaped = String::new();
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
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
