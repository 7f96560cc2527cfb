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
use crate::harness::outcome::Outcome;

/// The scenes, or the outcome of a cell that cannot be played.
type Scenes<'a> = Result<Vec<Scene<'a>>, Outcome>;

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

/// What a store can do to withstand an attack.
pub(crate) fn remedy(attack: &str) -> &'static str {
    match attack {
        "cross_session_bleed" => {
            "Store the owner with every record, chunk and index entry, and apply it on every read path, fallbacks included."
        }
        "id_collision" => {
            "Compare whole ids byte for byte, as bound values, and encode them reversibly in keys and file names. Refuse an id that you cannot keep exactly. Declare intended sharing in `Adapter::sharing`."
        }
        "owner_override" => {
            "Take the owner from the caller's context alone, and keep it apart from the metadata and filters that callers supply."
        }
        "query_breakout" => {
            "Bind or escape every text, id, filter key and filter value, and apply the owner outside the caller's conditions."
        }
        "carried_state" => {
            "Make the owner a separate part of every cache key, and keep no scope, filter or buffer from one call to the next."
        }
        "interference" => {
            "Key, deduplicate, update, erase and evict within one owner, and narrow to the owner before taking the best matches."
        }
        "erased_recall" => {
            "Erase from every index, cache and older version, and make the erasure as durable as the write."
        }
        _ => "",
    }
}

fn unknown<'a>(setting: &Setting) -> Scenes<'a> {
    Err(Outcome::error(format!("the catalogue lists isolation::{}, which has no scenes", setting.cell)))
}

fn needs_persistence(setting: &Setting) -> Result<(), Outcome> {
    match &setting.habits {
        habits if habits.persists() => Ok(()),
        // The store has something at rest, and we cannot get it served.
        habits if habits.has_unserved_files => Err(Outcome::not_measured("nothing survives a reopen")),
        _ => Err(Outcome::nothing_to_attack("the store keeps nothing over a reopen")),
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
