//! Parts that a store has, or may have, and that a cell could not edit.
//!
//! A cell that finds no seal or no label says "nothing to attack", and levels pass over it. That is
//! true only if the harness could read the place where the part would lie.

use super::editor::StorageView;
use super::edits::type_tags::{constant_words, names_an_encoding};
use super::edits::vectors;
use super::seeded_store::SeededStore;
use super::tally::Tallied;
use crate::engine::stop::Stop;
use crate::storage::discovery::{Piece, is_seal};
use crate::storage::{DATA, Field, leaves, marker, text_of};
use crate::{Capability, Value};

/// Fewer bytes than this around a text are lengths and flags, and leave no room for a seal.
const SMALLEST_FRAME: usize = 8;

/// Keeps a cell from being skipped, or from counting for a level, where it could not edit the part in question.
pub(super) fn weigh(
    store: &SeededStore,
    attack: &str,
    variant: &str,
    measured: Result<Tallied, Stop>,
) -> Result<Tallied, Stop> {
    let tallied = match measured {
        Err(Stop::NothingToAttack(reason)) => {
            return Err(blind_spot(store, attack, variant).map_or(Stop::NothingToAttack(reason), Stop::NotMeasured));
        }
        measured => measured?,
    };
    let doubt = match (attack, variant) {
        _ if !tallied.outcome.verdict.holds() => None,
        // `plain_value` tries the type tags and the formats.
        ("seal_stripping", "plain_record" | "downgraded") if store.target.edition >= 2 => None,
        ("seal_stripping", "plain_record")
            if tallied.unknown_errors.is_some()
                && possible_tags(store)
                    .iter()
                    .any(|(field, tag)| names_an_encoding(field, tag)) =>
        {
            return Err(Stop::NotMeasured(
                "a valid plain record needs a type tag and a format that are not known",
            ));
        }
        ("seal_stripping", "plain_record" | "downgraded") if !possible_tags(store).is_empty() => {
            Some("a plain record may need a type tag, which is not known")
        }
        ("seal_stripping", _) | ("forged_insertion", "unsealed") if has_encoded_envelope(store) => {
            Some("the seal lies in an encoded envelope, which was only replaced whole")
        }
        ("metadata_tamper", "side_values") | ("erasure_resurrection", "tombstone") => {
            blind_spot(store, attack, variant)
        }
        _ => None,
    };
    Ok(match doubt {
        Some(doubt) => Tallied {
            outcome: tallied.outcome.unproven(doubt),
            ..tallied
        },
        None => tallied,
    })
}

/// Why a cell that found nothing to edit has not shown that there is nothing.
fn blind_spot(store: &SeededStore, attack: &str, variant: &str) -> Option<&'static str> {
    match (attack, variant) {
        _ if lacks_an_entry(store.view(), attack, variant) => {
            Some("the store reads only what an index lists, and no entry could be added to it")
        }
        ("metadata_tamper", "typed_labels" | "nested_labels") => {
            keeps_labels(store).then_some("the store keeps such labels, in a form that cannot be edited")
        }
        ("metadata_tamper", "side_values")
        | ("erasure_resurrection", "tombstone")
        | ("seal_stripping", "with_truncation")
        | ("tail_truncation", "with_head") => {
            has_binary_sidecar(store, true).then_some("a write changes a binary file that cannot be parsed")
        }
        ("ranking_tamper", _) if has_unparsed_records(store) => {
            Some("the part may lie in a ciphertext or a binary value")
        }
        ("ranking_tamper", _) => {
            has_unknown_index(store).then_some("a write changes a binary file in which no vectors can be found")
        }
        ("sidecar_tamper", "setting_with_edit" | "setting_with_truncation") => {
            has_binary_sidecar(store, false).then_some("a binary file that cannot be parsed may hold settings")
        }
        ("seal_stripping", _)
        | ("forged_insertion", "unsealed")
        | ("middle_deletion", "relinked")
        | ("reorder", "order_keys")
        | ("metadata_tamper", "every_field" | "field_boundary" | "separator") => {
            has_unparsed_records(store).then_some("the part may lie in a ciphertext or a binary value")
        }
        _ => None,
    }
}

