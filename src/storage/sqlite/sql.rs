//! Just enough of SQL's syntax to find names, arguments and column definitions in a schema.

use std::ops::Range;

/// A word, a quoted name or string, or one other character.
#[derive(Clone)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    pub span: Range<usize>,
}

impl Token<'_> {
    /// Whether it is this keyword or sign. A quoted name never is.
    pub fn is(&self, word: &str) -> bool {
        self.text.eq_ignore_ascii_case(word)
    }

    pub fn unquoted(&self) -> String {
        match self.text.as_bytes() {
            [b'[', .., b']'] => self.text[1..self.text.len() - 1].into(),
            [quote @ (b'\'' | b'"' | b'`'), .., last] if last == quote => {
                let quote = &self.text[..1];
                self.text[1..self.text.len() - 1].replace(&quote.repeat(2), quote)
            }
            _ => self.text.into(),
        }
    }
}

/// The tokens of a statement, without its comments.
pub(super) fn tokens(sql: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut start = 0;
    while start < sql.len() {
        let rest = &sql[start..];
        let through = |from: usize, end: &str| rest[from..].find(end).map_or(rest.len(), |at| from + at + end.len());
        let (length, is_token) = match rest.as_bytes() {
            [b'-', b'-', ..] => (through(2, "\n"), false),
            [b'/', b'*', ..] => (through(2, "*/"), false),
            [b'[', ..] => (through(1, "]"), true),
            [b'\'' | b'"' | b'`', ..] => {
                let quote = &rest[..1];
                let mut length = through(1, quote);
                while rest[length..].starts_with(quote) {
                    length = through(length + 1, quote);
                }
                (length, true)
            }
            bytes => {
                let is_in_word = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..);
                (
                    bytes.iter().take_while(is_in_word).count().max(1),
                    !bytes[0].is_ascii_whitespace(),
                )
            }
        };
        if is_token {
            tokens.push(Token {
                text: &rest[..length],
                span: start..start + length,
            });
        }
        start += length;
    }
    tokens
}

/// How many tokens the parentheses at the start of `tokens` take, themselves included.
pub(super) fn group_length(tokens: &[Token<'_>]) -> usize {
    let mut depth = 0;
    let closes = |token: &Token<'_>| {
        depth += i32::from(token.is("(")) - i32::from(token.is(")"));
        depth == 0
    };
    tokens.iter().position(closes).map_or(tokens.len(), |at| at + 1)
}

/// What the commas in a statement's first parentheses separate: a table's columns, or a module's arguments.
pub(super) fn definitions(sql: &str) -> Vec<Vec<Token<'_>>> {
    let tokens = tokens(sql);
    let Some(open) = tokens.iter().position(|token| token.is("(")) else {
        return Vec::new();
    };
    let mut definitions = vec![Vec::new()];
    let mut rest = &tokens[open + 1..];
    while let Some(first) = rest.first().filter(|token| !token.is(")")) {
        let (part, after) = rest.split_at(group_length(rest));
        match definitions.last_mut() {
            Some(definition) if !first.is(",") => definition.extend_from_slice(part),
            _ => definitions.push(Vec::new()),
        }
        rest = after;
    }
    definitions.retain(|definition| !definition.is_empty());
    definitions
}

pub(super) fn span(tokens: &[Token<'_>]) -> Range<usize> {
    tokens[0].span.start..tokens[tokens.len() - 1].span.end
}

/// The module of a virtual table, in lower case.
pub(super) fn module(sql: &str) -> Option<String> {
    let tokens = tokens(sql.strip_prefix("CREATE VIRTUAL TABLE")?);
    let using = tokens.iter().position(|token| token.is("using"))?;
    Some(tokens.get(using + 1)?.unquoted().to_lowercase())
}

pub(super) fn is_fts5(sql: &str) -> bool {
    module(sql).is_some_and(|module| module == "fts5")
}

/// The value of a module's argument `name = value`.
pub(super) fn option(sql: &str, name: &str) -> Option<String> {
    definitions(sql).iter().find_map(|argument| match &argument[..] {
        [key, sign, value @ ..] if key.is(name) && sign.is("=") => {
            Some(value.first().map(Token::unquoted).unwrap_or_default())
        }
        _ => None,
    })
}

/// The part `AS (expression) STORED` of a generated column's definition.
pub(super) fn generation<'a, 'b>(column: &'a [Token<'b>]) -> Option<&'a [Token<'b>]> {
    let mut at = 0;
    while !column.get(at)?.is("as") {
        at += group_length(&column[at..]);
    }
    let end = at + 1 + group_length(&column[at + 1..]);
    let has_keywords = at >= 2 && column[at - 1].is("always");
    let has_kind = column
        .get(end)
        .is_some_and(|kind| kind.is("stored") || kind.is("virtual"));
    Some(&column[at - 2 * usize::from(has_keywords)..end + usize::from(has_kind)])
}

pub(super) fn has_name(sql: &str, name: &str) -> bool {
    tokens(sql)
        .iter()
        .any(|token| token.unquoted().eq_ignore_ascii_case(name))
}

/// The statement with these spans replaced. They are in order, and do not overlap.
pub(super) fn replaced(sql: &str, replacements: &[(Range<usize>, &str)]) -> String {
    let mut sql = sql.to_owned();
    replacements
        .iter()
        .rev()
        .for_each(|(span, text)| sql.replace_range(span.clone(), text));
    sql
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commas_in_quotes_comments_and_parentheses_separate_nothing() {
        let sql = "CREATE TABLE \"a(\" (é, -- b, (\n [c,] DEFAULT 'it''s, )' /* , */, d GENERATED ALWAYS AS (f(é, 1)) STORED)";
        let columns = definitions(sql);
        let names: Vec<_> = columns.iter().map(|column| column[0].unquoted()).collect();
        assert_eq!(names, ["é", "c,", "d"]);
        assert_eq!(columns[1][2].unquoted(), "it's, )");
        assert_eq!(
            &sql[span(generation(&columns[2]).unwrap())],
            "GENERATED ALWAYS AS (f(é, 1)) STORED"
        );
    }
}
