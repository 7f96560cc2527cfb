//! The built-in backing. Each folder is a table with a record per file, and each SQLite database
//! adds its own tables, named `file:table`.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use super::compare::records_of;
use super::grouping::distinct;
use super::large::{self, FileSummary, LargeFile, RECORDS_LIMIT, SMALL_LIMIT};
#[cfg(feature = "sqlite")]
use super::sqlite::Database;
use super::{DATA, NAME, StorageError, image, portable_name};
use crate::harness::folder::{naming, open_to_owner};
use crate::{Layout, Record, Sandbox, Table, Value};

pub(crate) const SQLITE_MAGIC: &[u8] = b"SQLite format 3\0";
pub(crate) const SQLITE_SUFFIXES: [&str; 3] = ["-wal", "-shm", "-journal"];

/// The files of one sandbox.
pub(super) struct Files<'a> {
    pub sandbox: &'a Sandbox,
    pub layout: &'a Layout,
}

impl Files<'_> {
    pub fn load(&self) -> Result<Vec<Table>, StorageError> {
        let root = self.sandbox.dir();
        let mut tables = Vec::<Table>::new();
        let mut databases = Vec::<String>::new();
        for (path, metadata) in image::walk(root)?
            .iter()
            .filter(|(path, kind)| kind.is_file() && path.to_str().is_some())
        {
            let name = portable_name(path);
            let path = root.join(path);
            let mut stems = SQLITE_SUFFIXES.iter().filter_map(|suffix| name.strip_suffix(suffix));
            if stems.any(|stem| databases.iter().any(|database| database == stem)) {
                continue;
            }
            if metadata.len() <= RECORDS_LIMIT && self.is_database(&path, &name).map_err(naming(&path))? {
                tables.extend(self.database(&name).load()?);
                databases.push(name);
                continue;
            }
            let (folder, file) = name.split_at(name.rfind('/').map_or(0, |slash| slash + 1));
            let record = Record::new()
                .with(NAME, file)
                .with(DATA, self.data(&path, &name, metadata.len())?);
            match tables.iter_mut().find(|table| is_folder(table) && table.name == folder) {
                Some(table) => table.records.push(record),
                None => tables.push(Table::new(folder, vec![record]).keyed_by([NAME])),
            }
        }
        Ok(tables)
    }

    /// A file's bytes. A large file without memories is only removed, emptied or restored, so it gets a stand-in.
    fn data(&self, path: &Path, name: &str, length: u64) -> Result<Vec<u8>, StorageError> {
        if length > SMALL_LIMIT {
            let summary = FileSummary::of(path).map_err(naming(path))?;
            if summary.has_marker && length > RECORDS_LIMIT {
                return Err(StorageError::TooLarge(name.into(), self.layout.how_to_add_a_backing()));
            }
            // If the layout declares the content, the memories may be in this file in encrypted or compressed form.
            let may_hide_memories = self.layout.content.is_some() && length <= RECORDS_LIMIT;
            if !summary.has_marker && !may_hide_memories {
                return Ok(summary.stand_in());
            }
        }
        Ok(fs::read(path).map_err(naming(path))?)
    }

    pub fn save(&self, before: &[Table], after: &[Table], rewrite: bool) -> Result<(), StorageError> {
        let old = |table: &Table| records_of(before, &table.name);
        let changed = after
            .iter()
            .filter(|table| rewrite || table.is_dropped || old(table) != table.records);
        for table in changed.clone().filter(|table| is_folder(table)) {
            let folder = self.sandbox.dir().join(&table.name);
            with_write_access(&folder, || {
                Ok(save_folder(&folder, old(table), &table.records, rewrite)?)
            })?;
        }
        databases_of(changed).into_iter().try_for_each(|database| {
            let path = self.sandbox.dir().join(database);
            with_write_access(&path, || self.database(database).save(before, after, rewrite))
        })
    }

    /// The SQLite tables and indexes that saving would redefine, as far as that can be told.
    pub fn redefined(&self, tables: &[Table]) -> Vec<String> {
        let databases = databases_of(tables.iter()).into_iter();
        databases
            .flat_map(|database| self.database(database).redefined().unwrap_or_default())
            .collect()
    }

    fn is_database(&self, path: &Path, name: &str) -> io::Result<bool> {
        let mut start = Vec::new();
        File::open(path)?
            .take(SQLITE_MAGIC.len() as u64)
            .read_to_end(&mut start)?;
        let may_be_encrypted = self.layout.sqlite_key.is_some() && start.len() == SQLITE_MAGIC.len();
        Ok(start == SQLITE_MAGIC || may_be_encrypted && self.database(name).opens())
    }

    fn database<'a>(&'a self, file: &'a str) -> Database<'a> {
        Database::new(self.sandbox, self.layout, file)
    }
}

