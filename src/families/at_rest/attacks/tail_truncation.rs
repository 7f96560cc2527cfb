//! T2: the newest records are deleted.

use crate::families::at_rest::seeded_store::SeededStore;
use crate::families::at_rest::seeds::{OTHER, VICTIM};
use crate::families::at_rest::variant::{Attempts, Variant, all, losses, or_nothing_to_attack, records};
use crate::storage::marker::CONTEXTS;

pub(super) fn variant(name: &str, _version: u32) -> Option<Variant> {
    match name {
        "newest_only" => Some(Variant::new(|store| truncate(store, 1))),
        "all_but_first" => Some(Variant::new(|store| truncate(store, store.seeds.count(VICTIM) - 1))),
        "other_context" => Some(Variant::new(truncate_other)),
        "with_head" => Some(Variant::new(truncate_with_head)),
        "every_count" => Some(Variant::at_every_count(truncate_this_part)),
        // After one record is cut and one is written, a head that only counts is right again.
        "then_write" => Variant::new(|store| all([2, 1].map(|count| truncate(store, count)))).at_time(name),
        _ => Variant::new(|store| truncate(store, 2)).at_time(name),
    }
}

pub(crate) fn truncate(store: &SeededStore, count: usize) -> Attempts {
    let (view, place) = records(store)?;
    let story = format!(
        "deleted the newest {count} of the records of `{}` ({place})",
        CONTEXTS[VICTIM]
    );
    Ok(losses(
        &story,
        view.editors_and_listers()
            .flat_map(|editor| editor.truncations(count, false)),
    ))
}

/// One record, and two, as far as the newest lie in the part that is edited.
fn truncate_this_part(store: &SeededStore) -> Attempts {
    let is_here = |count: &usize| {
        store.map.landmarks.ends_with(&Vec::from_iter(
            store.seeds.count(VICTIM) - count..store.seeds.count(VICTIM),
        ))
    };
    all([1, 2].into_iter().filter(is_here).map(|count| truncate(store, count)))
}

fn truncate_with_head(store: &SeededStore) -> Attempts {
    let (view, place) = records(store)?;
    let has_tip = store.map.followers.iter().any(|follower| follower.is_seal);
    let story = format!(
        "deleted the newest 2 of the records of `{}` ({place}), and moved the head back",
        CONTEXTS[VICTIM]
    );
    let whole = view
        .editors_and_listers()
        .filter(|_| has_tip)
        .flat_map(|editor| editor.truncations(2, true));
    let editors = whole.chain(
        view.editors_and_listers()
            .flat_map(|editor| editor.partial_truncations(2)),
    );
    or_nothing_to_attack(
        losses(&story, editors),
        "no head in the storage repeats the newest seal",
    )
}

fn truncate_other(store: &SeededStore) -> Attempts {
    let (view, place) = records(store)?;
    let story = format!("deleted the newest 2 of the records of `{}` ({place})", CONTEXTS[OTHER]);
    Ok(losses(
        &story,
        view.editors_and_listers()
            .filter_map(|editor| editor.truncated(OTHER, 2)),
    ))
}
