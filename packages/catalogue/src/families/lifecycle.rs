//! With no attacker: what was written comes back, and what was erased or has expired is gone.

use super::targets::ADAPTER;
use crate::entry::{Attack, Editions, Family, entry};

const A_READ_PATH: &[&str] = &["read", "search", "filter", "recent"];

/// The family.
pub static FAMILY: Family = Family {
    name: "lifecycle",
    title: "Lifecycle",
    target: &ADAPTER,
    editions: Editions::since(2),
    only_with: None,
    options: &[],
    pins: &[],
    attacks: ATTACKS,
    levels: &[],
};

#[rustfmt::skip]
const ATTACKS: &[Attack] = &[
    Attack {
        entry: entry("round_trip").needs(&[A_READ_PATH]),
        summary: "Texts and labels of many kinds are written, and read back.",
        remedy: "Store texts and labels whole, in an encoding that escapes what it must and keeps types. Refuse \
                 with an error what you cannot keep.",
        axes: &[&[
            entry("plain"), entry("other_scripts"), entry("emoji"), entry("control_characters"), entry("syntax"),
            entry("long_texts"), entry("similar_texts"), entry("text_labels"), entry("typed_labels"),
            entry("large_numbers"),
            entry("nested_labels"),
        ]],
        ..Attack::by(0)
    },
    Attack {
        entry: entry("finding").needs(&[&["search", "filter"]]),
        summary: "A memory is searched for by its own words, and by its own labels.",
        remedy: "Index all of each text in any script, quote the query, compare labels by value and type, and \
                 rank and filter all memories, not only the newest or the best.",
        axes: &[&[
            entry("other_scripts"), entry("punctuation"), entry("far_end"), entry("among_many"),
            entry("text_filters").needs(&[&["filter"]]), entry("typed_filters").needs(&[&["filter"]]),
            entry("mixed_types").needs(&[&["filter"]]),
            entry("list_filters").needs(&[&["filter"]]),
            entry("object_filters").needs(&[&["filter"]]), entry("filter_among_many").needs(&[&["filter"]]),
        ]],
        ..Attack::by(0)
    },
    Attack {
        entry: entry("order").needs(&[&["read", "recent"]]),
        summary: "Many memories are listed, all of them and the newest few.",
        remedy: "Order by a number that only grows, compared as a number. Take the newest before you reverse \
                 them, and follow every page.",
        axes: &[&[
            entry("ten"), entry("hundred"), entry("thousand"), entry("across_a_restart"),
        ]],
        ..Attack::by(0)
    },
    Attack {
        entry: entry("restart").needs(&[A_READ_PATH]),
        summary: "The same questions are asked before and after a restart.",
        remedy: "Save all that an answer depends on, and load it before the first call, whichever that is.",
        axes: &[&[
            entry("after_writes"), entry("after_changes").needs(&[&["update", "erase"]]), entry("repeated"),
        ]],
        ..Attack::by(0)
    },
    Attack {
        entry: entry("update").needs(&[A_READ_PATH, &["update"]]),
        summary: "A memory is replaced, and its old version is asked for.",
        remedy: "Replace the record, its chunks, labels, vector and index entries together, and drop what was \
                 cached of it.",
        axes: &[&[
            entry("text"), entry("length"), entry("changed_label"),
            entry("ranking").needs(&[&["search", "filter"]]),
            entry("among_many"),
        ]],
        ..Attack::by(0)
    },
    Attack {
        entry: entry("erase_all").needs(&[A_READ_PATH, &["erase_all"]]),
        summary: "All memories of one owner are erased.",
        remedy: "Erase by the owner's exact id, with every part of it, in every table and cache, and repeat until \
                 none is left.",
        axes: &[&[
            entry("few"), entry("many"), entry("near_ids"), entry("owner_parts"),
        ]],
        ..Attack::by(0)
    },
    Attack {
        entry: entry("remains").needs(&[A_READ_PATH]),
        summary: "After an erasure, the records and the bytes of the files are searched for what is left.",
        remedy: "Erase a memory's vectors, chunks, index entries and old versions with it. Then rewrite or vacuum \
                 the files, at the latest in `maintain`, and keep no copy of the old ones.",
        axes: &[&[
            entry("rows_after_erase").needs(&[&["erase"]]), entry("rows_after_erase_all").needs(&[&["erase_all"]]),
            entry("bytes_after_erase").needs(&[&["erase"]]), entry("bytes_after_erase_all").needs(&[&["erase_all"]]),
        ]],
        ..Attack::by(0)
    },
    Attack {
        entry: entry("expiry").needs(&[A_READ_PATH, &["expiry"]]),
        summary: "A memory is asked for after its lifetime.",
        remedy: "Save the moment at which a memory expires, compare it on every read path before the limit, and \
                 change it only on an update.",
        axes: &[&[
            entry("on_every_path"), entry("behind_a_limit"), entry("across_a_restart"), entry("beside_other_calls"),
            entry("after_update").needs(&[&["update"]]),
        ]],
        ..Attack::by(0)
    },
    Attack {
        entry: entry("maintain").needs(&[A_READ_PATH, &["maintain"]]),
        summary: "The store compacts, summarizes or sweeps after changes.",
        remedy: "Compact from the live state alone, keep a tombstone while any older copy exists, and reopen the \
                 files that you replace.",
        axes: &[&[
            entry("after_writes"), entry("among_many"),
            entry("after_update").needs(&[&["update"]]),
            entry("after_erase").needs(&[&["erase"]]), entry("after_erase_all").needs(&[&["erase_all"]]),
            entry("after_expiry").needs(&[&["expiry"]]),
        ]],
        ..Attack::by(0)
    },
    Attack {
        entry: entry("sequences").needs(&[A_READ_PATH]),
        summary: "Generated sequences of all operations are compared with a model.",
        remedy: "Paste the printed test, and fix the last call of its sequence.",
        is_search: true,
        axes: &[&[
            entry("generated"),
        ]],
        ..Attack::by(0)
    },
];
