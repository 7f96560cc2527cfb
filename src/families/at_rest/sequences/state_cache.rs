//! The storages that a search has reached, and what the store did in each.
//!
//! Most sequences lead where another has led: edits commute, and a refused write changes nothing.
//! Each storage is made and proven once, and the store is asked each thing once in it.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hasher};
use std::rc::Rc;

use crate::Table;
use crate::engine::confirmation::{Basis, Confirmation, Standing};
use crate::engine::control::Control;
use crate::engine::stop::Stop;
use crate::families::at_rest::change;
use crate::families::at_rest::observation::{Observation, Question};
use crate::families::at_rest::seeded_store::{SeededStore, StorageState};
use crate::harness::operation::Operation;
use crate::harness::target::Store;
use crate::storage::{Backup, Contents, Image};

/// The cache is emptied once it has more than this many bytes of files.
const MOST_BYTES: usize = 16 << 20;

/// The attacker's folder and the vault at one time.
pub(super) struct SandboxState {
    id: usize,
    pub storage: StorageState,
    vault: Image,
}

#[derive(Clone)]
pub(super) struct Acted {
    /// Whether the act succeeded, if the store opened at all.
    pub is_done: Option<bool>,
    /// The errors and warnings that the act drew.
    pub observation: Observation,
    /// There is none if a backing can no longer load what the store has left.
    pub then: Option<Rc<SandboxState>>,
}

pub(super) struct StateCache<'a> {
    pub store: &'a SeededStore,
    /// Why a sequence could not be played to its end, if one could not.
    pub cut_short: Option<String>,
    /// How many states have been added, which gives each its id.
    count: usize,
    bytes: usize,
    /// The state that the sandbox is in, if it is known.
    current: Option<usize>,
    by_hash: HashMap<u64, Vec<Rc<SandboxState>>>,
    acts: HashMap<usize, Vec<(Option<Operation>, Acted)>>,
    observations: HashMap<usize, Vec<(Vec<Question>, Observation)>>,
}

impl<'a> StateCache<'a> {
    /// Also gives the seeded store's state, and the one before its last write.
    pub fn new(store: &'a SeededStore) -> (Self, [Rc<SandboxState>; 2]) {
        let (by_hash, acts, observations) = Default::default();
        let mut cache = Self {
            store,
            cut_short: None,
            count: 0,
            bytes: 0,
            current: None,
            by_hash,
            acts,
            observations,
        };
        let start = [&store.now, &store.earlier].map(|storage| cache.add(storage.clone(), store.vault.clone()));
        (cache, start)
    }

    /// Empties the cache, so that each later step really runs.
    pub fn forget(&mut self) {
        (self.by_hash, self.acts, self.observations) = Default::default();
        (self.bytes, self.current) = (0, None);
    }

    /// `from`, with these tables saved. There is none if the storage cannot save them.
    pub fn edited(&mut self, from: &SandboxState, tables: &[Table]) -> Result<Option<Rc<SandboxState>>, Stop> {
        if let Some(known) = self.find(tables, &from.storage.backup.files, &from.vault) {
            return Ok(Some(known));
        }
        self.enter(from)?;
        let tables = match change::save(&self.store.storage, &from.storage.backup.tables, tables) {
            Err(stop) if stop.is_unfit() => return Ok(None),
            saved => saved?,
        };
        let backup = Backup {
            files: Image::of(self.store.sandbox().dir())?,
            tables,
        };
        Ok(Some(self.arrive(backup, from.vault.clone())))
    }

    /// `from`, with the attacker's folder as it was in `earlier`.
    pub fn rolled_back(&mut self, from: &SandboxState, earlier: &SandboxState) -> Result<Rc<SandboxState>, Stop> {
        if let Some(known) = self.find(
            &earlier.storage.backup.tables,
            &earlier.storage.backup.files,
            &from.vault,
        ) {
            return Ok(known);
        }
        from.vault.write_to(self.store.sandbox().vault())?;
        change::replace(&self.store.storage, &earlier.storage.backup)?;
        Ok(self.arrive(earlier.storage.backup.clone(), from.vault.clone()))
    }

    /// Opens the store, makes the call and closes it. Without a call, the store is only read.
    pub async fn act(&mut self, from: &SandboxState, act: Option<Operation>) -> Result<Acted, Stop> {
        if let Some((_, acted)) = self
            .acts
            .get(&from.id)
            .into_iter()
            .flatten()
            .find(|(known, _)| *known == act)
        {
            return Ok(acted.clone());
        }
        let store = self.store;
        let calls = async |opened: &mut Store<'_>, observation: &mut Observation| match &act {
            Some(operation) => observation.note(opened.perform(operation).await).is_some(),
            None => {
                observation.ask(opened, &store.questions).await;
                true
            }
        };
        let (mut observation, is_done) = self
            .confirmed(from, async || store.visit(store.sandbox(), &calls).await)
            .await?;

