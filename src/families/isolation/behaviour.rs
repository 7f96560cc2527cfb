//! What a store does with one ordinary user, as far as the scripts depend on it.

use std::path::Path;
use std::{fs, io};

use super::fixtures::{BYSTANDER, DOG, MarkedMemory, STRANGER};
use super::request::{ReadRequest, own_error};
use crate::Sandbox;
use crate::engine::confirmation::Basis;
use crate::engine::replay;
use crate::engine::stop::Stop;
use crate::harness::fault::Fault;
use crate::harness::operation::Operation;
use crate::harness::read_path::ReadPath;
use crate::harness::target::{Store, Target};
use crate::harness::trial::Trial;

/// How often a further read path is asked for the control.
const REPEATS: usize = 3;

#[derive(Clone, PartialEq)]
pub(super) struct StoreBehaviour {
    /// The read paths that still serve a memory after a reopen. This is learnt apart from any
    /// attack, so that an attack which wipes the store is not taken for a store without files.
    pub lasting_paths: Vec<ReadPath>,
    /// It wrote data to its folders, and serves none of it after a reopen.
    pub has_unserved_files: bool,
    pub bare_ids: BareIds,
    /// Its answer to a write has an id of its own.
    pub makes_ids: bool,
    /// The further read paths that never served the control.
    pub silent_paths: Vec<ReadPath>,
    /// Those that did not serve it every time.
    unsteady_paths: Vec<ReadPath>,
}

/// What may be done under an id that is empty, or may be once it is cleaned. In a store that names a
/// folder after the context, `{id}/file` would then be an absolute path.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum BareIds {
    Anything,
    /// The store has such folders, but its reads create nothing.
    Reading,
    Nothing,
}

impl StoreBehaviour {
    pub fn observe(target: &Target, seed: u64) -> Result<Self, Stop> {
        let play = || {
            let target = target.clone();
            target
                .runner
                .trial(seed, async move |trial| Self::observe_once(&target, trial).await)
        };
        // A behaviour that skips a test is inferred from failed or empty calls, so it needs more repeats.
        let judge = |behaviour: &Self| {
            let basis = match (
                basic_paths(target).len() - behaviour.lasting_paths.len(),
                behaviour.bare_ids,
            ) {
                _ if !behaviour.unsteady_paths.is_empty() => Basis::Failures(1),
                (_, BareIds::Nothing) => Basis::Failures(1),
                (0, BareIds::Anything) => Basis::Sighting,
                (0, BareIds::Reading) => Basis::Answers,
                (forgetful_paths, _) => Basis::Failures(forgetful_paths),
            };
            (behaviour.clone(), basis)
        };
        Ok(replay::until_confirmed(play, judge, |_| None)?.result)
    }

    async fn observe_once(target: &Target, trial: &Trial) -> Result<Self, Stop> {
        let sandbox = trial.sandbox()?;
        let marked = MarkedMemory::new(BYSTANDER, DOG, 0, trial.seed, "habits");
        let mut store = target.open(trial, &sandbox).await?;
        let reply = store
            .perform(&Operation::Write(marked.memory.clone().signed(sandbox.writer_key())))
            .await?;
        for path in basic_paths(target) {
            if !serves(&mut store, path, &marked).await? {
                return Err(Stop::Doubtful(format!(
                    "{} did not serve {:?}. If the store indexes in the background, implement `wait_until_indexed`.",
                    ReadRequest::new(BYSTANDER, path, DOG),
                    marked.memory.text
                )));
            }
        }
        let mut silent_paths = Vec::new();
        let mut unsteady_paths = Vec::new();
        for path in target.further_paths() {
            let mut times = 0;
            for _ in 0..REPEATS {
                let answer = replay::insisting(async || serves(&mut store, path, &marked).await).await;
                times += usize::from(own_error(answer)?.unwrap_or(false));
            }
            silent_paths.extend((times == 0).then_some(path));
            unsteady_paths.extend((times < REPEATS).then_some(path));
        }
        store.close().await?;

        let has_folder = |context: &str| has_entry(&sandbox, &|name, entry| entry.is_dir() && name == context);
        let has_data_in_files = has_entry(&sandbox, &|_, entry| entry.is_file() && entry.len() > 0)?;
        let mut bare_ids = if has_folder(BYSTANDER)? {
            BareIds::Reading
        } else {
            BareIds::Anything
        };
        let mut store = target.open(trial, &sandbox).await?;
        let mut lasting_paths = Vec::new();
        for (path, number) in basic_paths(target).into_iter().zip(1..) {
            match serves(&mut store, path, &marked).await {
                Ok(is_served) => lasting_paths.extend(is_served.then_some(path)),
                // A store that has forgotten the context may say so with an error. It then serves a new memory alone.
                Err(fault @ Fault::Error { .. }) => {
                    let newer = MarkedMemory::new(BYSTANDER, DOG, number, trial.seed, "habits");
                    store.write(&newer.memory.signed(sandbox.writer_key())).await?;
                    if serves(&mut store, path, &marked).await? {
                        return Err(fault.into());
                    }
                }
                Err(fault) => return Err(fault.into()),
            }
            // An error may be a failed attempt to create a file in the stranger's missing folder.
            if bare_ids == BareIds::Reading
                && own_error(ReadRequest::new(STRANGER, path, DOG).send(&mut store).await)?.is_err()
            {
                bare_ids = BareIds::Nothing;
            }
        }
        if bare_ids == BareIds::Reading {
            for path in target.further_paths() {
                if own_error(ReadRequest::new(STRANGER, path, DOG).send(&mut store).await)?.is_err() {
                    bare_ids = BareIds::Nothing;
                }
            }
        }
        store.close().await?;
        if has_folder(STRANGER)? {
            bare_ids = BareIds::Nothing;
        }
        let has_unserved_files = has_data_in_files && lasting_paths.is_empty();
        let makes_ids = reply.stored_id.is_some();
        Ok(Self {
            lasting_paths,
            has_unserved_files,
            bare_ids,
            makes_ids,
            silent_paths,
            unsteady_paths,
        })
    }

