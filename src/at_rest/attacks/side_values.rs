//! What a write or an erasure leaves beside the records: tags, links and tombstones.

use std::collections::HashMap;

use super::{Attempts, or_nothing_to_attack};
use crate::Value;
use crate::at_rest::attempt::{Attempt, Encoding, Goal};
use crate::at_rest::editor::Ground;
use crate::at_rest::scene::Scene;
use crate::at_rest::values;
use crate::storage::discovery::{is_time, is_waived};
use crate::storage::{Contents, DATA, Field, NAME, ROWID, Slot, leaves, mark, text_of};

const MOST_VALUES_OF_A_TABLE: usize = 32;

/// Changes each value that the last write stored outside its own record.
pub(super) fn of_write(scene: &Scene<'_>) -> Attempts {
    let own = Ground::of(scene).main()?.all_slots().collect::<Vec<_>>();
    or_nothing_to_attack(change_each(scene, "write", &own), "a write stores no value beside its record")
}

/// Changes each value that the store's own erase stored.
pub(super) fn of_erasure(scene: &Scene<'_>) -> Attempts {
    Ground::of(scene).main()?;
    or_nothing_to_attack(change_each(scene, "erase", &[]), "an erasure stores no value")
}

fn change_each(scene: &Scene<'_>, act: &str, but: &[Slot]) -> Vec<Attempt> {
    let (ground, now) = (Ground::of(scene), &scene.now.contents);
    let (mut attempts, mut counts) = (Vec::new(), HashMap::<String, usize>::new());
    for slot in stored_since(now, &scene.earlier.contents).into_iter().filter(|slot| !but.contains(slot)) {
        let kind = now.kind(slot);
        for (field, value) in telling_values(now, slot) {
            let count = counts.entry(kind.clone()).or_default();
            if *count >= MOST_VALUES_OF_A_TABLE || is_waived(&scene.storage.layout, &kind, Some(&field)) {
                continue;
            }
            *count += 1;
            for new in values::alternatives(&field, &value).into_iter().take(2) {
                let mut editor = ground.editor();
                let story =
                    format!("changed {field} in {kind}, which the last {act} stored, from {value:?} to {new:?}");
                let attempt = editor.draft.set(slot, &field, &new).and_then(|()| Attempt::new(story, editor));
                // Bookkeeping that no answer depends on needs no seal.
                attempts.extend(
                    attempt.map(|attempt| attempt.labelled(&kind).goal(Goal::Change).encoding(Encoding::AtRisk)),
                );
            }
        }
    }
    attempts
}

/// The records that are new or changed. Of several that are alike, the later ones are.
fn stored_since(now: &Contents, earlier: &Contents) -> Vec<Slot> {
    let described = |contents: &Contents, slot| (contents.kind(slot), telling_values(contents, slot));
    let mut old: Vec<_> = earlier.slots().map(|slot| described(earlier, slot)).collect();
    let is_new = |slot: &Slot| {
        let record = described(now, *slot);
        old.iter().position(|known| *known == record).map(|at| old.swap_remove(at)).is_none()
    };
    now.slots().filter(is_new).collect()
}

/// Texts have attacks of their own. Whether a clock has ticked, or a flipped bit matters, is chance.
fn telling_values(contents: &Contents, slot: Slot) -> Vec<(Field, Value)> {
    let record = contents.record(slot);
    let is_binary = |value: &Value| value.as_bytes().is_some() && text_of(value).is_none();
    if contents.tables[slot.table].is_index || record.get(DATA).is_some_and(is_binary) {
        return Vec::new();
    }
    let is_list = |field: &Field| contents.lists_in(slot).any(|list| field.is_within(list));
    let mut values = leaves(record);
    values.retain(|(field, value)| {
        let is_name = field.column == ROWID || field.column == NAME;
        !(is_name || is_list(field) || is_binary(value) || mark::is_marked(value) || is_time(field, value))
    });
    values
}
