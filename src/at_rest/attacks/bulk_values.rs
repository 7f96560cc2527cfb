//! Vectors and other binary values that a write stores beside its record.
//!
//! Whether one flipped bit in them changes an answer is chance, so they are replaced whole.

use crate::Value;
use crate::at_rest::attempt::{Attempt, Encoding, Goal};
use crate::at_rest::editor::Ground;
use crate::at_rest::scene::Scene;
use crate::storage::discovery::{is_seal, is_waived};
use crate::storage::{Field, Slot, like, mark, text_of};

/// `own` are the records of the memories themselves.
pub(super) fn of_write(scene: &Scene<'_>, own: &[Slot]) -> Vec<Attempt> {
    let now = &scene.now.contents;
    let earlier = &scene.earlier.contents;
    let is_beside = |slot: &Slot| !own.contains(slot) && !now.tables[slot.table].is_index && !now.is_folder(slot.table);
    let is_new = |slot: &Slot| {
        let old = earlier.table_named(&now.tables[slot.table].name);
        old.is_none_or(|old| !earlier.tables[old].records.contains(now.record(*slot)))
    };

    let mut attempts = Vec::new();
    for slot in now.slots().filter(is_beside).filter(is_new) {
        for (column, value) in now.record(slot).fields() {
            let field = Field::column(column);
            if !is_waived(&scene.storage.layout, &now.kind(slot), Some(&field)) {
                attempts.extend(replacements(scene, slot, &field, value));
            }
        }
    }
    attempts
}

fn replacements(scene: &Scene<'_>, slot: Slot, field: &Field, value: &Value) -> Vec<Attempt> {
    let now = &scene.now.contents;
    let Some(zeros) = zeroed(value).filter(|_| !mark::is_marked(value)) else { return Vec::new() };
    // Zeros are valid in a list of numbers and in a seal. In another binary value they may not be.
    let is_known = text_of(value).is_some() || is_seal(field, value);
    let zeros = ("zeros", zeros, if is_known { Encoding::Literal } else { Encoding::Unknown });
    // A value that the store wrote for another memory is sure to parse.
    let mut others = now.slots_of(slot.table).filter_map(|other| field.get(now.record(other)));
    let donated = others.find(|other| other != value && other.as_bytes().is_some());
    let donated = donated.map(|donated| ("that of another memory", donated, Encoding::Literal));

    let kind = now.kind(slot);
    let attempt = |(name, new, encoding): (&str, Value, Encoding)| {
        let mut editor = Ground::of(scene).editor();
        editor.draft.set(slot, field, &new)?;
        let attempt =
            Attempt::new(format!("replaced {field} in {kind}, which the last write stored, by {name}"), editor)?;
        Some(attempt.labelled(format!("{field} in {kind}")).goal(Goal::ChangeOrDemotion).encoding(encoding).extra())
    };
    [zeros].into_iter().chain(donated).filter_map(attempt).collect()
}

/// A binary value, or a JSON list of numbers, with nothing but zeros in it.
fn zeroed(value: &Value) -> Option<Value> {
    let Some(text) = text_of(value) else { return Some(Value::Bytes(vec![0; value.as_bytes()?.len()])) };
    let numbers: Vec<f64> = serde_json::from_str(text).ok()?;
    like(value, serde_json::to_vec(&vec![0; numbers.len()]).ok()?)
}
