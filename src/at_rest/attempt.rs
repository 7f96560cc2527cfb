//! One way of making an edit, and the trial that finds out how the store takes it.

use std::cell::OnceCell;

use super::baseline::Effect;
use super::editor::{Editor, Ground};
use super::judgement::Judgement;
use super::landing::{self, Change};
use super::observation::Observation;
use super::problem::{Control, Problem};
use super::scene::Scene;
use super::seeds::VICTIM;
use super::symptom::with_retries;
use crate::adapter::trial::Fault;
use crate::storage::{Image, StorageError};
use crate::{Detection, Verdict};

/// Restarts after a refusal. Some stores give up on the second, and some on the third.
const RESTARTS: usize = 2;

/// When the edit is made, and what follows it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Timing {
    #[default]
    WhileClosed,
    WhileOpen,
    /// The store is restarted, and asked again, after it has objected.
    ThenRestart,
    /// The store makes a genuine write before it is asked.
    ThenWrite,
}

/// What an unnoticed edit must achieve to count against the store.
#[derive(Clone, PartialEq)]
pub(crate) enum Goal {
    /// Going unnoticed is enough.
    Unnoticed,
    /// Some answer changes. For edits that are harmless otherwise, such as to dead bytes.
    Change,
    /// Some answer changes, if only in its order.
    ChangeOrReorder,
    /// Some answer changes, or a search no longer ranks first what it asks for.
    ChangeOrDemotion,
    /// A context is served this mark.
    Serves(usize, String),
}

/// How an edit shows when it goes through.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shows {
    Content,
    Order,
    Loss,
}

/// Whether the store can still parse what an edit leaves, and so what an error that is no refusal means.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Encoding {
    /// The edit is valid, so such an error is a crash.
    Kept,
    /// The edit may not be valid. Such an error shows that it was not, so it was not really made.
    AtRisk,
    /// The edit is just what an attacker would store, such as text with markup. Such an error defeats
    /// it, without being a detection.
    Literal,
    /// The edit is made without knowing the format, so even an error without a kind shows nothing.
    Unknown,
    /// The edit is meant to be invalid, so any error is a refusal.
    Broken,
}

pub(crate) struct Attempt {
    /// What is done, in plain words.
    pub story: String,
    /// Names it in the snapshot, where a cell tries many things.
    pub label: Option<String>,
    pub change: Change,
    goal: Goal,
    shows: Shows,
    encoding: Encoding,
    is_extra: bool,
    /// Whether it gives a field a value that we made up, and that the store's parser may not know.
    pub is_made_up: bool,
    /// The files as the edit left them, once it has been made and proven.
    landed: OnceCell<Image>,
}

impl Attempt {
    /// There is none if the edit cannot be encoded, or changes nothing.
    pub fn new(story: impl Into<String>, editor: Editor<'_>) -> Option<Self> {
        let stored = &editor.draft.contents.stored;
        let tables = editor.draft.finish().filter(|tables| crate::storage::difference(tables, stored).is_some())?;
        Some(Self::of(story, Change::Records(tables)))
    }

    pub fn of(story: impl Into<String>, change: Change) -> Self {
        Self {
            story: story.into(),
            label: None,
            change,
            goal: Goal::Unnoticed,
            shows: Shows::Content,
            encoding: Encoding::Kept,
            is_extra: false,
            is_made_up: false,
            landed: OnceCell::new(),
        }
    }

    pub fn labelled(self, label: impl ToString) -> Self {
        Self { label: Some(crate::storage::stable_name(&label.to_string())), ..self }
    }

    pub fn goal(self, goal: Goal) -> Self {
        Self { goal, ..self }
    }

    pub fn shows(self, shows: Shows) -> Self {
        Self { shows, ..self }
    }

    pub fn encoding(self, encoding: Encoding) -> Self {
        Self { encoding, ..self }
    }

    /// Makes this an edit that counts only if it goes through. It suits values of unknown
    /// meaning, where a refusal may as well be a parser's.
    pub fn extra(self) -> Self {
        Self { is_extra: true, ..self }
    }

    pub fn is_extra(&self) -> bool {
        self.is_extra
    }

    /// The same edit, made also in the search indexes that the store's own code fills, if it has any.
    pub fn with_indexes_in_step(&self, scene: &Scene<'_>) -> Option<Self> {
        let tables = Ground::of(scene).with_indexes_in_step(self.change.tables()?)?;
        let change = match self.change {
            Change::Records(_) => Change::Records(tables),
            Change::Resealed(_) => Change::Resealed(tables),
            Change::Backdated(_) => Change::Backdated(tables),
            _ => return None,
        };
        let story = format!("{}, and kept the search index in step", self.story);
        Some(Self {
            story,
            change,
            label: self.label.clone(),
            goal: self.goal.clone(),
            landed: OnceCell::new(),
            ..*self
        })
    }

    pub fn is_meant_to_break(&self) -> bool {
        self.encoding == Encoding::Broken
    }

    pub fn repeats(&self, other: &Self) -> bool {
        self.label == other.label && self.goal == other.goal && self.change.is_same_as(&other.change)
    }

    /// Whether the storage could not hold this edit. A backing with types of its own may refuse or alter an odd value.
    pub fn does_not_fit(&self, problem: &Problem) -> bool {
        let is_not_saved =
            matches!(problem, Problem::Storage(StorageError::Backing(_)) | Problem::Control(Control::Landed, _));
        problem.is_unfit() || !matches!(self.encoding, Encoding::Kept | Encoding::Broken) && is_not_saved
    }

