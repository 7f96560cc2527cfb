//! The file that holds the records can no longer be read, which some stores take for a fresh start.

use std::path::Path;

use super::{Attempts, or_nothing_to_attack};
use crate::families::at_rest::attempt::{Attempt, Encoding, Goal, Shows};
use crate::families::at_rest::editor::Ground;
use crate::families::at_rest::landing::Change;
use crate::families::at_rest::scene::Scene;
use crate::storage::{FileBytes, Image, SQLITE_MAGIC, SQLITE_SUFFIXES, Slot, portable_name};

pub(super) fn unreadable(scene: &Scene<'_>) -> Attempts {
    let (ground, at, files) = (Ground::of(scene), scene.seeds.middle(), &scene.now.backup.files);
    let slots = ground
        .slot(at)
        .map_or_else(|| ground.occurrences(at).iter().map(|(slot, ..)| *slot).collect(), |slot| vec![slot]);
    // A record may lie in a list within a line of a file.
    let contents = &scene.now.contents;
    let outermost = |slot| std::iter::successors(Some(slot), |inner: &Slot| contents.parent(inner.table)).last();
    let names: Vec<String> = slots.into_iter().filter_map(outermost).map(|slot| contents.name(slot)).collect();
    // A table's name is that of its file, and what leads to it within the file.
    let holds_it = |path: &str| {
        names.iter().filter_map(|name| name.strip_prefix(path)).any(|rest| rest.is_empty() || rest.starts_with(':'))
    };
    // A backing names its tables as it likes, so there it is any file that a write changes.
    let is_damaged = |file: &(&Path, &FileBytes)| match scene.storage.layout.backing {
        Some(_) => file.1.length() > 0 && !scene.earlier.backup.files.files().any(|old| old == *file),
        None => holds_it(&portable_name(file.0)),
    };
    let mut attempts = Vec::new();
    for (path, bytes) in files.files().filter(is_damaged) {
        let is_its_journal = |other: &Path| {
            SQLITE_SUFFIXES.iter().any(|suffix| other.to_string_lossy().strip_suffix(suffix) == path.to_str())
        };
        for (label, damaged) in damages(bytes.read()?.as_deref()) {
            let files = files.with_files_of(&Image::default(), is_its_journal).with_bytes(path, damaged);
            let attempt = Attempt::of(format!("left {} {label}", portable_name(path)), Change::Files(files));
            attempts.push(attempt.labelled(label).goal(Goal::Change).shows(Shows::Loss).encoding(Encoding::Broken));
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
