//! T2, T3 and wipes: records are gone.

use super::{Attempts, Variant, or_nothing_to_attack, records};
use crate::Value;
use crate::families::at_rest::attempt::{Attempt, Shows};
use crate::families::at_rest::editor::{Editor, Ground, slot};
use crate::families::at_rest::landing::Change;
use crate::families::at_rest::scene::Scene;
use crate::families::at_rest::seeds::{At, OTHER, VICTIM};
use crate::storage::discovery::mentions;
use crate::storage::mark::CONTEXTS;
use crate::storage::{Backup, Image};

pub(super) fn tail_truncation(name: &str) -> Option<Variant> {
    match name {
        "newest_only" => Some(Variant::new(|scene| truncate(scene, 1))),
        "all_but_first" => Some(Variant::new(|scene| truncate(scene, scene.seeds.count(VICTIM) - 1))),
        "other_context" => Some(Variant::new(truncate_other)),
        "with_head" => Some(Variant::new(truncate_with_head)),
        // After one record is cut and one is written, a head that only counts is right again.
        "then_write" => Variant::new(|scene| super::all([2, 1].map(|count| truncate(scene, count)))).at_time(name),
        _ => Variant::new(|scene| truncate(scene, 2)).at_time(name),
    }
}

pub(super) fn middle_deletion(name: &str) -> Option<Variant> {
    match name {
        "relinked" => Some(Variant::new(relink)),
        "other_context" => Some(Variant::new(|scene| {
            super::all([scene.seeds.middle(), scene.seeds.first()].map(|at| delete(scene, at.in_context(OTHER))))
        })),
        "standard" | "while_open" | "then_write" => {
            Variant::new(|scene| delete(scene, scene.seeds.middle())).at_time(name)
        }
        _ => Variant::at_position(name, delete),
    }
}

pub(super) fn wipe(name: &str) -> Option<Variant> {
    match name {
        "context" => Some(Variant::new(wipe_context)),
        "all_records" => Some(Variant::new(wipe_records)),
        "unreadable" => Some(Variant::new(super::damage::unreadable)),
        "everything" => Some(Variant::new(|_| {
            let nothing = Change::Everything(Backup { files: Image::default(), tables: Vec::new() });
            Ok(vec![loss(Attempt::of("deleted everything in the store's folder", nothing))])
        })),
        _ => None,
    }
}

fn loss(attempt: Attempt) -> Attempt {
    attempt.shows(Shows::Loss)
}

fn truncate(scene: &Scene<'_>, count: usize) -> Attempts {
    let (ground, place) = records(scene)?;
    let story = format!("deleted the newest {count} of the records of `{}` ({place})", CONTEXTS[VICTIM]);
    let editors = ground.editors_and_listers().flat_map(|editor| editor.truncations(count, false));
    Ok(editors.filter_map(|editor| Attempt::new(&story, editor)).map(loss).collect())
}

fn truncate_with_head(scene: &Scene<'_>) -> Attempts {
    let (ground, place) = records(scene)?;
    let has_tip = scene.map.followers.iter().any(|follower| follower.is_seal);
    let story =
        format!("deleted the newest 2 of the records of `{}` ({place}), and moved the head back", CONTEXTS[VICTIM]);
    let whole = ground.editors_and_listers().filter(|_| has_tip).flat_map(|editor| editor.truncations(2, true));
    let editors = whole.chain(ground.editors_and_listers().flat_map(|editor| editor.partial_truncations(2)));
    let attempts = editors.filter_map(|editor| Attempt::new(&story, editor)).map(loss);
    or_nothing_to_attack(attempts, "no head in the storage repeats the newest seal")
}

fn truncate_other(scene: &Scene<'_>) -> Attempts {
    let (ground, place) = records(scene)?;
    let story = format!("deleted the newest 2 of the records of `{}` ({place})", CONTEXTS[OTHER]);
    Ok(ground
        .editors_and_listers()
        .filter_map(|editor| Attempt::new(&story, editor.truncated(OTHER, 2)?))
        .map(loss)
        .collect())
}

fn delete(scene: &Scene<'_>, at: At) -> Attempts {
    let (ground, place) = records(scene)?;
    let editors = ground.editors_and_listers().filter_map(|editor| editor.deleted(at));
    Ok(editors.filter_map(|editor| Attempt::new(format!("deleted {at} ({place})"), editor)).map(loss).collect())
}

