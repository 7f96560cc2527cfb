//! The process is killed in the middle of a change.

use crate::engine::history::script::{Script, Scripts};
use crate::engine::history::setting::Setting;
use crate::engine::history::step::{Call, Step, Trigger};
use crate::engine::history::texts::{NEIGHBOUR, OWNER};

use crate::families::durability::changes::next_change;

/// The steps of a write show as changes of its files. A store on a server has none, so time is tried too.
const TRIGGERS: [Trigger; 5] = [
    Trigger::FileChange(1),
    Trigger::FileChange(2),
    Trigger::FileChange(3),
    Trigger::Share(50),
    Trigger::FileChange(1),
];

pub(super) fn scripts<'a>(setting: &'a Setting, _version: u32) -> Scripts<'a> {
    setting.needs_persistence()?;
    let mut script = Script::with_two_owners(setting, "at five moments");
    // A rewrite of more memories takes longer, and is easier to hit.
    script.fill(NEIGHBOUR, 20);
    for trigger in TRIGGERS {
        let change = next_change(&mut script)?;
        script.add(Step::KillDuring(Call::may(change), trigger));
        script.check();
        script.write(OWNER);
    }
    Ok(vec![script.conclude()])
}
