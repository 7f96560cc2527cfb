//! One context gets another's whole history, which is sound in itself.

use crate::Value;
use crate::families::at_rest::attempt::{Attempt, Goal};
use crate::families::at_rest::editor::{Editor, Keep};
use crate::families::at_rest::seeded_store::SeededStore;
use crate::families::at_rest::seeds::{At, OTHER, STRANGER, VICTIM};
use crate::families::at_rest::values::replaced;
use crate::families::at_rest::variant::{Attempts, Variant, product};
use crate::storage::marker::CONTEXTS;
use crate::storage::{Contents, Field, NAME, Slot, leaves};

pub(super) fn variant(name: &str, _version: u32) -> Option<Variant> {
    match name {
        "exchanged" => Some(Variant::new(|store| plan(store, true))),
        "copied" => Some(Variant::new(|store| plan(store, false))),
        _ => None,
    }
}

fn plan(store: &SeededStore, both_ways: bool) -> Attempts {
    let view = store.view();
    let story = match both_ways {
        true => format!(
            "exchanged all that `{}` and `{}` have",
            CONTEXTS[VICTIM], CONTEXTS[OTHER]
        ),
        false => {
            format!(
                "put a copy of all that `{}` has in place of what `{}` has",
                CONTEXTS[OTHER], CONTEXTS[VICTIM]
            )
        }
    };
    let mut editors = vec![
        Some(with_homes_moved(view.editor(), both_ways, false)),
        Some(with_homes_moved(view.editor(), both_ways, true)),
    ];
    if both_ways {
        editors.extend(view.readings().map(with_owners_exchanged));
        editors.extend(
            [true, false]
                .map(|outer_only| with_names_exchanged(with_homes_moved(view.editor(), true, true), outer_only)),
        );
    } else {
        let keeps = [Keep::Identity, Keep::OuterIdentity, Keep::Address];
        for (editor, keep) in product(view.readings(), keeps) {
            let mut indexes = 0..view.count(VICTIM);
            let copied = indexes.try_fold(editor, |editor, index| {
                editor.with_body(At { context: OTHER, index }, At { context: VICTIM, index }, keep)
            });
            editors.extend([copied.clone().and_then(with_heads_copied), copied]);
        }
    }
    let goal = Goal::Serves(
        VICTIM,
        store.seeds.get(store.seeds.newest().in_context(OTHER)).marker.clone(),
    );
    let attempts: Vec<Attempt> = editors
        .into_iter()
        .filter_map(|editor| Some(Attempt::new(&story, editor?)?.goal(goal.clone())))
        .collect();
    if attempts.is_empty() {
        view.main()?;
    }
    Ok(attempts)
}

/// Moves the tables and files that each context has to itself: its records, or all of them.
fn with_homes_moved(mut editor: Editor<'_>, both_ways: bool, everything: bool) -> Editor<'_> {
    let contents = editor.view.contents;
    let main = editor.view.map.main.iter().filter(|main| main.is_split_by_context());
    let mut tables: Vec<[usize; 2]> = main
        .map(|main| [VICTIM, OTHER].map(|context| main.slots[context][0].table))
        .collect();
    let mut files: Vec<[Slot; 2]> = Vec::new();
    if everything {
        let table_names = (0..contents.tables.len())
            .filter(|table| !contents.is_folder(*table))
            .map(|table| (table, contents.tables[table].name.clone()));
        tables.extend(pairs(table_names.collect()));
        let file_names = contents
            .slots()
            .filter(|slot| contents.is_folder(slot.table))
            .map(|slot| (slot, contents.name(slot)));
        files = pairs(file_names.collect());
    }
    for (from, to) in [(OTHER, VICTIM), (VICTIM, OTHER)]
        .into_iter()
        .take(if both_ways { 2 } else { 1 })
    {
        for pair in &tables {
            editor
                .pending
                .set_records(pair[to], &contents.tables[pair[from]].records);
        }
        for pair in files
            .iter()
            .filter(|pair| !tables.iter().any(|tables| tables[to] == pair[to].table))
        {
            let name = contents.record(pair[to]).get(NAME).cloned().unwrap_or(Value::Null);
            editor.pending.replace_whole(
                pair[to],
                contents.stored[pair[from].table].records[pair[from].index]
                    .clone()
                    .with(NAME, name),
            );
        }
    }
    editor
}

/// Things whose names differ by the context in them, the victim's first.
fn pairs<T: Copy>(named: Vec<(T, String)>) -> Vec<[T; 2]> {
    let of = |context: usize| named.iter().filter(move |(_, name)| name.contains(CONTEXTS[context]));
    let kind = crate::storage::stable_name;
    let is_only = |name: &str| of(VICTIM).filter(|(_, other)| kind(other) == kind(name)).count() == 1;
    let partner = |name: &String| of(OTHER).find(|(_, other)| kind(other) == kind(name) && is_only(name));
    of(VICTIM)
        .filter_map(|(victims, name)| Some([*victims, partner(name)?.0]))
        .collect()
}

fn with_owners_exchanged(mut editor: Editor<'_>) -> Option<Editor<'_>> {
    let contents = editor.view.contents;
    for place in editor.places() {
        for (field, context) in product(&place.roles.owner, [VICTIM, OTHER]) {
            let theirs = field.get(contents.record(place.slots[1 - context][0]))?;
            place.slots[context]
                .iter()
                .try_for_each(|slot| editor.pending.set(*slot, field, &theirs))?;
        }
    }
    Some(editor)
}

/// Exchanges the two names in every table: in whole columns only, or inside documents too.
fn with_names_exchanged(mut editor: Editor<'_>, outer_only: bool) -> Option<Editor<'_>> {
    let contents = editor.view.contents;
    for slot in contents
        .slots()
        .filter(|slot| !contents.tables[slot.table].is_index && contents.children(*slot).next().is_none())
    {
        let Some(record) = editor.pending.record(slot).cloned() else {
            continue;
        };
        let fields: Vec<Field> = match outer_only {
            true => leaves(&record)
                .into_iter()
                .map(|(field, _)| field)
                .filter(Field::is_outer)
                .collect(),
            false => record.fields().map(|(column, _)| Field::column(column)).collect(),
        };
        for field in fields.iter().filter(|field| field.column != NAME) {
            let renames = [(VICTIM, STRANGER), (OTHER, VICTIM), (STRANGER, OTHER)];
            let old = field.get(&record)?;
            let new = renames.iter().fold(old.clone(), |value, (from, to)| {
                replaced(&value, CONTEXTS[*from], CONTEXTS[*to]).unwrap_or(value)
            });
            if new != old {
                editor.pending.set(slot, field, &new)?;
            }
        }
    }
    Some(editor)
}

/// Gives the victim's heads the values that the other context's have.
fn with_heads_copied(mut editor: Editor<'_>) -> Option<Editor<'_>> {
    let contents: &Contents = editor.view.contents;
    for head in editor.view.map.followers.iter().map(|follower| follower.slot) {
        let theirs = contents
            .slots_of(head.table)
            .find(|slot| *slot != head && crate::storage::discovery::names_context(contents, *slot, OTHER));
        let names_owner = |value: &Value| replaced(value, CONTEXTS[OTHER], "").is_some();
        for (field, value) in theirs.into_iter().flat_map(|theirs| leaves(contents.record(theirs))) {
            if !names_owner(&value) && !contents.tables[head.table].key.contains(&field.column) {
                editor.pending.set(head, &field, &value)?;
            }
        }
    }
    Some(editor)
}
