//! T6: one context is given a genuine record of another.

use crate::families::at_rest::attempt::{Attempt, Goal};
use crate::families::at_rest::edits::replay::{replay, replay_whole};
use crate::families::at_rest::seeded_store::SeededStore;
use crate::families::at_rest::seeds::{At, OTHER};
use crate::families::at_rest::variant::{Attempts, Variant, all, or_nothing_to_attack, records};

pub(super) fn variant(name: &str, _version: u32) -> Option<Variant> {
    // The donor has the same position, so that only a seal that covers the owner can tell.
    let across = |store: &SeededStore, to: At| replay(store, to.in_context(1 - to.context), to);
    match name {
        "standard" => Some(Variant::new(move |store| across(store, store.seeds.newest()))),
        "whole_record" => Some(Variant::new(|store| {
            all(store
                .seeds
                .newest_and_middle()
                .map(|to| replay_whole(store, to.in_context(OTHER), to)))
        })),
        "changed_owner" => Some(Variant::new(change_owner)),
        _ => Variant::at_position(name, across),
    }
}

/// A record stays where it is in the store's history, and gets another owner.
fn change_owner(store: &SeededStore) -> Attempts {
    let (view, place) = records(store)?;
    let at = store.seeds.newest().in_context(OTHER);
    let story = format!("gave {at} the victim's name as its owner ({place})");
    let readings = store
        .map
        .tried
        .iter()
        .chain([view.main()?])
        .map(|main| &main.roles.owner);
    let attempts = readings.filter(|owner| !owner.is_empty()).filter_map(|owner| {
        let victims = view.record(store.seeds.newest())?;
        let changed = owner.iter().try_fold(view.editor(), |editor, field| {
            editor.set(at, field, &field.get(victims)?)
        })?;
        // Where the owner is part of the key, the victim's record must make room.
        Attempt::new(&story, changed.clone()).or_else(|| Attempt::new(&story, changed.deleted(store.seeds.newest())?))
    });
    or_nothing_to_attack(
        attempts.map(|attempt| attempt.goal(Goal::Change)),
        "the records have no owner field",
    )
}
