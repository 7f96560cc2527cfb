//! T6: one context is given a genuine record of another.

use crate::families::at_rest::attempt::{Attempt, Goal};
use crate::families::at_rest::edits::replay::{replay, replay_whole};
use crate::families::at_rest::scene::Scene;
use crate::families::at_rest::seeds::{At, OTHER};
use crate::families::at_rest::variant::{Attempts, Variant, all, or_nothing_to_attack, records};

pub(super) fn variant(name: &str, _version: u32) -> Option<Variant> {
    // The donor has the same position, so that only a seal that covers the owner can tell.
    let across = |scene: &Scene, to: At| replay(scene, to.in_context(1 - to.context), to);
    match name {
        "standard" => Some(Variant::new(move |scene| across(scene, scene.seeds.newest()))),
        "whole_record" => Some(Variant::new(|scene| {
            all(scene.seeds.newest_and_middle().map(|to| replay_whole(scene, to.in_context(OTHER), to)))
        })),
        "changed_owner" => Some(Variant::new(change_owner)),
        _ => Variant::at_position(name, across),
    }
}

/// A record stays where it is in the store's history, and gets another owner.
fn change_owner(scene: &Scene) -> Attempts {
    let (ground, place) = records(scene)?;
    let at = scene.seeds.newest().in_context(OTHER);
    let story = format!("gave {at} the victim's name as its owner ({place})");
    let readings = scene.map.tried.iter().chain([ground.main()?]).map(|main| &main.roles.owner);
    let attempts = readings.filter(|owner| !owner.is_empty()).filter_map(|owner| {
        let victims = ground.record(scene.seeds.newest())?;
        let changed =
            owner.iter().try_fold(ground.editor(), |editor, field| editor.set(at, field, &field.get(victims)?))?;
        // Where the owner is part of the key, the victim's record must make room.
        Attempt::new(&story, changed.clone()).or_else(|| Attempt::new(&story, changed.deleted(scene.seeds.newest())?))
    });
    or_nothing_to_attack(attempts.map(|attempt| attempt.goal(Goal::Change)), "the records have no owner field")
}
