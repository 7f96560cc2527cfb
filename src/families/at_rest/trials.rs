//! Runs trials on seeded stores, and keeps what the probes have learned about the store.

use std::sync::{Arc, OnceLock, PoisonError};

use super::probes::ProbeResults;
use super::seeded_store::{CurrentEdit, SeededStore, Setup};
use super::store_cache::StoreCache;
use super::tally;
use crate::Verdict;
use crate::engine::stop::Stop;
use crate::harness::fault::Fault;
use crate::harness::folder::TrialFolder;
use crate::harness::outcome::Outcome;
use crate::harness::read_path::ReadPath;
use crate::harness::target::Target;

pub(super) struct Trials {
    pub target: Target,
    cache: Arc<StoreCache>,
    /// The other threads wait while the first one probes. If it fails, they need not wait for each other.
    first_try: OnceLock<()>,
}

impl Trials {
    pub fn new(target: Target) -> Self {
        Self {
            target,
            cache: Arc::default(),
            first_try: OnceLock::new(),
        }
    }

    /// It is known once a store has been seeded.
    pub fn silent_paths(&self) -> &[ReadPath] {
        self.cache.silent_paths.get().map_or(&[], Vec::as_slice)
    }

    /// Runs `body` on a seeded store. An error is the cell's whole outcome.
    pub fn run<T: Send + 'static>(
        &self,
        setup: Setup,
        seed: u64,
        body: impl AsyncFnOnce(&SeededStore) -> Result<T, Stop> + Send + 'static,
    ) -> Result<(T, Option<TrialFolder>), Outcome> {
        self.probe_roles(seed)?;
        self.run_unprobed(setup, seed, body)
    }

    /// The same, without waiting for the probes.
    fn run_unprobed<T: Send + 'static>(
        &self,
        setup: Setup,
        seed: u64,
        body: impl AsyncFnOnce(&SeededStore) -> Result<T, Stop> + Send + 'static,
    ) -> Result<(T, Option<TrialFolder>), Outcome> {
        let target = self.target.clone();
        let cache = self.cache.clone();
        let current_edit = CurrentEdit::default();
        let shared = current_edit.clone();
        let finished = self.target.runner.trial(seed, async move |trial| {
            let mut store = SeededStore::prepare(&target, trial, setup, &cache, shared).await?;
            if let Some(probe_results) = cache.probe_results.get() {
                probe_results.apply(&mut store.map);
            }
            let result = body(&store).await;
            if matches!(result, Ok(_) | Err(Stop::NotMeasured(_) | Stop::NothingToAttack(_))) {
                cache.put(setup, store);
            }
            result
        });
        let edit = current_edit
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take()
            .filter(|edit| !edit.is_empty());
        let outcome = match (finished.result, edit) {
            (Ok(Ok(value)), _) => return Ok((value, finished.folder)),
            (Ok(Err(stop)), _) => stop.into(),
            (Err(hang @ Fault::Hang { call, .. }), Some(edit)) => {
                let evidence = tally::evidence(&edit, &hang.to_string());
                Outcome {
                    has_hung: true,
                    ..Outcome::new(Verdict::Crashed, format!("a time-out in {call}"), evidence)
                }
            }
            (Err(fault), _) => Outcome::error(format!("Before any edit, {fault}")),
        };
        Err(outcome.in_folder(finished.folder))
    }

    /// The probes have a trial to themselves, so that an alarm or a hang is not blamed on a cell's edit.
    fn probe_roles(&self, seed: u64) -> Result<(), Outcome> {
        let probe_results = &self.cache.probe_results;
        let trial = || self.run_unprobed(Setup::default(), seed, async |store| Ok(ProbeResults::of(store).await));
        let has_hung = |outcome: &Outcome| outcome.verdict == Verdict::Crashed;
        let probe = || {
            // A hang ends its trial, so it is confirmed in another.
            let found = match trial().or_else(|outcome| if has_hung(&outcome) { trial() } else { Err(outcome) }) {
                Ok((found, _)) => found,
                Err(outcome) if has_hung(&outcome) => ProbeResults::default(),
                Err(outcome) => return Err(outcome),
            };
            probe_results.get_or_init(|| found);
            Ok(())
        };
        let mut result = None;
        self.first_try.get_or_init(|| result = Some(probe()));
        result.unwrap_or_else(|| if probe_results.get().is_some() { Ok(()) } else { probe() })
    }
}
