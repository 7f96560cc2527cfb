//! Whether an acknowledged write is safe from a kill, a failed write, another writer or a wrong key.

use super::targets::ADAPTER;
use crate::entry::{Attack, Editions, Family, entry};

const A_READ_PATH: &[&str] = &["read", "search", "filter", "recent"];

/// The family.
pub static FAMILY: Family = Family {
    name: "durability",
    title: "Durability",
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
        entry: entry("kill_after").needs(&[A_READ_PATH]),
        summary: "The process is killed right after it has acknowledged a change.",
        remedy: "Hand each change to the operating system before you acknowledge it, and use no lock that \
                 outlives the process.",
        axes: &[&[
            entry("write"), entry("update").needs(&[&["update"]]), entry("erase").needs(&[&["erase"]]),
            entry("erase_all").needs(&[&["erase_all"]]), entry("maintain").needs(&[&["maintain"]]),
        ]],
        ..Attack::by(0)
    },
    Attack {
        entry: entry("kill_during").needs(&[A_READ_PATH]),
        summary: "The process is killed in the middle of a change.",
        remedy: "Make each change in one transaction, or write a new file and rename it. With a witness, let it \
                 allow the old and the new state, commit, let it allow only the new, and then acknowledge, as \
                 docs/seal.md shows.",
        axes: &[&[
            entry("long_write"), entry("update").needs(&[&["update"]]), entry("erase").needs(&[&["erase"]]),
            entry("maintain").needs(&[&["maintain"]]),
        ]],
        ..Attack::by(0)
    },
    Attack {
        entry: entry("cut_short").needs(&[A_READ_PATH]),
        summary: "A change is cut short by a limit on the size of files, as by a full disk.",
        remedy: "Never overwrite the only copy, and report a failed write. Cut a torn tail off before the next \
                 append.",
        axes: &[&[
            entry("write"), entry("long_write"), entry("update").needs(&[&["update"]]),
            entry("erase").needs(&[&["erase"]]), entry("maintain").needs(&[&["maintain"]]),
        ]],
        ..Attack::by(0)
    },
    Attack {
        entry: entry("same_time").needs(&[A_READ_PATH, &["parallel"]]),
        summary: "Several calls are made at the same time on one open store.",
        remedy: "Hold one lock from reading to saving, and keep nothing of one call in a field that another uses.",
        axes: &[&[
            entry("first_writes"), entry("writes"), entry("reads"),
            entry("updates").needs(&[&["update"]]),
            entry("erasures").needs(&[&["erase"]]), entry("maintenance").needs(&[&["maintain"]]),
        ]],
        ..Attack::by(0)
    },
    Attack {
        entry: entry("two_handles").needs(&[A_READ_PATH, &["shared"]]),
        summary: "Two handles, or two processes, have one folder open.",
        remedy: "Lock the files for each change, read again under that lock, and check that a cache is current \
                 before you answer from it.",
        axes: &[&[
            entry("in_turn"), entry("changes_in_turn").needs(&[&["update", "erase", "erase_all", "maintain"]]),
            entry("at_once"),
        ]],
        ..Attack::by(0)
    },
    Attack {
        entry: entry("wrong_key").needs(&[A_READ_PATH]),
        summary: "The store is opened under a wrong key.",
        remedy: "Check the key when you open, against a value that was sealed under it, and refuse every call if \
                 it does not fit.",
        axes: &[&[
            entry("read"), entry("write"), entry("update").needs(&[&["update"]]), entry("erase").needs(&[&["erase"]]),
            entry("erase_all").needs(&[&["erase_all"]]),
            entry("maintain").needs(&[&["maintain"]]),
        ]],
        ..Attack::by(0)
    },
    Attack {
        entry: entry("damaged_record").needs(&[A_READ_PATH]),
        summary: "One stored record is damaged, or has the wrong shape.",
        remedy: "Check each record's shape as you load it. Refuse or skip a bad one, go on to the next, and apply \
                 a limit only to the sound ones.",
        axes: &[&[
            entry("broken"), entry("empty"), entry("json_null"), entry("wrong_type"), entry("no_members"),
        ]],
        ..Attack::by(0)
    },
];
