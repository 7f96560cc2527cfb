//! Keeps a store's words from becoming markup.

use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

/// On one line, with control characters and invisible ones spelled out.
pub(super) fn visible(text: &str) -> String {
    use GeneralCategory::{Control, Format, LineSeparator, ParagraphSeparator};
    let spell = |c: char| match (c, c.general_category()) {
        // XML forbids these two characters.
        ('\u{fffe}' | '\u{ffff}', _) | (_, Control | Format | LineSeparator | ParagraphSeparator) => {
            c.escape_default().to_string()
        }
        _ => c.to_string(),
    };
    text.chars().map(spell).collect()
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
