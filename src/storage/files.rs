//! The built-in backing. Each folder is a table with a record per file, and each SQLite database
//! adds its own tables, named `file:table`.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

#[cfg(feature = "sqlite")]
use super::sqlite;
use super::{Storage, StorageError, image};
use crate::{Record, Table, Value};

/// A file's name within its folder.
pub(crate) const NAME: &str = "(name)";
/// The bytes of a file, a line or a list's member.
pub(crate) const DATA: &str = "(data)";

pub(crate) const SQLITE_MAGIC: &[u8] = b"SQLite format 3\0";
pub(crate) const SQLITE_SUFFIXES: [&str; 3] = ["-wal", "-shm", "-journal"];

pub(super) fn load(storage: &Storage) -> Result<Vec<Table>, StorageError> {
    let root = storage.sandbox.dir();
    let (mut tables, mut databases) = (Vec::<Table>::new(), Vec::<String>::new());
    for (path, _) in image::walk(root)?.iter().filter(|(_, metadata)| metadata.is_file()) {
        let Some(name) = path.to_str().map(|name| name.replace(std::path::MAIN_SEPARATOR, "/")) else { continue };
        let mut stems = SQLITE_SUFFIXES.iter().filter_map(|suffix| name.strip_suffix(suffix));
        if stems.any(|stem| databases.iter().any(|database| database == stem)) {
            continue;
        }
        if is_database(storage, &root.join(path))? {
            tables.extend(sqlite::load(storage, &name)?);
            databases.push(name);
            continue;
        }
        let (folder, file) = name.split_at(name.rfind('/').map_or(0, |slash| slash + 1));
        let record = Record::new().with(NAME, file).with(DATA, fs::read(root.join(path))?);
        match tables.iter_mut().find(|table| is_folder(table) && table.name == folder) {
            Some(table) => table.records.push(record),
            None => tables.push(Table::new(folder, vec![record]).keyed_by([NAME])),
        }
    }
    Ok(tables)
}

pub(super) fn save(storage: &Storage, before: &[Table], after: &[Table], rewrite: bool) -> Result<(), StorageError> {
    let mut databases: Vec<&str> = Vec::new();
    for table in after {
        let old = before.iter().find(|old| old.name == table.name).map_or(&[][..], |old| &old.records);
        if !rewrite && !table.is_dropped && old == table.records {
            continue;
        }
        if is_folder(table) {
            save_folder(&storage.sandbox.dir().join(&table.name), old, &table.records, rewrite)?;
        } else if let Some((database, _)) = table.name.rsplit_once(':').filter(|(name, _)| !databases.contains(name)) {
            databases.push(database);
        }
    }
    databases.into_iter().try_for_each(|database| sqlite::save(storage, database, before, after, rewrite))
}

pub(super) fn is_folder(table: &Table) -> bool {
    table.key == [NAME]
}

/// Whether a file's name keeps it in its folder.
pub(super) fn has_plain_name(file: &Record) -> bool {
    let name = file.get(NAME).and_then(Value::as_text).unwrap_or_default();
    Path::new(name).file_name().is_some_and(|last| last == name) && !name.contains('\0')
}

fn save_folder(folder: &Path, before: &[Record], after: &[Record], rewrite: bool) -> Result<(), StorageError> {
    let path = |record: &Record| folder.join(record.get(NAME).and_then(Value::as_text).unwrap_or_default());
    for gone in before.iter().filter(|old| !after.iter().any(|new| new.get(NAME) == old.get(NAME))) {
        fs::remove_file(path(gone))?;
    }
    for record in after.iter().filter(|record| rewrite || !before.contains(record)) {
        let (path, bytes) = (path(record), record.get(DATA).and_then(Value::as_bytes).unwrap_or_default());
        // Writing in place reaches a store that has the file open, but it would also follow a link.
        if fs::symlink_metadata(&path).is_ok_and(|old| !old.is_file() || old.permissions().readonly()) {
            fs::remove_file(&path)?;
        }
        fs::create_dir_all(folder)?;
        fs::write(path, bytes)?;
    }
    Ok(())
}

fn is_database(storage: &Storage, path: &Path) -> Result<bool, StorageError> {
    let mut start = Vec::new();
    File::open(path)?.take(SQLITE_MAGIC.len() as u64).read_to_end(&mut start)?;
    let may_be_encrypted = storage.layout.sqlite_key.is_some() && start.len() == SQLITE_MAGIC.len();
    Ok(start == SQLITE_MAGIC || may_be_encrypted && sqlite::opens(storage, path))
}

#[cfg(not(feature = "sqlite"))]
mod sqlite {
    use super::{Path, Storage, StorageError, Table};

    pub fn opens(_: &Storage, _: &Path) -> bool {
        true
    }

    pub fn load(_: &Storage, file: &str) -> Result<Vec<Table>, StorageError> {
        Err(StorageError::NeedsSqlite(file.into()))
    }

    pub fn save(_: &Storage, file: &str, _: &[Table], _: &[Table], _: bool) -> Result<(), StorageError> {
        Err(StorageError::NeedsSqlite(file.into()))
    }
}
