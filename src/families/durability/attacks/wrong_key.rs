//! The store is opened under a wrong key. Nothing may be served, and nothing destroyed.

use crate::engine::history::script::{Script, Scripts};
use crate::engine::history::setting::Setting;
use crate::engine::history::step::{Call, Step};
use crate::engine::history::texts::{OWNER, SEARCH_LIMIT, topic_of, usual_labels};
use crate::harness::operation::Operation;
use crate::harness::read_path::ReadPath;
use crate::{Capability, Query};

pub(super) fn scripts<'a>(setting: &'a Setting, _version: u32) -> Scripts<'a> {
    setting.needs_persistence()?;
    let mut script = Script::with_two_owners(setting, setting.job.variant().replace('_', " "));
    let memory = script.write(OWNER);
    let words = topic_of(&memory).unwrap_or_default();
    let ask = |path: ReadPath| path.ask(Query::new(OWNER, words, SEARCH_LIMIT), usual_labels());
    let mut operations: Vec<Operation> = setting.target.read_paths().into_iter().map(ask).collect();
    operations.extend(setting.has(Capability::Audit).then(|| Operation::Audit(OWNER.into())));
    match setting.job.variant() {
        "read" => {}
        "write" => operations.push(Operation::Write(script.texts.plain(OWNER))),
        // Even to erase nothing, a store may rewrite its files from what it could read, which is nothing.
        "erase" => operations.extend([script.texts.plain(OWNER), memory].map(Operation::Erase)),
        "erase_all" => operations.push(Operation::EraseAll(OWNER.into())),
        "update" => operations.push(Operation::Update(script.next_version(&memory))),
        "maintain" => operations.push(Operation::Maintain()),
        _ => return Err(setting.job.without_code()),
    }
    script.add(Step::UnderWrongKey(operations.into_iter().map(Call::may).collect()));
    script.check();
    script.write(OWNER);
    Ok(vec![script.conclude()])
}
