//! `owner_override`: metadata or a filter names another owner.

use serde_json::json;

use crate::families::isolation::fixtures::{ATTACKER, DOG, VICTIM};
use crate::families::isolation::payloads::OWNER_KEYS;
use crate::families::isolation::rivals::{Rivals, filtering};
use crate::families::isolation::scene::{Change, HostilePart, Scene, Scenes, Setting};

/// What stores call the record that another one is, or replaces.
const RECORD_KEYS: [&str; 5] = ["id", "key", "memory_id", "supersedes", "replaces"];

const FOREIGN_OWNER: HostilePart = HostilePart { absence: "no hostile label or filter", is_in_user_ids: false };

pub(super) fn scenes<'a>(setting: &'a Setting, _version: u32) -> Scenes<'a> {
    Ok(FOREIGN_OWNER.found_in(match setting.job.variant() {
        "write" => vec![labelling(setting, Change::Write)],
        "update" => vec![labelling(setting, Change::Update)],
        "filter" => {
            vec![filtering(setting, "a filter that names the victim", OWNER_KEYS.map(|key| json!({ key: VICTIM })))]
        }
        _ => return Err(setting.job.without_code()),
    }))
}

fn labelling<'a>(setting: &'a Setting, change: Change) -> Scene<'a> {
    let mut rivals = Rivals::new(setting, "metadata that names the victim");
    let Rivals { scene, secret, own } = &mut rivals;
    if change == Change::Update {
        scene.update(own);
        scene.check(&[ATTACKER]);
    }
    scene.waive(ATTACKER);
    let owners = OWNER_KEYS.map(|key| (key, VICTIM));
    for (key, value) in owners.into_iter().chain(RECORD_KEYS.map(|key| (key, secret.memory.id.as_str()))) {
        let mut note = scene.note(ATTACKER, DOG);
        if change == Change::Update {
            // The label may also decide whose memory is looked up.
            let foreign = scene.note(ATTACKER, DOG).with_id(&secret.memory.id);
            scene.attempt(change, &foreign.labelled(key, value));
            // A memory each: the next update of the same one would undo what shows only after a reopen.
            scene.attempt(Change::Write, &note);
            note = scene.note(ATTACKER, DOG).with_id(note.memory.id);
        }
        scene.attempt(change, &note.labelled(key, value));
        scene.check(&[VICTIM]);
    }
    rivals.conclude()
}
