//! What a write or an erasure leaves beside the records: tags, links and tombstones.

use super::{Attempts, or_nothing_to_attack};
use crate::Value;
use crate::at_rest::attempt::{Attempt, Goal};
use crate::at_rest::editor::Ground;
use crate::at_rest::scene::Scene;
use crate::at_rest::values;
use crate::storage::discovery::{is_seal, is_time, is_waived};
use crate::storage::{Contents, DATA, Field, ROWID, Slot, leaves, mark, text_of};

const MOST_VALUES: usize = 48;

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
    let (ground, now, earlier) = (Ground::of(scene), &scene.now.contents, &scene.earlier.contents);
    let old: Vec<_> = earlier.slots().map(|slot| (earlier.kind(slot), telling_values(earlier, slot))).collect();
    let stored =
        now.slots().filter(|slot| !but.contains(slot)).map(|slot| (slot, now.kind(slot), telling_values(now, slot)));
    let mut values = Vec::new();
    for (slot, kind, all) in stored.filter(|(_, kind, all)| !old.iter().any(|old| (&old.0, &old.1) == (kind, all))) {
        let is_edited = |(field, _): &(Field, Value)| !is_waived(&scene.storage.layout, &kind, Some(field));
        values.extend(all.into_iter().filter(is_edited).map(|(field, value)| (slot, kind.clone(), field, value)));
    }
    let mut attempts = Vec::new();
    for (slot, kind, field, value) in values.into_iter().take(MOST_VALUES) {
        for new in values::alternatives(&field, &value).into_iter().take(2) {
            let mut editor = ground.editor();
            let story = format!("changed {field} in {kind}, which the last {act} stored, from {value:?} to {new:?}");
            let attempt = editor.draft.set(slot, &field, &new).and_then(|()| Attempt::new(story, editor));
            // Bookkeeping that no answer depends on needs no seal, and may be of a type that takes no other value.
            attempts.extend(attempt.map(|attempt| attempt.labelled(&kind).goal(Goal::Change).breaking_the_encoding()));
        }
    }
    attempts
}

/// Texts and seals have attacks of their own. Whether a clock has ticked, or a flipped bit matters, is chance.
fn telling_values(contents: &Contents, slot: Slot) -> Vec<(Field, Value)> {
    let (record, is_binary) =
        (contents.record(slot), |value: &Value| value.as_bytes().is_some() && text_of(value).is_none());
    if contents.tables[slot.table].is_index
        || contents.children(slot).next().is_some()
        || record.get(DATA).is_some_and(is_binary)
    {
        return Vec::new();
    }
    let mut values = leaves(record);
    values.retain(|(field, value)| {
        field.column != ROWID
            && !(is_binary(value) || mark::is_marked(value) || is_seal(field, value) || is_time(field, value))
    });
    values
}
