//! Runs trials on seeded stores, and keeps what the probes have learned about the store.

use std::sync::{Arc, OnceLock, PoisonError};

use super::probes::Findings;
use super::scene::{InForce, Scene, Setup};
use super::shelf::Memo;
use super::tally;
use crate::Verdict;
use crate::engine::stop::Stop;
use crate::harness::fault::Fault;
use crate::harness::folder::TrialFolder;
use crate::harness::outcome::Outcome;
use crate::harness::target::Target;

pub(super) struct Trials {
    pub target: Target,
    memo: Arc<Memo>,
    /// The other threads wait while the first one probes. If it fails, they need not wait for each other.
    first_try: OnceLock<()>,
}

impl Trials {
    pub fn new(target: Target) -> Self {
        Self { target, memo: Arc::default(), first_try: OnceLock::new() }
    }

    /// Runs `body` on a seeded store. An error is the cell's whole outcome.
    pub fn run<T: Send + 'static>(
        &self,
        setup: Setup,
        seed: u64,
        body: impl AsyncFnOnce(&Scene) -> Result<T, Stop> + Send + 'static,
    ) -> Result<(T, Option<TrialFolder>), Outcome> {
        self.probe_roles(seed)?;
        self.run_unprobed(setup, seed, body)
    }

    /// The same, without waiting for the probes.
    fn run_unprobed<T: Send + 'static>(
        &self,
        setup: Setup,
        seed: u64,
        body: impl AsyncFnOnce(&Scene) -> Result<T, Stop> + Send + 'static,
    ) -> Result<(T, Option<TrialFolder>), Outcome> {
        let (target, memo, in_force) = (self.target.clone(), self.memo.clone(), InForce::default());
        let shared = in_force.clone();
        let finished = self.target.runner.trial(seed, async move |trial| {
            let mut scene = Scene::prepare(&target, trial, setup, &memo, shared).await?;
            if let Some(findings) = memo.findings.get() {
                findings.apply(&mut scene.map);
            }
            let result = body(&scene).await;
            if matches!(result, Ok(_) | Err(Stop::NotMeasured(_) | Stop::NothingToAttack(_))) {
                memo.put(setup, scene);
            }
            result
        });
        let edit = in_force.lock().unwrap_or_else(PoisonError::into_inner).take().filter(|edit| !edit.is_empty());
        let outcome = match (finished.result, edit) {
            (Ok(Ok(value)), _) => return Ok((value, finished.folder)),
            (Ok(Err(problem)), _) => problem.into(),
            (Err(hang @ Fault::Hang { call, .. }), Some(edit)) => {
                let evidence = tally::evidence(&edit, &hang.to_string());
                Outcome { has_hung: true, ..Outcome::new(Verdict::Crashed, format!("a time-out in {call}"), evidence) }
            }
            (Err(fault), _) => Outcome::error(format!("Before any edit, {fault}")),
        };
        Err(outcome.in_folder(finished.folder))
    }

    /// The probes have a trial to themselves, so that an alarm or a hang in one is not put down to a cell's edit.
    fn probe_roles(&self, seed: u64) -> Result<(), Outcome> {
        let findings = &self.memo.findings;
        let trial = || self.run_unprobed(Setup::default(), seed, async |scene| Ok(Findings::of(scene).await));
        let has_hung = |outcome: &Outcome| outcome.verdict == Verdict::Crashed;
        let probe = || {
            // A hang ends its trial, so it is confirmed in another.
            let found = match trial().or_else(|outcome| if has_hung(&outcome) { trial() } else { Err(outcome) }) {
                Ok((found, _)) => found,
                Err(outcome) if has_hung(&outcome) => Findings::default(),
                Err(outcome) => return Err(outcome),
            };
            findings.get_or_init(|| found);
            Ok(())
        };
        let mut result = None;
        self.first_try.get_or_init(|| result = Some(probe()));
        result.unwrap_or_else(|| if findings.get().is_some() { Ok(()) } else { probe() })
    }
}
