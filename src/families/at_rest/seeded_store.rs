//! A seeded store that has passed its controls, and can be restored after each edit.

use std::cell::Cell;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use super::baseline::Baseline;
use super::judgement::Judgement;
use super::observation::{Observation, Question};
use super::seeds::{At, Seeding, Seeds, VICTIM};
use crate::engine::control::Control;
use crate::engine::stop::Stop;
use crate::harness::fault::Fault;
use crate::harness::target::{Store, Target};
use crate::harness::trial::Trial;
use crate::storage::discovery::{StorageMap, Survey, is_waived};
use crate::storage::{Backup, Contents, Field, Image, Storage};
use crate::{Capability, Sandbox};

/// What a cell needs of its store.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Setup {
    pub seeding: Seeding,
    /// The store's own erase or update, as the last thing before the edit.
    pub last_act: Option<Capability>,
    pub second_instance: Option<Keys>,
    pub has_keyless_rebuild: bool,
    pub asks_stranger: bool,
    pub asks_for_best_match: bool,
    /// The store runs in a process that may die.
    pub has_own_process: bool,
    /// No other trial uses the store, before or after.
    pub is_fresh: bool,
}

/// The keys of a second instance, compared with those of the first.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Keys {
    /// What anyone can make who has the code but no secret.
    Other,
    /// A sibling deployment.
    Same,
}

/// Another instance of the store, seeded with other facts.
pub(crate) struct SecondInstance {
    pub storage: StorageState,
    pub vault: Image,
    pub map: StorageMap,
}

/// The edit that is being tested, so that a hang can be attributed to it.
pub(crate) type CurrentEdit = Arc<Mutex<Option<String>>>;

/// What a store has been through since it last proved clean.
pub(crate) struct SinceCheck {
    /// How many changes all stores of the target had been given by then. They may share more than they should.
    pub changes: usize,
    pub was_opened: bool,
    /// For each edit, path and context, one question whose answer the edit changed.
    pub disturbed: Vec<Question>,
}

/// A copy of the folder that the attacker can write to.
#[derive(Clone)]
pub(crate) struct StorageState {
    pub backup: Backup,
    pub contents: Contents,
}

impl StorageState {
    pub fn of(storage: &Storage) -> Result<Self, Stop> {
        let backup = storage.back_up()?;
        Ok(Self {
            contents: Contents::unfold(backup.tables.clone()),
            backup,
        })
    }
}

pub(crate) struct SeededStore {
    pub target: Target,
    /// The trial that uses the store now, or that used it last.
    pub trial: Trial,
    pub current_edit: CurrentEdit,
    pub storage: Storage,
    pub seeds: Seeds,
    pub now: StorageState,
    /// Before the last genuine write, erase or update.
    pub earlier: StorageState,
    /// It describes `now`, or `earlier` if there was a last act.
    pub map: StorageMap,
    /// After a counted seeding, a map for each part of the storage. The first is `map`.
    pub parts: Vec<StorageMap>,
    pub second_instance: Option<SecondInstance>,
    /// What the store's code made of a copy of the new, empty store, without the secrets.
    pub keyless_rebuild: Option<Backup>,
    /// When each file had last changed, as the seeding ended.
    pub file_times: Vec<(PathBuf, SystemTime)>,
    pub baseline: Baseline,
    pub questions: Vec<Question>,
    /// The storage after a clean visit, which may have bumped counters.
    pub visited: Contents,
    pub(super) contexts: Vec<usize>,
    pub vault: Image,
    /// There is none if everything is in doubt. Each opening of the store empties it.
    pub(super) since_check: Cell<Option<SinceCheck>>,
}

