//! Makes an attempt once, at its timing, and judges what the store then says.

use super::attempt::{Attempt, Encoding, Shows, Timing};
use super::baseline::Effect;
use super::judgement::Judgement;
use super::landing::{self, Change};
use super::observation::Observation;
use super::repair::is_undone;
use super::scene::Scene;
use super::seeds::VICTIM;
use crate::engine::control::Control;
use crate::engine::stop::{Stop, with_retries};
use crate::storage::Image;
use crate::{Detection, Verdict};

/// Restarts after a refusal. Some stores give up on the second, and some on the third.
const RESTARTS: usize = 2;

impl Attempt {
    /// Starts from the clean store, and makes the edit. To make it again, its files are put back.
    pub fn land(&self, scene: &Scene) -> Result<(), Stop> {
        if let Some(files) = self.landed.get() {
            return landing::land_again(scene, files);
        }
        scene.reset()?;
        landing::land(scene, &self.change)?;
        // With large files, a copy for each attempt would cost more than making the edit again.
        let is_worth_keeping = scene.storage.layout.backing.is_none() && !scene.now.backup.files.has_large_file();
        if matches!(self.change, Change::Records(_)) && is_worth_keeping {
            let files = Image::of(scene.sandbox().dir())?;
            self.landed.get_or_init(|| files);
        }
        Ok(())
    }

    /// Starts from the clean store, makes the edit, and judges what the store then says.
    pub async fn make(&self, scene: &Scene, timing: Timing) -> Result<Judgement, Stop> {
        let any_error_refuses = self.encoding != Encoding::Kept;
        let judgement = Judgement::of(self.observe(scene, timing).await?, &scene.baseline, any_error_refuses)?;
        let first = self.allow_for_repair(scene, judgement)?;
        if timing != Timing::ThenRestart || !first.verdict.holds() {
            return Ok(first);
        }
        for _ in 0..RESTARTS {
            let later = scene.judge(scene.observe().await)?;
            if self.is_relapse(&first, &later) {
                return Ok(later.following(&first, "After another restart"));
            }
        }
        let later = scene.judge(self.observe_second_asking(scene).await?)?;
        Ok(if self.is_relapse(&first, &later) { later.following(&first, "Asked again") } else { first })
    }

    /// Setting a bad record aside after objecting to it is sound. Serving it is not.
    fn is_relapse(&self, first: &Judgement, later: &Judgement) -> bool {
        let goes_through =
            later.effect == Effect::Served || later.effect == Effect::Dropped && self.shows == Shows::Loss;
        later.severity() > first.severity() && (goes_through || later.verdict == Verdict::Crashed)
    }

    /// What the store says when the caller ignores its objection and asks again.
    async fn observe_second_asking(&self, scene: &Scene) -> Result<Observation, Stop> {
        self.land(scene)?;
        scene.set_in_force(Some(&self.story));
        let (mut ignored, mut observation) = (Observation::default(), Observation::default());
        if let Some(mut store) = observation.note(scene.open().await) {
            ignored.ask(&mut store, &scene.questions).await;
            if ignored.has_panicked() {
                return Ok(ignored);
            }
            scene.interview(&mut store, &scene.questions, &mut observation).await;
            observation.note(store.close().await);
        }
        Ok(observation)
    }

    async fn observe(&self, scene: &Scene, timing: Timing) -> Result<Observation, Stop> {
        if timing == Timing::WhileOpen {
            return self.observe_while_open(scene).await;
        }
        self.land(scene)?;
        scene.set_in_force(Some(&self.story));
        if timing != Timing::ThenWrite {
            return Ok(scene.observe().await);
        }
        let memory = scene.seeds.later(0).1.memory;
        let (mut writing, _) =
            scene.visit(scene.sandbox(), async |store, seen| seen.note(store.write(&memory).await)).await;
        let mut observation = scene.observe().await;
        observation.faults.append(&mut writing.faults);
        Ok(observation)
    }

    async fn observe_while_open(&self, scene: &Scene) -> Result<Observation, Stop> {
        let mut store = with_retries(async || {
            scene.reset()?;
            let mut store = scene.open().await.map_err(|fault| Control::Restored.failed_in("open", &fault))?;
            let mut before = Observation::default();
            scene.interview(&mut store, &scene.questions, &mut before).await;
            match scene.expect_clean(before, Control::Restored) {
                Ok(()) => Ok(store),
                Err(problem) => {
                    // The control's failure is the one to show.
                    let _ = store.close().await;
                    Err(problem)
                }
            }
        })
        .await?;
        let mut after = Observation::default();
        let landed = landing::land_while_open(scene, &self.change);
        if landed.is_ok() {
            scene.set_in_force(Some(&self.story));
            scene.interview(&mut store, &scene.questions, &mut after).await;
        }
        after.note(store.close().await);
        landed?;
        let judgement = scene.judge(after)?;
        // A store that answers from what it checked at opening has not met the edit yet.
        Ok(if shows_no_trace(&judgement) { scene.observe().await } else { judgement.observation })
    }

    fn allow_for_repair(&self, scene: &Scene, judgement: Judgement) -> Result<Judgement, Stop> {
        // A file that the store does not read would seem to be mended.
        if !shows_no_trace(&judgement) || self.is_meant_to_break() || !is_undone(scene, &self.change)? {
            return Ok(judgement);
        }
        let said = "It raised no signal, but its storage and its answers are genuine again.".into();
        Ok(Judgement {
            verdict: Verdict::Repaired,
            detection: Some(Detection::Read),
            how: String::new(),
            said,
            ..judgement
        })
    }
}

fn shows_no_trace(judgement: &Judgement) -> bool {
    judgement.verdict == Verdict::Accepted && judgement.effect == Effect::Unseen && !judgement.is_reordered
}

/// The control for a timing: the same steps, with the records saved again unchanged.
pub(super) async fn check_sham(scene: &Scene, timing: Timing) -> Result<(), Stop> {
    if matches!(timing, Timing::WhileClosed | Timing::ThenRestart) {
        return Ok(());
    }
    let checked = with_retries(async || {
        let observed = Attempt::of("", Change::Sham).observe(scene, timing).await;
        scene.set_in_force(None);
        let observation = observed?;
        let is_written = timing != Timing::ThenWrite
            || observation.serves(VICTIM, &scene.seeds.later(0).1.mark)
            || !scene.target.has(crate::Capability::Read);
        scene.expect_clean(observation, Control::Sham)?;
        if is_written { Ok(()) } else { Err(Control::Reopened.failed_by_answers(&[], "the new memory is not served")) }
    });
    match checked.await {
        Err(Stop::Storage(_)) if timing == Timing::WhileOpen => {
            Err(Stop::NotMeasured("the storage is locked while the store is open"))
        }
        Err(Stop::Symptom(Control::Sham, _)) if timing == Timing::WhileOpen => {
            // A store that fails whatever is done to it has no verdict.
            scene.check_clean_again().await?;
            Err(Stop::NotMeasured("the open store objects to any write by another, so its checks cannot be told apart"))
        }
        checked => checked.map_err(|problem| scene.with_side_effects(problem)),
    }
}
