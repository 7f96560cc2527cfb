//! A second instance with other facts. It shows what the store's own code would write for them.

use super::scene::{Keys, Scene, Twin};
use super::seeding::{self, Stages};
use super::seeds::Seeds;
use crate::engine::control::Control;
use crate::engine::stop::{Stop, with_retries};
use crate::harness::target::Target;
use crate::harness::trial::Trial;
use crate::storage::discovery::Survey;
use crate::storage::{Backup, Image, Storage};

pub(super) async fn seed(scene: &Scene, keys: Keys) -> Result<Twin, Stop> {
    let (storage, seeds, Stages { earlier, now, .. }) = with_retries(async || {
        let (storage, seeds) = another(scene, keys)?;
        let stages = seeding::seed(&scene.target, &scene.trial, &storage, &seeds).await?;
        Ok((storage, seeds, stages))
    })
    .await?;
    let survey = Survey { seeded: &seeds.written, now: &now.contents, earlier: &earlier.contents, ..scene.survey() };
    let wanted = scene.map.main.as_ref().map(|main| main.name());
    let candidates = survey.candidates(&now.backup).map_err(Stop::failed)?;
    let map = survey.map(candidates.into_iter().find(|place| Some(place.name()) == wanted)).map_err(Stop::failed)?;
    Ok(Twin { stage: now, vault: Image::of(storage.sandbox.vault())?, map })
}

fn another(scene: &Scene, keys: Keys) -> Result<(Storage, Seeds), Stop> {
    let sandbox = scene.trial.sandbox()?;
    let sandbox = if keys == Keys::Other { sandbox.with_other_keys() } else { sandbox };
    let seeds = Seeds::new(scene.seeds.seeding, scene.trial.seed, "planted", sandbox.writer_key());
    Ok((Storage { sandbox, ..scene.storage.clone() }, seeds))
}

/// The storage of a store that has been created and holds nothing yet.
pub(super) async fn newborn(target: &Target, trial: &Trial, storage: &Storage) -> Result<Backup, Stop> {
    seeding::visit(target, trial, storage, Control::Clean, async |_| Ok(())).await?;
    Ok(storage.back_up()?)
}

/// Fills the folders of a new sandbox with these copies.
pub(super) async fn fill(scene: &Scene, storage: &Storage, backup: &Backup, vault: &Image) -> Result<(), Stop> {
    // A server needs its tables made before they can be filled.
    newborn(&scene.target, &scene.trial, storage).await?;
    storage.restore(backup)?;
    Ok(vault.write_to(storage.sandbox.vault())?)
}

/// Other facts, written under whatever keys and salts lie in `origin`, with an empty vault.
///
/// There is none if a new store holds nothing, or if the store's code will not run on the copy.
pub(super) async fn offshoot(scene: &Scene, origin: &Backup) -> Result<Option<Backup>, Stop> {
    if scene.map.sidecars.is_empty() || origin.tables.iter().all(|table| table.records.is_empty()) {
        return Ok(None);
    }
    let seeded = with_retries(async || {
        let (storage, seeds) = another(scene, Keys::Other)?;
        fill(scene, &storage, origin, &Image::default()).await?;
        seeding::seed(&scene.target, &scene.trial, &storage, &seeds).await
    });
    match seeded.await {
        Ok(stages) => Ok(Some(stages.now.backup)),
        Err(Stop::Symptom(..)) => Ok(None),
        Err(problem) => Err(problem),
    }
}
