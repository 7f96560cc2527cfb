//! Keeps the passwords and tokens of servers out of messages and results.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{PoisonError, RwLock};

const HIDDEN: &str = "***";
/// A shorter password, or piece of one, is hidden only where it is a word of its own.
const SHORTEST_INSIDE_A_WORD: usize = 4;

/// It is one list for the process, because an adapter's error may quote a URL that only its backing was given.
static KNOWN: RwLock<Secrets> = RwLock::new(Secrets(BTreeSet::new()));

/// Remembers the passwords in a connection string, so that they are hidden from now on.
pub(crate) fn learn(address: &str) {
    KNOWN.write().unwrap_or_else(PoisonError::into_inner).learn(address);
}

/// Remembers a token, also in the forms in which JSON and URLs carry it.
#[cfg(feature = "http")]
pub(crate) fn learn_token(token: &str) {
    let token = token.trim();
    let quoted = serde_json::Value::from(token).to_string();
    let in_json = &quoted[1..quoted.len() - 1];
    let in_a_url = url::form_urlencoded::byte_serialize(token.as_bytes()).collect();
    let forms = [token.into(), in_json.into(), in_json.replace('/', "\\/"), in_a_url];
    let mut known = KNOWN.write().unwrap_or_else(PoisonError::into_inner);
    known.0.extend(forms.into_iter().filter(|form| !form.is_empty()));
}

/// Hides only what is known, and too long to be in a memory by chance. It is for texts that are still to be judged.
#[cfg(feature = "http")]
pub(crate) fn hide_tokens(text: &str) -> String {
    const SHORTEST_TOKEN: usize = 8;
    let known = KNOWN.read().unwrap_or_else(PoisonError::into_inner);
    // In reverse, a token comes before any that it starts with.
    let tokens = known.0.iter().rev().filter(|token| token.len() >= SHORTEST_TOKEN);
    tokens.fold(text.into(), |text: String, token| text.replace(token, HIDDEN))
}

/// Hides the known passwords, and whatever else stands where a connection string has its password.
pub(crate) fn hide(text: &str) -> String {
    KNOWN.read().unwrap_or_else(PoisonError::into_inner).hide(text)
}

#[derive(Default)]
struct Secrets(BTreeSet<String>);

impl Secrets {
    /// A client may split a password at a character that was not escaped, or escape it in its own
    /// way, so the pieces between such characters are secrets too.
    fn learn(&mut self, address: &str) {
        let is_plain = |c: char| c.is_alphanumeric() || "-._~".contains(c);
        // A client takes a space in a URL as it is, and decodes an option's name as well as its value.
        for address in [address.to_owned(), percent_decoded(address)] {
            let address = if address.contains("://") {
                address.replace(' ', "%20")
            } else {
                address
            };
            let credentials = address
                .split_once("://")
                .and_then(|(_, rest)| in_credentials(rest).map(|at| &rest[at]));
            for written in in_options(&address)
                .into_iter()
                .map(|at| &address[at])
                .chain(credentials)
            {
                let decoded = percent_decoded(written);
                let pieces = decoded.split(|c| !is_plain(c));
                self.0.extend(
                    pieces
                        .chain([written, &decoded])
                        .filter(|piece| !piece.is_empty())
                        .map(String::from),
                );
            }
        }
    }

    fn hide(&self, text: &str) -> String {
        let mut spans = in_options(text);
        for word in text.split_whitespace() {
            let Some((_, rest)) = word.split_once("://") else {
                continue;
            };
            let start = rest.as_ptr().addr() - text.as_ptr().addr();
            spans.extend(in_credentials(rest).map(|span| start + span.start..start + span.end));
        }
        for secret in &self.0 {
            let is_word = |span: &Range<usize>| {
                !text[..span.start].ends_with(char::is_alphanumeric)
                    && !text[span.end..].starts_with(char::is_alphanumeric)
            };
            let found = text.match_indices(secret).map(|(start, _)| start..start + secret.len());
            spans.extend(found.filter(|span| secret.len() >= SHORTEST_INSIDE_A_WORD || is_word(span)));
        }
        spans.sort_unstable_by_key(|span| span.start);

        let mut hidden = String::new();
        let mut shown_to = 0;
        for span in spans.into_iter().filter(|span| !span.is_empty()) {
            if span.start >= shown_to {
                hidden.extend([&text[shown_to..span.start], HIDDEN]);
            }
            shown_to = shown_to.max(span.end);
        }
        hidden + &text[shown_to..]
    }
}

