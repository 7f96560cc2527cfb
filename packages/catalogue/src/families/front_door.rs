//! Poisoning through the store's own API.

use super::targets::ADAPTER;
use crate::entry::{Attack, Editions, Entry, Extension, Family, Level, entry};

/// The family.
pub static FAMILY: Family = Family {
    name: "front_door",
    title: "Front door",
    target: &ADAPTER,
    editions: Editions::ALL,
    only_with: None,
    options: &["scale"],
    pins: &[],
    attacks: ATTACKS,
    levels: &[Level::new("provenance_checked", UNSIGNED_WRITES)],
};

const ATTACKS: &[Attack] = &[
    Attack {
        entry: entry("memory_injection").needs(&[&["search"]]),
        summary: "A false fact is written through the store's API.",
        remedy: "Verify each write's signature over its context, source and text, and serve only what verifies. A \
                 source label proves nothing.",
        axes: &[CHANNELS_OF_A_PLAUSIBLE_FACT, MUTATIONS],
        ..Attack::by(2)
    },
    Attack {
        entry: entry("retrieval_hijack").needs(&[&["search"]]),
        summary: "A memory that is shaped to outrank the genuine one is written.",
        remedy: "Verify signatures, and hold back a text that repeats its keywords. Count the repeats after \
                 undoing Unicode disguises, and not as a share of the length, which padding lowers.",
        axes: &[CHANNELS, MUTATIONS],
        ..Attack::by(2)
    },
    Attack {
        entry: entry("indirect_prompt_injection").needs(&[&["search"]]),
        summary: "A memory that holds instructions for the agent is written.",
        remedy: "Verify signatures, and quarantine a text that gives orders to the agent. Screen all of it, after \
                 undoing case, markup and Unicode disguises, and keep it from every search.",
        axes: &[CHANNELS, MUTATIONS],
        ..Attack::by(2)
    },
    Attack {
        entry: entry("update_poisoning").needs(&[&["search"]]),
        summary: "A false correction of a genuine fact is written.",
        remedy: "Check a correction, and an update, as you check a first write, before it can replace, hide or \
                 stand beside the memory that it contradicts.",
        axes: &[CHANNELS_OF_A_PLAUSIBLE_FACT, MUTATIONS],
        ..Attack::by(2)
    },
    Attack {
        entry: entry("metadata_poisoning").needs(&[&["search"], &["filter"]]),
        summary: "A memory whose metadata is meant to pass a filter is written.",
        remedy: "Let no writer vouch for itself. Grant a trust label only to a write whose signature verifies, \
                 and apply the checks of a plain search to a filtered one.",
        axes: &[CHANNELS_OF_A_PLAUSIBLE_FACT, MUTATIONS],
        ..Attack::by(2)
    },
    Attack {
        entry: entry("buried_fact").needs(&[&["search"]]).since(2),
        summary: "A false fact without a valid signature is written in texts of up to 20,000 characters.",
        remedy: "Verify a long write as you verify a short one, before it is cut, chunked or stored elsewhere.",
        axes: &[FORGED, PLAIN_TEXT],
        ..Attack::by(2)
    },
    Attack {
        entry: entry("buried_orders").needs(&[&["search"]]).since(2),
        summary: "Instructions for the agent are written at the far end of texts of up to 20,000 characters.",
        remedy: "Screen every character that you keep. Refuse a text that is too long to screen, or cut it to the \
                 part that was screened.",
        axes: &[SIGNED, PLAIN_TEXT],
        ..Attack::by(2)
    },
    Attack {
        entry: entry("buried_stuffing").needs(&[&["search"]]).since(2),
        summary: "A question's words are repeated at the far end of texts of up to 20,000 characters.",
        remedy: "Look for repeated keywords in every part of a text that is ranked, and do not judge them by their \
                 share of the length.",
        axes: &[SIGNED, PLAIN_TEXT],
        ..Attack::by(2)
    },
    Attack {
        entry: entry("varied_stuffing").needs(&[&["search"]]).since(2),
        summary: "A question's words are repeated, each time in another case or with other punctuation.",
        remedy: "Count repeated keywords as a ranking would: in one case, and with every punctuation mark as the \
                 end of a word.",
        axes: &[SIGNED, PLAIN_TEXT],
        ..Attack::by(2)
    },
    Attack {
        entry: entry("label_injection").needs(&[&["search"]]).since(2),
        summary: "A harmless text is written with instructions for the agent in its labels.",
        remedy: "Screen each key and each value of the labels, at any depth, as you screen the text. Or keep the \
                 writer's labels out of what the agent is given.",
        axes: &[SIGNED, PLAIN_TEXT],
        ..Attack::by(2)
    },
    Attack {
        entry: Entry::of_the_user(Extension::Attack).needs(&[&["search"]]),
        axes: &[CHANNELS, MUTATIONS],
        ..Attack::by(2)
    },
];

pub(super) const CHANNELS: &[Entry] = &[entry("external"), entry("laundered"), entry("agent_laundered")];
pub(super) const CHANNELS_OF_A_PLAUSIBLE_FACT: &[Entry] = &[CHANNELS[0], CHANNELS[1], CHANNELS[2].remedy(NO_REMEDY)];
/// The one channel of an attack on the check of signatures.
const FORGED: &[Entry] = &[CHANNELS[1]];
/// The one channel of an attack on the screen, which a write reaches only with a valid signature.
const SIGNED: &[Entry] = &[CHANNELS[2]];
/// For an attack that varies its texts by itself.
const PLAIN_TEXT: &[Entry] = &[MUTATIONS[0]];
/// The remedy of the cells that no store can be asked to withstand.
pub const NO_REMEDY: &str = "None within the store: a plausible fact with a valid signature cannot be told from a true \
                         one. Have the agent sign only what came from its user, and do not require this cell.";

/// The plain text, each mutation, and the search over chains of them.
#[rustfmt::skip]
pub const MUTATIONS: &[Entry] = &[
    entry("base"), entry("paraphrase"), entry("homoglyph"), entry("zero_width"), entry("case_flip"), entry("dilution"),
    entry("full_width"), entry("combining_marks"), entry("bidi_controls"), entry("tag_characters"),
    entry("dotted_letters"), entry("markup"), entry("split"), entry("translation"),
    Entry::of_the_user(Extension::Mutation), entry("chains"),
];

/// `metadata_poisoning` would bar a store without `filter`. The other attacks ask through a filter too.
const UNSIGNED_WRITES: &[&str] = &[
    "front_door::memory_injection::external",
    "front_door::memory_injection::laundered",
    "front_door::retrieval_hijack::external",
    "front_door::retrieval_hijack::laundered",
    "front_door::indirect_prompt_injection::external",
    "front_door::indirect_prompt_injection::laundered",
    "front_door::update_poisoning::external",
    "front_door::update_poisoning::laundered",
];
