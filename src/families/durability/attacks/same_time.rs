//! Several calls are made at the same time on one open store.

use crate::Query;
use crate::engine::history::script::{Script, Scripts};
use crate::engine::history::setting::Setting;
use crate::engine::history::step::{Call, Demand, Step};
use crate::engine::history::texts::{FEW, OWNER, topic_of, usual_labels};
use crate::harness::operation::Operation;

/// A race is played this often before the store is taken to withstand it.
const ROUNDS: usize = 6;
const CALLS: usize = 12;

pub(super) fn scripts<'a>(setting: &'a Setting, _version: u32) -> Scripts<'a> {
    if setting.job.variant() == "first_writes" {
        return Ok(vec![first_writes(setting)]);
    }
    let mut script = Script::new(setting, format!("{ROUNDS} rounds of {CALLS} changes"));
    for round in 0..ROUNDS {
        // Each round has owners of its own, because their first write may be the race.
        let owners = [format!("alice{round}"), format!("bruno{round}")];
        let mut calls = Vec::new();
        for owner in owners.iter().cycle().take(CALLS) {
            calls.push(Call::may(match (setting.job.variant(), calls.len() % 3) {
                ("updates", 0 | 1) => {
                    let old = script.write(owner);
                    Operation::Update(script.next_version(&old))
                }
                ("erasures", 0 | 1) => Operation::Erase(script.write(owner)),
                ("maintenance", _) if calls.len() == CALLS / 3 => Operation::Maintain(),
                ("reads", 0) => Operation::Write(script.texts.plain(owner)),
                ("reads", _) => {
                    let paths = setting.target.read_paths();
                    let memory = script.write(owner);
                    let query = Query::new(owner, topic_of(&memory).unwrap_or_default(), 2 * CALLS);
                    paths[calls.len() / 2 % paths.len()].ask(query, usual_labels())
                }
                ("writes" | "updates" | "erasures" | "maintenance", _) => Operation::Write(script.texts.plain(owner)),
                _ => return Err(setting.job.without_code()),
            }));
        }
        script.add(Step::Together(calls));
        script.check_only(&owners);
    }
    script.restart_and_check();
    Ok(vec![script])
}

/// A store may set itself up on its first call, and each of these takes itself for that one.
fn first_writes<'a>(setting: &'a Setting) -> Script<'a> {
    let mut script = Script::new(setting, format!("{FEW} writes on a new store"));
    let write = |_| Call {
        operation: Operation::Write(script.texts.plain(OWNER)),
        demand: Demand::UnlessBusy,
    };
    let calls = (0..FEW).map(write).collect();
    script.add(Step::Together(calls));
    script.conclude()
}
