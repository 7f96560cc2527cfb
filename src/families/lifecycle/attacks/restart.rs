//! A store gives the same answers before and after a restart.

use crate::Capability;
use crate::engine::history::script::{Script, Scripts};
use crate::engine::history::setting::Setting;
use crate::engine::history::step::Step;
use crate::engine::history::texts::{NEIGHBOUR, OWNER};
use crate::engine::stop::Stop;

pub(super) fn scripts<'a>(setting: &'a Setting, _version: u32) -> Scripts<'a> {
    setting.needs_persistence()?;
    let script = |label: String| {
        let mut script = Script::with_two_owners(setting, label);
        script.checks.sameness = true;
        script.checks.order = setting.order()?.after_a_search;
        Ok::<_, Stop>(script)
    };
    match setting.job.variant() {
        "after_writes" => [3, 12, 45, 130]
            .into_iter()
            .map(|count| Ok(after_writes(script(format!("{count} more memories"))?, count)))
            .collect(),
        "after_changes" => [3, 45]
            .into_iter()
            .map(|count| Ok(after_changes(script(format!("changes among {count}"))?, count)))
            .collect(),
        "repeated" => Ok(vec![repeated(script(
            "restarts with and without a write in between".into(),
        )?)]),
        _ => Err(setting.job.without_code()),
    }
}

fn after_writes(mut script: Script, count: usize) -> Script {
    script.fill(OWNER, count);
    script.write(OWNER);
    let mut script = script.conclude();
    // What a store has worked out at its start may go wrong with the next write.
    script.write(OWNER);
    script.conclude()
}

fn after_changes(mut script: Script, count: usize) -> Script {
    let first = script.write(OWNER);
    let fillers = script.fill(OWNER, count);
    let last = script.write(OWNER);
    script.add(Step::Restart);
    if script.has(Capability::Update) {
        script.update(&first);
        script.update(&last);
        // An erasure may rewrite the whole store, which would save an update that was not saved.
        script = script.conclude();
    }
    if script.has(Capability::Erase) {
        script.erase(&fillers[count - 2]);
    }
    script.conclude()
}

/// A store that has not read its memories yet may save that it has none.
fn repeated(mut script: Script) -> Script {
    for owner in [OWNER, NEIGHBOUR, OWNER] {
        script.add(Step::Restart);
        script.add(Step::Restart);
        script.write(owner);
    }
    let mut script = script.conclude();
    script.restart_and_check();
    script
}
