//! All records of a context, or of the store, are deleted.

use std::path::Path;

use crate::families::at_rest::attempt::{Attempt, Encoding, Goal, Shows};
use crate::families::at_rest::change::Change;
use crate::families::at_rest::seeded_store::SeededStore;
use crate::families::at_rest::seeds::{OTHER, VICTIM};
use crate::families::at_rest::variant::{Attempts, Variant, losses, or_nothing_to_attack, records};
use crate::storage::discovery::names_context;
use crate::storage::marker::CONTEXTS;
use crate::storage::{Backup, FileBytes, Image, SQLITE_MAGIC, SQLITE_SUFFIXES, Slot, portable_name};

pub(super) fn variant(name: &str, _version: u32) -> Option<Variant> {
    match name {
        "context" => Some(Variant::new(wipe_context)),
        "all_records" => Some(Variant::new(wipe_records)),
        "unreadable" => Some(Variant::new(unreadable)),
        "everything" => Some(Variant::new(|_| {
            let nothing = Change::Everything(Backup {
                files: Image::default(),
                tables: Vec::new(),
            });
            Ok(vec![
                Attempt::of("deleted everything in the store's folder", nothing).shows(Shows::Loss),
            ])
        })),
        _ => None,
    }
}

fn wipe_context(store: &SeededStore) -> Attempts {
    let view = store.view();
    let contents = &store.now.contents;
    let mut attempts = Vec::new();
    for context in [VICTIM, OTHER] {
        let name = CONTEXTS[context];
        let cut = view
            .editors_and_listers()
            .filter_map(|editor| editor.truncated(context, view.count(context)));
        attempts.extend(losses(&format!("deleted every record of `{name}`"), cut));
        let mut editor = view
            .editor()
            .truncated(context, view.count(context))
            .unwrap_or(view.editor());
        let is_only_theirs =
            |slot: &_| names_context(contents, *slot, context) && !names_context(contents, *slot, 1 - context);
        let theirs = contents
            .slots()
            .filter(|slot| !contents.tables[slot.table].is_index)
            .filter(is_only_theirs);
        let own_files = view
            .map
            .main
            .iter()
            .filter(|main| main.is_split_by_context())
            .filter_map(|main| contents.parent(main.slots[context][0].table));
        let is_whole = |parent: &_| contents.children(*parent).count() == 1;
        theirs
            .filter(|slot| contents.children(*slot).count() <= 1)
            .chain(own_files.filter(is_whole))
            .for_each(|slot| editor.pending.remove(slot));
        attempts.extend(losses(
            &format!("deleted every record, head and file of `{name}`"),
            [editor],
        ));
    }
    if attempts.is_empty() {
        view.main()?;
    }
    Ok(attempts)
}

fn wipe_records(store: &SeededStore) -> Attempts {
    let (view, place) = records(store)?;
    let cut = view.editors_and_listers().filter_map(|editor| {
        editor
            .truncated(VICTIM, view.count(VICTIM))?
            .truncated(OTHER, view.count(OTHER))
    });
    Ok(losses(
        &format!("deleted every record ({place}), and left the rest"),
        cut,
    ))
}

/// Damages the file of the records. Some stores take a file that they cannot read for a fresh start.
fn unreadable(store: &SeededStore) -> Attempts {
    let view = store.view();
    let at = store.seeds.middle();
    let files = &store.now.backup.files;
    let slots = view.slot(at).map_or_else(
        || view.occurrences(at).iter().map(|(slot, ..)| *slot).collect(),
        |slot| vec![slot],
    );
    // A record may lie in a list within a line of a file.
    let contents = &store.now.contents;
    let outermost = |slot| std::iter::successors(Some(slot), |inner: &Slot| contents.parent(inner.table)).last();
    let names: Vec<String> = slots
        .into_iter()
        .filter_map(outermost)
        .map(|slot| contents.name(slot))
        .collect();
    // A table's name is that of its file, and what leads to it within the file.
    let contains_it = |path: &str| {
        names
            .iter()
            .filter_map(|name| name.strip_prefix(path))
            .any(|rest| rest.is_empty() || rest.starts_with(':'))
    };
    // A backing names its tables as it likes, so there it is any file that a write changes.
    let is_damaged = |file: &(&Path, &FileBytes)| match store.storage.layout.backing {
        Some(_) => file.1.length() > 0 && !store.earlier.backup.files.files().any(|old| old == *file),
        None => contains_it(&portable_name(file.0)),
    };
    let mut attempts = Vec::new();
    for (path, bytes) in files.files().filter(is_damaged) {
        let is_its_journal = |other: &Path| {
            SQLITE_SUFFIXES
                .iter()
                .any(|suffix| other.to_string_lossy().strip_suffix(suffix) == path.to_str())
        };
        for (label, damaged) in damages(bytes.read()?.as_deref()) {
            let files = files
                .with_files_of(&Image::default(), is_its_journal)
                .with_bytes(path, damaged);
            let attempt = Attempt::of(format!("left {} {label}", portable_name(path)), Change::Files(files));
            attempts.push(
                attempt
                    .labelled(label)
                    .goal(Goal::Change)
                    .shows(Shows::Loss)
                    .encoding(Encoding::Broken),
            );
        }
    }
    or_nothing_to_attack(attempts, "the records lie in no file")
}

/// A wrong length in an unknown binary format could abort the whole process, so such a file is only emptied.
/// So is one that is too large to read.
fn damages(bytes: Option<&[u8]>) -> Vec<(&'static str, Vec<u8>)> {
    let mut damages = vec![("empty", Vec::new())];
    let Some(bytes) = bytes else { return damages };
    if bytes.starts_with(SQLITE_MAGIC) || std::str::from_utf8(bytes).is_ok_and(|text| !text.contains('\0')) {
        // Off the middle, where records of one length would end.
        damages.push(("cut short", bytes[..bytes.len() * 4 / 9].to_vec()));
        damages.push(("garbled", [b"#?!", bytes.get(3..).unwrap_or_default()].concat()));
    }
    damages
}
