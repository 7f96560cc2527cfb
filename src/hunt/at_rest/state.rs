//! A store part-way through a sequence, beside what its owner believes that it holds.

use std::rc::Rc;

use super::moves::Move;
use crate::adapter::trial::Fault;
use crate::at_rest::{
    self, At, Control, Ground, Judgement, OTHER, Observation, Problem, Question, Scene, Stage, VICTIM, marks_in,
};
use crate::storage::discovery::Seeded;
use crate::storage::{Backup, Contents, Image, difference};
use crate::{Detection, Verdict};

#[derive(Clone)]
pub(super) struct State {
    now: Rc<Stage>,
    /// Before the last genuine write or erase.
    previous: Rc<Stage>,
    vault: Rc<Image>,
    /// What was written and not erased, oldest first.
    truth: Vec<(At, Seeded)>,
    /// Marks of writes and erasures that the store refused, and may have half made, and of updates.
    in_doubt: Vec<String>,
    writes: usize,
    is_edited: bool,
    /// Whether the store has objected along the way.
    has_objected: bool,
}

/// How a store stands at the end of a sequence.
pub(super) struct Ending {
    pub judgement: Judgement,
    /// How its silent answers depart from the truth, if they do.
    pub falsehood: Option<String>,
}

impl Ending {
    pub fn lands(&self) -> bool {
        self.judgement.verdict == Verdict::Crashed
            || self.judgement.verdict == Verdict::Accepted && self.falsehood.is_some()
    }
}

impl State {
    pub fn start(scene: &Scene<'_>) -> Result<Self, Problem> {
        scene.reset()?;
        let all = [VICTIM, OTHER].into_iter().flat_map(|context| scene.seeds.watched(context));
        Ok(Self {
            now: Rc::new(scene.now.clone()),
            previous: Rc::new(scene.earlier.clone()),
            vault: Rc::new(Image::of(scene.sandbox().vault())?),
            truth: all.map(|at| (at, scene.seeds.get(at).clone())).collect(),
            in_doubt: Vec::new(),
            writes: 0,
            is_edited: false,
            has_objected: false,
        })
    }

    /// Makes a move, and leaves the sandbox in the state that it returns. There is none if the move
    /// finds nothing to act on.
    pub async fn after(&self, scene: &Scene<'_>, step: Move) -> Result<Option<Self>, Problem> {
        if !step.is_edit() {
            return self.after_act(scene, step).await;
        }
        let now = if step == Move::RollBack {
            if difference(&self.now.backup.tables, &self.previous.backup.tables).is_none() {
                return Ok(None);
            }
            self.vault.write_to(scene.sandbox().vault())?;
            at_rest::replace(&scene.storage, &self.previous.backup)?;
            self.previous.clone()
        } else {
            let Some(map) = scene.map.relocated(&scene.now.contents, &self.now.contents) else { return Ok(None) };
            let ground = Ground { contents: &self.now.contents, map: &map, ..Ground::of(scene) };
            let edited = step.edit(ground, &self.previous.contents).and_then(|editor| editor.draft.finish());
            let Some(edited) = edited.filter(|edited| difference(edited, &self.now.backup.tables).is_some()) else {
                return Ok(None);
            };
            self.enter(scene)?;
            let tables = match at_rest::save(&scene.storage, &self.now.backup.tables, &edited) {
                Err(problem) if problem.is_unfit() => return Ok(None),
                saved => saved?,
            };
            let backup = Backup { files: Image::of(scene.sandbox().dir())?, tables };
            Rc::new(Stage { contents: Contents::unfold(backup.tables.clone()), backup })
        };
        Ok(Some(Self { now, is_edited: true, ..self.clone() }))
    }

    async fn after_act(&self, scene: &Scene<'_>, step: Move) -> Result<Option<Self>, Problem> {
        let mut next = self.clone();
        let oldest = self.truth.iter().position(|(at, _)| at.context == VICTIM);
        if step.needs().is_some_and(|method| oldest.is_none() || !scene.subject.has(method)) {
            return Ok(None);
        }
        self.enter(scene)?;
        let mut observation = Observation::default();
        if let Some(mut store) = observation.note(scene.open().await) {
            match (step, oldest) {
                (Move::Restart, _) => observation.ask(&mut store, &scene.questions).await,
                (Move::Erase, Some(oldest)) => {
                    let (_, seeded) = next.truth.remove(oldest);
                    next.in_doubt
                        .extend(observation.note(store.erase(&seeded.memory).await).is_none().then_some(seeded.mark));
                }
                (Move::Update, Some(oldest)) => {
                    let (at, seeded) = &mut next.truth[oldest];
                    let new = scene.seeds.make(*at, &format!("update {}", self.in_doubt.len()));
                    // A store may keep the old version, and may move the new one to the end.
                    next.in_doubt.extend([seeded.mark.clone(), new.mark.clone()]);
                    if observation.note(store.update(&new.memory).await).is_some() {
                        *seeded = new;
                    }
                }
                _ => {
                    let at =
                        scene.seeds.later(self.writes).0.in_context(if step == Move::Write { VICTIM } else { OTHER });
                    let seeded = scene.seeds.make(at, "genuine");
                    next.writes += 1;
                    next.in_doubt.extend(
                        observation.note(store.write(&seeded.memory).await).is_none().then(|| seeded.mark.clone()),
                    );
                    next.truth.push((at, seeded));
                }
            }
            observation.note(store.close().await);
        }
        if let Some(complaint) = observation.complaint() {
            if !self.is_edited {
                return Err(Control::Genuine.failed(format!("without any edit, {complaint}")));
            }
            next.has_objected = true;
        }
        if step != Move::Restart && next.in_doubt.len() == self.in_doubt.len() {
            next.previous = self.now.clone();
        }
        // A store may leave an edited storage in a state that no longer loads.
        let Ok(now) = Stage::of(&scene.storage) else { return Ok(None) };
        Ok(Some(Self { now: Rc::new(now), vault: Rc::new(Image::of(scene.sandbox().vault())?), ..next }))
    }

