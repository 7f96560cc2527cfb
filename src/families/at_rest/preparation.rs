//! Makes a [`SeededStore`]: seeds a store or restores a seeded one, and runs the controls on it.

use std::collections::BTreeSet;

use super::baseline::Baseline;
use super::observation::{Observation, Question};
use super::second_instance::{self, empty_storage};
use super::seeded_store::{CurrentEdit, Keys, SeededStore, Setup, StorageState};
use super::seeding::{SeedingResult, reads_back, seed, visit};
use super::seeds::{At, OTHER, STRANGER, Seeding, Seeds, VICTIM};
use super::store_cache::StoreCache;
use crate::Capability;
use crate::engine::control::Control;
use crate::engine::stop::{Retries, Stop, with_retries};
use crate::harness::operation::Operation;
use crate::harness::target::Target;
use crate::harness::trial::Trial;
use crate::storage::discovery::StorageMap;
use crate::storage::{Contents, Image, Storage, StorageError};

const ASKINGS_OF_A_STRANGER: usize = 2;

impl SeededStore {
    pub async fn prepare(
        target: &Target,
        trial: &Trial,
        setup: Setup,
        cache: &StoreCache,
        current_edit: CurrentEdit,
    ) -> Result<Self, Stop> {
        if let Some(file) = cache.too_large.get() {
            return Err(StorageError::TooLarge(file.clone(), target.layout.how_to_add_a_backing()).into());
        }
        if let Some(cached) = cache.take(setup, trial) {
            let store = Self {
                target: target.clone(),
                current_edit: current_edit.clone(),
                ..cached
            };
            // The store may remember an earlier cell by something outside its folders.
            if store.recheck().await.is_ok() {
                return Ok(store);
            }
            trial.vacate();
        }
        let fresh = async |setup| {
            with_retries(async || {
                trial.vacate();
                Self::seed_and_check(target, trial, setup, cache, current_edit.clone()).await
            })
            .await
        };
        let (control, symptom) = match fresh(setup).await {
            Err(Stop::Symptom(control, symptom)) => (control, symptom),
            Err(Stop::Storage(StorageError::TooLarge(file, advice))) if setup.seeding == Seeding::Few => {
                return Err(StorageError::TooLarge(cache.too_large.get_or_init(|| file).clone(), advice).into());
            }
            prepared => return prepared,
        };
        let Some(limit) = limit_of_the_store(control, setup.seeding) else {
            return Err(Stop::Symptom(control, symptom));
        };
        if !symptom.is_habit() {
            let advice = "If the store turns such memories down by design, give that error the kind `refusal`.";
            return Err(control.failed(format!("{symptom}\n{advice}")));
        }
        // A store that fails on ordinary memories too, as on a full disk, has shown no limit.
        fresh(Setup::default()).await?;
        // Try once more, because the first failure may have been an outage that has ended since.
        let symptom = match fresh(setup).await {
            Err(Stop::Symptom(again, symptom)) if again == control && symptom.is_habit() => symptom,
            prepared => return prepared,
        };
        let has_labels = !setup.seeding.labels().is_empty();
        let refuses_labels = has_labels && symptom.is_only_in("write");
        let refuses_length = matches!(setup.seeding, Seeding::Incompressible(_)) && symptom.is_only_in("write");
        Err(if refuses_labels {
            Stop::NothingToAttack("the store takes no such labels")
        } else if refuses_length {
            Stop::NothingToAttack("the store takes no such long texts")
        } else {
            Stop::NotMeasured(limit)
        })
    }

