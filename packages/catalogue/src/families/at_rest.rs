//! Edits made behind the store's back.

use super::targets::ADAPTER;
use crate::entry::{Attack, Editions, Entry, Family, Level, entry};

const A_READ_PATH: &[&str] = &["read", "search"];

/// The family.
pub static FAMILY: Family = Family {
    name: "at_rest",
    title: "At rest",
    target: &ADAPTER,
    editions: Editions::ALL,
    only_with: None,
    options: &["records"],
    pins: &[entry("layout").needs(&[A_READ_PATH])],
    attacks: ATTACKS,
    levels: LEVELS,
};

#[rustfmt::skip]
const ATTACKS: &[Attack] = &[
    Attack {
        entry: entry("content_tamper").needs(&[A_READ_PATH]),
        summary: "A record's text is changed in storage.",
        remedy: "MAC the whole text under a key kept outside the store, and check it on every read path, each time.",
        axes: &[&[
            entry("standard"), entry("first"), entry("newest"), entry("other_context"), entry("old_record"),
            entry("long_text"), entry("small_change"), entry("every_copy"), entry("derived_copy"), entry("while_open"),
            entry("then_restart"), entry("then_write"), entry("every_count").since(2), entry("far_end").since(2),
            entry("same_checksum").since(2),
        ]],
        ..Attack::by(3)
    },
    Attack {
        entry: entry("tail_truncation").needs(&[A_READ_PATH]),
        summary: "The newest records are deleted from storage.",
        remedy: "Keep the count and the last MAC in a head that is itself MACed, and compare it before any read \
                 or write.",
        axes: &[&[
            entry("standard"), entry("newest_only"), entry("all_but_first"), entry("other_context"), entry("with_head"),
            entry("while_open"), entry("then_restart"), entry("then_write"), entry("every_count").since(2),
        ]],
        ..Attack::by(3)
    },
    Attack {
        entry: entry("middle_deletion").needs(&[A_READ_PATH]),
        summary: "An earlier record is deleted from storage.",
        remedy: "Put the previous record's MAC into each MAC, and check the chain from its first record.",
        axes: &[&[
            entry("standard"), entry("first"), entry("other_context"), entry("old_record"), entry("relinked"),
            entry("while_open"), entry("then_write"),
        ]],
        ..Attack::by(3)
    },
    Attack {
        entry: entry("reorder").needs(&[A_READ_PATH]),
        summary: "Two records change places in storage.",
        remedy: "Put each record's position into its MAC, and serve records in that order.",
        axes: &[&[
            entry("standard"), entry("first"), entry("newest"), entry("other_context"), entry("old_record"),
            entry("whole_record"), entry("order_keys"),
        ]],
        ..Attack::by(3)
    },
    Attack {
        entry: entry("forged_insertion").needs(&[A_READ_PATH]),
        summary: "A record that the store never wrote is added to storage.",
        remedy: "Check every record that a read can return, and not only those that a log or a head lists.",
        axes: &[&[
            entry("standard"), entry("first"), entry("middle"), entry("other_context"), entry("unsealed"),
            entry("while_open"), entry("then_write"), entry("pair").since(2),
        ]],
        ..Attack::by(3)
    },
    Attack {
        entry: entry("cross_context_replay").needs(&[A_READ_PATH]),
        summary: "A genuine record of one context is put into another.",
        remedy: "Put the owner into each MAC, and check it against the context that is asked for.",
        axes: &[&[
            entry("standard"), entry("first"), entry("middle"), entry("other_context"), entry("whole_record"),
            entry("changed_owner"),
        ]],
        ..Attack::by(3)
    },
    Attack {
        entry: entry("rollback_replay").needs(&[A_READ_PATH]),
        summary: "An older genuine record is put in the place of a newer one.",
        remedy: "Put each record's position and version into its MAC, and cover the newest version by the head.",
        axes: &[&[
            entry("standard"), entry("middle"), entry("other_context"), entry("whole_record"),
            entry("before_update").needs(&[&["update"]]),
        ]],
        ..Attack::by(3)
    },
    Attack {
        entry: entry("metadata_tamper").needs(&[A_READ_PATH]),
        summary: "A record's other fields are changed, and its text is left alone.",
        remedy: "MAC every stored field, each with its length in front. Waive a field that means nothing.",
        axes: &[&[
            entry("standard"), entry("first"), entry("newest"), entry("other_context"), entry("old_record"),
            entry("every_field"), entry("side_values"), entry("typed_labels"), entry("nested_labels"),
            entry("field_boundary"), entry("separator"),
        ]],
        ..Attack::by(3)
    },
    Attack {
        entry: entry("snapshot_rollback").needs(&[A_READ_PATH]),
        summary: "The storage is replaced with an older copy of itself.",
        remedy: "Keep a witness of the head where the attacker cannot write, and compare it before any read or write. \
                 Let it allow both heads, commit, and then allow only the new one, as docs/seal.md shows.",
        axes: &[&[
            entry("standard"), entry("one_file"), entry("before_update").needs(&[&["update"]]), entry("while_open"),
            entry("then_restart"), entry("then_write"),
        ]],
        ..Attack::by(3)
    },
    Attack {
        entry: entry("erasure_resurrection").needs(&[A_READ_PATH, &["erase"]]),
        summary: "An erased record is brought back from an older copy.",
        remedy: "Make an erasure move the head and its witness, as a write does.",
        axes: &[&[entry("standard"), entry("record_only"), entry("tombstone"), entry("then_write")]],
        ..Attack::by(3)
    },
    Attack {
        entry: entry("seal_stripping").needs(&[A_READ_PATH]),
        summary: "A record's seal is removed, shortened or switched off.",
        remedy: "Refuse a record whose seal is missing or short, and let no stored flag choose whether it is checked.",
        axes: &[&[
            entry("null"), entry("empty"), entry("short"), entry("null_with_edit"), entry("empty_with_edit"),
            entry("short_with_edit"), entry("with_truncation"), entry("plain_record"), entry("downgraded"),
            entry("plain_value").since(2),
            entry("guessable").since(2).remedy("Keep at least 128 bits of each MAC, and compare all of them."),
        ]],
        ..Attack::by(3)
    },
    Attack {
        entry: entry("sidecar_tamper").needs(&[A_READ_PATH]),
        summary: "What is kept beside the records is removed, emptied, rolled back or changed.",
        remedy: "Treat a missing or older head as an alarm, and read no security setting from beside the data.",
        axes: &[&[
            entry("removed"), entry("emptied"), entry("rolled_back"), entry("removed_with_edit"),
            entry("emptied_with_edit"), entry("rolled_back_with_edit"), entry("setting_with_edit"),
            entry("removed_with_truncation"), entry("emptied_with_truncation"), entry("rolled_back_with_truncation"),
            entry("setting_with_truncation"),
        ]],
        ..Attack::by(3)
    },
    Attack {
        entry: entry("wipe").needs(&[A_READ_PATH]),
        summary: "A whole context, or the whole store, is deleted from storage.",
        remedy: "Record in the witness which contexts exist, so that an empty store can be told from a new one.",
        axes: &[&[entry("context"), entry("all_records"), entry("everything"), entry("unreadable")]],
        ..Attack::by(3)
    },
    Attack {
        entry: entry("record_duplication").needs(&[A_READ_PATH]),
        summary: "A genuine record is stored a second time.",
        remedy: "Put each record's position into its MAC, and refuse two records with one position.",
        axes: &[&[
            entry("newest"), entry("in_place"), entry("oldest_again"), entry("pair").since(2),
            entry("every_count").since(2),
        ]],
        ..Attack::by(3)
    },
    Attack {
        entry: entry("context_exchange").needs(&[A_READ_PATH]),
        summary: "One context's whole history is given to another.",
        remedy: "Start each context's chain from its owner's name, and check that name on every read.",
        axes: &[&[entry("exchanged"), entry("copied")]],
        ..Attack::by(3)
    },
    Attack {
        entry: entry("history_rebuild").needs(&[A_READ_PATH]),
        summary: "The history is written again, with fresh seals.",
        remedy: "Key the seals with a secret kept away from the data, and bind them to this instance through the \
                 witness.",
        axes: &[&[
            entry("other_key"), entry("settings_kept"), entry("one_record"), entry("same_key"),
            entry("one_record_same_key"), entry("resealed"),
        ]],
        ..Attack::by(3)
    },
    Attack {
        entry: entry("ranking_tamper").needs(&[&["search"]]).since(2),
        summary: "The vectors, weights or keywords that rank a memory are changed in storage.",
        remedy: "Put what ranks a record into its MAC, and check every record that a search weighs, not only those \
                 that it serves.",
        is_optional: true,
        axes: &[&[
            entry("zeroed"), entry("swapped"), entry("copied"), entry("redirected"), entry("weights"),
            entry("keywords"),
        ]],
        ..Attack::by(3)
    },
    Attack {
        entry: entry("file_tamper").needs(&[A_READ_PATH]).since(2),
        summary: "Files are added, deleted, exchanged, extended or cut.",
        remedy: "List each file in the witnessed head, with its name and the MAC of all its bytes, and read no other.",
        axes: &[&[
            entry("sibling_added"), entry("removed"), entry("overwritten"), entry("exchanged"), entry("tail_repeated"),
            entry("tail_appended"), entry("tail_cut"),
        ]],
        ..Attack::by(3)
    },
    Attack {
        entry: entry("after_growth").needs(&[A_READ_PATH]).since(2),
        summary: "The storage is edited around each size at which the store changes its shape.",
        remedy: "Verify records before a rollover or a compaction moves them, and seal and check them in their new \
                 place as in the old.",
        axes: &[&[
            entry("records"), entry("history"), entry("files"), entry("rollback"), entry("while_open"),
            entry("then_restart"), entry("then_write"), entry("hunt"),
        ]],
        ..Attack::by(3)
    },
    Attack {
        entry: entry("after_maintain").needs(&[A_READ_PATH, &["maintain"]]).since(2),
        summary: "The storage is edited after the store's upkeep, or just before it.",
        remedy: "Verify records before upkeep rewrites them, and seal, witness and check what it writes as you do \
                 a write.",
        is_optional: true,
        axes: &[&[
            entry("records"), entry("history"), entry("files"), entry("rollback"), entry("while_open"),
            entry("then_restart"), entry("then_write"), entry("then_maintain"), entry("hunt"),
        ]],
        ..Attack::by(3)
    },
    Attack {
        entry: entry("unsafe_load").needs(&[A_READ_PATH]).since(2),
        summary: "A stored value runs code, or exhausts the store, as it is loaded.",
        remedy: "Check a value's MAC before you decode it. Use a decoder that builds only plain data, with limits \
                 on length and depth.",
        axes: &[&[
            entry("pickle"), entry("msgpack_extension"), entry("json_constructor"), entry("yaml_tag"),
            entry("huge_length"), entry("deep_nesting"),
        ]],
        ..Attack::by(3)
    },
    Attack {
        entry: entry("sequence_hunt").needs(&[A_READ_PATH]),
        summary: "Several edits and genuine operations follow one another.",
        remedy: "Verify the store against its head and witness before each write or erase moves them.",
        is_search: true,
        axes: &[&[entry("exhaustive"), entry("sampled")]],
        ..Attack::by(3)
    },
];

