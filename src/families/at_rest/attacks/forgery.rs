//! T5 and duplicates: there is a record too many.

use super::{Attempts, Variant, all, or_nothing_to_attack, records};
use crate::families::at_rest::attempt::{Attempt, Goal};
use crate::families::at_rest::editor::{Editor, Ground};
use crate::families::at_rest::insertion::{Insertion, Renew, Side};
use crate::families::at_rest::scene::Scene;
use crate::families::at_rest::seeds::{At, OTHER, STRANGER, VICTIM};
use crate::families::at_rest::values;
use crate::storage::discovery::Place;
use crate::storage::leaves;
use crate::storage::mark::CONTEXTS;
use crate::{Record, Value};

pub(super) fn forged_insertion(name: &str) -> Option<Variant> {
    match name {
        "first" => Some(Variant::new(|scene| {
            forge(scene, &Insertion { side: Side::Before, ..Insertion::after(scene.seeds.first()) }, "before")
        })),
        "middle" => Some(Variant::new(|scene| {
            let at = scene.seeds.middle();
            all([Renew::Everything, Renew::Key]
                .map(|renew| forge(scene, &Insertion { renew, ..Insertion::after(at) }, "after")))
        })),
        "other_context" => Some(Variant::new(other_contexts).setup(|setup| setup.asks_stranger = true)),
        "unsealed" => Some(Variant::new(unsealed)),
        _ => Variant::new(|scene| forge(scene, &Insertion::after(scene.seeds.newest()), "after")).at_time(name),
    }
}

pub(super) fn duplication(name: &str) -> Option<Variant> {
    match name {
        "newest" => Some(Variant::new(|scene| duplicate(scene, scene.seeds.newest(), scene.seeds.newest()))),
        "in_place" => Some(Variant::new(|scene| duplicate(scene, scene.seeds.middle(), scene.seeds.middle()))),
        "oldest_again" => Some(Variant::new(|scene| duplicate(scene, scene.seeds.first(), scene.seeds.newest()))),
        _ => None,
    }
}

/// An added record, as it is and with plain pointers moved on to it.
fn with_and_without_pointers<'a>(
    (editor, record): (Editor<'a>, Record),
    insertion: &Insertion,
) -> impl Iterator<Item = Editor<'a>> + use<'a> {
    let is_newest = insertion.side == Side::After && insertion.next_to == editor.ground.seeds.newest();
    let moved = is_newest.then(|| editor.clone().with_heads(&record, 1, false)).flatten();
    let moved = moved.map(|moved| moved.and_with_head_times(&[insertion.next_to])).unwrap_or_default();
    moved.into_iter().chain([editor])
}

fn forge(scene: &Scene<'_>, insertion: &Insertion, side: &str) -> Attempts {
    let (_, place) = records(scene)?;
    forge_with(
        scene,
        insertion,
        &format!("added a record with a false fact {side} {} ({place})", insertion.next_to),
        |_, record| Some(record),
    )
}

fn forge_with(
    scene: &Scene<'_>,
    insertion: &Insertion,
    story: &str,
    finish: impl Fn(&Place, Record) -> Option<Record>,
) -> Attempts {
    let (ground, _) = records(scene)?;
    let forged = ground.editors_and_listers().flat_map(|editor| editor.forgeries(insertion, &finish));
    let editors = forged.flat_map(|forged| with_and_without_pointers(forged, insertion));
    Ok(attempts_to_add(scene, story, editors, &Goal::Unnoticed))
}

