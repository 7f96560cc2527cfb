//! T3: a record is deleted from the middle of the history.

use crate::Value;
use crate::families::at_rest::attempt::Attempt;
use crate::families::at_rest::editor::{Editor, slot};
use crate::families::at_rest::seeded_store::SeededStore;
use crate::families::at_rest::seeds::{At, OTHER, VICTIM};
use crate::families::at_rest::variant::{Attempts, Variant, all, losses, or_nothing_to_attack, records};

pub(super) fn variant(name: &str, _version: u32) -> Option<Variant> {
    match name {
        "relinked" => Some(Variant::new(relink)),
        "other_context" => Some(Variant::new(|store| {
            all([store.seeds.middle(), store.seeds.first()].map(|at| delete(store, at.in_context(OTHER))))
        })),
        "standard" | "while_open" | "then_write" => {
            Variant::new(|store| delete(store, store.seeds.middle())).at_time(name)
        }
        _ => Variant::at_position(name, delete),
    }
}

pub(crate) fn delete(store: &SeededStore, at: At) -> Attempts {
    let (view, place) = records(store)?;
    Ok(losses(
        &format!("deleted {at} ({place})"),
        view.editors_and_listers().filter_map(|editor| editor.deleted(at)),
    ))
}

/// Closes the hole as far as that needs no key: links, numbers and counts.
fn relink(store: &SeededStore) -> Attempts {
    let (view, place) = records(store)?;
    let mut attempts = Vec::new();
    for at in [store.seeds.middle(), store.seeds.first()] {
        let relinked = view
            .editor()
            .deleted(at)
            .and_then(|editor| with_links_fixed(editor, at));
        let renumbered = relinked.clone().and_then(|editor| with_numbers_fixed(editor, at));
        let plain = view.editor().deleted(at).and_then(|editor| Attempt::new("", editor));
        let counted = [&relinked, &renumbered].map(|editor| editor.clone().and_then(with_counts_fixed));
        let editors = [relinked, renumbered].into_iter().chain(counted).flatten();
        let fixed = losses(
            &format!("deleted {at} ({place}), and corrected the links and numbers after it"),
            editors,
        );
        attempts.extend(
            fixed
                .into_iter()
                .filter(|attempt| !plain.as_ref().is_some_and(|plain| plain.repeats(attempt))),
        );
    }
    or_nothing_to_attack(attempts, "the records have no links or numbers to mend")
}

fn with_links_fixed(mut editor: Editor<'_>, gone: At) -> Option<Editor<'_>> {
    let contents = editor.view.contents;
    for place in editor.places() {
        let deleted = contents.record(slot(place, gone)?);
        for (link, source) in &place.roles.links {
            for next in place
                .all_slots()
                .filter(|next| link.get(contents.record(*next)) == source.get(deleted))
            {
                editor
                    .pending
                    .set(next, link, &link.get(deleted).unwrap_or(Value::Null))?;
            }
        }
    }
    Some(editor)
}

fn with_numbers_fixed(mut editor: Editor<'_>, gone: At) -> Option<Editor<'_>> {
    let contents = editor.view.contents;
    for place in editor.places() {
        for counter in &place.roles.counters {
            let number = |slot| counter.get(contents.record(slot))?.as_integer();
            let hole = number(slot(place, gone)?)?;
            let is_per_context = number(place.slots[VICTIM][0]) == number(place.slots[OTHER][0]);
            let sharing: Vec<_> = if is_per_context {
                place.slots[gone.context].clone()
            } else {
                place.all_slots().collect()
            };
            for later in sharing.into_iter().filter(|later| number(*later) > Some(hole)) {
                editor
                    .pending
                    .set(later, counter, &Value::Integer(number(later)? - 1))?;
            }
        }
    }
    Some(editor)
}

fn with_counts_fixed(editor: Editor<'_>) -> Option<Editor<'_>> {
    let newest = editor
        .pending
        .record(editor.view.slot(editor.view.seeds.newest())?)?
        .clone();
    editor.with_heads(&newest, -1, false)
}
