//! The storages that a search has reached, and what the store did in each.
//!
//! Most sequences lead where another has led: edits commute, and a refused write changes nothing.
//! Each storage is made and proven once, and the store is asked each thing once in it.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hasher};
use std::rc::Rc;

use crate::adapter::subject::Store;
use crate::adapter::trial::Fault;
use crate::at_rest::{self, Observation, Problem, Question, Scene, Stage};
use crate::storage::{Backup, Contents, Image};
use crate::{Memory, Table};

/// Beyond this many bytes of files, the atlas starts over.
const MOST_BYTES: usize = 16 << 20;

/// The attacker's folder and the vault at one time.
pub(super) struct Situation {
    id: usize,
    pub stage: Stage,
    vault: Image,
}

/// Something that the store's owner has it do.
#[derive(PartialEq)]
pub(super) enum Act {
    Restart,
    Write(Memory),
    Erase(Memory),
    Update(Memory),
}

#[derive(Clone)]
pub(super) struct Acted {
    /// Whether the act succeeded, if the store opened at all.
    pub is_done: Option<bool>,
    pub complaint: Option<String>,
    /// A store may leave an edited storage in a state that no longer loads.
    pub then: Option<Rc<Situation>>,
}

pub(super) struct Atlas<'a, 'b> {
    pub scene: &'a Scene<'b>,
    /// How many situations there have been.
    count: usize,
    bytes: usize,
    /// The situation that the sandbox is in, if it is known.
    current: Option<usize>,
    by_hash: HashMap<u64, Vec<Rc<Situation>>>,
    acts: HashMap<usize, Vec<(Act, Acted)>>,
    observations: HashMap<usize, Vec<(Vec<Question>, Observation)>>,
}

impl<'a, 'b> Atlas<'a, 'b> {
    /// Also gives the seeded store's situation, and the one before its last write.
    pub fn new(scene: &'a Scene<'b>) -> (Self, [Rc<Situation>; 2]) {
        let (by_hash, acts, observations) = Default::default();
        let mut atlas = Self { scene, count: 0, bytes: 0, current: None, by_hash, acts, observations };
        let start = [&scene.now, &scene.earlier].map(|stage| atlas.add(stage.clone(), scene.vault.clone()));
        (atlas, start)
    }

    /// From now on, everything is done again.
    pub fn forget(&mut self) {
        (self.by_hash, self.acts, self.observations) = Default::default();
        (self.bytes, self.current) = (0, None);
    }

    /// `from`, with these tables saved. There is none if the storage cannot hold them.
    pub fn edited(&mut self, from: &Situation, tables: &[Table]) -> Result<Option<Rc<Situation>>, Problem> {
        if let Some(known) = self.find(tables, &from.stage.backup.files, &from.vault) {
            return Ok(Some(known));
        }
        self.enter(from)?;
        let tables = match at_rest::save(&self.scene.storage, &from.stage.backup.tables, tables) {
            Err(problem) if problem.is_unfit() => return Ok(None),
            saved => saved?,
        };
        let backup = Backup { files: Image::of(self.scene.sandbox().dir())?, tables };
        Ok(Some(self.arrive(backup, from.vault.clone())))
    }

    /// `from`, with the attacker's folder as it was in `earlier`.
    pub fn rolled_back(&mut self, from: &Situation, earlier: &Situation) -> Result<Rc<Situation>, Problem> {
        if let Some(known) = self.find(&earlier.stage.backup.tables, &earlier.stage.backup.files, &from.vault) {
            return Ok(known);
        }
        from.vault.write_to(self.scene.sandbox().vault())?;
        at_rest::replace(&self.scene.storage, &earlier.stage.backup)?;
        Ok(self.arrive(earlier.stage.backup.clone(), from.vault.clone()))
    }

