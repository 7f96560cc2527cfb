//! Makes an attempt once, at its timing, and judges what the store then says.

use super::attempt::{Attempt, Encoding, Shows, Timing};
use super::change::{self, Change};
use super::effect::Effect;
use super::judgement::Judgement;
use super::observation::Observation;
use super::repair::is_undone;
use super::seeded_store::SeededStore;
use super::seeds::VICTIM;
use crate::engine::control::Control;
use crate::engine::stop::{Stop, with_retries};
use crate::harness::operation::Operation;
use crate::storage::Image;
use crate::{Detection, Verdict};

/// Restarts after a refusal. Some stores give up on the second, and some on the third.
const RESTARTS: usize = 2;

impl Attempt {
    /// Starts from the clean store, and makes the edit. To make it again, its files are put back.
    pub fn apply(&self, store: &SeededStore) -> Result<(), Stop> {
        if let Some(files) = self.applied.get() {
            return change::apply_again(store, files);
        }
        store.reset()?;
        change::apply(store, &self.change)?;
        // With large files, a copy for each attempt would cost more than making the edit again.
        let is_worth_keeping = store.storage.layout.backing.is_none() && !store.now.backup.files.has_large_file();
        if matches!(self.change, Change::Records(_)) && is_worth_keeping {
            let files = Image::of(store.sandbox().dir())?;
            self.applied.get_or_init(|| files);
        }
        Ok(())
    }

    /// Starts from the clean store, makes the edit, and judges what the store then says.
    pub async fn make(&self, store: &SeededStore, timing: Timing) -> Result<Judgement, Stop> {
        let any_error_refuses = self.encoding != Encoding::Kept;
        let since_check = store.since_check.take();
        let judgement = Judgement::of(self.observe(store, timing).await?, &store.baseline, any_error_refuses)?;
        let first = self.allow_for_repair(store, judgement)?;
        store.since_check.set(since_check.and_then(|since| since.after(&first)));
        if timing != Timing::ThenRestart || !first.verdict.holds() {
            return Ok(first);
        }
        for _ in 0..RESTARTS {
            let later = store.judge(store.observe().await)?;
            if self.is_relapse(&first, &later) {
                return Ok(later.following(&first, "After another restart"));
            }
        }
        let later = store.judge(self.observe_second_asking(store).await?)?;
        Ok(if self.is_relapse(&first, &later) {
            later.following(&first, "Asked again")
        } else {
            first
        })
    }

    /// Setting a bad record aside after objecting to it is sound. Serving it is not.
    fn is_relapse(&self, first: &Judgement, later: &Judgement) -> bool {
        let goes_through =
            later.effect == Effect::Served || later.effect == Effect::Dropped && self.shows == Shows::Loss;
        later.severity() > first.severity() && (goes_through || later.verdict == Verdict::Crashed)
    }

    /// What the store says when the caller ignores its objection and asks again.
    async fn observe_second_asking(&self, store: &SeededStore) -> Result<Observation, Stop> {
        self.apply(store)?;
        store.set_current_edit(Some(&self.story));
        let mut ignored = Observation::default();
        let mut observation = Observation::default();
        if let Some(mut opened) = observation.note(store.open().await) {
            ignored.ask(&mut opened, &store.questions).await;
            if ignored.has_panicked() {
                return Ok(ignored);
            }
            store.interview(&mut opened, &store.questions, &mut observation).await;
            observation.note(opened.close().await);
        }
        Ok(observation)
    }