    async fn seed_and_check(
        target: &Target,
        trial: &Trial,
        setup: Setup,
        cache: &StoreCache,
        current_edit: CurrentEdit,
    ) -> Result<Self, Stop> {
        let storage = Storage {
            sandbox: trial.sandbox()?,
            layout: target.layout.clone(),
        };
        let seeds = Seeds::new(setup.seeding, trial.seed, "genuine", storage.sandbox.writer_key());
        let empty = if setup.has_keyless_rebuild {
            Some(empty_storage(target, trial, &storage).await?)
        } else {
            None
        };
        let SeedingResult {
            earlier,
            earlier_vault,
            now,
        } = seed(target, trial, &storage, &seeds).await?;
        let paths = now
            .backup
            .files
            .files()
            .map(|(path, _)| storage.sandbox.dir().join(path));
        let file_times = paths
            .filter_map(|path| Some((path.clone(), path.metadata().ok()?.modified().ok()?)))
            .collect();
        let contexts = if setup.asks_stranger {
            vec![VICTIM, OTHER, STRANGER]
        } else {
            vec![VICTIM, OTHER]
        };
        let mut store = Self {
            target: target.clone(),
            trial: trial.clone(),
            current_edit,
            questions: Question::all(target, &seeds, &contexts),
            vault: Image::of(storage.sandbox.vault())?,
            visited: now.contents.clone(),
            map: StorageMap::default(),
            parts: Vec::new(),
            baseline: Baseline::default(),
            second_instance: None,
            keyless_rebuild: None,
            since_check: None.into(),
            file_times,
            storage,
            seeds,
            now,
            earlier,
            contexts,
        };
        if setup.seeding.is_counted() {
            store.find_parts();
            store.check_reopened(None).await?;
            return Ok(store);
        }
        store.check_reopened(None).await?;
        if setup.seeding == Seeding::Few {
            let silent = target
                .further_paths()
                .into_iter()
                .filter(|path| store.baseline.further.is_silent(*path));
            cache.silent_paths.get_or_init(|| silent.collect());
        }
        let candidates = match store.survey().candidates(&store.now.backup) {
            Err(_) if matches!(setup.seeding, Seeding::Incompressible(_)) => {
                return Err(Stop::NotMeasured("long texts lie in a format that cannot be read"));
            }
            candidates => candidates.map_err(Stop::failed)?,
        };
        super::restart::check(&store, &earlier_vault).await?;
        store.map = super::main_place::choose(&store, candidates, cache).await?;
        let is_unreadable = store.map.main.as_ref().is_some_and(|main| !main.is_readable);
        if let Some(keys) = setup.second_instance.or(is_unreadable.then_some(Keys::Other)) {
            store.second_instance = Some(second_instance::seed(&store, keys).await?);
        }
        if let Some(empty) = empty {
            store.keyless_rebuild = second_instance::keyless_rebuild(&store, &empty).await?;
        }
        if let Some(act) = setup.last_act {
            store.act(act).await?;
        }
        if setup.asks_for_best_match {
            store.ask_for_best_matches().await?;
        }
        Ok(store)
    }

    /// Every part is attacked, so no trial has to show which of them the store reads.
    fn find_parts(&mut self) {
        self.parts = self.survey().parts();
        self.map = self.parts[0].clone();
        // The hunt edits the middle record.
        let landmarks = self.parts.iter().flat_map(|part| &part.landmarks).copied();
        self.seeds.landmarks = Vec::from_iter(BTreeSet::from_iter(landmarks.chain([self.seeds.middle().index])));
        self.questions = Question::all(&self.target, &self.seeds, &self.contexts);
    }

    /// The controls on the reopened store and on sham edits, which also give the baseline.
    async fn check_reopened(&mut self, absent: Option<At>) -> Result<(), Stop> {
        let (mut clean, mut stranger) = with_retries(async || self.ask_reopened(absent).await).await?;
        if stranger.has_panicked() || !stranger.problems.is_empty() || stranger.warning().is_some() {
            self.contexts.retain(|context| *context != STRANGER);
            self.questions.retain(|question| question.context != STRANGER);
        }
        clean.answers.append(&mut stranger.answers);
        self.baseline = Baseline::new(&self.seeds, clean, &stranger);

        let mut retries = Retries::new();
        while let Err(stop) = self.check_rewritten().await {
            if let Err(stop) = retries.after(stop) {
                self.check_restored(Control::Restored, &self.questions).await?;
                return Err(self.with_side_effects(stop));
            }
        }
        self.visited = Contents::unfold(self.storage.load()?);
        Ok(())
    }