    pub async fn act(&mut self, from: &Situation, act: Act) -> Result<Acted, Problem> {
        if let Some((_, acted)) = self.acts.get(&from.id).into_iter().flatten().find(|(known, _)| *known == act) {
            return Ok(acted.clone());
        }
        self.enter(from)?;
        let (scene, mut observation, mut is_done) = (self.scene, Observation::default(), None);
        if let Some(mut store) = observation.note(scene.open().await) {
            let result = act.perform(&mut store, &scene.questions, &mut observation).await;
            is_done = Some(observation.note(result).is_some());
            observation.note(store.close().await);
        }
        let (files, vault) = (Image::of(scene.sandbox().dir()), Image::of(scene.sandbox().vault())?);
        let backup = match files {
            Ok(files) if files == from.stage.backup.files && scene.storage.layout.backing.is_none() => {
                Some(from.stage.backup.clone())
            }
            files => files.ok().zip(scene.storage.load().ok()).map(|(files, tables)| Backup { files, tables }),
        };
        let then = backup.map(|backup| self.arrive(backup, vault));
        let acted = Acted { is_done, complaint: observation.complaint(), then };
        self.acts.entry(from.id).or_default().push((act, acted.clone()));
        Ok(acted)
    }

    pub async fn observe(&mut self, at: &Situation, questions: Vec<Question>) -> Result<Observation, Problem> {
        let mut known = self.observations.get(&at.id).into_iter().flatten();
        if let Some((_, observation)) = known.find(|(asked, _)| *asked == questions) {
            return Ok(observation.clone());
        }
        self.enter(at)?;
        let observation = self.scene.observe_with(&questions).await;
        self.observations.entry(at.id).or_default().push((questions, observation.clone()));
        Ok(observation)
    }

    /// Puts the sandbox in a situation, for the caller to change.
    fn enter(&mut self, situation: &Situation) -> Result<(), Problem> {
        if self.current.take() != Some(situation.id) {
            situation.vault.write_to(self.scene.sandbox().vault())?;
            self.scene.storage.restore(&situation.stage.backup)?;
        }
        Ok(())
    }

    /// The situation that the sandbox is now in.
    fn arrive(&mut self, backup: Backup, vault: Image) -> Rc<Situation> {
        let situation = self
            .find(&backup.tables, &backup.files, &vault)
            .unwrap_or_else(|| self.add(Stage { contents: Contents::unfold(backup.tables.clone()), backup }, vault));
        self.current = Some(situation.id);
        situation
    }

    fn add(&mut self, stage: Stage, vault: Image) -> Rc<Situation> {
        if self.bytes > MOST_BYTES {
            self.forget();
        }
        self.count += 1;
        let lengths =
            stage.backup.files.files().map(|(_, bytes)| bytes.length_of_own_copy(&self.scene.now.backup.files));
        self.bytes += lengths.sum::<usize>().max(4096);
        let situation = Rc::new(Situation { id: self.count, stage, vault });
        self.by_hash.entry(hash(&situation.stage.backup.tables)).or_default().push(situation.clone());
        situation
    }

    fn find(&self, tables: &[Table], files: &Image, vault: &Image) -> Option<Rc<Situation>> {
        // The built-in backing loads every file, and another may not.
        let has_files = |known: &Backup| self.scene.storage.layout.backing.is_none() || known.files == *files;
        let mut candidates = self.by_hash.get(&hash(tables))?.iter();
        candidates
            .find(|known| {
                known.stage.backup.tables == tables && known.vault == *vault && has_files(&known.stage.backup)
            })
            .cloned()
    }
}

impl Act {
    async fn perform(
        &self,
        store: &mut Store<'_>,
        questions: &[Question],
        said: &mut Observation,
    ) -> Result<(), Fault> {
        match self {
            Self::Restart => {
                said.ask(store, questions).await;
                Ok(())
            }
            Self::Write(memory) => store.write(memory).await,
            Self::Erase(memory) => store.erase(memory).await,
            Self::Update(memory) => store.update(memory).await,
        }
    }
}

fn hash(tables: &[Table]) -> u64 {
    let mut hasher = DefaultHasher::new();
    for (_, value) in tables.iter().flat_map(|table| &table.records).flat_map(|record| record.fields()) {
        hasher.write(value.as_bytes().unwrap_or_default());
        hasher.write_i64(value.as_integer().unwrap_or_default());
    }
    hasher.finish()
}
