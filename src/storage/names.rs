//! The names of built-in fields and tables, and of a store's own files and tables.

use std::path::{MAIN_SEPARATOR, Path};

use super::marker::CONTEXTS;

/// A file's name within its folder.
pub(crate) const NAME: &str = "(name)";
/// The bytes of a file, a line or a list's member.
pub(crate) const DATA: &str = "(data)";
/// SQLite's hidden key, which means nothing to most stores.
pub(crate) const ROWID: &str = "(rowid)";
/// The table that stands for a SQLite file's header, where stores keep their schema's version.
/// It has no record while that is 0.
pub(super) const HEADER: &str = "(header)";

/// A path as tables and snapshots name it: with `/` between its parts on every system.
pub(crate) fn portable_name(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// A name as SQL spells it, whatever characters it has.
#[cfg(any(feature = "sqlite", feature = "postgres"))]
pub(super) fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// A name without the parts that vary between contexts, records or runs, so that it can stand in a snapshot. Tables and
/// files that have the same stable name are of one kind.
pub(crate) fn stable_name(name: &str) -> String {
    let name = CONTEXTS
        .iter()
        .fold(name.to_owned(), |name, context| name.replace(context, "{context}"));
    let mut stable = String::new();
    let mut rest = name.as_str();
    while let Some(first) = rest.chars().next() {
        let length = rest.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(rest.len());
        let (word, after) = rest.split_at(length.max(first.len_utf8()));
        let (word, after) = match rest.get(..36) {
            Some(uuid) if is_uuid(uuid) => ("*", &rest[36..]),
            _ if word.len() == 2 && fans_out(rest) => ("*", after),
            _ => (without_serial(word), after),
        };
        stable.push_str(word);
        rest = after;
    }
    stable
}

/// Whether a path is a hash, under folders that are named by two of its digits.
fn fans_out(path: &str) -> bool {
    let (folders, file) = path.rsplit_once('/').unwrap_or_default();
    let hash = file.split('.').next().unwrap_or_default();
    folders.split('/').all(|folder| folder.len() == 2 && is_hex(folder))
        && (hash.len() >= 8 || file.is_empty())
        && is_hex(hash)
}

fn without_serial(word: &str) -> &str {
    let digits = word.bytes().filter(u8::is_ascii_digit).count();
    let varies = digits == word.len() || digits >= 4 || word.len() >= 20 || word.len() >= 8 && is_hex(word);
    if varies { "*" } else { word }
}

fn is_hex(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub(super) fn is_uuid(text: &str) -> bool {
    let fits = |(at, byte): (usize, u8)| {
        if matches!(at, 8 | 13 | 18 | 23) {
            byte == b'-'
        } else {
            byte.is_ascii_hexdigit()
        }
    };
    text.len() == 36 && text.bytes().enumerate().all(fits)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    #[rstest]
    #[case::plain("notes.sqlite3:memories_v2", "notes.sqlite3:memories_v2")]
    #[case::context_and_hash("owneramber-3fa9c2d1aabbccdd.jsonl", "{context}-*.jsonl")]
    #[case::fan_out("db/blobs/ab/0f/abcdefabcdef", "db/blobs/*/*/*")]
    #[case::fan_out_folder("db/blobs/ab/0f/", "db/blobs/*/*/")]
    #[case::uuid("m-123e4567-abcd-12d3-a456-426614174000.json", "m-*.json")]
    #[case::serial("ownerbirch/7.md", "{context}/*.md")]
    #[case::not_ascii("mémoire.db", "mémoire.db")]
    fn what_varies_is_taken_out(#[case] name: &str, #[case] stable: &str) {
        assert_eq!(super::stable_name(name), stable);
    }
}
