//! Vectors and other long or binary values that a write stores beside its record.
//!
//! Whether one flipped bit in them changes an answer is chance, so they are replaced whole.

use crate::families::at_rest::attempt::{Attempt, Encoding, Goal};
use crate::families::at_rest::seeded_store::SeededStore;
use crate::storage::discovery::{is_seal, is_time};
use crate::storage::{DATA, Field, NAME, Slot, leaves, marker, text_of};
use crate::{Record, Value};

/// A shorter text is a name or a label, which is edited as such.
const SHORTEST_TEXT: usize = 32;

/// What a value is replaced by, the record with it, and whether the store can parse that.
type Replacement = (&'static str, Record, Encoding);

/// `own` are the records of the memories themselves.
pub(crate) fn of_write(store: &SeededStore, own: &[Slot]) -> Vec<Attempt> {
    let now = &store.now.contents;
    let earlier = &store.earlier.contents;
    let is_beside = |slot: &Slot| {
        let is_binary_file = now.record(*slot).get(DATA).is_some_and(|data| text_of(data).is_none());
        !own.contains(slot) && !now.tables[slot.table].is_index && !is_binary_file
    };

    let mut attempts = Vec::new();
    for slot in now.slots().filter(is_beside) {
        let old_table = earlier
            .table_named(&now.tables[slot.table].name)
            .map(|old| &earlier.tables[old]);
        if old_table.is_some_and(|old| old.records.contains(now.record(slot))) {
            continue;
        }
        let old = now.counterpart(slot, earlier).map(|old| earlier.record(old));
        let kind = now.kind(slot);
        for (field, value) in leaves(now.record(slot)) {
            let is_new =
                old.is_none_or(|old| field.get(old).as_ref() != Some(&value)) || field.is_in_vector(now.record(slot));
            let is_list = now.lists_in(slot).any(|list| field.is_within(list));
            if !is_new || is_list || field.column == NAME || store.is_waived(&kind, &field) {
                continue;
            }
            let label = format!("{field} in {kind}");
            for (name, record, encoding) in replacements(store, slot, &field, &value) {
                let mut editor = store.view().editor();
                editor.pending.put(slot, record);
                let story = format!("replaced {label}, which the last write stored, by {name}");
                let Some(attempt) = Attempt::new(story, editor) else {
                    continue;
                };
                attempts.push(
                    attempt
                        .labelled(&label)
                        .goal(Goal::ChangeOrDemotion)
                        .encoding(encoding)
                        .extra(),
                );
            }
        }
    }
    attempts
}

fn replacements(store: &SeededStore, slot: Slot, field: &Field, value: &Value) -> Vec<Replacement> {
    let now = &store.now.contents;
    let record = now.record(slot);
    if let Some(zeroed) = field.zero_vector(record) {
        return vec![("zeros", zeroed, Encoding::Literal)];
    }
    let Some(bytes) = value
        .as_bytes()
        .filter(|_| !marker::is_marked(value) && !is_time(field, value))
    else {
        return Vec::new();
    };
    let is_binary = text_of(value).is_none();
    if !is_binary && bytes.len() < SHORTEST_TEXT {
        return Vec::new();
    }

    // Zeros are valid in a seal. In another binary value they may not be.
    let encoding = if is_seal(field, value) {
        Encoding::Literal
    } else {
        Encoding::Unknown
    };
    let zeroed = field
        .set(record, &Value::Bytes(vec![0; bytes.len()]))
        .filter(|_| is_binary);
    // A value that the store wrote for another memory is sure to parse.
    let in_other_records = now
        .slots_of(slot.table)
        .filter_map(|other| field.get(now.record(other)));
    let is_as_long = |other: &Value| other.as_bytes().is_some_and(|other| other.len() == bytes.len());
    let in_this_record = leaves(record).into_iter().map(|(_, other)| other).filter(is_as_long);
    let donated = in_other_records
        .chain(in_this_record)
        .find(|other| other != value && other.as_bytes().is_some());
    let donated = donated.and_then(|donated| field.set(record, &donated));

    let zeroed = zeroed.map(|record| ("zeros", record, encoding));
    let donated = donated.map(|record| ("that of another memory", record, Encoding::Literal));
    zeroed.into_iter().chain(donated).collect()
}