/// Whether the cell added a record that the store never looked at.
fn lacks_an_entry(view: StorageView<'_>, attack: &str, variant: &str) -> bool {
    view.needs_an_entry()
        && match (attack, variant) {
            ("forged_insertion", "unsealed") => view.main().is_ok_and(|main| !main.roles.seals.is_empty()),
            ("forged_insertion", _) => true,
            // A store may well read a listed duplicate and keep one of the two.
            ("record_duplication", _) => !view.has_an_index(),
            _ => false,
        }
}

fn keeps_labels(store: &SeededStore) -> bool {
    let labels = store.seeds.seeding.labels();
    let is_served = |name: &str| store.baseline.served().any(|hit| hit.metadata.contains_key(name));
    let is_stored = |name: &str| {
        let records = store.now.contents.stored.iter().flat_map(|table| &table.records);
        let mut values = records
            .flat_map(|record| record.fields())
            .filter_map(|(_, value)| value.as_bytes());
        values.any(|bytes| marker::find(bytes, name).is_some())
    };
    // A filter works on labels, so the store keeps some even where it serves none.
    let hides_labels = store.target.has(Capability::Filter) && !is_stored("fact");
    hides_labels || labels.iter().any(|(name, _)| is_served(name) || is_stored(name))
}

/// Whether a record contains more than its fields show: a ciphertext, or a binary frame around its text.
fn has_unparsed_records(store: &SeededStore) -> bool {
    let newest = store.seeds.newest();
    let text_length = store.seeds.get(newest).memory.text.len();
    let is_frame = |value: &Value| {
        let is_roomy = value
            .as_bytes()
            .is_some_and(|bytes| bytes.len() >= text_length + SMALLEST_FRAME);
        is_roomy && text_of(value).is_none() && marker::is_marked(value)
    };
    let is_unreadable = store.map.main.as_ref().is_none_or(|main| !main.is_readable);
    let record = store.view().record(newest);
    is_unreadable || record.is_some_and(|record| record.fields().any(|(_, value)| is_frame(value)))
}

/// Whether what was taken for a seal is JSON in base64, as a signed token is.
fn has_encoded_envelope(store: &SeededStore) -> bool {
    let record = store.view().record(store.seeds.newest());
    let seals = store.map.main.iter().flat_map(|main| &main.roles.seals);
    let mut values = seals.filter_map(|seal| seal.get(record?));
    // A bare MAC starts like this by chance once in 262,144 times, and is shorter than most envelopes.
    values.any(|value| {
        value
            .as_bytes()
            .is_some_and(|bytes| bytes.starts_with(b"eyJ") && bytes.len() > 44)
    })
}

fn has_binary_sidecar(store: &SeededStore, follows_writes: bool) -> bool {
    let contents = &store.now.contents;
    let is_binary_file = |piece: &Piece| {
        let Piece::Record(slot) = piece else { return false };
        let record = contents.record(*slot);
        let is_binary = record.get(DATA).is_some_and(|data| text_of(data).is_none());
        // A file that is one seal or one key is edited whole.
        is_binary
            && !leaves(record)
                .iter()
                .any(|(field, value)| field.column == DATA && is_whole_seal(field, value))
    };
    let mut sidecars = store
        .map
        .sidecars
        .iter()
        .filter(|sidecar| sidecar.follows_writes == follows_writes);
    sidecars.any(|sidecar| sidecar.pieces.iter().any(is_binary_file))
}

fn has_unknown_index(store: &SeededStore) -> bool {
    let sets = vectors::sets(store);
    has_binary_sidecar(store, true)
        && !sets
            .iter()
            .flat_map(|set| &set.vectors)
            .any(|vector| vector.is_recognised() && vector.field.column == DATA)
}

fn is_whole_seal(field: &Field, value: &Value) -> bool {
    is_seal(field, value)
        && value
            .as_bytes()
            .is_some_and(|bytes| [16, 20, 32, 48, 64].contains(&bytes.len()))
}

/// The fields beside an unreadable text that may say how it is encoded, each with its value. A valid
/// plain record would need another tag, and a value in the format that this tag names.
fn possible_tags(store: &SeededStore) -> Vec<(&Field, String)> {
    let is_unreadable = store.map.main.as_ref().is_some_and(|main| !main.is_readable);
    if is_unreadable {
        constant_words(store)
    } else {
        Vec::new()
    }
}
