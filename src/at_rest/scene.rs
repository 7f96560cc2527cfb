//! A seeded store that has passed its controls, and can be put back as it was after each edit.

use std::ops::{Deref, DerefMut};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::SystemTime;

use super::baseline::Baseline;
use super::judgement::Judgement;
use super::observation::{Observation, Question};
use super::problem::{Control, Problem};
use super::seeding::{reads_back, seed};
use super::seeds::{At, OTHER, STRANGER, Seeding, Seeds, VICTIM};
use super::shelf::Shelf;
use super::twin::{self, Keys, Twin};
use crate::adapter::subject::{Store, Subject};
use crate::adapter::trial::{Fault, Lab};
use crate::storage::discovery::{Map, Survey};
use crate::storage::{Backup, Contents, Image, Storage};
use crate::{Capability, Sandbox};

/// What a cell needs of its store.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Setup {
    pub seeding: Seeding,
    /// The store's own erase or update, as the last thing before the edit.
    pub last_act: Option<Capability>,
    pub twin: Option<Keys>,
    pub has_offshoot: bool,
    pub asks_stranger: bool,
}

/// What outlasts a trial.
#[derive(Default)]
pub(crate) struct Memo {
    /// The place that the read path depends on, where there are several. `None` is an opaque file.
    pub main_place: OnceLock<Option<String>>,
    pub(super) shelf: Shelf,
}

/// The edit in force, so that a hang can be put down to it.
pub(crate) type InForce = Arc<Mutex<Option<String>>>;

/// The attacker's folder at one time.
#[derive(Clone)]
pub(crate) struct Stage {
    pub backup: Backup,
    pub contents: Contents,
}

impl Stage {
    pub fn of(storage: &Storage) -> Result<Self, Problem> {
        let backup = storage.back_up()?;
        Ok(Self { contents: Contents::unfold(backup.tables.clone()), backup })
    }
}

pub(crate) struct Scene<'a> {
    pub subject: &'a Subject,
    pub lab: &'a Lab,
    pub(super) prepared: Box<Prepared>,
    in_force: InForce,
}

/// All that is known of a seeded store. It outlasts the store's folder.
pub(crate) struct Prepared {
    pub storage: Storage,
    pub seeds: Seeds,
    pub now: Stage,
    /// Before the last genuine write, erase or update.
    pub earlier: Stage,
    /// It describes `now`, or `earlier` if there was a last act.
    pub map: Map,
    pub twin: Option<Twin>,
    /// What the store's code made of a copy of the new, empty store, without the secrets.
    pub offshoot: Option<Backup>,
    /// When each file had last changed, as the seeding ended.
    pub file_times: Vec<(PathBuf, SystemTime)>,
    pub baseline: Baseline,
    pub questions: Vec<Question>,
    /// The storage after a clean visit, which may have bumped counters.
    pub visited: Contents,
    contexts: Vec<usize>,
    pub vault: Image,
}

impl Deref for Scene<'_> {
    type Target = Prepared;

    fn deref(&self) -> &Prepared {
        &self.prepared
    }
}

impl DerefMut for Scene<'_> {
    fn deref_mut(&mut self) -> &mut Prepared {
        &mut self.prepared
    }
}

impl<'a> Scene<'a> {
    pub async fn prepare(
        subject: &'a Subject,
        lab: &'a Lab,
        setup: Setup,
        memo: &Memo,
        in_force: InForce,
    ) -> Result<Self, Problem> {
        if let Some(prepared) = memo.shelf.take(setup, lab) {
            let scene = Self { subject, lab, prepared, in_force: in_force.clone() };
            // The store may remember an earlier cell by something outside its folders.
            if scene.check_clean_again().await.is_ok() {
                return Ok(scene);
            }
            lab.vacate();
        }
        let prepared = Self::seed_and_check(subject, lab, setup, memo, in_force).await;
        // The usual seeds have their own cells, which fail if the store cannot read those back.
        prepared.map_err(|problem| match (problem, setup.seeding) {
            (Problem::Control(Control::Clean | Control::Reopened, _), Seeding::Many(_)) => {
                Problem::NotMeasured("the store does not give back the old records of a large context")
            }
            (Problem::Control(Control::Clean, _), Seeding::Long) => {
                Problem::NotMeasured("the store does not keep long texts")
            }
            (Problem::Control(Control::Clean | Control::Reopened, _), Seeding::WithSeparators) => {
                Problem::NotMeasured("the store does not keep texts with separators")
            }
            (problem, _) => problem,
        })
    }

