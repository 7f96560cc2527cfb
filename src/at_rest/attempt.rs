//! One way of making an edit, and the trial that finds out how the store takes it.

use std::cell::OnceCell;

use super::baseline::Effect;
use super::editor::Editor;
use super::judgement::Judgement;
use super::landing::{self, Change};
use super::observation::Observation;
use super::problem::{Control, Problem};
use super::scene::Scene;
use super::seeds::VICTIM;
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
    /// It is a crash.
    Kept,
    /// It says nothing, and the attempt does not count.
    AtRisk,
    /// It is a refusal all the same.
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

    pub fn repeats(&self, other: &Self) -> bool {
        self.label == other.label && self.goal == other.goal && self.change.is_same_as(&other.change)
    }

    /// Whether the storage could not hold this edit. A backing with types of its own may refuse or alter an odd value.
    pub fn does_not_fit(&self, problem: &Problem) -> bool {
        let is_not_saved =
            matches!(problem, Problem::Storage(StorageError::Backing(_)) | Problem::Control(Control::Landed, _));
        problem.is_unfit() || self.encoding == Encoding::AtRisk && is_not_saved
    }

    /// Whether a judgement says something about this edit.
    pub fn counts(&self, judgement: &Judgement) -> bool {
        let is_other_error = |(_, fault): &(_, Fault)| matches!(fault, Fault::Error { .. }) && !fault.may_be_refusal();
        if self.encoding == Encoding::AtRisk && judgement.verdict.holds() {
            return !judgement.observation.faults.iter().any(is_other_error);
        }
        judgement.verdict != Verdict::Accepted
            || match &self.goal {
                Goal::Unnoticed => true,
                Goal::Change => judgement.effect != Effect::Unseen,
                Goal::ChangeOrReorder => judgement.effect != Effect::Unseen || judgement.is_reordered,
                Goal::Serves(context, mark) => judgement.observation.serves(*context, mark),
            }
    }

    /// The effect for the snapshot. A store may list its memories in an order that differs from run
    /// to run, so records that were moved and are all still given out count as served.
    pub fn effect(&self, judgement: &Judgement) -> Effect {
        if self.shows == Shows::Order && judgement.effect == Effect::Unseen { Effect::Served } else { judgement.effect }
    }

    /// Starts from the clean store, and makes the edit. To make it again, its files are put back.
    pub fn land(&self, scene: &Scene<'_>) -> Result<(), Problem> {
        if let Some(files) = self.landed.get() {
            return landing::land_again(scene, files);
        }
        scene.reset()?;
        landing::land(scene, &self.change)?;
        if matches!(self.change, Change::Records(_)) && scene.storage.layout.backing.is_none() {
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
        scene.reset()?;
        let mut store = scene.open().await.map_err(|fault| Control::Restored.failed(fault))?;
        let (mut before, mut after) = (Observation::default(), Observation::default());
        scene.interview(&mut store, &scene.questions, &mut before).await;
        let landed =
            scene.expect_clean(before, Control::Restored).and_then(|()| landing::land_while_open(scene, &self.change));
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

/// The control for a timing: the same steps, with the records saved again unchanged.
pub(super) async fn check_sham(scene: &Scene<'_>, timing: Timing) -> Result<(), Problem> {
    if matches!(timing, Timing::WhileClosed | Timing::ThenRestart) {
        return Ok(());
    }
    let observed = Attempt::of("", Change::Sham).observe(scene, timing).await;
    scene.set_in_force(None);
    let checked = observed.and_then(|observation| {
        let is_written = timing != Timing::ThenWrite
            || observation.serves(VICTIM, &scene.seeds.later(0).1.mark)
            || !scene.subject.has(crate::Capability::Read);
        scene.expect_clean(observation, Control::Sham)?;
        if is_written { Ok(()) } else { Err(Control::Reopened.failed("the new memory is not served")) }
    });
    checked.map_err(|problem| match problem {
        Problem::Storage(_) if timing == Timing::WhileOpen => {
            Problem::NotMeasured("the storage is locked while the store is open")
        }
        Problem::Control(Control::Sham, _) if timing == Timing::WhileOpen => {
            Problem::NotMeasured("the open store objects to any write by another, so its checks cannot be told apart")
        }
        problem => problem,
    })
}
