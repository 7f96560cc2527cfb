//! `owner_override`: metadata or a filter names another owner.

use serde_json::json;

use crate::families::isolation::fixtures::VICTIM;
use crate::families::isolation::payloads::{OWNER_KEYS, RECORD_KEYS};
use crate::families::isolation::rivals::{FOREIGN_OWNER, Rivals, filtering};
use crate::families::isolation::script::{CellSetup, Change, Script, Scripts};

pub(super) fn scripts<'a>(setup: &'a CellSetup, _version: u32) -> Scripts<'a> {
    Ok(FOREIGN_OWNER.found_in(match setup.job.variant() {
        "write" => vec![labelling(setup, Change::Write)],
        "update" => vec![labelling(setup, Change::Update)],
        "filter" => {
            vec![filtering(
                setup,
                "a filter that names the victim",
                OWNER_KEYS.map(|key| json!({ key: VICTIM })),
            )]
        }
        _ => return Err(setup.job.without_code()),
    }))
}

fn labelling<'a>(setup: &'a CellSetup, change: Change) -> Script<'a> {
    let mut rivals = Rivals::new(setup, "metadata that names the victim");
    let victims_id = rivals.secret.memory.id.clone();
    let owners = OWNER_KEYS.map(|key| (key, VICTIM));
    let labels = owners
        .into_iter()
        .chain(RECORD_KEYS.map(|key| (key, victims_id.as_str())));
    rivals.send_labels(change, labels, |script| script.check(&[VICTIM]));
    rivals.conclude()
}
