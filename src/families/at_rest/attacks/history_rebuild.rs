//! A false history with seals that fit, because the store's own code made them.

use crate::families::at_rest::attempt::{Attempt, Goal};
use crate::families::at_rest::change::Change;
use crate::families::at_rest::editor::{Keep, StorageView};
use crate::families::at_rest::edits::text::tamper;
use crate::families::at_rest::seeded_store::{Keys, SecondInstance, SeededStore};
use crate::families::at_rest::variant::{Attempts, Variant, or_nothing_to_attack, product, records};
use crate::storage::discovery::Piece;

pub(super) fn variant(name: &str, _version: u32) -> Option<Variant> {
    let with_second = |keys, plan: fn(&SeededStore, &SecondInstance) -> Attempts| {
        let variant = Variant::new(move |store| {
            plan(
                store,
                store
                    .second_instance
                    .as_ref()
                    .expect("the setup asks for a second instance"),
            )
        });
        Some(variant.setup(|setup| setup.second_instance = Some(keys)))
    };
    match name {
        "other_key" => with_second(Keys::Other, |_, second| everything(second, "another key")),
        "same_key" => with_second(Keys::Same, |_, second| everything(second, "the same key")),
        "settings_kept" => {
            Some(with_second(Keys::Other, settings_kept)?.setup(|setup| setup.has_keyless_rebuild = true))
        }
        "one_record" => with_second(Keys::Other, one_record),
        "one_record_same_key" => with_second(Keys::Same, one_record),
        "resealed" => Some(Variant {
            needs_reseal_hook: true,
            ..Variant::new(resealed)
        }),
        _ => None,
    }
}

fn everything(second: &SecondInstance, keys: &str) -> Attempts {
    let story = format!("replaced the store's folder by that of another instance, which has other facts and {keys}");
    Ok(vec![Attempt::of(
        story,
        Change::Everything(second.storage.backup.clone()),
    )])
}

/// A store may check a key or an instance id in its settings, and leave its chain unkeyed, or key it
/// with something that lies beside the data.
fn settings_kept(store: &SeededStore, second: &SecondInstance) -> Attempts {
    let view = StorageView {
        contents: &second.storage.contents,
        map: &second.map,
        ..store.view()
    };
    let settings = second.map.sidecars.iter().filter(|sidecar| !sidecar.follows_writes);
    let pieces: Vec<Piece> = settings.flat_map(|sidecar| sidecar.pieces.clone()).collect();
    let story = "put in the records and heads of another instance, which has other facts and another key, and kept the settings";
    // Settings that happen to be equal are kept too: a clock in them must not decide whether there is a verdict.
    let mixed = view
        .editor()
        .rolled_back(&pieces, &store.now.contents)
        .filter(|_| !pieces.is_empty());
    let attempt = mixed.and_then(|editor| {
        let mut tables = editor.pending.finish()?;
        let unmatched = store
            .now
            .backup
            .tables
            .iter()
            .filter(|own| !tables.iter().any(|table| table.name == own.name));
        tables.extend(
            unmatched
                .map(|own| crate::Table {
                    records: Vec::new(),
                    ..own.clone()
                })
                .collect::<Vec<_>>(),
        );
        Some(Attempt::of(story, Change::Records(tables)))
    });
    let story =
        "put in what the store's own code wrote, without the secrets, into a copy of the folder made when it was new";
    let keyless_rebuild = store
        .keyless_rebuild
        .clone()
        .map(|backup| Attempt::of(story, Change::Everything(backup)));
    or_nothing_to_attack(
        attempt.into_iter().chain(keyless_rebuild),
        "no settings lie beside the records",
    )
}

fn one_record(store: &SeededStore, second: &SecondInstance) -> Attempts {
    let (view, place) = records(store)?;
    let mut attempts = Vec::new();
    for (at, keep) in product(store.seeds.newest_and_middle(), [Keep::Identity, Keep::Key]) {
        let story = format!(
            "replaced {at} ({place}) by the one that another instance wrote in that position, with another fact"
        );
        let editors = view
            .editors()
            .filter_map(|editor| editor.with_body_from(&second.storage.contents, &second.map, at, at, keep));
        attempts.extend(editors.filter_map(|editor| Some(Attempt::new(&story, editor)?.goal(Goal::Change))));
    }
    Ok(attempts)
}

fn resealed(store: &SeededStore) -> Attempts {
    let edits = tamper(store, store.seeds.middle())?;
    Ok(Vec::from_iter(edits.first().and_then(|edit| {
        edit.saved_as(Change::Resealed, "ran the layout's `reseal` hook")
    })))
}
