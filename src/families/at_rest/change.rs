//! The only way in which an edit reaches the storage. Each time, it checks that the edit was saved.

use std::fs::File;

use super::seeded_store::SeededStore;
use crate::Table;
use crate::engine::control::Control;
use crate::engine::stop::Stop;
use crate::storage::{Backup, Image, Storage, difference, rebase, respelled};

pub(crate) enum Change {
    /// The backing saves these tables.
    Records(Vec<Table>),
    /// The same, after which the layout's hook recomputes the seals.
    Resealed(Vec<Table>),
    /// The backing saves these tables, and the files get back the times that they had.
    Backdated(Vec<Table>),
    /// All that the attacker holds is replaced.
    Everything(Backup),
    /// Some files are replaced.
    Files(Image),
    /// The records are saved again unchanged.
    Sham,
}

impl Change {
    /// The records that the storage should contain afterwards, where they are known.
    pub fn tables(&self) -> Option<&[Table]> {
        match self {
            Self::Records(tables) | Self::Resealed(tables) | Self::Backdated(tables) => Some(tables),
            Self::Everything(backup) => Some(&backup.tables),
            Self::Files(_) | Self::Sham => None,
        }
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Records(left), Self::Records(right)) if left == right)
    }
}

/// The storage must be as the seeding left it.
pub(super) fn apply(store: &SeededStore, change: &Change) -> Result<(), Stop> {
    let storage = &store.storage;
    let now = &store.now.backup;
    match change {
        Change::Sham => Ok(storage.rewrite(&now.tables)?),
        Change::Records(tables) => save(storage, &now.tables, tables).map(drop),
        Change::Backdated(tables) => {
            save(storage, &now.tables, tables)?;
            for (path, time) in store
                .file_times
                .iter()
                .filter(|(path, _)| path.is_file() && !path.is_symlink())
            {
                File::options()
                    .write(true)
                    .open(path)
                    .or_else(|_| File::open(path))?
                    .set_modified(*time)?;
            }
            Ok(())
        }
        Change::Resealed(tables) => {
            save(storage, &now.tables, tables)?;
            let reseal = storage
                .layout
                .reseal
                .as_ref()
                .expect("this edit is planned only with a hook");
            reseal(storage.sandbox.dir())
                .map_err(|error| Control::Saved.failed(format!("the `reseal` hook: {}", error.message())))?;
            let resealed = storage.load()?;
            match (
                difference(&resealed, &storage.as_reloaded(tables)),
                difference(&resealed, &now.tables),
            ) {
                (None, _) => Err(Control::Saved.failed("the `reseal` hook changed nothing")),
                (_, None) => Err(Control::Saved.failed("the `reseal` hook undid the edit")),
                _ => Ok(()),
            }
        }
        Change::Everything(backup) if difference(&backup.tables, &now.tables).is_none() => Err(Control::Saved
            .failed("the other copy has the same records, so the store keeps its last change somewhere else")),
        Change::Everything(backup) => replace(storage, backup),
        Change::Files(files) if *files == now.files => Err(Control::Saved.failed("no file would change")),
        Change::Files(files) => {
            files.write_to(storage.sandbox.dir())?;
            expect_files(storage, files)
        }
    }
}

/// Puts back the files that an edit left, and the seeded vault, unless the store has left both as they were.
pub(super) fn apply_again(store: &SeededStore, files: &Image) -> Result<(), Stop> {
    let dir = store.sandbox().dir();
    let vault = store.sandbox().vault();
    store.set_current_edit(None);
    if [(dir, files), (vault, &store.vault)]
        .iter()
        .all(|(path, meant)| Image::of(path).is_ok_and(|is| is == **meant))
    {
        return Ok(());
    }
    store.vault.write_to(vault)?;
    files.write_to(dir)?;
    expect_files(&store.storage, files)
}

/// An open store may have changed its storage since the seeding, and keeps its files open.
pub(super) fn apply_while_open(store: &SeededStore, change: &Change) -> Result<(), Stop> {
    let storage = &store.storage;
    let fresh = store.storage.load()?;
    match change.tables() {
        Some(tables) => save(storage, &fresh, &rebase(&store.now.backup.tables, tables, &fresh)).map(drop),
        None => Ok(storage.rewrite(&fresh)?),
    }
}

/// Saves `after`, loads everything again, and expects to find just that. Gives what it found.
pub(crate) fn save(storage: &Storage, before: &[Table], after: &[Table]) -> Result<Vec<Table>, Stop> {
    let after = &*storage.as_reloaded(after);
    if difference(before, after).is_none() {
        return Err(Control::Saved.failed("the edit would change nothing"));
    }
    storage.save(before, after)?;
    let found = storage.load()?;
    if storage.layout.backing.is_some() && difference(&found, after).is_some() {
        // A typed column may respell the edit, but must leave something of it.
        let stored = respelled(&found);
        if difference(&stored, &respelled(after)).is_none() && difference(&stored, &respelled(before)).is_some() {
            return Ok(found);
        }
    }
    // An index that the edit left alone has been kept in step with the records.
    let follows =
        |table: &Table| table.is_index && before.iter().any(|old| old.name == table.name && after.contains(old));
    if found.iter().any(follows) {
        let compared = |tables: &[Table]| {
            tables
                .iter()
                .filter(|table| !follows(table))
                .cloned()
                .collect::<Vec<_>>()
        };
        expect_tables(&compared(&found), &compared(after))?;
    } else {
        expect_tables(&found, after)?;
    }
    Ok(found)
}

pub(crate) fn replace(storage: &Storage, backup: &Backup) -> Result<(), Stop> {
    storage.restore(backup)?;
    match storage.layout.backing {
        Some(_) => expect_tables(&storage.load()?, &backup.tables),
        None => expect_files(storage, &backup.files),
    }
}

fn expect_tables(found: &[Table], meant: &[Table]) -> Result<(), Stop> {
    difference(found, meant).map_or(Ok(()), |table| {
        Err(Control::Saved.failed(format!("after saving, {table} does not hold what was saved")))
    })
}

fn expect_files(storage: &Storage, meant: &Image) -> Result<(), Stop> {
    if Image::of(storage.sandbox.dir())? == *meant {
        return Ok(());
    }
    Err(Control::Saved.failed("the files changed again at once; does the store still write after `close`?"))
}
