//! Seeded stores that later cells use again, so that a slow store is seeded and checked only once.
//!
//! A store may record its own path, so it is restored in place. Nothing stays on disk between
//! trials: a seeded store is free once its folder is gone, and whoever makes the folder anew has it.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::scene::{Prepared, Setup};
use crate::harness::trial::Trial;

#[derive(Default)]
pub(super) struct Shelf(Mutex<Vec<(Setup, u64, Box<Prepared>)>>);

impl Shelf {
    /// Takes a store that was seeded like this, and gives its folder to the trial.
    pub fn take(&self, setup: Setup, trial: &Trial) -> Option<Box<Prepared>> {
        let mut entries = self.entries();
        let at = entries.iter().position(|(known, seed, prepared)| {
            (*known, *seed) == (setup, trial.seed) && trial.occupy(prepared.storage.sandbox.root())
        })?;
        Some(entries.swap_remove(at).2)
    }

    pub fn put(&self, setup: Setup, seed: u64, prepared: Box<Prepared>) {
        // A backing may keep its records on a server, which is cleared as each trial ends.
        if !setup.is_fresh && prepared.storage.layout.backing.is_none() {
            self.entries().push((setup, seed, prepared));
        }
    }

    fn entries(&self) -> MutexGuard<'_, Vec<(Setup, u64, Box<Prepared>)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
