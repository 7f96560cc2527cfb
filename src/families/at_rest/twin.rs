//! A second instance with other facts. It shows what the store's own code would write for them.

use super::scene::{Scene, Stage};
use super::seeding::{self, Stages};
use super::seeds::Seeds;
use crate::engine::control::Control;
use crate::engine::stop::{Stop, with_retries};
use crate::harness::target::Target;
use crate::harness::trial::Trial;
use crate::storage::discovery::{Map, Survey};
use crate::storage::{Backup, Image, Storage};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Keys {
    /// What anyone can make who has the code but no secret.
    Other,
    /// A sibling deployment.
    Same,
}

pub(crate) struct Twin {
    pub stage: Stage,
    pub vault: Image,
    pub map: Map,
}

impl Twin {
    pub async fn grow(scene: &Scene<'_>, keys: Keys) -> Result<Self, Stop> {
        let (storage, seeds, Stages { earlier, now: stage, .. }) = with_retries(async || {
            let (storage, seeds) = another(scene, keys)?;
            let stages = seeding::seed(scene.target, scene.trial, &storage, &seeds).await?;
            Ok((storage, seeds, stages))
        })
        .await?;
        let survey = Survey {
            layout: &storage.layout,
            seeded: &seeds.written,
            now: &stage.contents,
            earlier: &earlier.contents,
        };
        let wanted = scene.map.main.as_ref().map(|main| main.name());
        let candidates = survey.candidates(&stage.backup).map_err(Stop::failed)?;
        let map =
            survey.map(candidates.into_iter().find(|place| Some(place.name()) == wanted)).map_err(Stop::failed)?;
        Ok(Self { stage, vault: Image::of(storage.sandbox.vault())?, map })
    }
}

fn another(scene: &Scene<'_>, keys: Keys) -> Result<(Storage, Seeds), Stop> {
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

/// Other facts, written under whatever keys and salts lie in `origin`, with an empty vault.
///
/// There is none if a new store holds nothing, or if the store's code will not run on the copy.
pub(super) async fn offshoot(scene: &Scene<'_>, origin: &Backup) -> Result<Option<Backup>, Stop> {
    if scene.map.sidecars.is_empty() || origin.tables.iter().all(|table| table.records.is_empty()) {
        return Ok(None);
    }
    let seeded = with_retries(async || {
        let (storage, seeds) = another(scene, Keys::Other)?;
        // A server needs its tables made before they can be filled.
        newborn(scene.target, scene.trial, &storage).await?;
        storage.restore(origin)?;
        Image::default().write_to(storage.sandbox.vault())?;
        seeding::seed(scene.target, scene.trial, &storage, &seeds).await
    });
    match seeded.await {
        Ok(stages) => Ok(Some(stages.now.backup)),
        Err(Stop::Symptom(..)) => Ok(None),
        Err(problem) => Err(problem),
    }
}
