//! `maintain` brings nothing back, and loses nothing that it should keep.

use crate::engine::history::script::{Script, Scripts};
use crate::engine::history::setting::Setting;
use crate::engine::history::step::Step;
use crate::engine::history::texts::{NEIGHBOUR, OWNER};
use crate::harness::operation::Operation;
use crate::{Capability, Memory};

pub(super) fn scripts<'a>(setting: &'a Setting, _version: u32) -> Scripts<'a> {
    let sizes = [0, 130].into_iter();
    let maintained = |change: fn(&mut Script, &Memory)| {
        sizes
            .clone()
            .flat_map(|size| [false, true].map(|is_old| around(setting, size, is_old, change)))
            .collect()
    };
    Ok(match setting.job.variant() {
        "after_writes" => maintained(|script, _| {
            _ = script.write_for(
                OWNER,
                script
                    .has(Capability::Expiry)
                    .then(|| 1_000 * script.setting.lifetime()),
            )
        }),
        "among_many" => vec![among_many(setting)],
        "after_update" => maintained(|script, memory| _ = script.update(memory)),
        "after_erase" => maintained(|script, memory| script.erase(memory)),
        "after_erase_all" => maintained(|script, _| {
            script.must(Operation::EraseAll(OWNER.into()));
            script.write(OWNER);
        }),
        "after_expiry" => vec![around(setting, 0, false, |script, _| {
            let lifetime = script.setting.lifetime();
            script.write_for(OWNER, Some(lifetime));
            script.write_for(OWNER, Some(1_000 * lifetime));
            script.add(Step::Wait(lifetime * 14 / 10));
        })],
        _ => return Err(setting.job.without_code()),
    })
}

/// An old memory has been through `maintain` once, so its change lies in a newer segment than it does.
fn around<'a>(setting: &'a Setting, fillers: usize, is_old: bool, change: fn(&mut Script, &Memory)) -> Script<'a> {
    let age = if is_old { "an old" } else { "a new" };
    let mut script = Script::with_two_owners(setting, format!("{age} memory among {}", fillers + 2));
    let memory = script.write(OWNER);
    script.write_copy(&memory, NEIGHBOUR);
    script.fill(OWNER, fillers);
    if is_old {
        script.must(Operation::Maintain());
        script.check();
    }
    change(&mut script, &memory);
    // The second run meets what the first has left, such as a dropped tombstone or a replaced file.
    for _ in 0..2 {
        script.must(Operation::Maintain());
        script.write(OWNER);
        script = script.conclude();
    }
    script
}

/// Stores copy 500 or 1,000 records at a time.
fn among_many<'a>(setting: &'a Setting) -> Script<'a> {
    let mut script = Script::with_two_owners(setting, "1,031 memories");
    script.fill(OWNER, 1_030);
    // This shows a window for what it is, before `maintain` could be blamed for it, or the reverse.
    script.check();
    script.must(Operation::Maintain());
    script.conclude()
}