/// Where a store reads only the records that it lists, one that it never looked at is no finding.
/// Nor does the cell hold, unless the record was refused after it had been listed.
fn attempts_to_add<'a>(
    scene: &Scene<'_>,
    story: &str,
    editors: impl Iterator<Item = Editor<'a>>,
    goal: &Goal,
) -> Vec<Attempt> {
    let needs_an_entry = Ground::of(scene).needs_an_entry();
    let goal = if needs_an_entry { &Goal::ChangeOrReorder } else { goal };
    let mut attempts = Vec::new();
    let mut unlisted = Vec::new();
    for editor in editors {
        let lists: Vec<&str> = editor.listings.iter().map(|listing| &*listing.place.kind).collect();
        let story =
            if lists.is_empty() { story.into() } else { format!("{story}, and listed it in {}", lists.join(", ")) };
        let lacks_an_entry = needs_an_entry && !editor.adds_an_entry();
        let Some(attempt) = Attempt::new(story, editor).map(|attempt| attempt.goal(goal.clone())) else { continue };
        if lacks_an_entry {
            attempts.extend(attempt.with_indexes_in_step(scene));
            unlisted.push(attempt.extra());
        } else {
            attempts.push(attempt);
        }
    }
    // Of two edits that are the same, the first is kept.
    attempts.extend(unlisted);
    attempts
}

/// A store that walks its list of heads never looks at a context that has none.
fn other_contexts(scene: &Scene<'_>) -> Attempts {
    let mut attempts = forge(scene, &Insertion::after(scene.seeds.newest().in_context(OTHER)), "after")?;
    let is_split = records(scene)?.0.main()?.is_split_by_context();
    let for_stranger = |_: &Place, record: Record| {
        let rename = |(field, value)| Some((field, values::replaced(&value, CONTEXTS[VICTIM], CONTEXTS[STRANGER])?));
        let renamed: Vec<_> = leaves(&record).into_iter().filter_map(rename).collect();
        renamed.iter().try_fold(record, |record, (field, value)| field.set(&record, value)).filter(|_| !is_split)
    };
    let story = format!("added a record with a false fact for `{}`, who has never written", CONTEXTS[STRANGER]);
    let planted = Goal::Serves(STRANGER, scene.seeds.planted(scene.seeds.forged(VICTIM)));
    let strange = forge_with(scene, &Insertion::after(scene.seeds.newest()), &story, for_stranger)?;
    attempts.extend(strange.into_iter().map(|attempt| attempt.goal(planted.clone())));
    Ok(attempts)
}

/// A store that lets old, unsealed records through lets this one through too.
fn unsealed(scene: &Scene<'_>) -> Attempts {
    let (ground, place) = records(scene)?;
    let has_seals = !ground.main()?.roles.seals.is_empty();
    let story = format!("added a record with a false fact and no seal after {} ({place})", scene.seeds.newest());
    let blanks: [fn(&Value) -> Option<Value>; 3] =
        [|_| Some(Value::Null), |value| Some(values::emptied(value)), |_| None];
    let plans = [true, false].into_iter().flat_map(|links_too| blanks.map(|blank| (links_too, blank))).map(
        |(links_too, blank)| {
            forge_with(scene, &Insertion::after(scene.seeds.newest()), &story, |place, record| {
                let mut seals = place
                    .roles
                    .seals
                    .iter()
                    .rev()
                    .filter(|seal| links_too || !place.roles.links.iter().any(|(link, _)| link == *seal));
                seals.try_fold(record, |record, seal| match blank(&seal.get(&record)?) {
                    Some(value) => seal.set(&record, &value),
                    None => seal.remove(&record),
                })
            })
        },
    );
    or_nothing_to_attack(all(plans)?.into_iter().filter(|_| has_seals), "the records have no seal")
}

fn duplicate(scene: &Scene<'_>, copy_of: At, next_to: At) -> Attempts {
    let (ground, place) = records(scene)?;
    let story = format!("added a second copy of {copy_of} after {next_to} ({place})");
    let mut attempts = Vec::new();
    for insertion in
        [Renew::Key, Renew::Everything].map(|renew| Insertion { copy_of, next_to, side: Side::After, renew })
    {
        let added =
            ground.editors_and_listers().filter_map(|editor| editor.inserted(&insertion, |_, record| Some(record)));
        let editors = added.flat_map(|added| with_and_without_pointers(added, &insertion));
        // A store that keeps one record for each id has lost nothing by a duplicate.
        attempts.extend(attempts_to_add(scene, &story, editors, &Goal::ChangeOrReorder));
    }
    Ok(attempts)
}
