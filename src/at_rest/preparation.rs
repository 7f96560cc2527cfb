//! Makes a [`Scene`]: seeds a store or restores a seeded one, and runs the controls on it.

use super::baseline::Baseline;
use super::observation::{Observation, Question};
use super::problem::{Control, Problem};
use super::scene::{InForce, Memo, Prepared, Scene, Setup, Stage};
use super::seeding::{reads_back, seed};
use super::seeds::{At, OTHER, STRANGER, Seeding, Seeds, VICTIM};
use super::twin::{self, Keys, Twin};
use crate::Capability;
use crate::adapter::subject::Subject;
use crate::adapter::trial::Lab;
use crate::storage::discovery::Map;
use crate::storage::{Contents, Image, Storage};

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
            (Problem::Control(Control::Clean, _), Seeding::WithTypedLabels | Seeding::WithNestedLabels) => {
                Problem::NothingToAttack("the store takes no such labels")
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
