//! Learns which of the fields that look like an owner decide whom a record is served to.

use super::reading::read;
use crate::families::at_rest::attempt::Attempt;
use crate::families::at_rest::editor::{Editor, Keep};
use crate::families::at_rest::seeded_store::SeededStore;
use crate::families::at_rest::seeds::{OTHER, VICTIM};
use crate::storage::discovery::Place;
use crate::storage::{Field, distinct};

/// The fewest fields that hand the other context's record to the victim. It may take none, if the
/// table, the file or the key names the owner. There is no answer if it takes them all.
pub(super) async fn find(store: &SeededStore, main: &Place) -> Option<Vec<Field>> {
    if !store.storage.layout.owner.is_empty() || store.baseline.mixes_contexts() {
        return None;
    }
    let roles = &main.roles;
    let (in_key, doubtful): (Vec<&Field>, Vec<&Field>) =
        roles.owner.iter().partition(|field| roles.key.contains(field));
    let donor = &store.seeds.get(store.seeds.middle().in_context(OTHER)).marker;

    for chosen in choices(&doubtful) {
        let fields: Vec<Field> = in_key.iter().copied().chain(chosen).cloned().collect();
        let Some(attempt) = handover(store, main, &fields) else {
            continue;
        };
        if read(store, &attempt, |judgement| judgement.observation.serves(VICTIM, donor)).await == Some(true) {
            return Some(fields);
        }
    }
    None
}

/// None of the fields, each alone, each pair, and all but one. A seal may cover any that is left out.
fn choices<'a>(fields: &[&'a Field]) -> Vec<Vec<&'a Field>> {
    let singles = fields.iter().map(|field| vec![*field]);
    let pairs = fields
        .iter()
        .enumerate()
        .flat_map(|(at, one)| fields[..at].iter().map(|other| vec![*other, *one]));
    let all_but_one = (0..fields.len()).map(|at| [&fields[..at], &fields[at + 1..]].concat());

    let choices = [Vec::new()].into_iter().chain(singles).chain(pairs).chain(all_but_one);
    distinct(choices.filter(|choice| choice.len() < fields.len()))
}

/// Gives the other context's record the victim's values in `fields`, and the victim's slot where it needs one.
fn handover(store: &SeededStore, main: &Place, fields: &[Field]) -> Option<Attempt> {
    let view = store.view();
    let victims = store.seeds.middle();
    let others = victims.in_context(OTHER);
    let story = "a probe of the fields that name an owner";
    let relabelled = |editor, at| {
        let mut values = fields.iter().map(|field| Some((field, view.value(victims, field)?)));
        let editor = values.try_fold(editor, |editor: Editor<'_>, pair| {
            pair.and_then(|(field, value)| editor.set(at, field, &value))
        });
        Attempt::new(story, editor?)
    };
    let in_place = (!main.is_split_by_context())
        .then(|| relabelled(view.editor(), others))
        .flatten();
    // A key that only numbers the rows says nothing of their owner.
    let has_address = main.is_split_by_context() || main.roles.key.iter().any(|key| !main.roles.counters.contains(key));
    in_place.or_else(|| {
        relabelled(
            view.editor()
                .with_body(others, victims, Keep::Key)
                .filter(|_| has_address)?,
            victims,
        )
    })
}
