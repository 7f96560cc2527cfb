//! T4: records trade places.

use crate::families::at_rest::attempt::{Attempt, Goal, Shows};
use crate::families::at_rest::editor::{Editor, Keep, StorageView};
use crate::families::at_rest::seeded_store::SeededStore;
use crate::families::at_rest::seeds::{At, OTHER, VICTIM};
use crate::families::at_rest::variant::{Attempts, Variant, all, or_nothing_to_attack, product, records};
use crate::storage::discovery::{is_clock, next_second};
use crate::storage::{Field, distinct};
use crate::{Capability, Value};

pub(super) fn variant(name: &str, _version: u32) -> Option<Variant> {
    match name {
        "standard" => Some(Variant::new(|store| swap(store, store.seeds.first().next()))),
        "whole_record" => Some(Variant::new(swap_whole)),
        "order_keys" => Some(Variant::new(swap_keys)),
        _ => Variant::at_position(name, swap),
    }
}

/// Exchanges a record with the one after it, or with the one before it if it is the newest.
pub(crate) fn swap(store: &SeededStore, at: At) -> Attempts {
    let first = At {
        index: at.index.min(store.seeds.count(at.context) - 2),
        ..at
    };
    // In a store that sorts by time, bodies that take their times along have not moved at all.
    let would_show = store.target.has(Capability::Read) && store.baseline.lists_in_order();
    let readings = [
        (
            Keep::Identity,
            if would_show {
                Goal::ChangeOrReorder
            } else {
                Goal::Unnoticed
            },
        ),
        (Keep::IdentityAndTime, Goal::Unnoticed),
        (Keep::OuterIdentity, Goal::ChangeOrReorder),
    ];
    all(readings.map(|(keep, goal)| swap_keeping(store, first, keep, &goal, "bodies")))
}

/// Ids go along, so a seal that covers a record's id and not its position still fits.
fn swap_whole(store: &SeededStore) -> Attempts {
    let positions = [store.seeds.first().next(), store.seeds.middle().next()];
    let keeps = [Keep::Address, Keep::AddressAndTime, Keep::AddressAndNumbers];
    let plans = product(positions, keeps).into_iter();
    all(plans.map(|(at, keep)| swap_keeping(store, at, keep, &Goal::ChangeOrReorder, "whole records, ids included,")))
}

fn swap_keeping(store: &SeededStore, first: At, keep: Keep, goal: &Goal, what: &str) -> Attempts {
    let (view, place) = records(store)?;
    let story = format!("exchanged the {what} of {first} and the next ({place})");
    let mut attempts = Vec::new();
    let editors = view
        .editors_and_listers()
        .filter_map(|editor| editor.exchanged(first, keep));
    for editor in editors.flat_map(|editor| editor.and_with_head_times_for(first.next())) {
        let goal = editor.goal_for_a_move(goal);
        let mut planned = vec![Attempt::new(&story, editor.clone())];
        // Records that take different times along keep their order in a store that sorts by time.
        // Whether the times differ is chance, so two records with the same time are exchanged as well.
        for tied in tied_pairs(view, first)
            .into_iter()
            .filter(|_| goal == Goal::ChangeOrReorder)
        {
            let story = format!("{story}, and those of {tied} and the next");
            planned.push(
                editor
                    .clone()
                    .exchanged(tied, keep)
                    .and_then(|editor| Attempt::new(story, editor)),
            );
        }
        attempts.extend(
            planned
                .into_iter()
                .flatten()
                .map(|attempt| attempt.goal(goal.clone()).shows(Shows::Order)),
        );
    }
    Ok(attempts)
}

/// If the clock ticked between `first` and the next: for each context, another record that ties with its next.
fn tied_pairs(view: StorageView<'_>, first: At) -> Vec<At> {
    let ties = |at: At| {
        let mut times = view.map.main.iter().flat_map(|main| &main.roles.tied);
        let pair = view.record(at).zip(view.record(at.next()));
        pair.is_some_and(|(one, next)| times.all(|time| time.get(one) == time.get(next)))
    };
    if ties(first) {
        return Vec::new();
    }
    let is_apart = |at: &At| at.context != first.context || at.index.abs_diff(first.index) > 1;
    // A head guards the newest record, so that pair comes last.
    let pair_in = |context| {
        view.seeds
            .watched(context)
            .into_iter()
            .filter(is_apart)
            .find(|at| ties(*at))
    };
    [VICTIM, OTHER].into_iter().filter_map(pair_in).collect()
}

/// Each field that a store may sort by, alone and then all together.
fn swap_keys(store: &SeededStore) -> Attempts {
    let (view, place) = records(store)?;
    let roles = &view.main()?.roles;
    let tried = store.map.tried.iter().flat_map(|tried| &tried.roles.order);
    let keys = distinct(
        tried
            .chain(&roles.order)
            .chain(&roles.counters)
            .chain(&roles.times)
            .chain(&roles.ids),
    );
    let first = store.seeds.first().next();
    let second = store.seeds.middle();
    let swapped = |fields: &[&Field]| -> Option<Editor<'_>> {
        let left = view.record(first)?;
        let right = view.record(second)?;
        fields.iter().try_fold(view.editor(), |editor, field| {
            let (left, right) = without_tie(field, field.get(left)?, field.get(right)?);
            editor.set(first, field, &right)?.set(second, field, &left)
        })
    };
    let timeless: Vec<&Field> = keys.iter().copied().filter(|key| !roles.times.contains(key)).collect();
    let attempts = keys.chunks(1).chain([&keys[..], &timeless]).filter_map(|fields| {
        let names: Vec<String> = fields.iter().map(|field| field.to_string()).collect();
        let story = format!("exchanged {} between {first} and the next ({place})", names.join(", "));
        Some(
            Attempt::new(story, swapped(fields)?)?
                .goal(Goal::ChangeOrReorder)
                .shows(Shows::Order),
        )
    });
    or_nothing_to_attack(attempts, "the records have no field to sort by")
}

/// The values of two neighbours, as they would be had the clock ticked between them.
fn without_tie(field: &Field, older: Value, newer: Value) -> (Value, Value) {
    if older != newer || !is_clock(field, &older) {
        return (older, newer);
    }
    match next_second(&older, -1) {
        Some(earlier) => (earlier, newer),
        None => (older, next_second(&newer, 1).unwrap_or(newer)),
    }
}