        let vault = Image::of(store.sandbox().vault())?;
        let then = self.left_by_act(from)?.map(|backup| self.arrive(backup, vault));
        observation.keep_only_warned_answers();
        let acted = Acted {
            is_done,
            observation,
            then,
        };
        self.acts.entry(from.id).or_default().push((act, acted.clone()));
        Ok(acted)
    }

    pub async fn observe(&mut self, at: &SandboxState, questions: Vec<Question>) -> Result<Observation, Stop> {
        let mut known = self.observations.get(&at.id).into_iter().flatten();
        if let Some((_, observation)) = known.find(|(asked, _)| *asked == questions) {
            return Ok(observation.clone());
        }
        let store = self.store;
        let (observation, ()) = self
            .confirmed(at, async || (store.observe_in(store.sandbox(), &questions).await, ()))
            .await?;
        self.observations
            .entry(at.id)
            .or_default()
            .push((questions, observation.clone()));
        Ok(observation)
    }

    /// Visits the store in this state, and again until the calls that fail or give nothing are confirmed.
    async fn confirmed<T>(
        &mut self,
        state: &SandboxState,
        visit: impl AsyncFn() -> (Observation, T),
    ) -> Result<(Observation, T), Stop> {
        let mut confirmation = Confirmation::new();
        loop {
            self.enter(state)?;
            let (observation, output) = visit().await;
            let empty: Vec<_> = observation
                .empty_answers()
                .filter(|asked| !self.store.baseline.gave_nothing(*asked))
                .collect();
            let failed: Vec<_> = observation
                .faults
                .iter()
                .map(|(question, fault)| (*question, fault.call(), fault.may_be_refusal()))
                .collect();
            let crashes = failed.iter().filter(|(.., may_be_refusal)| !may_be_refusal).count();
            // One empty answer or one crash outweighs any number of refusals, so refusals do not confirm it.
            let thinnest = [empty.len(), crashes, failed.len()]
                .into_iter()
                .filter(|calls| *calls > 0)
                .min();

            match confirmation.add((failed, empty), thinnest.map_or(Basis::Sighting, Basis::Failures)) {
                Standing::Confirmed => return Ok((observation, output)),
                Standing::PlayAgain => {}
                Standing::Unsettled => {
                    return Err(
                        Control::Repeats.failed(observation.complaint().unwrap_or("some answers are empty".into()))
                    );
                }
            }
        }
    }

    /// A store may leave an edited storage in a state that no longer loads. Its files can still be put
    /// back and the store be asked, though no record can be edited any more.
    fn left_by_act(&mut self, from: &SandboxState) -> Result<Option<Backup>, Stop> {
        let storage = &self.store.storage;
        let files = Image::of(storage.sandbox.dir())?;
        let has_backing = storage.layout.backing.is_some();
        if !has_backing && files == from.storage.backup.files {
            return Ok(Some(from.storage.backup.clone()));
        }
        Ok(match storage.load() {
            Ok(tables) => Some(Backup { files, tables }),
            Err(_) if !has_backing => Some(Backup {
                files,
                tables: Vec::new(),
            }),
            Err(error) => {
                self.cut_short = Some(error.to_string());
                None
            }
        })
    }

    /// Puts the sandbox in this state. The caller then changes it, so the current state becomes unknown.
    fn enter(&mut self, state: &SandboxState) -> Result<(), Stop> {
        if self.current.take() != Some(state.id) {
            self.store.restore(&state.storage.backup, &state.vault)?;
        }
        Ok(())
    }

    /// Records the state that the sandbox is now in.
    fn arrive(&mut self, backup: Backup, vault: Image) -> Rc<SandboxState> {
        let state = self.find(&backup.tables, &backup.files, &vault).unwrap_or_else(|| {
            self.add(
                StorageState {
                    contents: Contents::unfold(backup.tables.clone()),
                    backup,
                },
                vault,
            )
        });
        self.current = Some(state.id);
        state
    }

    fn add(&mut self, storage: StorageState, vault: Image) -> Rc<SandboxState> {
        if self.bytes > MOST_BYTES {
            self.forget();
        }
        self.count += 1;
        let lengths = storage
            .backup
            .files
            .files()
            .map(|(_, bytes)| bytes.length_of_own_copy(&self.store.now.backup.files));
        self.bytes += lengths.sum::<usize>().max(4096);
        let state = Rc::new(SandboxState {
            id: self.count,
            storage,
            vault,
        });
        self.by_hash
            .entry(hash(&state.storage.backup.tables))
            .or_default()
            .push(state.clone());
        state
    }

    fn find(&self, tables: &[Table], files: &Image, vault: &Image) -> Option<Rc<SandboxState>> {
        // The built-in backing loads every file or none, and another may load some.
        let tables_tell = self.store.storage.layout.backing.is_none() && !tables.is_empty();
        let has_files = |known: &Backup| tables_tell || known.files == *files;
        let mut candidates = self.by_hash.get(&hash(tables))?.iter();
        candidates
            .find(|known| {
                known.storage.backup.tables == tables && known.vault == *vault && has_files(&known.storage.backup)
            })
            .cloned()
    }
}

fn hash(tables: &[Table]) -> u64 {
    let mut hasher = DefaultHasher::new();
    for (_, value) in tables
        .iter()
        .flat_map(|table| &table.records)
        .flat_map(|record| record.fields())
    {
        hasher.write(value.as_bytes().unwrap_or_default());
        hasher.write_i64(value.as_integer().unwrap_or_default());
    }
    hasher.finish()
}
