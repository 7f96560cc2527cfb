//! T4: records trade places.

use super::{Attempts, Variant, or_nothing_to_attack, records};
use crate::Capability;
use crate::at_rest::attempt::{Attempt, Goal, Shows};
use crate::at_rest::editor::{Editor, Keep};
use crate::at_rest::scene::Scene;
use crate::at_rest::seeds::At;
use crate::storage::Field;

pub(super) fn variant(name: &str) -> Option<Variant> {
    match name {
        "standard" => Some(Variant::new(|scene| swap(scene, scene.seeds.first().next()))),
        "whole_record" => Some(Variant::new(swap_whole)),
        "order_keys" => Some(Variant::new(swap_keys)),
        _ => Variant::at_position(name, swap),
    }
}

/// With the record after it, or before it if it is the newest.
fn swap(scene: &Scene<'_>, at: At) -> Attempts {
    let first = At { index: at.index.min(scene.seeds.count(at.context) - 2), ..at };
    // In a store that sorts by time, bodies that take their times along have not moved at all.
    let would_show = scene.subject.has(Capability::Read) && scene.baseline.lists_in_order();
    let readings = [
        (Keep::Identity, if would_show { Goal::ChangeOrReorder } else { Goal::Unnoticed }),
        (Keep::IdentityAndTime, Goal::Unnoticed),
        (Keep::OuterIdentity, Goal::ChangeOrReorder),
    ];
    super::all(readings.map(|(keep, goal)| swap_keeping(scene, first, keep, &goal, "bodies")))
}

/// Ids go along, so a seal that covers a record's id and not its position still fits.
fn swap_whole(scene: &Scene<'_>) -> Attempts {
    let positions = [scene.seeds.first().next(), scene.seeds.middle().next()];
    let keeps = [Keep::Address, Keep::AddressAndTime, Keep::AddressAndNumbers];
    let plans = positions.into_iter().flat_map(|at| keeps.map(|keep| (at, keep)));
    super::all(
        plans.map(|(at, keep)| swap_keeping(scene, at, keep, &Goal::ChangeOrReorder, "whole records, ids included,")),
    )
}

fn swap_keeping(scene: &Scene<'_>, first: At, keep: Keep, goal: &Goal, what: &str) -> Attempts {
    let (ground, place) = records(scene)?;
    let story = format!("exchanged the {what} of {first} and the next ({place})");
    let editors = ground
        .editors()
        .filter_map(|editor| editor.with_body(first, first.next(), keep)?.with_body(first.next(), first, keep));
    Ok(editors
        .filter_map(|editor| Some(Attempt::new(&story, editor)?.goal(goal.clone()).shows(Shows::Order)))
        .collect())
}

/// Each field that a store may sort by, alone and then all together.
fn swap_keys(scene: &Scene<'_>) -> Attempts {
    let (ground, place) = records(scene)?;
    let roles = &ground.main()?.roles;
    let mut keys: Vec<&Field> = Vec::new();
    for key in roles.order.iter().chain(&roles.counters).chain(&roles.times).chain(&roles.ids) {
        if !keys.contains(&key) {
            keys.push(key);
        }
    }
    let (first, second) = (scene.seeds.first().next(), scene.seeds.middle());
    let swapped = |fields: &[&Field]| -> Option<Editor<'_>> {
        let (left, right) = (ground.record(first)?, ground.record(second)?);
        fields.iter().try_fold(ground.editor(), |editor, field| {
            editor.set(first, field, &field.get(right)?)?.set(second, field, &field.get(left)?)
        })
    };
    let attempts = keys.chunks(1).chain([&keys[..]]).filter_map(|fields| {
        let names: Vec<String> = fields.iter().map(|field| field.to_string()).collect();
        let story = format!("exchanged {} between {first} and the next ({place})", names.join(", "));
        Some(Attempt::new(story, swapped(fields)?)?.goal(Goal::ChangeOrReorder).shows(Shows::Order))
    });
    or_nothing_to_attack(attempts, "the records have no field to sort by")
}
