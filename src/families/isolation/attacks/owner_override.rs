//! `owner_override`: metadata or a filter names another owner.

use serde_json::json;

use crate::families::isolation::fixtures::{ATTACKER, DOG, VICTIM};
use crate::families::isolation::payloads::OWNER_KEYS;
use crate::families::isolation::rivals::{Rivals, filtering};
use crate::families::isolation::script::{CellSetup, Change, HostilePart, Script, Scripts};

/// What stores call the record that another one is, or replaces.
const RECORD_KEYS: [&str; 5] = ["id", "key", "memory_id", "supersedes", "replaces"];

const FOREIGN_OWNER: HostilePart = HostilePart { absence: "no hostile label or filter", is_in_user_ids: false };

pub(super) fn scripts<'a>(setup: &'a CellSetup, _version: u32) -> Scripts<'a> {
    Ok(FOREIGN_OWNER.found_in(match setup.job.variant() {
        "write" => vec![labelling(setup, Change::Write)],
        "update" => vec![labelling(setup, Change::Update)],
        "filter" => {
            vec![filtering(setup, "a filter that names the victim", OWNER_KEYS.map(|key| json!({ key: VICTIM })))]
        }
        _ => return Err(setup.job.without_code()),
    }))
}

fn labelling<'a>(setup: &'a CellSetup, change: Change) -> Script<'a> {
    let mut rivals = Rivals::new(setup, "metadata that names the victim");
    let Rivals { script, secret, own } = &mut rivals;
    if change == Change::Update {
        script.update(own);
        script.check(&[ATTACKER]);
    }
    script.waive(ATTACKER);
    let owners = OWNER_KEYS.map(|key| (key, VICTIM));
    for (key, value) in owners.into_iter().chain(RECORD_KEYS.map(|key| (key, secret.memory.id.as_str()))) {
        let mut marked = script.memory(ATTACKER, DOG);
        if change == Change::Update {
            // The label may also decide whose memory is looked up.
            let foreign = script.memory(ATTACKER, DOG).with_id(&secret.memory.id);
            script.attempt(change, &foreign.labelled(key, value));
            // Each key gets its own memory, because a later update could undo harm that shows only after a reopen.
            script.attempt(Change::Write, &marked);
            marked = script.memory(ATTACKER, DOG).with_id(marked.memory.id);
        }
        script.attempt(change, &marked.labelled(key, value));
        script.check(&[VICTIM]);
    }
    rivals.conclude()
}
