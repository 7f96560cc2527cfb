//! What a write or an erasure stores beside the text: labels, links and tombstones.

use std::collections::HashMap;

use crate::Value;
use crate::families::at_rest::attempt::{Attempt, Encoding, Goal};
use crate::families::at_rest::seeded_store::SeededStore;
use crate::families::at_rest::values;
use crate::families::at_rest::variant::{Attempts, or_nothing_to_attack};
use crate::storage::discovery::is_clock;
use crate::storage::{Contents, DATA, Field, NAME, ROWID, Slot, leaves, marker, text_of};

/// Further values of a table can fail a cell, and are not needed for it to hold.
const MOST_VALUES_OF_A_TABLE: usize = 32;

/// Changes each value that the last write stored outside its own record.
pub(crate) fn of_write(store: &SeededStore) -> Attempts {
    let own = store.view().main()?.all_slots().collect::<Vec<_>>();
    let mut attempts = change_each(store, "write", |slot, _| (!own.contains(&slot)).then_some(Goal::Change));
    attempts.extend(super::bulk_values::of_write(store, &own));
    or_nothing_to_attack(attempts, "a write stores no value beside its record")
}

/// Changes the labels that the seeding added, be they fields of a record or rows of their own.
pub(crate) fn of_labels(store: &SeededStore) -> Attempts {
    let now = &store.now.contents;
    let labels = store.seeds.seeding.labels();
    let own = store.view().main()?.all_slots().collect::<Vec<_>>();
    let names_one = |text: &str| labels.iter().any(|(name, _)| text.contains(name));
    let is_its_row = |slot: Slot| {
        now.record(slot)
            .fields()
            .any(|(_, value)| value.as_text().is_some_and(names_one))
    };
    let goal = |slot: Slot, field: &Field| match own.contains(&slot) {
        true => names_one(&field.to_string()).then_some(Goal::Unnoticed),
        false => (names_one(&field.to_string()) || is_its_row(slot)).then_some(Goal::Change),
    };
    or_nothing_to_attack(
        change_each(store, "write", goal),
        "no such label is found in the storage",
    )
}

/// Changes each value that the store's own erase stored.
pub(crate) fn of_erasure(store: &SeededStore) -> Attempts {
    store.view().main()?;
    or_nothing_to_attack(
        change_each(store, "erase", |_, _| Some(Goal::Change)),
        "an erasure stores no value",
    )
}

/// Changes the values that `goal` has one for. Bookkeeping that no answer depends on needs no seal.
fn change_each(store: &SeededStore, act: &str, goal: impl Fn(Slot, &Field) -> Option<Goal>) -> Vec<Attempt> {
    let view = store.view();
    let now = &store.now.contents;
    let (mut attempts, mut counts) = (Vec::new(), HashMap::<String, usize>::new());
    for slot in stored_since(now, &store.earlier.contents) {
        let kind = now.kind(slot);
        for (field, value) in telling_values(now, slot) {
            let Some(goal) = goal(slot, &field) else { continue };
            let count = counts.entry(kind.clone()).or_default();
            if store.is_waived(&kind, &field) {
                continue;
            }
            *count += 1;
            let is_extra = *count > MOST_VALUES_OF_A_TABLE;
            for new in values::alternatives(&field, &value).into_iter().take(2) {
                let mut editor = view.editor();
                let story =
                    format!("changed {field} in {kind}, which the last {act} stored, from {value:?} to {new:?}");
                let attempt = editor
                    .pending
                    .set(slot, &field, &new)
                    .and_then(|()| Attempt::new(story, editor));
                let attempt =
                    attempt.map(|attempt| attempt.labelled(&kind).goal(goal.clone()).encoding(Encoding::AtRisk));
                attempts.extend(attempt.map(|attempt| if is_extra { attempt.extra() } else { attempt }));
            }
        }
    }
    attempts
}

/// The records that are new or changed. Of several that are alike, the later ones are.
pub(crate) fn stored_since(now: &Contents, earlier: &Contents) -> Vec<Slot> {
    let described = |contents: &Contents, slot| (contents.kind(slot), telling_values(contents, slot));
    let mut old: Vec<_> = earlier.slots().map(|slot| described(earlier, slot)).collect();
    let is_new = |slot: &Slot| {
        let record = described(now, *slot);
        old.iter()
            .position(|known| *known == record)
            .map(|at| old.swap_remove(at))
            .is_none()
    };
    now.slots().filter(is_new).collect()
}

/// Leaves out texts, which have attacks of their own, and times and binary values, whose effect depends on chance.
pub(crate) fn telling_values(contents: &Contents, slot: Slot) -> Vec<(Field, Value)> {
    let record = contents.record(slot);
    let is_binary = |value: &Value| value.as_bytes().is_some() && text_of(value).is_none();
    if contents.tables[slot.table].is_index || record.get(DATA).is_some_and(is_binary) {
        return Vec::new();
    }
    let is_list = |field: &Field| contents.lists_in(slot).any(|list| field.is_within(list));
    let mut values = leaves(record);
    values.retain(|(field, value)| {
        let is_name = field.column == ROWID || field.column == NAME;
        !(is_name || is_list(field) || is_binary(value) || marker::is_marked(value) || is_clock(field, value))
    });
    values
}
