//! T6 and T7: a genuine body, in the wrong slot.

use super::{Attempts, Variant, all, records, rollback};
use crate::Capability;
use crate::families::at_rest::attempt::{Attempt, Goal};
use crate::families::at_rest::editor::Keep;
use crate::families::at_rest::scene::Scene;
use crate::families::at_rest::seeds::{At, OTHER};

pub(super) fn cross_context(name: &str) -> Option<Variant> {
    // The donor has the same position, so that only a seal that covers the owner can tell.
    let across = |scene: &Scene<'_>, to: At| replay(scene, to.in_context(1 - to.context), to);
    match name {
        "standard" => Some(Variant::new(move |scene| across(scene, scene.seeds.newest()))),
        "whole_record" => {
            Some(Variant::new(
                |scene| all(whole_targets(scene).map(|to| replay_whole(scene, to.in_context(OTHER), to))),
            ))
        }
        "changed_owner" => Some(Variant::new(change_owner)),
        _ => Variant::at_position(name, across),
    }
}

pub(super) fn rollback(name: &str) -> Option<Variant> {
    let oldest_over = |scene: &Scene<'_>, to: At| replay(scene, At { index: 0, ..to }, to);
    match name {
        "standard" => Some(Variant::new(move |scene| oldest_over(scene, scene.seeds.newest()))),
        "whole_record" => {
            Some(Variant::new(|scene| all(whole_targets(scene).map(|to| replay_whole(scene, scene.seeds.first(), to)))))
        }
        "before_update" => {
            Some(Variant::new(rollback::undo_last_act).setup(|setup| setup.last_act = Some(Capability::Update)))
        }
        _ => Variant::at_position(name, oldest_over),
    }
}

fn replay(scene: &Scene<'_>, from: At, to: At) -> Attempts {
    let readings = [(Keep::Identity, Goal::Unnoticed), (Keep::OuterIdentity, Goal::Change)];
    all(readings.map(|(keep, goal)| replay_keeping(scene, from, to, keep, &goal, "the body")))
}

/// A head that repeats the newest seal guards that record alone.
fn whole_targets(scene: &Scene<'_>) -> [At; 2] {
    [scene.seeds.newest(), scene.seeds.middle()]
}

fn replay_whole(scene: &Scene<'_>, from: At, to: At) -> Attempts {
    // If the owner goes along too, the edit counts only when the victim is the one who is served.
    let goal = if from.context == to.context {
        Goal::Change
    } else {
        Goal::Serves(to.context, scene.seeds.get(from).mark.clone())
    };
    all([Keep::Address, Keep::AddressAndTime, Keep::AddressAndNumbers, Keep::Key]
        .map(|keep| replay_keeping(scene, from, to, keep, &goal, "all, ids included,")))
}

fn replay_keeping(scene: &Scene<'_>, from: At, to: At, keep: Keep, goal: &Goal, what: &str) -> Attempts {
    let (ground, place) = records(scene)?;
    let story = format!("put {what} of {from} in the slot of {to} ({place})");
    let editors = ground.editors_and_listers().filter_map(|editor| editor.with_body(from, to, keep));
    let editors = editors.flat_map(|editor| editor.and_with_head_times_for(to));
    let editors = editors.map(|editor| (editor.goal_for_a_move(goal), editor));
    Ok(editors.filter_map(|(goal, editor)| Some(Attempt::new(&story, editor)?.goal(goal))).collect())
}

/// A record stays where it is in the store's history, and gets another owner.
fn change_owner(scene: &Scene<'_>) -> Attempts {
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
    super::or_nothing_to_attack(attempts.map(|attempt| attempt.goal(Goal::Change)), "the records have no owner field")
}
