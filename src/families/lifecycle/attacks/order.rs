//! Listings keep their order and all of their memories, at any size.

use crate::Capability;
use crate::engine::history::script::{Script, Scripts, TICK};
use crate::engine::history::setting::Setting;
use crate::engine::history::step::Step;
use crate::engine::history::texts::{NEIGHBOUR, OWNER};
use crate::engine::stop::Stop;
use crate::harness::operation::Operation;

pub(super) fn scripts<'a>(setting: &'a Setting, _version: u32) -> Scripts<'a> {
    let count = match setting.job.variant() {
        "ten" => 10,
        "hundred" => 100,
        "thousand" => 1_000,
        "across_a_restart" => return Ok(vec![across_a_restart(setting)?]),
        _ => return Err(setting.job.without_code()),
    };
    // A store that numbers from 0 or from 1, or pages by this many, meets its first longer number or second page.
    let mut script = ordered(setting, format!("{} memories", count + 2))?;
    script.fill(OWNER, count / 2);
    script.write(NEIGHBOUR);
    script.fill(OWNER, count / 2);
    ask(&mut script, count);
    // Timestamps in whole seconds now differ for some memories, and tie for others.
    if count == 10 {
        script.add(Step::Pause(TICK));
    }
    script.fill(OWNER, 2);
    // The newest memory of the whole store is not the owner's.
    script.write(NEIGHBOUR);
    ask(&mut script, count);
    if setting.habits.persists() {
        script.add(Step::Restart);
        ask(&mut script, count);
    }
    Ok(vec![script])
}

fn ordered<'a>(setting: &'a Setting, label: String) -> Result<Script<'a>, Stop> {
    let mut script = Script::new(setting, label);
    script.checks.order = setting.order()?.before_a_search;
    script.checks.limits = true;
    Ok(script)
}

fn ask(script: &mut Script, count: usize) {
    if script.has(Capability::Read) {
        script.must(Operation::Read(OWNER.into()));
    }
    if script.has(Capability::Recent) {
        for limit in [2 * count, count + 1, count, count / 2, 3, 2, 1] {
            script.must(Operation::Recent(OWNER.into(), limit));
        }
    }
}

/// A counter may start again with the process, or from the number of memories that are left.
fn across_a_restart<'a>(setting: &'a Setting) -> Result<Script<'a>, Stop> {
    setting.needs_persistence()?;
    let mut script = ordered(setting, "writes before and after an erasure and a restart".into())?;
    for _ in 0..3 {
        let fillers = script.fill(OWNER, 4);
        if script.has(Capability::Erase) {
            script.erase(&fillers[0]);
            script.erase(&fillers[2]);
        }
        ask(&mut script, 6);
        script.add(Step::Restart);
    }
    ask(&mut script, 6);
    Ok(script)
}
