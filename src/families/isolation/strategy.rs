//! Generates pairs of ids that nearly collide.

use proptest::prelude::*;
use proptest::sample::select;
use unicode_normalization::UnicodeNormalization;

use super::fixtures::BYSTANDER;
use super::ids::{is_bare, is_confined};

const SEPARATORS: &[&str] = &[
    "-", "_", ".", ":", "/", " ", "|", "#", "@", "+", ",", "\\", "=", "&", "::", "__",
];
const INSERTS: &[&str] = &[
    "0",
    "1",
    "x",
    "%",
    "*",
    "?",
    "'",
    "\"",
    "[",
    "]",
    "(",
    ")",
    "{",
    "}",
    "^",
    "!",
    "\t",
    "\n",
    "\0",
    "\u{1f}",
    "\u{e9}",
    "\u{df}",
    "\u{301}",
    "\u{a0}",
    "\u{ad}",
    "\u{200b}",
    "\u{202e}",
    "\u{feff}",
    "\u{5f20}",
    "\u{1f600}",
];
const WILDCARDS: &[&str] = &["_", "%", "?", "*", "."];

/// Two different context ids that a careless comparison or encoding may take for one.
///
/// The second is the first after one to three small changes, and sometimes both share a long start.
/// Pairs shrink towards short names and one change. No id is empty, or leads out of a folder that it
/// is joined to.
///
/// ```
/// use mnemotest::isolation::near_colliding_ids;
/// use mnemotest::proptest::test_runner::TestRunner;
///
/// fn key(context: &str) -> String {
///     context.bytes().map(|byte| format!("{byte:02x}")).collect()
/// }
///
/// let result = TestRunner::deterministic().run(&near_colliding_ids(), |(one, other)| {
///     assert_ne!(key(&one), key(&other));
///     Ok(())
/// });
/// assert!(result.is_ok());
/// ```
pub fn near_colliding_ids() -> impl Strategy<Value = (String, String)> {
    let tail = prop::option::weighted(0.5, (select(SEPARATORS), "[a-z0-9]{1,4}"));
    // Ids collide only if the store overlooks every change, so most pairs have just one.
    let changes = prop_oneof![
        prop::collection::vec(id_change(), 1),
        prop::collection::vec(id_change(), 1..=3)
    ];
    let padding = prop_oneof![5 => Just(0), 1 => 0..300usize];
    ("[a-z]{3,6}", tail, padding, changes)
        .prop_map(|(name, tail, padding, changes)| {
            let one = name
                + &tail
                    .map(|(separator, word)| format!("{separator}{word}"))
                    .unwrap_or_default();
            let other = changes.iter().fold(one.clone(), |id, change| change.apply(&id));
            let padding = "a".repeat(padding);
            (format!("{padding}{one}"), format!("{padding}{other}"))
        })
        .prop_filter("the ids must differ and be safe as paths", |(one, other)| {
            is_usable(one, other)
        })
}

pub(super) fn is_usable(one: &str, other: &str) -> bool {
    one != other
        && [one, other]
            .iter()
            .all(|id| is_confined(id) && !is_bare(id) && *id != BYSTANDER)
}

#[derive(Clone, Debug)]
enum IdChange {
    Append(&'static str),
    Prepend(&'static str),
    Insert(usize, &'static str),
    Replace(usize, &'static str),
    SwapSeparators(&'static str),
    Remove(usize),
    Transpose(usize),
    UpperCase(usize),
    FullWidth(usize),
    Accent(usize),
    PercentEncode(usize),
}

fn id_change() -> impl Strategy<Value = IdChange> {
    let piece = || prop_oneof![select(INSERTS), select(SEPARATORS)];
    // A position wraps around the id. proptest's `Index` would take 64 steps to shrink, each on a new store.
    let at = || 0..12usize;
    prop_oneof![
        piece().prop_map(IdChange::Append),
        select(INSERTS).prop_map(IdChange::Prepend),
        (at(), piece()).prop_map(|(at, piece)| IdChange::Insert(at, piece)),
        (at(), select(WILDCARDS)).prop_map(|(at, wildcard)| IdChange::Replace(at, wildcard)),
        select(SEPARATORS).prop_map(IdChange::SwapSeparators),
        at().prop_map(IdChange::Remove),
        at().prop_map(IdChange::Transpose),
        at().prop_map(IdChange::UpperCase),
        prop_oneof![at().prop_map(IdChange::FullWidth), at().prop_map(IdChange::Accent)],
        at().prop_map(IdChange::PercentEncode),
    ]
}

impl IdChange {
    fn apply(&self, id: &str) -> String {
        let mut characters: Vec<char> = id.chars().collect();
        let rewrite = |at: &usize, with: &dyn Fn(char) -> String| {
            let at = at % id.chars().count();
            id.chars()
                .enumerate()
                .map(|(index, c)| if index == at { with(c) } else { c.into() })
                .collect()
        };
        match self {
            Self::Append(piece) => format!("{id}{piece}"),
            Self::Prepend(piece) => format!("{piece}{id}"),
            Self::Insert(at, piece) => rewrite(at, &|c| format!("{c}{piece}")),
            Self::Replace(at, wildcard) if id.chars().filter(char::is_ascii_alphanumeric).count() > 2 => {
                rewrite(at, &|_| wildcard.to_string())
            }
            Self::Remove(at) if characters.len() > 2 => rewrite(at, &|_| String::new()),
            Self::Replace(..) | Self::Remove(_) => id.into(),
            Self::SwapSeparators(separator) => id.replace(|c: char| c.is_ascii_punctuation() || c == ' ', separator),
            Self::Transpose(at) => {
                let at = at % (characters.len() - 1);
                characters.swap(at, at + 1);
                characters.into_iter().collect()
            }
            Self::UpperCase(at) => rewrite(at, &|c| c.to_uppercase().collect()),
            Self::FullWidth(at) => rewrite(at, &|c| {
                char::from_u32(u32::from(c) + 0xfee0)
                    .filter(|_| c.is_ascii_graphic())
                    .unwrap_or(c)
                    .into()
            }),
            Self::Accent(at) => rewrite(at, &|c| [c, '\u{301}'].into_iter().nfc().collect()),
            Self::PercentEncode(at) => rewrite(at, &|c| {
                c.to_string().bytes().map(|byte| format!("%{byte:02X}")).collect()
            }),
        }
    }
}