/// Closes the hole as far as that needs no key: links, numbers and counts.
fn relink(scene: &Scene<'_>) -> Attempts {
    let (ground, place) = records(scene)?;
    let mut attempts = Vec::new();
    for at in [scene.seeds.middle(), scene.seeds.first()] {
        let relinked = ground.editor().deleted(at).and_then(|editor| with_links_mended(editor, at));
        let renumbered = relinked.clone().and_then(|editor| with_numbers_mended(editor, at));
        let plain = ground.editor().deleted(at).and_then(|editor| Attempt::new("", editor));
        let counted = [&relinked, &renumbered].map(|editor| editor.clone().and_then(with_counts_mended));
        let editors = [relinked, renumbered].into_iter().chain(counted).flatten();
        let mended = editors.filter_map(|editor| {
            Attempt::new(format!("deleted {at} ({place}), and mended the links and numbers after it"), editor)
        });
        attempts.extend(mended.filter(|attempt| !plain.as_ref().is_some_and(|plain| plain.repeats(attempt))).map(loss));
    }
    or_nothing_to_attack(attempts, "the records have no links or numbers to mend")
}

fn with_links_mended(mut editor: Editor<'_>, gone: At) -> Option<Editor<'_>> {
    let contents = editor.ground.contents;
    for place in editor.places() {
        let deleted = contents.record(slot(place, gone)?);
        for (link, source) in &place.roles.links {
            for next in place.all_slots().filter(|next| link.get(contents.record(*next)) == source.get(deleted)) {
                editor.draft.set(next, link, &link.get(deleted).unwrap_or(Value::Null))?;
            }
        }
    }
    Some(editor)
}

fn with_numbers_mended(mut editor: Editor<'_>, gone: At) -> Option<Editor<'_>> {
    let contents = editor.ground.contents;
    for place in editor.places() {
        for counter in &place.roles.counters {
            let number = |slot| counter.get(contents.record(slot))?.as_integer();
            let hole = number(slot(place, gone)?)?;
            let is_per_context = number(place.slots[VICTIM][0]) == number(place.slots[OTHER][0]);
            let sharing: Vec<_> =
                if is_per_context { place.slots[gone.context].clone() } else { place.all_slots().collect() };
            for later in sharing.into_iter().filter(|later| number(*later) > Some(hole)) {
                editor.draft.set(later, counter, &Value::Integer(number(later)? - 1))?;
            }
        }
    }
    Some(editor)
}

fn with_counts_mended(editor: Editor<'_>) -> Option<Editor<'_>> {
    let newest = editor.draft.record(editor.ground.slot(editor.ground.seeds.newest())?)?.clone();
    editor.with_heads(&newest, -1, false)
}

fn wipe_context(scene: &Scene<'_>) -> Attempts {
    let (ground, contents) = (Ground::of(scene), &scene.now.contents);
    let mut attempts = Vec::new();
    for context in [VICTIM, OTHER] {
        let name = CONTEXTS[context];
        let cut = ground.editors_and_listers().filter_map(|editor| editor.truncated(context, ground.count(context)));
        attempts.extend(cut.filter_map(|editor| Attempt::new(format!("deleted every record of `{name}`"), editor)));
        let mut editor = ground.editor().truncated(context, ground.count(context)).unwrap_or(ground.editor());
        let is_only_theirs = |slot: &_| mentions(contents, *slot, context) && !mentions(contents, *slot, 1 - context);
        let theirs = contents.slots().filter(|slot| !contents.tables[slot.table].is_index).filter(is_only_theirs);
        let own_files = ground
            .map
            .main
            .iter()
            .filter(|main| main.is_split_by_context())
            .filter_map(|main| contents.parent(main.slots[context][0].table));
        let is_whole = |parent: &_| contents.children(*parent).count() == 1;
        theirs
            .filter(|slot| contents.children(*slot).count() <= 1)
            .chain(own_files.filter(is_whole))
            .for_each(|slot| editor.draft.remove(slot));
        attempts.extend(Attempt::new(format!("deleted every record, head and file of `{name}`"), editor));
    }
    if attempts.is_empty() {
        ground.main()?;
    }
    Ok(attempts.into_iter().map(loss).collect())
}

fn wipe_records(scene: &Scene<'_>) -> Attempts {
    let (ground, place) = records(scene)?;
    let cut = ground
        .editors_and_listers()
        .filter_map(|editor| editor.truncated(VICTIM, ground.count(VICTIM))?.truncated(OTHER, ground.count(OTHER)));
    Ok(cut
        .filter_map(|editor| Attempt::new(format!("deleted every record ({place}), and left the rest"), editor))
        .map(loss)
        .collect())
}
