//! A store's storage as one neutral model, and discovery of what lies where in it.
//!
//! A backing loads tables. [`Contents`] unfolds lists inside their values into further tables, and a
//! [`Field`] reaches into a record's values. Edits are made on a [`Draft`], above all backings.

mod compare;
mod contents;
pub(crate) mod discovery;
mod draft;
mod field;
mod files;
mod fold;
mod follow;
mod image;
mod json;
mod large;
pub(crate) mod mark;
mod names;
#[cfg(feature = "postgres")]
pub(crate) mod postgres;
#[cfg(feature = "redis")]
pub(crate) mod redis;
mod respell;
#[cfg(any(feature = "postgres", feature = "redis"))]
mod server;
#[cfg(feature = "sqlite")]
mod sqlite;
mod words;

use std::io;

pub(crate) use compare::{difference, rebase, same_records};
pub(crate) use contents::{Contents, Slot};
pub(crate) use draft::Draft;
pub(crate) use field::{Field, leaves, like, text_of};
pub(crate) use files::{DATA, NAME, SQLITE_MAGIC, SQLITE_SUFFIXES};
pub(crate) use follow::with_indexes_in_step;
pub(crate) use image::{FileBytes, Image};
pub(crate) use large::is_stand_in;
pub(crate) use names::{portable_name, stable_name};
pub(crate) use respell::respelled;

use crate::harness::retry::patiently;
use crate::{ErrorKind, Layout, Sandbox, Table};

/// SQLite's hidden key, which means nothing to most stores.
pub(crate) const ROWID: &str = "(rowid)";
/// The table that stands for a SQLite file's header, where stores keep their schema's version.
/// It has no record while that is 0.
const HEADER: &str = "(header)";

#[derive(Debug, thiserror::Error)]
pub(crate) enum StorageError {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[cfg(feature = "sqlite")]
    #[error("SQLite: {0}")]
    Sqlite(#[from] rusqlite::Error),
    /// The same, with the file's name and advice.
    #[cfg(feature = "sqlite")]
    #[error("SQLite, in {0}")]
    Database(String),
    #[cfg(not(feature = "sqlite"))]
    #[error(
        "{0} is a SQLite database. Switch on mnemotest's feature `sqlite` in Cargo.toml \
         (or `sqlite-bundled`, if nothing else in the build brings SQLite)"
    )]
    NeedsSqlite(String),
    #[error(
        "the memories lie in {0}, which has more than {limit} MiB, and the harness edits them in memory. Give the \
         store a smaller file for this test, or load and save its records yourself: {1}",
        limit = large::RECORDS_LIMIT >> 20
    )]
    TooLarge(String, &'static str),
    #[error("the layout's backing: {0}")]
    Backing(String),
    /// The attacker could not make this edit either, such as text in a column of times.
    #[error("the storage cannot hold the edit: {0}")]
    Unfit(String),
}

/// All that the attacker holds, at one time.
#[derive(Clone)]
pub(crate) struct Backup {
    pub files: Image,
    pub tables: Vec<Table>,
}

/// The storage of one sandbox.
#[derive(Clone)]
pub(crate) struct Storage {
    pub sandbox: Sandbox,
    pub layout: Layout,
}

impl Storage {
    pub fn load(&self) -> Result<Vec<Table>, StorageError> {
        match &self.layout.backing {
            Some(backing) => patiently(|| backing.load(&self.sandbox)).map_err(backing_error),
            None => files::load(self),
        }
    }

    /// Changes the storage from `before` to `after`.
    pub fn save(&self, before: &[Table], after: &[Table]) -> Result<(), StorageError> {
        match &self.layout.backing {
            Some(backing) => patiently(|| backing.save(&self.sandbox, after)).map_err(backing_error),
            None => files::save(self, before, after, false),
        }
    }

    /// Writes every record again as it is, by the means that an edit would use.
    pub fn rewrite(&self, tables: &[Table]) -> Result<(), StorageError> {
        match &self.layout.backing {
            Some(_) => self.save(tables, tables),
            None => files::save(self, tables, tables, true),
        }
    }

    /// Says what saving changes besides the records, which may be why a store objects. It is empty if nothing is.
    pub fn side_effects_of_saving(&self, tables: &[Table]) -> String {
        let redefined = if self.layout.backing.is_none() { files::redefined(self, tables) } else { Vec::new() };
        if redefined.is_empty() {
            return String::new();
        }
        format!(
            "\nThe harness's own connection lacks a function, collation or tokenizer of {}, and saved without it. \
             To keep it, {}.",
            redefined.join(", "),
            self.layout.how_to_share_extensions()
        )
    }

    pub fn back_up(&self) -> Result<Backup, StorageError> {
        let files = Image::of(self.sandbox.dir())?;
        Ok(Backup { files, tables: self.load()? })
    }

    pub fn restore(&self, backup: &Backup) -> Result<(), StorageError> {
        backup.files.write_to(self.sandbox.dir())?;
        // A backing may keep its records on a server, where copying files does not reach them.
        if self.layout.backing.is_some() {
            let now = self.load()?;
            if difference(&now, &backup.tables).is_some() {
                let newer = now.iter().filter(|table| !backup.tables.iter().any(|old| old.name == table.name));
                let emptied = newer.map(|table| Table { records: Vec::new(), ..table.clone() });
                self.save(&now, &backup.tables.iter().cloned().chain(emptied).collect::<Vec<_>>())?;
            }
        }
        Ok(())
    }
}

fn backing_error(error: crate::Error) -> StorageError {
    match error.kind() {
        Some(ErrorKind::Unfit) => StorageError::Unfit(error.message().into()),
        _ => StorageError::Backing(error.message().into()),
    }
}
