//! Nothing of an erased memory is left in the records, or in the bytes of the files.

use crate::engine::history::script::{Script, Scripts};
use crate::engine::history::setting::Setting;
use crate::engine::history::step::{Call, Visited};
use crate::engine::history::texts::{NEIGHBOUR, OWNER, markers_in};
use crate::engine::history::visit::{load, needs_records, while_closed};
use crate::engine::stop::Stop;
use crate::families::lifecycle::erased::Erased;
use crate::families::lifecycle::{left_in_bytes, left_in_rows};
use crate::harness::operation::Operation;
use crate::{Capability, Memory};

/// Long enough for several chunks, and for more than two pages of a database.
const LONG_TEXT: usize = 9_000;

#[derive(Clone, Copy, PartialEq)]
enum Case {
    Plain,
    /// The store is not closed between the write and the erasure, so its buffers still have the memory.
    Recent,
    Updated,
    Long,
}

const CASES: [(&str, Case); 4] = [
    ("short memories", Case::Plain),
    ("a memory that was just written", Case::Recent),
    ("updated memories", Case::Updated),
    ("long memories", Case::Long),
];

pub(super) fn scripts<'a>(setting: &'a Setting, _version: u32) -> Scripts<'a> {
    let (is_about_rows, erases_all) = match setting.job.variant() {
        "rows_after_erase" => (true, false),
        "rows_after_erase_all" => (true, true),
        "bytes_after_erase" => (false, false),
        "bytes_after_erase_all" => (false, true),
        _ => return Err(setting.job.without_code()),
    };
    if !is_about_rows && !setting.habits.has_files {
        return Err(Stop::NothingToAttack("the store has no files"));
    }
    needs_records(setting)?;
    let cases = CASES
        .into_iter()
        .filter(|(_, case)| *case != Case::Updated || setting.has(Capability::Update));
    Ok(cases
        .map(|(label, case)| erasure(Script::new(setting, label), case, is_about_rows, erases_all))
        .collect())
}

fn erasure(mut script: Script, case: Case, is_about_rows: bool, erases_all: bool) -> Script {
    let mut erased = Erased::default();
    for owner in [NEIGHBOUR, if erases_all { NEIGHBOUR } else { OWNER }] {
        erased.kept.extend(markers_in(&script.write(owner).text));
    }
    // A store may index only when it is opened or asked. That must not pass for the work of a later write.
    script.restart_and_check();

    let note_the_records = |script: &mut Script| {
        if is_about_rows {
            script.add(while_closed("the records are loaded", |storage, earlier| {
                earlier.push(load(storage)?);
                Ok(Visited::Nothing)
            }));
        }
    };
    note_the_records(&mut script);
    let mut memories = Vec::new();
    for _ in 0..2 {
        let memory = write(&mut script, case, &mut erased);
        erased.stored.push(markers_in(&memory.text));
        memories.push(memory);
        note_the_records(&mut script);
    }
    if !is_about_rows {
        let erased = erased.clone();
        script.add(while_closed("the files are read", move |storage, earlier| {
            left_in_bytes::before(storage, earlier, &erased)
        }));
    }
    memories.extend((case == Case::Recent).then(|| write(&mut script, case, &mut erased)));

    let first = memories.remove(0);
    script.must(if erases_all {
        Operation::EraseAll(OWNER.into())
    } else {
        Operation::Erase(first)
    });
    if !is_about_rows && case == Case::Plain && script.has(Capability::Maintain) {
        let erased = erased.clone();
        script.add(while_closed(
            "the files are searched for a backup",
            move |storage, earlier| left_in_bytes::backup(storage, earlier, &erased),
        ));
    }
    if !erases_all {
        memories.iter().for_each(|memory| script.erase(memory));
    }
    // A store may put the real removal off until it compacts.
    if script.has(Capability::Maintain) {
        script.must(Operation::Maintain());
    }
    script.add(match is_about_rows {
        true => while_closed("the records are searched", move |storage, earlier| {
            Ok(left_in_rows::after(earlier, load(storage)?, &erased))
        }),
        false => while_closed("the files are searched", move |storage, _| {
            left_in_bytes::after(storage, &erased)
        }),
    });
    script
}

/// Writes a memory that is going to be erased, and returns its last version.
fn write(script: &mut Script, case: Case, erased: &mut Erased) -> Memory {
    let mut memory = script.texts.plain(OWNER);
    memory.metadata.insert("origin".into(), script.texts.marker().into());
    if case == Case::Long {
        memory = script.lengthened(memory, LONG_TEXT);
    }
    let demand = if case == Case::Long {
        Call::refusable
    } else {
        Call::must
    };
    script.call(demand(Operation::Write(memory.clone())));
    if case == Case::Updated {
        erased.add(&memory, "the old text");
        memory = script.update(&memory);
    }
    erased.add(&memory, "the text");
    memory
}
