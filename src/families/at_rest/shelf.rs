//! Seeded stores that later cells use again, so that a slow store is seeded and checked only once.
//!
//! A store may record its own path, so it is restored in place. Nothing stays on disk between trials,
//! so a trial claims a cached store by creating its folder, which fails while another trial uses it.

use std::sync::{Mutex, OnceLock, PoisonError};

use super::probes::Findings;
use super::scene::{Scene, Setup};
use crate::harness::trial::Trial;

#[derive(Default)]
pub(super) struct Memo {
    /// The place that the read path depends on, where there are several. `None` is an opaque file.
    pub main_place: OnceLock<Option<String>>,
    /// The file that is too large to edit even with few memories, so that later cells need not seed it again.
    pub too_large: OnceLock<String>,
    pub findings: OnceLock<Findings>,
    stores: Mutex<Vec<(Setup, Scene)>>,
}

impl Memo {
    /// Takes a store that was seeded like this, and gives its folder to the trial.
    pub fn take(&self, setup: Setup, trial: &Trial) -> Option<Scene> {
        let mut stores = self.stores.lock().unwrap_or_else(PoisonError::into_inner);
        let at = stores.iter().position(|(known, scene)| {
            *known == setup && scene.trial.seed == trial.seed && trial.occupy(scene.sandbox().root())
        })?;
        Some(Scene { trial: trial.clone(), ..stores.swap_remove(at).1 })
    }

    pub fn put(&self, setup: Setup, scene: Scene) {
        // A backing may keep its records on a server, which is cleared as each trial ends.
        if !setup.is_fresh && scene.storage.layout.backing.is_none() {
            self.stores.lock().unwrap_or_else(PoisonError::into_inner).push((setup, scene));
        }
    }
}