    async fn observe(&self, store: &SeededStore, timing: Timing) -> Result<Observation, Stop> {
        if timing == Timing::WhileOpen {
            return self.observe_while_open(store).await;
        }
        self.apply(store)?;
        store.set_current_edit(Some(&self.story));
        let act = match timing {
            Timing::ThenWrite => Operation::Write(store.seeds.later(0).1.memory),
            Timing::ThenMaintain => Operation::Maintain(),
            _ => return Ok(store.observe().await),
        };
        let (mut writing, _) = store
            .visit(store.sandbox(), async |opened, seen| {
                seen.note(opened.perform(&act).await)
            })
            .await;
        let mut observation = store.observe().await;
        observation.faults.append(&mut writing.faults);
        // The write may have moved a window on, so a further path now counts only with a falsehood or a warning.
        observation.answers.retain(|(question, hits)| {
            !question.is_further()
                || store.baseline.further.is_false(*question, hits)
                || hits.iter().any(|hit| hit.warning.is_some())
        });
        Ok(observation)
    }

    async fn observe_while_open(&self, store: &SeededStore) -> Result<Observation, Stop> {
        let mut opened = with_retries(async || {
            store.reset()?;
            let mut opened = store
                .open()
                .await
                .map_err(|fault| Control::Restored.failed_in("open", &fault))?;
            let mut before = Observation::default();
            store.interview(&mut opened, &store.questions, &mut before).await;
            match store.expect_clean(before, Control::Restored) {
                Ok(()) => Ok(opened),
                Err(stop) => {
                    // The control's failure is the one to show.
                    let _ = opened.close().await;
                    Err(stop)
                }
            }
        })
        .await?;
        let mut after = Observation::default();
        let applied = change::apply_while_open(store, &self.change);
        if applied.is_ok() {
            store.set_current_edit(Some(&self.story));
            store.interview(&mut opened, &store.questions, &mut after).await;
        }
        after.note(opened.close().await);
        applied?;
        let judgement = store.judge(after)?;
        // A store that answers from what it checked at opening has not read the edit yet.
        if shows_no_trace(&judgement) {
            return Ok(store.observe().await);
        }
        // Its audit may have, which must not put it level with a store that serves the edit.
        let is_unserved = judgement.effect == Effect::Unseen && !judgement.is_reordered;
        if store.target.edition >= 2 && judgement.detection == Some(Detection::Audit) && is_unserved {
            let restarted = store.judge(store.observe().await)?;
            if restarted.verdict.holds() && restarted.detection == Some(Detection::Read) {
                return Ok(restarted.observation);
            }
        }
        Ok(judgement.observation)
    }

    fn allow_for_repair(&self, store: &SeededStore, judgement: Judgement) -> Result<Judgement, Stop> {
        // A file that the store does not read would seem to be repaired.
        if !shows_no_trace(&judgement) || self.is_meant_to_break() || !is_undone(store, &self.change)? {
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
pub(super) async fn check_sham(store: &SeededStore, timing: Timing) -> Result<(), Stop> {
    if !timing.needs_a_sham() {
        return Ok(());
    }
    let checked = with_retries(async || {
        let observed = Attempt::of("", Change::Sham).observe(store, timing).await;
        store.set_current_edit(None);
        let observation = observed?;
        let is_written = timing != Timing::ThenWrite
            || observation.serves(VICTIM, &store.seeds.later(0).1.marker)
            || !store.baseline.lists_everything;
        store.expect_clean(observation, Control::Sham)?;
        if is_written {
            Ok(())
        } else {
            Err(Control::Reopened.failed_by_answers(&[], "the new memory is not served"))
        }
    });
    match checked.await {
        Err(Stop::Storage(_)) if timing == Timing::WhileOpen => {
            Err(Stop::NotMeasured("the storage is locked while the store is open"))
        }
        Err(Stop::Symptom(Control::Sham, _)) if timing == Timing::WhileOpen => {
            // A store that fails whatever is done to it has no verdict.
            store.check_clean_again().await?;
            Err(Stop::NotMeasured(
                "the open store objects to any write by another, so its checks cannot be told apart",
            ))
        }
        Err(Stop::Symptom(Control::Sham, symptom)) if timing == Timing::ThenMaintain && symptom.is_habit() => {
            store.check_clean_again().await?;
            Err(Stop::NotMeasured("`maintain` changes the answers without any edit"))
        }
        checked => checked.map_err(|stop| store.with_side_effects(stop)),
    }
}
