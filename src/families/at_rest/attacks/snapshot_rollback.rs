//! T9: an earlier copy of the storage is restored.

use std::path::Path;

use crate::families::at_rest::attempt::{Attempt, Goal};
use crate::families::at_rest::change::Change;
use crate::families::at_rest::edits::rollback::restore;
use crate::families::at_rest::seeded_store::SeededStore;
use crate::families::at_rest::variant::{Attempts, Variant, or_nothing_to_attack};
use crate::storage::discovery::is_clock;
use crate::storage::{Contents, Field, SQLITE_SUFFIXES, Slot, leaves, portable_name, stable_name};
use crate::{Capability, Value};

pub(super) fn variant(name: &str, _version: u32) -> Option<Variant> {
    match name {
        "one_file" => Some(Variant::new(one_file)),
        "before_update" => Some(
            Variant::new(|store| restore(store, "update")).setup(|setup| setup.last_act = Some(Capability::Update)),
        ),
        _ => Variant::new(|store| restore(store, "write")).at_time(name),
    }
}

pub(crate) fn one_file(store: &SeededStore) -> Attempts {
    let now = &store.now.backup.files;
    let earlier = &store.earlier.backup.files;
    // A database and its journal are one thing.
    let kind = |path: &Path| {
        let name = stable_name(&portable_name(path));
        SQLITE_SUFFIXES
            .iter()
            .find_map(|suffix| name.strip_suffix(suffix))
            .unwrap_or(&name)
            .to_owned()
    };
    let mut changed: Vec<String> = now
        .files()
        .filter(|file| !earlier.files().any(|old| old == *file))
        .map(|(path, _)| kind(path))
        .collect();
    changed.sort();
    changed.dedup();
    // Whether a coarse clock has moved between two writes is chance.
    changed.retain(|file| {
        let values = timeless_values(&store.now.contents, file);
        values.is_empty() || values != timeless_values(&store.earlier.contents, file)
    });
    let attempts = changed.iter().filter(|_| changed.len() > 1).map(|chosen| {
        let files = now.with_files_of(earlier, |path| kind(path) == *chosen);
        let story = format!("put {chosen} back as it was before the last write, and left the other files");
        Attempt::of(story, Change::Files(files))
            .labelled(chosen)
            .goal(Goal::Change)
    });
    or_nothing_to_attack(attempts, "a write changes only one file")
}

fn timeless_values(contents: &Contents, file: &str) -> Vec<(Field, Value)> {
    let is_inside = |slot: &Slot| contents.kind(*slot).split(':').next() == Some(file);
    let values = contents
        .slots()
        .filter(is_inside)
        .flat_map(|slot| leaves(contents.record(slot)));
    values.filter(|(field, value)| !is_clock(field, value)).collect()
}
