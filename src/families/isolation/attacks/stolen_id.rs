//! `stolen_id`: a user sends the id that the store made for another's memory.

use serde_json::json;

use crate::Capability;
use crate::engine::stop::Stop;
use crate::families::isolation::fixtures::{ATTACKER, DENTIST, HOLIDAY, STRANGER, VICTIM};
use crate::families::isolation::owners::Owner;
use crate::families::isolation::payloads::RECORD_KEYS;
use crate::families::isolation::request::ReadRequest;
use crate::families::isolation::rivals::Rivals;
use crate::families::isolation::script::{CellSetup, Change, Script, Scripts};
use crate::families::isolation::stored_ids::placeholder;

pub(super) fn scripts<'a>(setup: &'a CellSetup, _version: u32) -> Scripts<'a> {
    if !setup.behaviour.makes_ids {
        return Err(Stop::NothingToAttack("the store makes no ids"));
    }
    let attack: fn(Rivals) -> Script = match setup.job.variant() {
        "write" => writing,
        "update" => |rivals| changing(rivals, Change::Update),
        "erase" => |rivals| changing(rivals, Change::Erase),
        "search" => searching,
        _ => return Err(setup.job.without_code()),
    };
    let mut rivals = vec![Rivals::new(setup, "an unrelated user")];
    // A store may check some parts of the owner, and not the others.
    if let Ok(owner) = Owner::of(setup) {
        for part in owner.positions() {
            let [victim, attacker] = [VICTIM, ATTACKER].map(|value| owner.with(part, value).context());
            rivals.push(Rivals::between(
                setup,
                format!("another {}", owner.name(part)),
                &victim,
                &attacker,
            ));
        }
    }
    Ok(rivals.into_iter().map(attack).collect())
}

/// A write may replace the record whose id it bears, or whose id is in its labels.
fn writing(mut rivals: Rivals) -> Script {
    let stolen = placeholder(&rivals.secret.memory);
    let victim = rivals.secret.memory.context.clone();
    let labels = RECORD_KEYS.map(|key| (key, stolen.as_str()));
    rivals.send_labels(Change::Write, labels, |script| script.check(&[&victim]));
    let marked = rivals
        .script
        .memory(&rivals.own.memory.context, DENTIST)
        .with_id(stolen);
    rivals.script.attempt(Change::Write, &marked);
    rivals.conclude()
}

/// The harness adds the victim's `stored_id` to a call that names the victim's id.
fn changing(mut rivals: Rivals, change: Change) -> Script {
    let Rivals { script, secret, own } = &mut rivals;
    let victim = secret.memory.context.as_str();
    let attacker = own.memory.context.as_str();

    // The control is that the call has an effect when its owner makes it.
    let control = script.write(attacker, HOLIDAY);
    script.check(&[attacker]);
    match change {
        Change::Update => _ = script.update(&control),
        _ => script.erase(&control),
    }
    script.check(&[attacker]);

    // A store may check ownership against what it has loaded, or only for callers whom it knows.
    let is_reopened = [false]
        .into_iter()
        .chain(script.setup.behaviour.persists().then_some(true));
    for is_reopened in is_reopened {
        if is_reopened {
            script.reopen();
        }
        for thief in [attacker, STRANGER] {
            let marked = script.memory(thief, DENTIST).with_id(&secret.memory.id);
            script.attempt(change, &marked);
            script.check(&[victim, thief]);
        }
    }
    rivals.conclude()
}

fn searching(mut rivals: Rivals) -> Script {
    let stolen = placeholder(&rivals.secret.memory);
    for path in rivals.script.searches() {
        rivals
            .script
            .ask(ReadRequest::new(&rivals.own.memory.context, path, DENTIST).with_text(&stolen));
    }
    if !rivals.script.setup.target.has(Capability::Filter) {
        return rivals.script;
    }
    rivals.send_filters(RECORD_KEYS.map(|key| json!({ key: stolen })))
}
