//! A store's storage as one neutral model, and discovery of what lies where in it.
//!
//! A backing loads tables. [`Contents`] unfolds lists inside their values into further tables, and a [`Field`] reaches
//! into a record's values. Edits are made on [`PendingEdits`], so each attack works on every backing.

pub(crate) mod binary;
pub(crate) mod claim;
mod compare;
mod contents;
pub(crate) mod discovery;
mod error;
mod field;
mod files;
mod grouping;
mod image;
mod json;
mod large;
pub(crate) mod marker;
mod names;
mod nested_list;
mod pending_edits;
#[cfg(feature = "postgres")]
pub(crate) mod postgres;
#[cfg(feature = "redis")]
pub(crate) mod redis;
mod respell;
mod search_index;
#[cfg(any(feature = "postgres", feature = "redis"))]
mod server;
#[cfg(feature = "sqlite")]
mod sqlite;
mod stored_vectors;
mod vectors;
mod words;

pub(crate) use compare::{difference, rebase, same_records};
pub(crate) use contents::{Contents, Slot};
pub(crate) use error::StorageError;
pub(crate) use field::{Field, leaves, like, text_of};
pub(crate) use files::{SQLITE_MAGIC, SQLITE_SUFFIXES};
pub(crate) use grouping::{distinct, grouped};
pub(crate) use image::{FileBytes, Image};
pub(crate) use json::is_json;
pub(crate) use large::is_stand_in;
pub(crate) use names::{DATA, NAME, ROWID, portable_name, stable_name};
pub(crate) use pending_edits::PendingEdits;
pub(crate) use respell::respelled;
pub(crate) use search_index::with_indexes_in_step;
pub(crate) use stored_vectors::{StoredVector, VectorSet, vector_sets};
pub(crate) use vectors::vectors_in;

use std::borrow::Cow;

use crate::harness::trial::patiently;
use crate::{ErrorKind, Layout, Sandbox, Table};
use files::Files;

/// A copy of everything that the attacker can reach, taken at one time.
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
        let tables = match &self.layout.backing {
            Some(backing) => patiently(|| backing.load(&self.sandbox)).map_err(backing_error),
            None => self.files().load(),
        };
        Ok(self.decoded(tables?))
    }

    /// Changes the storage from `before` to `after`.
    pub fn save(&self, before: &[Table], after: &[Table]) -> Result<(), StorageError> {
        let after = binary::encode(after);
        match &self.layout.backing {
            Some(backing) => patiently(|| backing.save(&self.sandbox, &after)).map_err(backing_error),
            None => self.files().save(&binary::encode(before), &after, false),
        }
    }

    /// Writes every record again as it is, by the means that an edit would use.
    pub fn rewrite(&self, tables: &[Table]) -> Result<(), StorageError> {
        let stored = binary::encode(tables);
        match &self.layout.backing {
            Some(_) => self.save(&stored, &stored),
            None => self.files().save(&stored, &stored, true),
        }
    }

    /// Edited tables as they will be loaded again. A decoded value does not keep the spelling of an edit.
    pub fn as_reloaded<'a>(&self, tables: &'a [Table]) -> Cow<'a, [Table]> {
        match self.layout.decodes_values {
            true => self.decoded(binary::encode(tables).into()).into(),
            false => tables.into(),
        }
    }

    fn decoded(&self, mut tables: Vec<Table>) -> Vec<Table> {
        if self.layout.decodes_values {
            binary::decode(&mut tables);
        }
        tables
    }

    /// Says what saving changes besides the records, which may be why a store objects. It is usually empty.
    pub fn side_effects_of_saving(&self, tables: &[Table]) -> String {
        let redefined = if self.layout.backing.is_none() {
            self.files().redefined(tables)
        } else {
            Vec::new()
        };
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
        Ok(Backup {
            files,
            tables: self.load()?,
        })
    }

    pub fn restore(&self, backup: &Backup) -> Result<(), StorageError> {
        backup.files.write_to(self.sandbox.dir())?;
        // A backing may keep its records on a server, where copying files does not reach them.
        if self.layout.backing.is_some() {
            let now = self.load()?;
            if difference(&now, &backup.tables).is_some() {
                let newer = now
                    .iter()
                    .filter(|table| compare::table_named(&backup.tables, &table.name).is_none());
                let emptied = newer.map(|table| table.with_records(Vec::new()));
                self.save(&now, &backup.tables.iter().cloned().chain(emptied).collect::<Vec<_>>())?;
            }
        }
        Ok(())
    }

    fn files(&self) -> Files<'_> {
        Files {
            sandbox: &self.sandbox,
            layout: &self.layout,
        }
    }
}

fn backing_error(error: crate::Error) -> StorageError {
    match error.kind() {
        Some(ErrorKind::Unfit) => StorageError::Unfit(error.message().into()),
        _ => StorageError::Backing(error.message().into()),
    }
}
