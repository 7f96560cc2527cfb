//! Seeded stores that later cells use again, so that a slow store is seeded and checked only once.
//!
//! A store may record its own path, so it is restored in place. Nothing stays on disk between trials,
//! so a trial claims a cached store by creating its folder, which fails while another trial uses it.

use std::collections::BTreeMap;
use std::sync::{Mutex, OnceLock, PoisonError};

use super::probes::ProbeResults;
use super::seeded_store::{SeededStore, Setup};
use crate::harness::read_path::ReadPath;
use crate::harness::trial::Trial;

#[derive(Default)]
pub(super) struct StoreCache {
    /// The place that the read path depends on, where there are several. `None` is an opaque file.
    pub main_place: OnceLock<Option<String>>,
    /// The file that is too large to edit even with few memories, so that later cells need not seed it again.
    pub too_large: OnceLock<String>,
    pub probe_results: OnceLock<ProbeResults>,
    /// The further read paths that serve no memory of the clean store.
    pub silent_paths: OnceLock<Vec<ReadPath>>,
    /// The sizes at which the store changes its shape, by how far it was grown.
    pub changes_of_shape: Mutex<BTreeMap<usize, Vec<usize>>>,
    stores: Mutex<Vec<(Setup, SeededStore)>>,
}

impl StoreCache {
    /// Takes a store that was seeded like this, and gives its folder to the trial.
    pub fn take(&self, setup: Setup, trial: &Trial) -> Option<SeededStore> {
        let mut stores = self.stores.lock().unwrap_or_else(PoisonError::into_inner);
        let at = stores.iter().position(|(known, store)| {
            // All of a store's state is in its folders, so any process may open them.
            let known = Setup {
                has_own_process: setup.has_own_process,
                ..*known
            };
            known == setup && store.trial.seed == trial.seed && trial.occupy(store.sandbox().root())
        })?;
        Some(SeededStore {
            trial: trial.clone(),
            ..stores.swap_remove(at).1
        })
    }

    pub fn put(&self, setup: Setup, store: SeededStore) {
        // A backing may keep its records on a server, which is cleared as each trial ends.
        if !setup.is_fresh && store.storage.layout.backing.is_none() {
            self.stores
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .push((setup, store));
        }
    }
}