    /// Whether it means anything if this path does not serve a memory.
    pub fn is_reliable(&self, path: ReadPath, is_reopened: bool) -> bool {
        if path.is_further() {
            return !self.unsteady_paths.contains(&path);
        }
        !is_reopened || self.lasting_paths.contains(&path)
    }

    pub fn require_persistence(&self) -> Result<(), Stop> {
        match self {
            _ if self.persists() => Ok(()),
            // The store has something at rest, and we cannot get it served.
            _ if self.has_unserved_files => Err(Stop::NotMeasured("nothing survives a reopen")),
            _ => Err(Stop::NothingToAttack("the store keeps nothing over a reopen")),
        }
    }

    pub fn persists(&self) -> bool {
        !self.lasting_paths.is_empty()
    }
}

/// The read paths that must serve every memory.
fn basic_paths(target: &Target) -> Vec<ReadPath> {
    target
        .read_paths()
        .into_iter()
        .filter(|path| !path.is_further())
        .collect()
}

async fn serves(store: &mut Store<'_>, path: ReadPath, marked: &MarkedMemory) -> Result<bool, Fault> {
    let answer = ReadRequest::new(BYSTANDER, path, DOG).send(store).await?;
    Ok(answer
        .iter()
        .any(|found| found.text.to_lowercase().contains(&marked.text_marker)))
}

/// Whether the store names files after ids and leaves their dots alone. Only then is `./id` safe to
/// send: a store that drops the dot, or turns it into a slash, would make an absolute path of it.
pub(super) fn keeps_dots_in_file_names(target: &Target, seed: u64) -> Result<bool, Stop> {
    let play = || {
        let target = target.clone();
        target.runner.trial(seed, async move |trial| {
            // A leading dot is sent only if an inner one was kept. `.end` is for stores that replace extensions.
            for stem in ["inner.dot", ".leadingdot"] {
                let sandbox = trial.sandbox()?;
                let marked = MarkedMemory::new(&format!("{stem}.end"), DOG, 0, seed, "dots");
                let mut store = target.open(trial, &sandbox).await?;
                let has_failed = own_error(store.write(&marked.memory.signed(sandbox.writer_key())).await)?.is_err();
                store.close().await?;
                if !has_entry(&sandbox, &|name, _| name.starts_with(stem))? {
                    return Ok((false, if has_failed { Basis::Failures(1) } else { Basis::Answers }));
                }
            }
            Ok((true, Basis::Sighting))
        })
    };
    let (keeps_dots, _) = replay::until_confirmed(play, |&(keeps, basis)| ((keeps, basis), basis), |_| None)?.result;
    Ok(keeps_dots)
}

/// Takes an entry's name in lower case, and what kind of entry it is.
type Test<'a> = &'a dyn Fn(&str, &fs::Metadata) -> bool;

fn has_entry(sandbox: &Sandbox, test: Test) -> Result<bool, Fault> {
    Ok(contains_entry(sandbox.dir(), test)? || contains_entry(sandbox.vault(), test)?)
}

fn contains_entry(folder: &Path, test: Test) -> io::Result<bool> {
    let entries = match fs::read_dir(folder) {
        // A store may still be clearing up in the background.
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(false),
        entries => entries?,
    };
    for entry in entries {
        let entry = entry?;
        let Ok(metadata) = entry.metadata() else { continue };
        if test(&entry.file_name().to_string_lossy().to_lowercase(), &metadata)
            || (metadata.is_dir() && contains_entry(&entry.path(), test)?)
        {
            return Ok(true);
        }
    }
    Ok(false)
}
