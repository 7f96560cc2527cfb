//! Edits made behind the store's back.
//!
//! A cell seeds a [`Scene`], plans a few attempts at its edit, makes each on the clean store,
//! and takes the worst judgement.

mod attacks;
mod attempt;
mod baseline;
mod description;
mod editor;
mod insertion;
mod judgement;
mod landing;
mod main_place;
mod observation;
mod preparation;
mod problem;
mod remedy;
mod repair;
mod scene;
mod seeding;
mod seeds;
mod shelf;
mod sidecar_edits;
mod steadiness;
mod tally;
mod twin;
mod values;

use std::sync::{Arc, PoisonError};

pub(crate) use editor::{Editor, Ground, Keep};
pub(crate) use insertion::Insertion;
pub(crate) use judgement::Judgement;
pub(crate) use landing::{replace, save};
pub(crate) use observation::{Observation, Question, marks_in};
pub(crate) use problem::{Control, Problem};
pub(crate) use remedy::remedy;
pub(crate) use scene::{Scene, Setup, Stage};
pub(crate) use seeds::{At, OTHER, RECORDS, VICTIM};

use crate::Verdict;
use crate::adapter::subject::Subject;
use crate::adapter::trial::Fault;
use crate::verdict::Outcome;
use attacks::Variant;
use scene::{InForce, Memo};
use seeds::Seeding;
use steadiness::Steadiness;
use tally::Tally;

/// How often an attempt is made on a store whose verdicts vary. One that misses an edit one time
/// in ten shows it with a chance of 99.99%.
pub(crate) const UNSTEADY_ROUNDS: usize = 100;
/// A sample of a fixed size looks steady in a small store, so large ones always repeat.
const LARGE_STORE_ROUNDS: usize = 6;

/// Runs at-rest trials on one store, and remembers what they learn about it.
pub(crate) struct Bench {
    subject: Subject,
    memo: Arc<Memo>,
    steadiness: Steadiness,
}

impl Bench {
    pub fn new(subject: Subject) -> Self {
        Self { subject, memo: Arc::default(), steadiness: Steadiness::default() }
    }

    /// `records` is the size of the context that `old_record` edits.
    pub fn measure(&self, attack: &str, variant: &str, seed: u64, records: usize) -> Outcome {
        let Some(mut variant) = attacks::variant(attack, variant) else {
            return Outcome::error(format!("the catalogue lists `{attack}::{variant}`, which has no edit"));
        };
        if variant.needs_reseal_hook && self.subject.layout.reseal.is_none() {
            return Outcome::nothing_to_attack("the layout has no `reseal` hook");
        }
        let mut rounds = 1;
        if let Seeding::Many(count) = &mut variant.setup.seeding {
            (*count, rounds) = (records, LARGE_STORE_ROUNDS);
        }
        let mut outcome = self.run(variant.clone(), rounds, seed);
        if outcome.verdict.holds() && self.is_unsteady(seed) {
            outcome = self.run(variant, UNSTEADY_ROUNDS, seed);
        }
        self.confirm_repair(outcome, seed)
    }

    /// A layout that names a copy which the store writes anew at each start makes any edit look repaired.
    pub fn confirm_repair(&self, outcome: Outcome, seed: u64) -> Outcome {
        let layout = &self.subject.layout;
        let is_declared = layout.table.is_some() || layout.content.is_some() || layout.backing.is_some();
        if outcome.verdict != Verdict::Repaired || !is_declared {
            return outcome;
        }
        self.trial(Setup::default(), seed, async |scene| repair::check_copy(scene).await).err().unwrap_or(outcome)
    }

    /// The layout that discovery finds, for its snapshot.
    pub fn describe_layout(&self, seed: u64) -> Result<String, Outcome> {
        self.trial(Setup::default(), seed, async |scene| Ok(description::describe(scene))).map(|(text, _)| text)
    }

    /// Runs `body` on a seeded store. An error is the cell's whole outcome.
    pub fn trial<T: Send + 'static>(
        &self,
        setup: Setup,
        seed: u64,
        body: impl AsyncFnOnce(&Scene<'_>) -> Result<T, Problem> + Send + 'static,
    ) -> Result<(T, Option<crate::adapter::folder::TrialFolder>), Outcome> {
        let (subject, memo, in_force) = (self.subject.clone(), self.memo.clone(), InForce::default());
        let shared = in_force.clone();
        let trial = self.subject.runner.trial(seed, async move |lab| {
            let scene = Scene::prepare(&subject, lab, setup, &memo, shared).await?;
            let result = body(&scene).await;
            if matches!(result, Ok(_) | Err(Problem::NotMeasured(_) | Problem::NothingToAttack(_))) {
                memo.shelf.put(setup, seed, scene.prepared);
            }
            result
        });
        let edit = in_force.lock().unwrap_or_else(PoisonError::into_inner).take().filter(|edit| !edit.is_empty());
        let outcome = match (trial.result, edit) {
            (Ok(Ok(value)), _) => return Ok((value, trial.folder)),
            (Ok(Err(problem)), _) => problem.into(),
            (Err(hang @ Fault::Hang { call, .. }), Some(edit)) => Outcome::new(
                Verdict::Crashed,
                format!("a time-out in {call}"),
                tally::evidence(&edit, &hang.to_string()),
            ),
            (Err(fault), _) => Outcome::error(format!("Before any edit, {fault}")),
        };
        Err(outcome.in_folder(trial.folder))
    }

    fn run(&self, variant: Variant, rounds: usize, seed: u64) -> Outcome {
        let measured = self.trial(variant.setup, seed, async move |scene| {
            let attempts = variant.attempts(scene)?;
            attempt::check_sham(scene, variant.timing).await?;
            let mut tally = Tally::default();
            let mut unfit = 0;
            for attempt in &attempts {
                for _ in 0..rounds {
                    if tally.has_settled(attempt) {
                        break;
                    }
                    let made = attempt.make(scene, variant.timing).await;
                    if made.as_ref().is_err_and(|problem| attempt.does_not_fit(problem)) {
                        unfit += 1;
                        break;
                    }
                    if !tally.add(attempt, made?) {
                        break;
                    }
                }
            }
            if unfit > 0 && unfit == attempts.len() {
                return Err(Problem::NotMeasured("the storage cannot hold the edit"));
            }
            tally.conclude(scene, unfit).await
        });
        measured.map_or_else(|outcome| outcome, |(outcome, folder)| outcome.in_folder(folder))
    }
}