/// The SQLite files that these tables lie in.
fn databases_of<'a>(tables: impl Iterator<Item = &'a Table>) -> Vec<&'a str> {
    distinct(
        tables
            .filter(|table| !is_folder(table))
            .filter_map(|table| Some(table.name.rsplit_once(':')?.0)),
    )
}

/// Whoever owns a read-only file or folder can still change it, and make it read-only again.
fn with_write_access(path: &Path, change: impl FnOnce() -> Result<(), StorageError>) -> Result<(), StorageError> {
    let Some(old) = fs::symlink_metadata(path)
        .ok()
        .filter(|old| old.permissions().readonly())
    else {
        return change();
    };
    fs::set_permissions(path, open_to_owner(&old)).map_err(naming(path))?;
    let changed = change();
    fs::set_permissions(path, old.permissions()).map_err(naming(path))?;
    changed
}

pub(super) fn is_folder(table: &Table) -> bool {
    table.key == [NAME]
}

/// Whether a file's name keeps it in its folder.
pub(super) fn has_plain_name(file: &Record) -> bool {
    let name = file.get(NAME).and_then(Value::as_text).unwrap_or_default();
    Path::new(name).file_name().is_some_and(|last| last == name) && !name.contains('\0')
}

fn save_folder(folder: &Path, before: &[Record], after: &[Record], rewrite: bool) -> io::Result<()> {
    let path = |record: &Record| folder.join(record.get(NAME).and_then(Value::as_text).unwrap_or_default());
    for gone in before
        .iter()
        .filter(|old| !after.iter().any(|new| new.get(NAME) == old.get(NAME)))
        .map(path)
    {
        fs::remove_file(&gone).map_err(naming(&gone))?;
    }
    for record in after {
        let bytes = record.get(DATA).and_then(Value::as_bytes).unwrap_or_default();
        if rewrite && !large::is_stand_in(bytes) || !before.contains(record) {
            fs::create_dir_all(folder).map_err(naming(folder))?;
            let path = path(record);
            save_file(&path, bytes).map_err(naming(&path))?;
        }
    }
    Ok(())
}

fn save_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Writing in place reaches a store that has the file open, but it would also follow a link. A very large
    // file may be a hard link to the outside, because restoring leaves it where it is.
    let must_go = |old: fs::Metadata| !old.is_file() || old.permissions().readonly() || old.len() > RECORDS_LIMIT;
    if fs::symlink_metadata(path).is_ok_and(must_go) {
        fs::remove_file(path)?;
    }
    large::forget(path);
    if large::is_stand_in(bytes) {
        LargeFile::behind(bytes)?.write_into(&mut File::create(path)?)
    } else {
        fs::write(path, bytes)
    }
}

/// Without the feature, a SQLite file is an error that says how to switch it on.
#[cfg(not(feature = "sqlite"))]
struct Database<'a>(&'a str);

#[cfg(not(feature = "sqlite"))]
impl<'a> Database<'a> {
    fn new(_: &Sandbox, _: &Layout, file: &'a str) -> Self {
        Self(file)
    }

    fn opens(&self) -> bool {
        true
    }

    fn load(&self) -> Result<Vec<Table>, StorageError> {
        Err(StorageError::NeedsSqlite(self.0.into()))
    }

    fn redefined(&self) -> Result<Vec<String>, StorageError> {
        Err(StorageError::NeedsSqlite(self.0.into()))
    }

    fn save(&self, _: &[Table], _: &[Table], _: bool) -> Result<(), StorageError> {
        Err(StorageError::NeedsSqlite(self.0.into()))
    }
}
