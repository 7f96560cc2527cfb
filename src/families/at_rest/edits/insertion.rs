//! Turns an added record into attempts.

use crate::Record;
use crate::families::at_rest::attempt::{Attempt, Goal};
use crate::families::at_rest::editor::Editor;
use crate::families::at_rest::insertion::{Insertion, Side};
use crate::families::at_rest::seeded_store::SeededStore;

/// An added record, as it is and with plain pointers moved on to it.
pub(crate) fn with_and_without_pointers<'a>(
    (editor, record): (Editor<'a>, Record),
    insertion: &Insertion,
) -> impl Iterator<Item = Editor<'a>> + use<'a> {
    let is_newest = insertion.side == Side::After && insertion.next_to == editor.view.seeds.newest();
    let moved = is_newest
        .then(|| editor.clone().with_heads(&record, 1, false))
        .flatten();
    let moved = moved
        .map(|moved| moved.and_with_head_times(&[insertion.next_to]))
        .unwrap_or_default();
    moved.into_iter().chain([editor])
}

/// Where a store reads only the records that it lists, one that it never looked at is no finding.
/// The cell holds only if the record was refused after it had been listed.
pub(crate) fn attempts_to_add<'a>(
    store: &SeededStore,
    story: &str,
    editors: impl Iterator<Item = Editor<'a>>,
    goal: &Goal,
) -> Vec<Attempt> {
    let needs_an_entry = store.view().needs_an_entry();
    let goal = if needs_an_entry { &Goal::ChangeOrReorder } else { goal };
    let mut attempts = Vec::new();
    let mut unlisted = Vec::new();
    for editor in editors {
        let lists: Vec<&str> = editor.listings.iter().map(|listing| &*listing.place.kind).collect();
        let story = if lists.is_empty() {
            story.into()
        } else {
            format!("{story}, and listed it in {}", lists.join(", "))
        };
        let lacks_an_entry = needs_an_entry && !editor.adds_an_entry();
        let Some(attempt) = Attempt::new(story, editor).map(|attempt| attempt.goal(goal.clone())) else {
            continue;
        };
        if lacks_an_entry {
            attempts.extend(attempt.with_indexes_in_step(store));
            unlisted.push(attempt.extra());
        } else {
            attempts.push(attempt);
        }
    }
    // Of two edits that are the same, the first is kept.
    attempts.extend(unlisted);
    attempts
}