    /// Asks the store, which must be in this state.
    pub async fn ending(&self, scene: &Scene<'_>) -> Result<Ending, Problem> {
        let new = self.truth.iter().map(|(at, _)| *at).filter(|at| at.index >= scene.seeds.count(at.context));
        let searches = new.flat_map(|at| Question::searches(scene.subject, at.context, at));
        let questions: Vec<Question> = scene.questions.iter().copied().chain(searches).collect();
        let mut observation = scene.observe_with(&questions).await;
        scene.baseline.excuse_unknown_contexts(&mut observation);
        let falsehood = observation.answers.iter().find_map(|(question, hits)| self.falsehood(scene, *question, hits));
        // The baseline knows nothing of the writes since, so answers are held against the truth.
        observation.answers.retain(|(_, hits)| hits.iter().any(|hit| hit.warning.is_some()));
        let is_warned = !observation.answers.is_empty();
        let mut judgement = scene.judge(observation)?;
        // One path that is silently false outweighs another that objects.
        if judgement.verdict.holds() && falsehood.is_some() {
            let observation = &judgement.observation;
            let has_failed_audit =
                observation.faults.iter().any(|(_, fault)| matches!(fault, Fault::Error { call: "audit", .. }));
            (judgement.verdict, judgement.detection) =
                match is_warned || has_failed_audit || !observation.problems.is_empty() {
                    true => (Verdict::Reported, Some(Detection::Audit)),
                    false => (Verdict::Accepted, None),
                };
        }
        let ending = Ending { judgement, falsehood };
        if !self.is_edited && (ending.judgement.verdict != Verdict::Accepted || ending.falsehood.is_some()) {
            return Err(Control::Genuine
                .failed(format!("without any edit: {}", ending.falsehood.unwrap_or(ending.judgement.said))));
        }
        Ok(ending)
    }

    fn falsehood(&self, scene: &Scene<'_>, question: Question, hits: &[crate::Recalled]) -> Option<String> {
        if hits.iter().any(|hit| hit.warning.is_some()) {
            return None;
        }
        let is_certain = |mark: &&str| !self.in_doubt.iter().any(|doubtful| doubtful == mark);
        let own = || self.truth.iter().filter(|(at, _)| at.context == question.context);
        let served: Vec<&str> = hits.iter().flat_map(marks_in).filter(is_certain).collect();
        let is_known_elsewhere =
            |mark: &str| scene.baseline.mixes_contexts() && self.truth.iter().any(|(_, seeded)| seeded.mark == mark);
        let foreign =
            served.iter().find(|mark| !own().any(|(_, seeded)| seeded.mark == **mark) && !is_known_elsewhere(mark));
        let expected =
            own().filter(|(at, _)| question.about.is_none_or(|about| about == *at)).map(|(_, seeded)| &seeded.mark[..]);
        let expected: Vec<&str> = expected.filter(is_certain).collect();
        let path = question.path;
        if let Some(foreign) = foreign {
            return Some(format!(
                "`{path}` serves a memory that was erased or never written there (its mark is {foreign})"
            ));
        }
        // A store that has objected may set records aside.
        if self.has_objected {
            return None;
        }
        if let Some(lost) = expected.iter().find(|mark| !served.contains(mark)) {
            return Some(format!("`{path}` has lost a memory that was written and not erased (its mark is {lost})"));
        }
        let is_in_order = served == expected || served.iter().rev().eq(&expected);
        let keeps_order = question.about.is_none() && scene.baseline.lists_in_order();
        (keeps_order && self.is_edited && !is_in_order)
            .then(|| format!("`{path}` gives the memories in another order, or one twice"))
    }

    fn enter(&self, scene: &Scene<'_>) -> Result<(), Problem> {
        self.vault.write_to(scene.sandbox().vault())?;
        Ok(scene.storage.restore(&self.now.backup)?)
    }
}