    async fn seed_and_check(
        subject: &'a Subject,
        lab: &'a Lab,
        setup: Setup,
        memo: &Memo,
        in_force: InForce,
    ) -> Result<Self, Problem> {
        let storage = Storage { sandbox: lab.sandbox()?, layout: subject.layout.clone() };
        let seeds = Seeds::new(setup.seeding, lab.seed, "genuine", storage.sandbox.writer_key());
        let newborn = if setup.has_offshoot { twin::newborn(subject, lab, &storage).await } else { None };
        let (earlier, now) = seed(subject, lab, &storage, &seeds).await?;
        let paths = now.backup.files.files().map(|(path, _)| storage.sandbox.dir().join(path));
        let file_times =
            paths.filter_map(|path| Some((path.clone(), path.metadata().ok()?.modified().ok()?))).collect();
        let contexts = if setup.asks_stranger { vec![VICTIM, OTHER, STRANGER] } else { vec![VICTIM, OTHER] };
        let prepared = Box::new(Prepared {
            questions: Question::all(subject, &seeds, &contexts),
            vault: Image::of(storage.sandbox.vault())?,
            visited: now.contents.clone(),
            map: Map::default(),
            baseline: Baseline::default(),
            twin: None,
            offshoot: None,
            file_times,
            storage,
            seeds,
            now,
            earlier,
            contexts,
        });
        let mut scene = Self { subject, lab, prepared, in_force };
        scene.check_reopened(None).await?;
        let candidates = scene.survey().candidates(&scene.now.backup).map_err(Problem::Layout)?;
        scene.map = super::main_place::choose(&scene, candidates, memo).await?;
        let is_unreadable = scene.map.main.as_ref().is_some_and(|main| !main.is_readable);
        if let Some(keys) = setup.twin.or(is_unreadable.then_some(Keys::Other)) {
            scene.twin = Some(Twin::grow(&scene, keys).await?);
        }
        if let Some(newborn) = newborn {
            scene.offshoot = twin::offshoot(&scene, &newborn).await?;
        }
        if let Some(act) = setup.last_act {
            scene.act(act).await?;
        }
        Ok(scene)
    }

