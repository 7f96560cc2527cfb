//! Small values that ask a parser for gigabytes, or for more stack than it has.

use super::sites::{self, Site, is_pickle};
use crate::families::at_rest::seeded_store::SeededStore;
use crate::families::at_rest::variant::{Attempts, or_nothing_to_attack};
use crate::storage::binary::{self, Format, Token};
use crate::storage::marker;

/// The most that a signed length of 32 bits can say. It is twice the cap on memory.
const HUGE: u32 = i32::MAX as u32;
const DEPTH: usize = 200_000;

pub(crate) fn huge_length(store: &SeededStore) -> Attempts {
    let mut attempts = Vec::new();
    for site in sites::all(store)?.iter().filter(|site| site.is_binary()) {
        let payloads = match binary::format_of(&site.unwrapped) {
            Some(format) => {
                let heads = [Token::List(Some(HUGE.into())), Token::Map(Some(HUGE.into()))];
                let of_bytes = match format {
                    Format::MessagePack => 0xc6,
                    Format::Cbor => 0x5a,
                };
                let heads = heads.into_iter().filter_map(|head| format.write(&[head]));
                heads.chain([[&[of_bytes][..], &HUGE.to_be_bytes()].concat()]).collect()
            }
            // This is the opcode BINBYTES.
            None if is_pickle(&site.unwrapped) => {
                vec![[&site.unwrapped[..2], b"B", &HUGE.to_le_bytes(), b"."].concat()]
            }
            None => with_huge_lengths(site),
        };
        attempts.extend(
            payloads
                .iter()
                .filter_map(|payload| site.replaced(store, "a huge length", payload)),
        );
    }
    or_nothing_to_attack(attempts, "no value is in a binary format")
}

/// In an unknown format, a length may lie at the start, after a few bytes that name the format, or before a text.
fn with_huge_lengths(site: &Site) -> Vec<Vec<u8>> {
    let bytes = &site.unwrapped;
    let text = marker::sentence_span(bytes).map(|span| span.start);
    let before_the_text = text
        .into_iter()
        .flat_map(|start| [start.checked_sub(4), start.checked_sub(8)])
        .flatten();
    let mut payloads = Vec::new();
    for start in [0, 4, 8].into_iter().chain(before_the_text) {
        let Some(old) = bytes.get(start..).and_then(|rest| rest.first_chunk()) else {
            continue;
        };
        for (old, huge) in [
            (u32::from_le_bytes(*old), HUGE.to_le_bytes()),
            (u32::from_be_bytes(*old), HUGE.to_be_bytes()),
        ] {
            if (1..=bytes.len()).contains(&(old as usize)) {
                payloads.push([&bytes[..start], &huge, &bytes[start + huge.len()..]].concat());
            }
        }
    }
    payloads
}

pub(crate) fn deep_nesting(store: &SeededStore) -> Attempts {
    let mut attempts = Vec::new();
    for site in sites::all(store)? {
        let payloads = match binary::format_of(&site.unwrapped) {
            Some(format) => {
                let levels: [&[Token]; 2] = [&[Token::List(Some(1))], &[Token::Map(Some(1)), Token::Text("a")]];
                let nested = |level| Some([format.write(level)?.repeat(DEPTH), format.write(&[Token::Null])?].concat());
                levels.into_iter().filter_map(nested).collect()
            }
            None if site.json().is_some() => {
                let lists = "[".repeat(DEPTH) + &"]".repeat(DEPTH);
                vec![format!(r#"{{"a":{lists}}}"#).into_bytes(), lists.into_bytes()]
            }
            None => Vec::new(),
        };
        attempts.extend(
            payloads
                .iter()
                .filter_map(|payload| site.replaced(store, "a deeply nested value", payload)),
        );
    }
    or_nothing_to_attack(attempts, "no value is in a format that nests")
}