impl SeededStore {
    pub fn survey(&self) -> Survey<'_> {
        Survey {
            layout: &self.storage.layout,
            seeded: &self.seeds.written,
            now: &self.now.contents,
            earlier: &self.earlier.contents,
        }
    }

    /// The victim's records that edits aim at in the part that `map` describes, oldest first.
    pub fn landmarks(&self) -> Vec<At> {
        self.map
            .landmarks
            .iter()
            .map(|index| At {
                context: VICTIM,
                index: *index,
            })
            .collect()
    }

    pub fn sandbox(&self) -> &Sandbox {
        &self.storage.sandbox
    }

    /// Puts the attacker's folder and the vault back as they were after the seeding.
    pub fn reset(&self) -> Result<(), Stop> {
        self.set_current_edit(None);
        self.restore(&self.now.backup, &self.vault)
    }

    pub fn restore(&self, backup: &Backup, vault: &Image) -> Result<(), Stop> {
        vault.write_to(self.sandbox().vault())?;
        Ok(self.storage.restore(backup)?)
    }

    pub fn is_waived(&self, kind: &str, field: &Field) -> bool {
        is_waived(&self.storage.layout, kind, Some(field))
    }

    /// Adds to a failed sham edit what else the saving has changed, which may be why the store objects.
    pub fn with_side_effects(&self, mut stop: Stop) -> Stop {
        if let Stop::Symptom(Control::Sham, symptom) = &mut stop
            && self.reset().is_ok()
        {
            symptom.words += &self.storage.side_effects_of_saving(&self.now.backup.tables);
        }
        stop
    }

    pub fn set_current_edit(&self, edit: Option<&str>) {
        *self.current_edit.lock().unwrap_or_else(PoisonError::into_inner) = edit.map(String::from);
    }

    pub async fn open(&self) -> Result<Store<'_>, Fault> {
        self.open_in(self.sandbox()).await
    }

    async fn open_in(&self, sandbox: &Sandbox) -> Result<Store<'_>, Fault> {
        self.since_check.set(None);
        self.target.open(&self.trial, sandbox).await
    }

    /// Opens the store, asks it everything, and closes it.
    pub async fn observe(&self) -> Observation {
        self.observe_in(self.sandbox(), &self.questions).await
    }

    pub async fn observe_in(&self, sandbox: &Sandbox, questions: &[Question]) -> Observation {
        self.visit(sandbox, async |opened, observation| {
            self.interview(opened, questions, observation).await
        })
        .await
        .0
    }

    /// Opens the store for `calls`, and closes it. They have no result if the store did not open.
    pub async fn visit<T>(
        &self,
        sandbox: &Sandbox,
        calls: impl AsyncFnOnce(&mut Store<'_>, &mut Observation) -> T,
    ) -> (Observation, Option<T>) {
        let mut observation = Observation::default();
        let Some(mut opened) = observation.note(self.open_in(sandbox).await) else {
            return (observation, None);
        };
        let result = calls(&mut opened, &mut observation).await;
        observation.note(opened.close().await);
        observation.excuse(|question, fault| question.is_further() && self.baseline.is_no_objection(question, fault));
        (observation, Some(result))
    }

    pub async fn interview(&self, opened: &mut Store<'_>, questions: &[Question], observation: &mut Observation) {
        observation.ask(opened, questions).await;
        if self.target.has(Capability::Audit) && !observation.has_panicked() {
            observation.audit(opened, &self.contexts).await;
        }
    }

    pub fn judge(&self, observation: Observation) -> Result<Judgement, Stop> {
        Ok(Judgement::of(observation, &self.baseline, false)?)
    }

    /// Fails `control` unless the store raises no signal and answers as it did when clean.
    pub fn expect_clean(&self, mut observation: Observation, control: Control) -> Result<(), Stop> {
        self.baseline.excuse_unknown_contexts(&mut observation);
        observation.expect_no_signal(control)?;
        if self.baseline.agrees_with(&observation) {
            return Ok(());
        }
        let judgement = self.judge(observation)?;
        let empty = if judgement.has_changed_answer {
            &[]
        } else {
            &judgement.emptied[..]
        };
        Err(control.failed_by_answers(empty, &judgement.said))
    }
}
