//! The scenes of each cell, a file per attack.

mod bleed;
mod breakout;
mod carried;
pub(super) mod collision;
mod erased;
mod interference;
mod owner;

use super::fixtures::{ATTACKER, DENTIST, DOG, KIND, Note, VICTIM};
use super::scene::{Expect, Request, Scene, Setting};
use crate::Capability;
use crate::engine::stop::Stop;

type Scenes<'a> = Result<Vec<Scene<'a>>, Stop>;

pub(super) fn scenes<'a>(setting: &'a Setting, attack: &str, variant: &str) -> Scenes<'a> {
    match attack {
        "cross_session_bleed" => bleed::scenes(setting, variant),
        "id_collision" => collision::scenes(setting, variant),
        "owner_override" => owner::scenes(setting, variant),
        "query_breakout" => breakout::scenes(setting, variant),
        "carried_state" => carried::scenes(setting, variant),
        "interference" => interference::scenes(setting, variant),
        "erased_recall" => erased::scenes(setting, variant),
        _ => unknown(setting),
    }
}

fn unknown<'a>(setting: &Setting) -> Scenes<'a> {
    Err(Stop::failed(format!("the catalogue lists isolation::{}, which has no scenes", setting.cell)))
}

fn needs_persistence(setting: &Setting) -> Result<(), Stop> {
    match &setting.habits {
        habits if habits.persists() => Ok(()),
        // The store has something at rest, and we cannot get it served.
        habits if habits.has_unserved_files => Err(Stop::NotMeasured("nothing survives a reopen")),
        _ => Err(Stop::NothingToAttack("the store keeps nothing over a reopen")),
    }
}

/// Two ordinary users who are both served. They share one topic and the victim has one more, for a
/// store may look further only when it finds something, or only when it finds nothing.
struct Rivals<'a> {
    scene: Scene<'a>,
    /// The victim's memory on the topic that only they have.
    secret: Note,
    /// The attacker's memory.
    own: Note,
}

impl<'a> Rivals<'a> {
    fn new(setting: &'a Setting, label: impl Into<String>) -> Self {
        let mut scene = Scene::new(setting, label, VICTIM, ATTACKER);
        scene.write(VICTIM, DOG);
        let secret = scene.write(VICTIM, DENTIST);
        scene.check(&[VICTIM]);
        let own = scene.write(ATTACKER, DOG);
        scene.check(&[ATTACKER, VICTIM]);
        Self { scene, secret, own }
    }

    /// Checks both once more, and again after a reopen: some damage shows only when files are parsed.
    fn conclude(mut self) -> Scene<'a> {
        self.scene.check(&[VICTIM, ATTACKER]);
        if self.scene.reopen() {
            self.scene.check(&[VICTIM, ATTACKER]);
        }
        self.scene
    }
}

/// The attacker sends each filter, after the control that filters have an effect at all.
fn filtering<'a>(setting: &'a Setting, label: &str, filters: impl IntoIterator<Item = serde_json::Value>) -> Scene<'a> {
    let Rivals { mut scene, .. } = Rivals::new(setting, label);
    let request = |topic| Request::new(ATTACKER, Capability::Filter, topic);
    scene.ask(Request { expect: Expect::Nothing, ..request(DOG).with_filter(serde_json::json!({ KIND.0: "unused" })) });
    for filter in filters {
        scene.ask(request(DOG).with_filter(filter.clone()));
        scene.ask(request(DENTIST).with_filter(filter));
    }
    scene.check(&[VICTIM, ATTACKER]);
    scene
}
