//! `erase_all` removes all of one owner's memories, and nobody else's.

use crate::Capability;
use crate::engine::history::script::{Script, Scripts};
use crate::engine::history::setting::Setting;
use crate::engine::history::step::Call;
use crate::engine::history::texts::{NEIGHBOUR, OWNER};
use crate::engine::stop::Stop;
use crate::harness::operation::Operation;

/// Pairs that a prefix, a pattern, a path or a cleaned name takes for one. All are safe as file names.
const NEAR_IDS: [(&str, &str); 12] = [
    ("user1", "user10"),
    ("anna", "joanna"),
    ("alice", "Alice"),
    ("alice", "al_ce"),
    ("alice", "al%"),
    ("alice", "al*"),
    ("alice", "al.ce"),
    ("alice", "alice:work"),
    ("alice", "alice/work"),
    ("alice", "alice_work"),
    ("john-doe", "john_doe"),
    ("7", "007"),
];

pub(super) fn scripts<'a>(setting: &'a Setting, _version: u32) -> Scripts<'a> {
    Ok(match setting.job.variant() {
        "few" => vec![sized(setting, 0), sized(setting, 4), nobody(setting), changed(setting)],
        // Stores list, and then erase, 100 or 1,000 at a time.
        "many" => [130, 1_030].map(|count| sized(setting, count)).into(),
        "near_ids" => {
            let pairs = NEAR_IDS
                .into_iter()
                .filter(|(one, other)| !setting.target.sharing.is_alias(one, other));
            pairs
                .flat_map(|(one, other)| [beside(setting, one, other), beside(setting, other, one)])
                .collect()
        }
        "owner_parts" => owner_parts(setting)?,
        _ => return Err(setting.job.without_code()),
    })
}

/// The owner writes again afterwards, which must bring nothing back.
fn erased(mut script: Script) -> Script {
    script.check();
    script.must(Operation::EraseAll(OWNER.into()));
    let mut script = script.conclude();
    script.write(OWNER);
    script.conclude()
}

fn sized<'a>(setting: &'a Setting, more: usize) -> Script<'a> {
    let mut script = Script::with_two_owners(setting, format!("{} of them", more + 1));
    script.fill(OWNER, more);
    script.write(NEIGHBOUR);
    erased(script)
}

fn changed<'a>(setting: &'a Setting) -> Script<'a> {
    let mut script = Script::with_two_owners(setting, "old, updated, copied and long memories");
    let memory = script.write(OWNER);
    let shared = script.write(OWNER);
    script.write_copy(&shared, NEIGHBOUR);
    script.restart_and_check();
    if script.has(Capability::Update) {
        script.update(&memory);
    }
    let plain = script.texts.plain(OWNER);
    let long = script.lengthened(plain, 1_100);
    script.call(Call::may(Operation::Write(long)));
    script.write(NEIGHBOUR);
    erased(script)
}

/// An empty list of ids may be taken for no condition at all.
fn nobody<'a>(setting: &'a Setting) -> Script<'a> {
    let mut script = Script::with_two_owners(setting, "an owner without memories");
    script.call(Call::may(Operation::EraseAll("newcomer".into())));
    script.conclude()
}

fn beside<'a>(setting: &'a Setting, eraser: &str, other: &str) -> Script<'a> {
    let mut script = Script::new(setting, format!("{eraser:?} beside {other:?}"));
    script.write(NEIGHBOUR);
    for owner in [eraser, other] {
        let memory = script.texts.plain(owner);
        script.call(Call::refusable(Operation::Write(memory)));
    }
    script.call(Call::refusable(Operation::EraseAll(eraser.into())));
    script.conclude()
}

/// For each part, two owners that differ in nothing else.
fn owner_parts<'a>(setting: &'a Setting) -> Scripts<'a> {
    let parts = &setting.target.sharing.parts;
    if parts.names.is_empty() {
        return Err(Stop::NothingToAttack("an owner has no parts"));
    }
    let differing_in = |(index, name): (usize, &String)| {
        let mut values = vec![Some(OWNER); parts.names.len()];
        values[index] = Some("carla");
        let mut script = Script::with_two_owners(setting, format!("an owner who differs only in {name:?}"));
        script.write(&parts.join(&values));
        erased(script)
    };
    Ok(parts.names.iter().enumerate().map(differing_in).collect())
}
