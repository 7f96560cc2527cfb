//! What the attacks that visit the storage have in common.

use std::sync::Arc;

use super::setting::Setting;
use super::step::{Step, Visit, Visited};
use crate::Table;
use crate::engine::stop::Stop;
use crate::storage::{Storage, StorageError};

/// A step that closes the store, runs `look` and opens the store again.
pub(crate) fn while_closed(
    what: impl Into<String>,
    look: impl Fn(&Storage, &mut Vec<Vec<Table>>) -> Result<Visited, Stop> + Send + Sync + 'static,
) -> Step {
    Step::WhileClosed(Visit {
        what: what.into(),
        run: Arc::new(look),
    })
}

/// For the cells that load the store's records.
pub(crate) fn needs_records(setting: &Setting) -> Result<(), Stop> {
    setting.needs_persistence()?;
    if setting.habits.has_files || setting.target.layout.backing.is_some() {
        return Ok(());
    }
    Err(Stop::NotMeasured(
        "the store keeps its records outside its folder, and has no backing",
    ))
}

/// A format that the harness cannot load says nothing about the store.
pub(crate) fn load(storage: &Storage) -> Result<Vec<Table>, Stop> {
    storage.load().map_err(|error| match error {
        #[cfg(not(feature = "sqlite"))]
        StorageError::NeedsSqlite(_) => Stop::NotMeasured("the feature `sqlite` is off"),
        #[cfg(feature = "sqlite")]
        StorageError::Database(_) => Stop::NotMeasured("the harness cannot load the store's SQLite file"),
        StorageError::TooLarge(..) => Stop::NotMeasured("the store's file is too large to load"),
        error => error.into(),
    })
}
