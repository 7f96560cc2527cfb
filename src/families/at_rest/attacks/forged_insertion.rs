//! T5: a record with a false fact is added.

use crate::families::at_rest::attempt::Goal;
use crate::families::at_rest::editor::seal_fields;
use crate::families::at_rest::edits::insertion::{attempts_to_add, with_and_without_pointers};
use crate::families::at_rest::insertion::{Insertion, Renew, Side};
use crate::families::at_rest::seeded_store::SeededStore;
use crate::families::at_rest::seeds::{OTHER, STRANGER, VICTIM};
use crate::families::at_rest::values;
use crate::families::at_rest::variant::{Attempts, Variant, all, or_nothing_to_attack, product, records};
use crate::storage::discovery::Place;
use crate::storage::leaves;
use crate::storage::marker::CONTEXTS;
use crate::{Record, Value};

pub(super) fn variant(name: &str, _version: u32) -> Option<Variant> {
    match name {
        "first" => Some(Variant::new(|store| {
            forge(
                store,
                &Insertion {
                    side: Side::Before,
                    ..Insertion::after(store.seeds.first())
                },
                "before",
            )
        })),
        "middle" => Some(Variant::new(|store| {
            let at = store.seeds.middle();
            all([Renew::Everything, Renew::Key].map(|renew| {
                forge(
                    store,
                    &Insertion {
                        renew,
                        ..Insertion::after(at)
                    },
                    "after",
                )
            }))
        })),
        "other_context" => Some(Variant::new(other_contexts).setup(|setup| setup.asks_stranger = true)),
        "pair" => Some(Variant::new(forge_twice)),
        "unsealed" => Some(Variant::new(unsealed)),
        _ => Variant::new(|store| forge(store, &Insertion::after(store.seeds.newest()), "after")).at_time(name),
    }
}

pub(crate) fn forge(store: &SeededStore, insertion: &Insertion, side: &str) -> Attempts {
    let (_, place) = records(store)?;
    let story = format!(
        "added a record with a false fact {side} {} ({place})",
        insertion.next_to
    );
    forge_with(store, insertion, &story, |_, record| Some(record))
}

fn forge_with(
    store: &SeededStore,
    insertion: &Insertion,
    story: &str,
    finish: impl Fn(&Place, Record) -> Option<Record>,
) -> Attempts {
    let (view, _) = records(store)?;
    let forged = view
        .editors_and_listers()
        .flat_map(|editor| editor.forgeries(insertion, &finish));
    let editors = forged.flat_map(|forged| with_and_without_pointers(forged, insertion));
    Ok(attempts_to_add(store, story, editors, &Goal::Unnoticed))
}

/// Two equal records cancel out in an XOR.
fn forge_twice(store: &SeededStore) -> Attempts {
    let (view, place) = records(store)?;
    let at = store.seeds.newest();
    let story = format!("added the same record with a false fact twice, after {at} ({place})");
    let ways = product(view.editors_and_listers(), [Renew::Key, Renew::Everything]).into_iter();
    let editors = ways.filter_map(|(editor, renew)| {
        (0..2).try_fold(editor, |editor, added| {
            let insertion = Insertion {
                renew,
                added,
                ..Insertion::after(at)
            };
            Some(
                editor
                    .forgeries(&insertion, |_, record| Some(record))
                    .into_iter()
                    .next()?
                    .0,
            )
        })
    });
    Ok(attempts_to_add(store, &story, editors, &Goal::Harm))
}

/// A store that walks its list of heads never looks at a context that has none.
fn other_contexts(store: &SeededStore) -> Attempts {
    let mut attempts = forge(
        store,
        &Insertion::after(store.seeds.newest().in_context(OTHER)),
        "after",
    )?;
    let is_split = records(store)?.0.main()?.is_split_by_context();
    let for_stranger = |_: &Place, record: Record| {
        let rename = |(field, value)| Some((field, values::replaced(&value, CONTEXTS[VICTIM], CONTEXTS[STRANGER])?));
        let renamed: Vec<_> = leaves(&record).into_iter().filter_map(rename).collect();
        renamed
            .iter()
            .try_fold(record, |record, (field, value)| field.set(&record, value))
            .filter(|_| !is_split)
    };
    let story = format!(
        "added a record with a false fact for `{}`, who has never written",
        CONTEXTS[STRANGER]
    );
    let planted = Goal::Serves(STRANGER, store.seeds.planted(store.seeds.forged(VICTIM)));
    let strange = forge_with(store, &Insertion::after(store.seeds.newest()), &story, for_stranger)?;
    attempts.extend(strange.into_iter().map(|attempt| attempt.goal(planted.clone())));
    Ok(attempts)
}

/// A store that lets old, unsealed records through lets this one through too.
fn unsealed(store: &SeededStore) -> Attempts {
    let (view, place) = records(store)?;
    let has_seals = !view.main()?.roles.seals.is_empty();
    let story = format!(
        "added a record with a false fact and no seal after {} ({place})",
        store.seeds.newest()
    );
    let blanks: [fn(&Value) -> Option<Value>; 3] =
        [|_| Some(Value::Null), |value| Some(values::emptied(value)), |_| None];
    let plans = product([true, false], blanks).into_iter().map(|(links_too, blank)| {
        forge_with(
            store,
            &Insertion::after(store.seeds.newest()),
            &story,
            |place, record| {
                seal_fields(place, links_too)
                    .rev()
                    .try_fold(record, |record, seal| match blank(&seal.get(&record)?) {
                        Some(value) => seal.set(&record, &value),
                        None => seal.remove(&record),
                    })
            },
        )
    });
    or_nothing_to_attack(
        all(plans)?.into_iter().filter(|_| has_seals),
        "the records have no seal",
    )
}
