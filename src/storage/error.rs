//! Why a storage could not be loaded or saved.

use std::io;

use super::large;

#[derive(Debug, thiserror::Error)]
pub(crate) enum StorageError {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[cfg(feature = "sqlite")]
    #[error("SQLite: {0}")]
    Sqlite(#[from] rusqlite::Error),
    /// A SQLite error, with the file's name and advice.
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
