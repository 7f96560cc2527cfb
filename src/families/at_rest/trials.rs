//! Runs trials on seeded stores, and keeps what the probes have learned about the store.

use std::collections::btree_map::Entry;
use std::sync::{Arc, OnceLock, PoisonError};

use super::probes::ProbeResults;
use super::seeded_store::{CurrentEdit, SeededStore, Setup};
use super::store_cache::StoreCache;
use super::{growth, tally};
use crate::Verdict;
use crate::engine::stop::Stop;
use crate::harness::fault::Fault;
use crate::harness::folder::TrialFolder;
use crate::harness::mutex::lock;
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
        body: impl AsyncFnOnce(&mut SeededStore) -> Result<T, Stop> + Send + 'static,
    ) -> Result<(T, Option<TrialFolder>), Outcome> {
        self.probe_roles(seed)?;
        self.run_unprobed(setup, seed, body)
    }

    /// The counts of records at which the store changes its shape, and up to which count it was grown.
    pub fn changes_of_shape(&self, seed: u64, records: usize) -> Result<(Vec<usize>, usize), Outcome> {
        let limit = records.max(growth::FEWEST_WRITES);
        // The other threads wait, because they would only grow the same store.
        let mut known = lock(&self.cache.changes_of_shape);
        if let Entry::Vacant(unknown) = known.entry(limit) {
            let setup = Setup {
                is_fresh: true,
                ..Setup::default()
            };
            unknown.insert(
                self.run(setup, seed, async move |store| growth::changes(store, limit).await)?
                    .0,
            );
        }
        Ok((known[&limit].clone(), limit))
    }

    /// The same as `run`, without waiting for the probes.
    fn run_unprobed<T: Send + 'static>(
        &self,
        setup: Setup,
        seed: u64,
        body: impl AsyncFnOnce(&mut SeededStore) -> Result<T, Stop> + Send + 'static,
    ) -> Result<(T, Option<TrialFolder>), Outcome> {
        let target = match setup.has_own_process {
            true => self.target.in_own_process().map_err(Outcome::error)?,
            false => self.target.clone(),
        };
        let cache = self.cache.clone();
        let current_edit = CurrentEdit::default();
        let shared = current_edit.clone();
        let finished = self.target.runner.trial(seed, async move |trial| {
            let mut store = SeededStore::prepare(&target, trial, setup, &cache, shared).await?;
            if let Some(probe_results) = cache.probe_results.get() {
                probe_results.apply(&mut store.map);
                store.parts.iter_mut().for_each(|part| probe_results.apply(part));
            }
            let result = body(&mut store).await;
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
