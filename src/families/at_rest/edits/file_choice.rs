//! Chooses the files that edits aim at. Their names may be random, so the choice goes by what is in them.

use std::borrow::Cow;
use std::path::Path;

use crate::engine::stop::Stop;
use crate::families::at_rest::seeded_store::SeededStore;
use crate::families::at_rest::seeds::{At, OTHER, VICTIM};
use crate::storage::discovery::is_waived;
use crate::storage::{FileBytes, SQLITE_SUFFIXES, binary, grouped, marker, portable_name, stable_name};

/// Of one kind. A store may have a file for each record.
const MOST_FILES: usize = 6;

#[derive(Clone)]
pub(crate) struct ChosenFile<'a> {
    pub path: &'a Path,
    pub name: String,
    pub kind: String,
    pub stored: &'a FileBytes,
    /// There are none if the file is too large to edit.
    pub bytes: Option<Cow<'a, [u8]>>,
    /// The file before the last write, if it was there and has changed since.
    pub earlier: Option<&'a FileBytes>,
    pub is_changed: bool,
    /// The newest memory that can be seen in it, among those that the store is asked for.
    pub memory: Option<At>,
}

/// For each kind of file, those that the last write changed, then those with memories, and then others.
pub(crate) fn by_kind(store: &SeededStore) -> Result<Vec<Vec<ChosenFile<'_>>>, Stop> {
    let watched = [store.seeds.watched(OTHER), store.seeds.watched(VICTIM)].concat();
    let markers: Vec<&str> = watched.iter().map(|at| &*store.seeds.get(*at).marker).collect();
    let mut files = Vec::new();
    for (path, stored) in store.now.backup.files.files() {
        let name = portable_name(path);
        let kind = stable_name(&name);
        let is_journal = SQLITE_SUFFIXES.iter().any(|suffix| name.ends_with(suffix));
        if stored.length() == 0 || is_journal || is_waived(&store.storage.layout, &kind, None) {
            continue;
        }
        let bytes = stored.read()?;
        let decoded = bytes.as_deref().and_then(binary::decoded);
        let seen = marker::markers(decoded.as_deref().or(bytes.as_deref()).unwrap_or_default());
        let newest = seen
            .filter_map(|(_, seen)| markers.iter().position(|marker| *marker == seen))
            .max();
        let earlier = store.earlier.backup.files.file(path);
        let file = ChosenFile {
            path,
            name,
            kind: kind.clone(),
            stored,
            bytes,
            earlier: earlier.filter(|earlier| *earlier != stored),
            is_changed: earlier != Some(stored),
            memory: newest.map(|newest| watched[newest]),
        };
        files.push((kind, file));
    }

    let mut kinds = grouped(files);
    kinds.sort_by(|(left, _), (right, _)| left.cmp(right));
    for (_, files) in &mut kinds {
        let rank = |file: &ChosenFile| {
            (
                !file.is_changed,
                file.memory.is_none(),
                file.memory.map(|at| (at.context, at.index)),
                file.stored.length(),
            )
        };
        files.sort_by_key(rank);
        files.truncate(MOST_FILES);
    }
    Ok(kinds.into_iter().map(|(_, files)| files).collect())
}
