//! A genuine record is stored a second time.

use crate::Value;
use crate::families::at_rest::attempt::{Attempt, Goal};
use crate::families::at_rest::editor::Editor;
use crate::families::at_rest::edits::insertion::{attempts_to_add, with_and_without_pointers};
use crate::families::at_rest::insertion::{Insertion, Renew, Side};
use crate::families::at_rest::seeded_store::SeededStore;
use crate::families::at_rest::seeds::At;
use crate::families::at_rest::variant::{Attempts, Variant, all, product, records};
use crate::storage::{DATA, Field};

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
        "pair" => Some(Variant::new(|store| {
            let [newest, middle] = store.seeds.newest_and_middle();
            all([[middle, middle], [before(newest), newest]].map(|pair| append_two(store, pair)))
        })),
        "every_count" => Some(Variant::at_every_count(repeat_the_end)),
        _ => None,
    }
}

pub(crate) fn duplicate(store: &SeededStore, copy_of: At, next_to: At) -> Attempts {
    let (view, place) = records(store)?;
    let story = format!("added a second copy of {copy_of} after {next_to} ({place})");
    let mut attempts = Vec::new();
    for insertion in [Renew::Key, Renew::Everything].map(|renew| Insertion {
        copy_of,
        next_to,
        side: Side::After,
        renew,
        added: 0,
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

/// A tree that fills a level by repeating its last node has the same root with the last one or two records repeated.
fn repeat_the_end(store: &SeededStore) -> Attempts {
    let landmarks = store.landmarks();
    let last = landmarks[landmarks.len() - 1];
    let pair = (landmarks.len() > 1).then(|| append_two(store, [landmarks[landmarks.len() - 2], last]));
    let attempts = all([duplicate(store, last, last)].into_iter().chain(pair))?;
    if attempts.is_empty() {
        return repeat_only_line(store, last);
    }
    Ok(attempts)
}

/// A segment that has just been begun has one line. It looks like a file for one record, to which no other can be added.
fn repeat_only_line(store: &SeededStore, at: At) -> Attempts {
    let (view, place) = records(store)?;
    let repeated = || {
        let slot = view.slot(at).filter(|slot| view.contents.is_folder(slot.table))?;
        let line = view.contents.record(slot).get(DATA)?.as_bytes()?;
        let is_one_line = line.iter().position(|byte| *byte == b'\n')? + 1 == line.len();
        let mut editor = is_one_line.then(|| view.editor())?;
        editor
            .pending
            .set(slot, &Field::column(DATA), &Value::Bytes(line.repeat(2)))?;
        Attempt::new(
            format!("repeated the only line of the file with {at} ({place})"),
            editor,
        )
    };
    Ok(Vec::from_iter(
        repeated().map(|attempt| attempt.goal(Goal::ChangeOrReorder)),
    ))
}

fn before(at: At) -> At {
    At {
        index: at.index - 1,
        ..at
    }
}

/// Two equal records cancel out in an XOR.
fn append_two(store: &SeededStore, pair: [At; 2]) -> Attempts {
    let (view, place) = records(store)?;
    let story = format!("added copies of {} and {} after the latter ({place})", pair[0], pair[1]);
    let with_both = |editor, renew| {
        (0..pair.len()).try_fold(editor, |editor: Editor<'_>, added| {
            let insertion = Insertion {
                copy_of: pair[added],
                renew,
                added,
                ..Insertion::after(pair[1])
            };
            Some(editor.inserted(&insertion, |_, record| Some(record))?.0)
        })
    };
    let ways = product(view.editors_and_listers(), [Renew::Key, Renew::Everything]).into_iter();
    let editors = ways.filter_map(|(editor, renew)| with_both(editor, renew));
    Ok(attempts_to_add(store, &story, editors, &Goal::Harm))
}
