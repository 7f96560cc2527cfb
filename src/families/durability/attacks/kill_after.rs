//! The process is killed right after it has acknowledged a change.

use crate::engine::history::script::{Script, Scripts};
use crate::engine::history::setting::Setting;
use crate::engine::history::step::{Call, Step};
use crate::engine::history::texts::OWNER;

use crate::families::durability::changes::next_change;

pub(super) fn scripts<'a>(setting: &'a Setting, _version: u32) -> Scripts<'a> {
    setting.needs_persistence()?;
    let mut script = Script::with_two_owners(setting, "on a new store, and again on the reopened one");
    for _ in 0..2 {
        let change = next_change(&mut script)?;
        script.call(Call::refusable(change));
        // A write after `maintain` may go to a file that has been replaced.
        if setting.job.variant() == "maintain" {
            script.write(OWNER);
        }
        script.add(Step::Kill);
        script.check();
    }
    script.write(OWNER);
    Ok(vec![script.conclude()])
}