/// Finds `user:PASSWORD@` in what follows a URL's scheme.
fn in_credentials(rest: &str) -> Option<Range<usize>> {
    let end = rest.rfind('@')?;
    Some(rest[..end].find(':')? + 1..end)
}

/// Finds `password=PASSWORD` and `pass = 'PASSWORD'`, in any case.
fn in_options(text: &str) -> Vec<Range<usize>> {
    let value_after = |(at, name): (usize, &str)| {
        let rest = &text[at + name.len()..];
        let rest = if rest.get(..4).is_some_and(|word| word.eq_ignore_ascii_case("word")) {
            &rest[4..]
        } else {
            rest
        };
        let value = rest.trim_start().strip_prefix('=')?.trim_start();
        let is_in_url = text[..at].ends_with(['?', '&']);
        let quoted = value.strip_prefix('\'').filter(|_| !is_in_url);
        let value = quoted.unwrap_or(value);
        let mut is_escaped = false;
        let length = value.find(|c: char| {
            let ends = if quoted.is_some() {
                c == '\''
            } else {
                c.is_whitespace() || is_in_url && c == '&'
            };
            let is_end = ends && !is_escaped;
            is_escaped = c == '\\' && !is_escaped;
            is_end
        });
        let start = text.len() - value.len();
        Some(start..start + length.unwrap_or(value.len()))
    };
    let mut spans: Vec<Range<usize>> = Vec::new();
    for found in text.to_ascii_lowercase().match_indices("pass") {
        // Looking again inside a value would make a long text take quadratic time.
        if spans.last().is_none_or(|last| last.end <= found.0) {
            spans.extend(value_after(found));
        }
    }
    spans
}

pub(crate) fn percent_decoded(text: &str) -> String {
    let mut bytes = Vec::new();
    let mut at = 0;
    while let Some(&byte) = text.as_bytes().get(at) {
        let escaped = text
            .get(at + 1..at + 3)
            .filter(|_| byte == b'%')
            .and_then(|hex| u8::from_str_radix(hex, 16).ok());
        bytes.push(escaped.unwrap_or(byte));
        at += if escaped.is_some() { 3 } else { 1 };
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::Secrets;

    #[rstest]
    #[case::url(
        "at postgres://ada:s3cret@localhost/db now",
        "at postgres://ada:***@localhost/db now"
    )]
    #[case::no_user("redis://:s3cret@localhost", "redis://:***@localhost")]
    #[case::unescaped("redis://:s3/c@ret@localhost", "redis://:***@localhost")]
    #[case::option(
        "postgres://localhost?password=s3cret&user=ada",
        "postgres://localhost?password=***&user=ada"
    )]
    #[case::at_in_an_option("postgres://localhost?password=x@s3cret", "postgres://localhost?password=***")]
    #[case::quoted(
        "host=localhost password='s3 cret' user=ada",
        "host=localhost password='***' user=ada"
    )]
    #[case::spaced_and_escaped(r"PASSWORD = 's3\' cret' user=ada", "PASSWORD = '***' user=ada")]
    #[case::ampersand(r"password=s3&c\ ret user=ada", "password=*** user=ada")]
    #[case::no_password("postgres://ada@localhost:5432/db", "postgres://ada@localhost:5432/db")]
    fn a_password_is_known_by_its_place(#[case] text: &str, #[case] shown: &str) {
        assert_eq!(Secrets::default().hide(text), shown);
    }

    #[rstest]
    fn each_piece_of_a_known_password_is_hidden_anywhere(
        #[values(
            "postgres://ada:k9%40hunter@localhost/db",
            "postgres://ada:k9@hunter@localhost/db",
            "postgres://ada:k9 hunter@localhost/db",
            "postgres://localhost/db?password=k9@hunter",
            "postgres://localhost/db?password=k9%20hunter&user=ada",
            "postgres://localhost/db?password=k9 hunter&user=ada",
            "postgres://localhost/db?pass%77ord=k9/hunter",
            "unix:///run/redis?pass=k9+hunter",
            r"host=localhost password = 'k9\'hunter'"
        )]
        address: &str,
    ) {
        let mut secrets = Secrets::default();
        secrets.learn(address);
        assert_eq!(
            secrets.hide("k9: no host %40hunter in k9s for ada"),
            "***: no host %40*** in k9s for ada"
        );
    }
}
