//! A genuine record is stored a second time.

use crate::families::at_rest::attempt::Goal;
use crate::families::at_rest::edits::insertion::{attempts_to_add, with_and_without_pointers};
use crate::families::at_rest::insertion::{Insertion, Renew, Side};
use crate::families::at_rest::seeded_store::SeededStore;
use crate::families::at_rest::seeds::At;
use crate::families::at_rest::variant::{Attempts, Variant, records};

pub(super) fn variant(name: &str, _version: u32) -> Option<Variant> {
    match name {
        "newest" => Some(Variant::new(|store| {
            duplicate(store, store.seeds.newest(), store.seeds.newest())
        })),
        "in_place" => Some(Variant::new(|store| {
            duplicate(store, store.seeds.middle(), store.seeds.middle())
        })),
        "oldest_again" => Some(Variant::new(|store| {
            duplicate(store, store.seeds.first(), store.seeds.newest())
        })),
        _ => None,
    }
}

fn duplicate(store: &SeededStore, copy_of: At, next_to: At) -> Attempts {
    let (view, place) = records(store)?;
    let story = format!("added a second copy of {copy_of} after {next_to} ({place})");
    let mut attempts = Vec::new();
    for insertion in [Renew::Key, Renew::Everything].map(|renew| Insertion {
        copy_of,
        next_to,
        side: Side::After,
        renew,
    }) {
        let added = view
            .editors_and_listers()
            .filter_map(|editor| editor.inserted(&insertion, |_, record| Some(record)));
        let editors = added.flat_map(|added| with_and_without_pointers(added, &insertion));
        // A store that keeps one record for each id has lost nothing by a duplicate.
        attempts.extend(attempts_to_add(store, &story, editors, &Goal::ChangeOrReorder));
    }
    Ok(attempts)
}
