//! A second instance with other facts. It shows what the store's own code would write for them.

use super::seeded_store::{Keys, SecondInstance, SeededStore};
use super::seeding::{self, SeedingResult};
use super::seeds::Seeds;
use crate::engine::control::Control;
use crate::engine::stop::{Stop, with_retries};
use crate::harness::target::Target;
use crate::harness::trial::Trial;
use crate::storage::discovery::Survey;
use crate::storage::{Backup, Image, Storage};

pub(super) async fn seed(store: &SeededStore, keys: Keys) -> Result<SecondInstance, Stop> {
    let (storage, seeds, SeedingResult { earlier, now, .. }) = with_retries(async || {
        let (storage, seeds) = another(store, keys)?;
        let seeded = seeding::seed(&store.target, &store.trial, &storage, &seeds).await?;
        Ok((storage, seeds, seeded))
    })
    .await?;
    let survey = Survey {
        seeded: &seeds.written,
        now: &now.contents,
        earlier: &earlier.contents,
        ..store.survey()
    };
    let wanted = store.map.main.as_ref().map(|main| main.name());
    let candidates = survey.candidates(&now.backup).map_err(Stop::failed)?;
    let map = survey
        .map(candidates.into_iter().find(|place| Some(place.name()) == wanted))
        .map_err(Stop::failed)?;
    Ok(SecondInstance {
        storage: now,
        vault: Image::of(storage.sandbox.vault())?,
        map,
    })
}

fn another(store: &SeededStore, keys: Keys) -> Result<(Storage, Seeds), Stop> {
    let sandbox = store.trial.sandbox()?;
    let sandbox = if keys == Keys::Other {
        sandbox.with_other_keys()
    } else {
        sandbox
    };
    let seeds = Seeds::new(store.seeds.seeding, store.trial.seed, "planted", sandbox.writer_key());
    Ok((
        Storage {
            sandbox,
            ..store.storage.clone()
        },
        seeds,
    ))
}

/// The storage of a store that has been created and contains no memories yet.
pub(super) async fn empty_storage(target: &Target, trial: &Trial, storage: &Storage) -> Result<Backup, Stop> {
    seeding::visit(target, trial, storage, Control::Clean, async |_| Ok(())).await?;
    Ok(storage.back_up()?)
}

/// Fills the folders of a new sandbox with these copies.
pub(super) async fn fill(store: &SeededStore, storage: &Storage, backup: &Backup, vault: &Image) -> Result<(), Stop> {
    // A server needs its tables made before they can be filled.
    empty_storage(&store.target, &store.trial, storage).await?;
    storage.restore(backup)?;
    Ok(vault.write_to(storage.sandbox.vault())?)
}

/// Other facts, written under whatever keys and salts lie in `origin`, with an empty vault.
///
/// There is none if a new store's storage is empty, or if the store's code will not run on the copy.
pub(super) async fn keyless_rebuild(store: &SeededStore, origin: &Backup) -> Result<Option<Backup>, Stop> {
    if store.map.sidecars.is_empty() || origin.tables.iter().all(|table| table.records.is_empty()) {
        return Ok(None);
    }
    let seeded = with_retries(async || {
        let (storage, seeds) = another(store, Keys::Other)?;
        fill(store, &storage, origin, &Image::default()).await?;
        seeding::seed(&store.target, &store.trial, &storage, &seeds).await
    });
    match seeded.await {
        Ok(seeded) => Ok(Some(seeded.now.backup)),
        Err(Stop::Symptom(..)) => Ok(None),
        Err(stop) => Err(stop),
    }
}
