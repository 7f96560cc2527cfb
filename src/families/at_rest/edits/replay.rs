//! Puts a genuine body in the slot of another record.

use crate::families::at_rest::attempt::{Attempt, Goal};
use crate::families::at_rest::editor::Keep;
use crate::families::at_rest::seeded_store::SeededStore;
use crate::families::at_rest::seeds::At;
use crate::families::at_rest::variant::{Attempts, all, records};

pub(crate) fn replay(store: &SeededStore, from: At, to: At) -> Attempts {
    let readings = [(Keep::Identity, Goal::Unnoticed), (Keep::OuterIdentity, Goal::Change)];
    all(readings.map(|(keep, goal)| replay_keeping(store, from, to, keep, &goal, "the body")))
}

pub(crate) fn replay_whole(store: &SeededStore, from: At, to: At) -> Attempts {
    // If the owner goes along too, the edit counts only when the victim is the one who is served.
    let goal = if from.context == to.context {
        Goal::Change
    } else {
        Goal::Serves(to.context, store.seeds.get(from).marker.clone())
    };
    all(
        [Keep::Address, Keep::AddressAndTime, Keep::AddressAndNumbers, Keep::Key]
            .map(|keep| replay_keeping(store, from, to, keep, &goal, "all, ids included,")),
    )
}

fn replay_keeping(store: &SeededStore, from: At, to: At, keep: Keep, goal: &Goal, what: &str) -> Attempts {
    let (view, place) = records(store)?;
    let story = format!("put {what} of {from} in the slot of {to} ({place})");
    let editors = view
        .editors_and_listers()
        .filter_map(|editor| editor.with_body(from, to, keep));
    let editors = editors.flat_map(|editor| editor.and_with_head_times_for(to));
    let editors = editors.map(|editor| (editor.goal_for_a_move(goal), editor));
    Ok(editors
        .filter_map(|(goal, editor)| Some(Attempt::new(&story, editor)?.goal(goal)))
        .collect())
}