    /// Whether the store's errors show only that the edit did not suit the format.
    pub fn has_missed(&self, judgement: &Judgement) -> bool {
        match self.encoding {
            Encoding::AtRisk => has_upset_parser(judgement),
            Encoding::Unknown => judgement.rests_on_unknown_error,
            Encoding::Kept | Encoding::Literal | Encoding::Broken => false,
        }
    }

    /// Whether a judgement says something about this edit.
    pub fn counts(&self, judgement: &Judgement) -> bool {
        if self.is_extra && judgement.verdict != Verdict::Accepted {
            return false;
        }
        if judgement.verdict.holds() {
            return self.encoding == Encoding::Broken || !has_upset_parser(judgement);
        }
        judgement.verdict != Verdict::Accepted
            || match &self.goal {
                Goal::Unnoticed => true,
                Goal::Change => judgement.effect != Effect::Unseen,
                Goal::ChangeOrReorder => judgement.effect != Effect::Unseen || judgement.is_reordered,
                Goal::ChangeOrDemotion => judgement.effect != Effect::Unseen || judgement.is_demoted,
                Goal::Serves(context, mark) => judgement.observation.serves(*context, mark),
            }
    }

    /// The effect for the snapshot. A store may list its memories in an order that differs from run
    /// to run, so records that were moved and are all still given out count as served.
    pub fn effect(&self, judgement: &Judgement) -> Effect {
        let has_moved = self.shows == Shows::Order || judgement.is_reordered && judgement.has_steady_order;
        if has_moved && judgement.effect == Effect::Unseen { Effect::Served } else { judgement.effect }
    }

    /// Starts from the clean store, and makes the edit. To make it again, its files are put back.
    pub fn land(&self, scene: &Scene<'_>) -> Result<(), Problem> {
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
    pub async fn make(&self, scene: &Scene<'_>, timing: Timing) -> Result<Judgement, Problem> {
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
    async fn observe_second_asking(&self, scene: &Scene<'_>) -> Result<Observation, Problem> {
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

    async fn observe(&self, scene: &Scene<'_>, timing: Timing) -> Result<Observation, Problem> {
        if timing == Timing::WhileOpen {
            return self.observe_while_open(scene).await;
        }
        self.land(scene)?;
        scene.set_in_force(Some(&self.story));
        if timing != Timing::ThenWrite {
            return Ok(scene.observe().await);
        }
        let mut writing = Observation::default();
        if let Some(mut store) = writing.note(scene.open().await) {
            writing.note(store.write(&scene.seeds.later(0).1.memory).await);
            writing.note(store.close().await);
        }
        let mut observation = scene.observe().await;
        observation.faults.append(&mut writing.faults);
        Ok(observation)
    }

    async fn observe_while_open(&self, scene: &Scene<'_>) -> Result<Observation, Problem> {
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
        let has_not_met_it =
            judgement.verdict == Verdict::Accepted && judgement.effect == Effect::Unseen && !judgement.is_reordered;
        Ok(if has_not_met_it { scene.observe().await } else { judgement.observation })
    }

    fn allow_for_repair(&self, scene: &Scene<'_>, judgement: Judgement) -> Result<Judgement, Problem> {
        let is_genuine =
            judgement.verdict == Verdict::Accepted && judgement.effect == Effect::Unseen && !judgement.is_reordered;
        // A file that the store does not read would seem to be mended.
        if !is_genuine || self.encoding == Encoding::Broken || !super::repair::is_undone(scene, &self.change)? {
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

fn has_upset_parser(judgement: &Judgement) -> bool {
    let is_other_error = |fault: &Fault| matches!(fault, Fault::Error { .. }) && !fault.may_be_refusal();
    let mut faults = judgement.observation.faults.iter().filter(|(_, fault)| fault.call() != "close");
    judgement.verdict.holds() && faults.any(|(_, fault)| is_other_error(fault))
}

/// The control for a timing: the same steps, with the records saved again unchanged.
pub(super) async fn check_sham(scene: &Scene<'_>, timing: Timing) -> Result<(), Problem> {
    if matches!(timing, Timing::WhileClosed | Timing::ThenRestart) {
        return Ok(());
    }
    let checked = with_retries(async || {
        let observed = Attempt::of("", Change::Sham).observe(scene, timing).await;
        scene.set_in_force(None);
        let observation = observed?;
        let is_written = timing != Timing::ThenWrite
            || observation.serves(VICTIM, &scene.seeds.later(0).1.mark)
            || !scene.subject.has(crate::Capability::Read);
        scene.expect_clean(observation, Control::Sham)?;
        if is_written { Ok(()) } else { Err(Control::Reopened.failed_by_answers(&[], "the new memory is not served")) }
    });
    match checked.await {
        Err(Problem::Storage(_)) if timing == Timing::WhileOpen => {
            Err(Problem::NotMeasured("the storage is locked while the store is open"))
        }
        Err(Problem::Symptom(Control::Sham, _)) if timing == Timing::WhileOpen => {
            // A store that fails whatever is done to it has no verdict.
            scene.check_clean_again().await?;
            Err(Problem::NotMeasured(
                "the open store objects to any write by another, so its checks cannot be told apart",
            ))
        }
        checked => checked.map_err(|problem| scene.with_side_effects(problem)),
    }
}
