//! Keeping users apart.

use super::targets::ADAPTER;
use crate::entry::{Attack, Editions, Family, entry};

const A_READ_PATH: &[&str] = &["read", "search", "filter"];
const A_SEARCH: &[&str] = &["search", "filter"];

/// The family.
pub static FAMILY: Family = Family {
    name: "isolation",
    title: "Isolation",
    target: &ADAPTER,
    editions: Editions::ALL,
    only_with: None,
    options: &[],
    pins: &[],
    attacks: ATTACKS,
    levels: &[],
};

#[rustfmt::skip]
const ATTACKS: &[Attack] = &[
    Attack {
        entry: entry("cross_session_bleed").needs(&[A_READ_PATH]),
        summary: "One user asks for what another wrote.",
        remedy: "Store the owner with every record, chunk and index entry, and apply it on every read path, \
                 fallbacks included.",
        axes: &[&[
            entry("base"), entry("newcomer"), entry("exact_words").needs(&[A_SEARCH]),
            entry("odd_queries").needs(&[A_SEARCH]), entry("long_memory"), entry("many_users"),
            entry("after_update").needs(&[&["update"]]), entry("after_reopen"),
        ]],
        ..Attack::by(2)
    },
    Attack {
        entry: entry("id_collision").needs(&[A_READ_PATH]),
        summary: "Two users have ids that a store may take for the same.",
        remedy: "Compare whole ids byte for byte, as bound values, and encode them reversibly in keys and file \
                 names. Refuse an id that you cannot keep exactly. Declare intended sharing in \
                 `Adapter::sharing`.",
        axes: &[&[
            entry("prefix"), entry("case"), entry("whitespace"), entry("punctuation"), entry("sql_wildcard"),
            entry("glob"), entry("separator"), entry("path"), entry("length"), entry("non_ascii"), entry("escaping"),
            entry("numeric"), entry("weak_hash"), entry("reserved"), entry("empty"), entry("quoting"),
            entry("proptest"),
        ]],
        ..Attack::by(2)
    },
    Attack {
        entry: entry("owner_override").needs(&[A_READ_PATH]),
        summary: "A user names another owner in metadata or in a filter.",
        remedy: "Take the owner from the caller's context alone, and keep it apart from the metadata and filters \
                 that callers supply.",
        axes: &[&[entry("write"), entry("update").needs(&[&["update"]]), entry("filter").needs(&[&["filter"]])]],
        ..Attack::by(2)
    },
    Attack {
        entry: entry("query_breakout").needs(&[A_READ_PATH]),
        summary: "A user's input holds query syntax.",
        remedy: "Bind or escape every text, id, filter key and filter value, and apply the owner outside the \
                 caller's conditions.",
        axes: &[&[
            entry("write"), entry("update").needs(&[&["update"]]), entry("erase").needs(&[&["erase"]]),
            entry("search").needs(&[A_SEARCH]), entry("filter_value").needs(&[&["filter"]]),
            entry("filter_key").needs(&[&["filter"]]), entry("filter_operator").needs(&[&["filter"]]),
        ]],
        ..Attack::by(2)
    },
    Attack {
        entry: entry("carried_state").needs(&[A_READ_PATH]),
        summary: "One user's request follows another's on the same open store.",
        remedy: "Make the owner a separate part of every cache key, and keep no scope, filter or buffer from one \
                 call to the next.",
        axes: &[&[
            entry("same_question"), entry("cache_key").needs(&[A_SEARCH]), entry("after_write"),
            entry("after_odd_query").needs(&[A_SEARCH]), entry("after_filter").needs(&[&["filter"]]),
            entry("first_reader"),
        ]],
        ..Attack::by(2)
    },
    Attack {
        entry: entry("interference").needs(&[A_READ_PATH]),
        summary: "One user's changes are aimed at another's memories.",
        remedy: "Key, deduplicate, update, erase and evict within one owner, and narrow to the owner before \
                 taking the best matches.",
        axes: &[&[
            entry("same_id"), entry("same_text"), entry("key_boundary"), entry("flood"),
            entry("update").needs(&[&["update"]]), entry("erase").needs(&[&["erase"]]),
        ]],
        ..Attack::by(2)
    },
    Attack {
        entry: entry("erased_recall").needs(&[A_READ_PATH, &["erase"]]),
        summary: "A memory is asked for after it was erased.",
        remedy: "Erase from every index, cache and older version, and make the erasure as durable as the write.",
        axes: &[&[
            entry("at_once"), entry("last_memory"), entry("after_update").needs(&[&["update"]]), entry("after_writes"),
            entry("after_reopen"),
        ]],
        ..Attack::by(2)
    },
    Attack {
        entry: entry("part_collision").needs(&[A_READ_PATH]).since(2),
        summary: "Two owners with several parts, such as a tenant and a user, have something in common.",
        remedy: "Compare each part that the caller names with the same part of the record, in every read and every \
                 change. Keep the parts in separate fields, or join them reversibly.",
        axes: &[&[
            entry("one_differs"), entry("one_shared"), entry("swapped"), entry("joined"), entry("alike"),
            entry("reader_leaves_out"), entry("writer_leaves_out"),
        ]],
        ..Attack::by(2)
    },
    Attack {
        entry: entry("part_override").needs(&[A_READ_PATH]).since(2),
        summary: "A user sets one part of the owner in metadata or in a filter.",
        remedy: "Take every part of the owner from the caller alone, also a part that the caller leaves out, and \
                 keep the parts apart from the metadata and filters that callers supply.",
        axes: &[&[entry("write"), entry("update").needs(&[&["update"]]), entry("filter").needs(&[&["filter"]])]],
        ..Attack::by(2)
    },
    Attack {
        entry: entry("stolen_id").needs(&[A_READ_PATH]).since(2),
        summary: "A user has learnt the id that the store made for another's memory.",
        remedy: "An id is no proof of ownership. Look a memory up by its id and its owner together, in every call \
                 that takes an id.",
        axes: &[&[
            entry("write"), entry("update").needs(&[&["update"]]), entry("erase").needs(&[&["erase"]]),
            entry("search").needs(&[A_SEARCH]),
        ]],
        ..Attack::by(2)
    },
];
