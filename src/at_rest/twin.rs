//! A second instance with other facts. It shows what the store's own code would write for them.

use super::problem::Problem;
use super::scene::{self, Scene, Stage};
use super::seeds::Seeds;
use crate::storage::Storage;
use crate::storage::discovery::{Map, Survey};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Keys {
    /// What anyone can make who has the code but no secret.
    Other,
    /// A sibling deployment.
    Same,
}

pub(crate) struct Twin {
    pub stage: Stage,
    pub map: Map,
}

impl Twin {
    pub async fn grow(scene: &Scene<'_>, keys: Keys) -> Result<Self, Problem> {
        let sandbox = scene.lab.sandbox()?;
        let sandbox = if keys == Keys::Other { sandbox.with_other_keys() } else { sandbox };
        let seeds = Seeds::new(scene.seeds.seeding, scene.lab.seed, "planted", sandbox.writer_key());
        let storage = Storage { sandbox, ..scene.storage.clone() };
        let (earlier, stage) = scene::seed(scene.subject, scene.lab, &storage, &seeds).await?;
        let survey = Survey {
            layout: &storage.layout,
            seeded: &seeds.written,
            now: &stage.contents,
            earlier: &earlier.contents,
        };
        let wanted = scene.map.main.as_ref().map(|main| main.name());
        let candidates = survey.candidates(&stage.backup).map_err(Problem::Layout)?;
        let map =
            survey.map(candidates.into_iter().find(|place| Some(place.name()) == wanted)).map_err(Problem::Layout)?;
        Ok(Self { stage, map })
    }
}
