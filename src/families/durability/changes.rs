//! The changes that a kill or a limit interrupts.

use crate::engine::history::script::Script;
use crate::engine::history::texts::OWNER;
use crate::engine::stop::Stop;
use crate::harness::operation::Operation;

/// Long enough to take more than one page or one buffer.
const LONG_TEXT: usize = 9_000;

/// A change of the kind that the cell's variant names. What it needs to act on is written first.
pub(super) fn next_change(script: &mut Script) -> Result<Operation, Stop> {
    let job = script.setting.job;
    Ok(match job.variant() {
        "write" => Operation::Write(script.texts.plain(OWNER)),
        "long_write" => {
            let plain = script.texts.plain(OWNER);
            Operation::Write(script.lengthened(plain, LONG_TEXT))
        }
        "update" => {
            let old = script.write(OWNER);
            script.write(OWNER);
            let plain = script.next_version(&old);
            Operation::Update(script.lengthened(plain, LONG_TEXT))
        }
        "erase" => Operation::Erase(script.write(OWNER)),
        "erase_all" => {
            script.write(OWNER);
            Operation::EraseAll(OWNER.into())
        }
        "maintain" => {
            script.write(OWNER);
            Operation::Maintain()
        }
        _ => return Err(job.without_code()),
    })
}