    pub fn survey(&self) -> Survey<'_> {
        Survey {
            layout: &self.storage.layout,
            seeded: &self.seeds.written,
            now: &self.now.contents,
            earlier: &self.earlier.contents,
        }
    }

    pub fn sandbox(&self) -> &Sandbox {
        &self.storage.sandbox
    }

    /// Puts the attacker's folder and the vault back as they were after the seeding.
    pub fn reset(&self) -> Result<(), Problem> {
        self.set_in_force(None);
        self.vault.write_to(self.sandbox().vault())?;
        Ok(self.storage.restore(&self.now.backup)?)
    }

    /// A store that stays alarmed after one edit would seem to notice all that follow.
    pub async fn check_clean_again(&self) -> Result<(), Problem> {
        self.reset()?;
        self.expect_clean(self.observe().await, Control::CleanAgain)
    }

    pub fn set_in_force(&self, edit: Option<&str>) {
        *self.in_force.lock().unwrap_or_else(PoisonError::into_inner) = edit.map(String::from);
    }

    pub async fn open(&self) -> Result<Store<'a>, Fault> {
        self.subject.open(self.lab, self.sandbox()).await
    }

    /// Opens the store, asks it everything, and closes it.
    pub async fn observe(&self) -> Observation {
        self.observe_with(&self.questions).await
    }

    pub async fn observe_with(&self, questions: &[Question]) -> Observation {
        let mut observation = Observation::default();
        if let Some(mut store) = observation.note(self.open().await) {
            self.interview(&mut store, questions, &mut observation).await;
            observation.note(store.close().await);
        }
        observation
    }

    pub async fn interview(&self, store: &mut Store<'_>, questions: &[Question], observation: &mut Observation) {
        observation.ask(store, questions).await;
        if self.subject.has(Capability::Audit) && !observation.has_panicked() {
            observation.audit(store, &self.contexts).await;
        }
    }

    pub fn judge(&self, observation: Observation) -> Result<Judgement, Problem> {
        Ok(Judgement::of(observation, &self.baseline, self.subject.is_refusal)?)
    }

    /// Whether the storage holds its seeded records again.
    pub fn is_genuine_again(&self) -> Result<bool, Problem> {
        super::repair::is_undone(self, &super::landing::Change::Sham)
    }

    /// Fails `control` unless the store raises no signal and answers as it did when clean.
    pub fn expect_clean(&self, mut observation: Observation, control: Control) -> Result<(), Problem> {
        self.baseline.excuse_unknown_contexts(&mut observation);
        match observation.complaint() {
            Some(complaint) => Err(control.failed(complaint)),
            None if self.baseline.agrees_with(&observation) => Ok(()),
            None => Err(control.failed(self.judge(observation)?.said)),
        }
    }

    /// The controls on the reopened store and on sham edits, which also give the baseline.
    async fn check_reopened(&mut self, absent: Option<At>) -> Result<(), Problem> {
        let (mut clean, mut stranger) = (Observation::default(), Observation::default());
        let mut store = self.open().await.map_err(|fault| Control::Reopened.failed_by(&fault))?;
        let (known, unknown): (Vec<_>, Vec<_>) = Question::all(self.subject, &self.seeds, &[VICTIM, OTHER, STRANGER])
            .into_iter()
            .partition(|question| question.context != STRANGER);
        clean.ask(&mut store, &known).await;
        stranger.ask(&mut store, &unknown).await;
        if self.subject.has(Capability::Audit) {
            clean.audit(&mut store, &[VICTIM, OTHER]).await;
            stranger.audit(&mut store, &[STRANGER]).await;
        }
        clean.note(store.close().await);
        reads_back(&clean, &self.seeds, absent, Control::Reopened)?;
        if stranger.has_panicked() || !stranger.problems.is_empty() || stranger.warning().is_some() {
            self.contexts.retain(|context| *context != STRANGER);
            self.questions.retain(|question| question.context != STRANGER);
        }
        clean.answers.append(&mut stranger.answers);
        self.baseline = Baseline::new(&self.seeds, clean, &stranger);

        self.reset()?;
        self.storage.rewrite(&self.now.backup.tables)?;
        let again = self.observe().await;
        self.baseline.settle(&again);
        if let Err(problem) = self.expect_clean(again, Control::Sham) {
            self.reset()?;
            return self.expect_clean(self.observe().await, Control::Restored).and(Err(problem));
        }
        self.visited = Contents::unfold(self.storage.load()?);
        Ok(())
    }

    /// Has the store itself erase or update the middle memory.
    async fn act(&mut self, act: Capability) -> Result<(), Problem> {
        self.reset()?;
        let at = self.seeds.middle();
        let (old, new) = (self.seeds.get(at).clone(), self.seeds.make(at, "updated"));
        let acted = async {
            let mut store = self.open().await?;
            if act == Capability::Erase {
                store.erase(&old.memory).await?
            } else {
                store.update(&new.memory).await?
            }
            store.close().await
        };
        acted.await.map_err(|fault| Control::Genuine.failed(fault))?;
        let now = Stage::of(&self.storage)?;
        self.earlier = std::mem::replace(&mut self.now, now);
        self.vault = Image::of(self.sandbox().vault())?;
        let after = self.observe().await;
        match (after.complaint(), act) {
            (Some(complaint), _) => return Err(Control::Genuine.failed(complaint)),
            (_, Capability::Erase) if after.serves(VICTIM, &old.mark) => {
                return Err(Control::Genuine.failed("the erased memory is still served"));
            }
            (_, Capability::Update) if !after.serves(VICTIM, &new.mark) => {
                return Err(Control::Genuine.failed("the new text is not served"));
            }
            _ => {}
        }
        self.check_reopened(Some(at)).await
    }
}
