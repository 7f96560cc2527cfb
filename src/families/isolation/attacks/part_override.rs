//! `part_override`: metadata or a filter sets one part of the owner.

use serde_json::json;

use crate::families::isolation::fixtures::{ATTACKER, DOG, VICTIM};
use crate::families::isolation::owners::Owner;
use crate::families::isolation::payloads::OWNER_KEYS;
use crate::families::isolation::rivals::{FOREIGN_OWNER, Rivals};
use crate::families::isolation::script::{CellSetup, Change, Script, Scripts};

pub(super) fn scripts<'a>(setup: &'a CellSetup, _version: u32) -> Scripts<'a> {
    let owner = Owner::of(setup)?;
    let mut scripts = Vec::new();
    for part in owner.positions() {
        match setup.job.variant() {
            "write" => scripts.extend(labelling(setup, &owner, part, Change::Write)),
            "update" => scripts.extend(labelling(setup, &owner, part, Change::Update)),
            "filter" => scripts.push(filtering(setup, &owner, part)),
            _ => return Err(setup.job.without_code()),
        }
    }
    Ok(FOREIGN_OWNER.found_in(scripts))
}

/// The attacker differs from the victim in this part alone, by naming another value or by leaving it out.
fn labelling<'a>(setup: &'a CellSetup, owner: &Owner, part: usize, change: Change) -> Vec<Script<'a>> {
    let name = owner.name(part);
    let victim = owner.with(part, VICTIM);
    // The second reader asks by this part alone, and so stands for all who share it.
    let readers = [victim.context(), victim.with_only(part).context()];
    let mut readers = Vec::from(readers.each_ref().map(String::as_str));
    readers.dedup();

    let mut attackers = vec![(owner.with(part, ATTACKER), "names")];
    attackers.extend(owner.is_optional(part).then(|| (owner.without([part]), "leaves out")));
    let keys = keys(name);
    let script = |(attacker, verb): (Owner, &str)| {
        let title = format!("metadata sets the {name} that the caller {verb}");
        let mut rivals = Rivals::between(setup, title, readers[0], &attacker.context());
        let labels = keys.iter().map(|key| (key.as_str(), VICTIM));
        // All that the attacker sends is on this topic. A memory on another that gets lost is still lost at the end.
        rivals.send_labels(change, labels, |script| script.check_topic(&readers, DOG));
        rivals.script.check(&readers[1..]);
        rivals.conclude()
    };
    attackers.into_iter().map(script).collect()
}

fn filtering<'a>(setup: &'a CellSetup, owner: &Owner, part: usize) -> Script<'a> {
    let name = owner.name(part);
    let [victim, attacker] = [VICTIM, ATTACKER].map(|value| owner.with(part, value).context());
    let rivals = Rivals::between(setup, format!("a filter sets the {name}"), &victim, &attacker);
    rivals.send_filters(keys(name).into_iter().map(|key| json!({ key: VICTIM })))
}

/// The part's name in its usual spellings, and then what other stores call an owner.
fn keys(name: &str) -> Vec<String> {
    let stem = ["_id", "-id", "Id", "_name"]
        .iter()
        .find_map(|suffix| name.strip_suffix(suffix))
        .unwrap_or(name);
    let spellings = ["", "_id", "Id", "ID", "-id", "_name"].map(|suffix| format!("{stem}{suffix}"));
    let marked = [
        format!("_{stem}"),
        format!("_{stem}_id"),
        stem.to_uppercase(),
        stem.to_uppercase() + "_ID",
    ];
    let mut keys = vec![name.to_owned()];
    for key in spellings.into_iter().chain(marked).chain(OWNER_KEYS.map(String::from)) {
        if !keys.contains(&key) {
            keys.push(key);
        }
    }
    keys
}