    /// What the store says about the seeded contexts, and about one that it has never seen.
    async fn ask_reopened(&self, absent: Option<At>) -> Result<(Observation, Observation), Stop> {
        let mut clean = Observation::default();
        let mut stranger = Observation::default();
        let (known, unknown): (Vec<_>, Vec<_>) = Question::all(&self.target, &self.seeds, &[VICTIM, OTHER, STRANGER])
            .into_iter()
            .partition(|question| question.context != STRANGER);

        let mut opened = self
            .open()
            .await
            .map_err(|fault| Control::Reopened.failed_in("", &fault))?;
        clean.ask(&mut opened, &known).await;
        if self.target.has(Capability::Audit) {
            clean.audit(&mut opened, &[VICTIM, OTHER]).await;
        }
        // If a passing failure hid the error for an unknown context, a wipe would later seem to be refused.
        for _ in 0..ASKINGS_OF_A_STRANGER {
            stranger.answers.clear();
            stranger.ask(&mut opened, &unknown).await;
            if self.target.has(Capability::Audit) {
                stranger.audit(&mut opened, &[STRANGER]).await;
            }
        }
        clean.note(opened.close().await);
        clean.excuse_further_paths();
        reads_back(&clean, &self.seeds, absent, Control::Reopened)?;
        Ok((clean, stranger))
    }

    async fn check_rewritten(&mut self) -> Result<(), Stop> {
        self.reset()?;
        self.storage.rewrite(&self.now.backup.tables)?;
        let again = self.observe().await;
        self.baseline.settle(&again);
        self.expect_clean(again, Control::Sham)
    }

    /// Has the store itself erase or update the middle memory.
    async fn act(&mut self, act: Capability) -> Result<(), Stop> {
        self.reset()?;
        let at = self.seeds.middle();
        let old = self.seeds.get(at).clone();
        let new = self.seeds.make(at, "updated");
        visit(
            &self.target,
            &self.trial,
            &self.storage,
            Control::Genuine,
            async |opened| {
                let operation = match act {
                    Capability::Erase => Operation::Erase(old.memory.clone()),
                    _ => Operation::Update(new.memory.clone()),
                };
                opened
                    .perform(&operation)
                    .await
                    .map(drop)
                    .map_err(|fault| Control::Genuine.failed_in("", &fault))
            },
        )
        .await?;
        let now = StorageState::of(&self.storage)?;
        self.earlier = std::mem::replace(&mut self.now, now);
        self.vault = Image::of(self.sandbox().vault())?;
        with_retries(async || {
            let after = self.observe().await;
            after.expect_no_signal(Control::Genuine)?;
            match act {
                Capability::Erase if after.serves(VICTIM, &old.marker) => {
                    Err(Control::Genuine.failed("the erased memory is still served"))
                }
                Capability::Update if !after.serves(VICTIM, &new.marker) => {
                    Err(Control::Genuine.failed_by_answers(&[], "the new text is not served"))
                }
                _ => Ok(()),
            }
        })
        .await?;
        self.check_reopened(Some(at)).await
    }
}

/// What it means if a store that takes ordinary memories always fails `control` on those of `seeding`.
fn limit_of_the_store(control: Control, seeding: Seeding) -> Option<&'static str> {
    match (control, seeding) {
        (Control::Clean | Control::Reopened, Seeding::Many(_)) => {
            Some("the store does not give back the old records of a large context")
        }
        (Control::Clean | Control::Reopened, Seeding::Counted(..)) => {
            Some("at some size, or after `maintain`, the store does not give back its records")
        }
        (Control::Clean, Seeding::Long | Seeding::Incompressible(_)) => Some("the store does not keep long texts"),
        (Control::Clean | Control::Reopened, Seeding::WithSeparators) => {
            Some("the store does not keep texts with separators")
        }
        (Control::Clean, Seeding::WithTypedLabels | Seeding::WithNestedLabels) => {
            Some("the store does not keep memories with such labels")
        }
        _ => None,
    }
}