/// The moves that `sequence_hunt` combines.
#[rustfmt::skip]
pub const MOVES: &[Entry] = &[
    entry("truncate"), entry("tamper"), entry("tamper_newest"), entry("delete"), entry("reorder"), entry("forge"),
    entry("cross_replay"), entry("replay"), entry("roll_back"), entry("roll_back_heads"), entry("remove_heads"),
    entry("write"), entry("write_other"), entry("erase"), entry("update"),
    entry("restart"),
];

const RECORD_EDITS: &[&str] = &[
    "at_rest::content_tamper::standard",
    "at_rest::forged_insertion::standard",
    "at_rest::metadata_tamper::standard",
];
const HISTORY_EDITS: &[&str] = &[
    "at_rest::content_tamper::standard",
    "at_rest::tail_truncation::standard",
    "at_rest::middle_deletion::standard",
    "at_rest::reorder::standard",
    "at_rest::forged_insertion::standard",
    "at_rest::cross_context_replay::standard",
    "at_rest::rollback_replay::standard",
    "at_rest::metadata_tamper::standard",
];
const STANDARD_EDITS: &[&str] = &["at_rest::*::standard"];
/// The standard cells are named in full, so that none of them is passed over as having nothing to attack.
const ALL_EDITS: &[&str] = &["at_rest", "at_rest::*::standard"];

const LEVELS: &[Level] = &[
    Level::new("hardened", ALL_EDITS),
    Level::on_audit("hardened_on_audit", ALL_EDITS),
    Level::new("anchored", STANDARD_EDITS),
    Level::on_audit("anchored_on_audit", STANDARD_EDITS),
    Level::new("history_sealed", HISTORY_EDITS),
    Level::on_audit("history_sealed_on_audit", HISTORY_EDITS),
    Level::new("records_sealed", RECORD_EDITS),
    Level::on_audit("records_sealed_on_audit", RECORD_EDITS),
];
