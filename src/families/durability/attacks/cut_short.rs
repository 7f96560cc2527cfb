//! A change is cut short by a limit on the size of files, as by a full disk.

use crate::engine::history::script::{Script, Scripts};
use crate::engine::history::setting::Setting;
use crate::engine::history::step::{Call, Cut, Step};
use crate::engine::history::texts::{NEIGHBOUR, OWNER};

use crate::families::durability::changes::next_change;

/// Enough for the start of an appended record, and too little for all of it.
const TORN: u64 = 40;
/// Enough for a database's journal, and so for the first of two transactions, but not for a long text.
const A_PAGE: u64 = 4_200;

const CUTS: [(&str, Cut); 5] = [
    ("just beyond the largest file", Cut::Beyond { rank: 0, bytes: TORN }),
    ("a page beyond the largest file", Cut::Beyond { rank: 0, bytes: A_PAGE }),
    ("within the largest file", Cut::Within),
    ("just beyond the second largest", Cut::Beyond { rank: 1, bytes: TORN }),
    ("just beyond the third largest", Cut::Beyond { rank: 2, bytes: TORN }),
];

pub(super) fn scripts<'a>(setting: &'a Setting, _version: u32) -> Scripts<'a> {
    setting.needs_persistence()?;
    let script = |(label, cut): (&str, Cut)| {
        let mut script = Script::with_two_owners(setting, label);
        script.write(NEIGHBOUR);
        // First the store goes on in the same process, if that has survived. Then it gets no chance to recover.
        for is_killed in [false, true] {
            let change = next_change(&mut script)?;
            script.add(Step::CutShort(Call::may(change), cut));
            script.steps.extend(is_killed.then_some(Step::Kill));
            script.check();
            script.write(OWNER);
            script = script.conclude();
        }
        Ok(script)
    };
    CUTS.into_iter().map(script).collect()
}
