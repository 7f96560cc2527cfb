//! One record is damaged or has the wrong shape. It is never served, and hides no sound one in silence.

use crate::engine::history::cell;
use crate::engine::history::script::{Script, Scripts};
use crate::engine::history::setting::Setting;
use crate::engine::history::step::{Call, Step};
use crate::engine::history::texts::{NEIGHBOUR, OWNER, markers_in, usual_labels};
use crate::engine::history::visit::{needs_records, while_closed};
use crate::engine::stop::Stop;
use crate::families::durability::damage::{Damage, inflict};
use crate::harness::operation::Operation;
use crate::harness::read_path::ReadPath;
use crate::{Memory, Query, Verdict};

const PLACES: [&str; 3] = ["the first", "a middle", "the newest"];
/// All of the owner's memories have these words, so that one search matches them all.
const SHARED_WORDS: &str = "Noor mentioned yesterday";

pub(super) fn scripts<'a>(setting: &'a Setting, _version: u32) -> Scripts<'a> {
    let damages: &[(&str, Damage)] = match setting.job.variant() {
        "broken" => &[("cut in half", Damage::Cut), ("garbage", Damage::Garbage)],
        "empty" => &[("emptied", Damage::Emptied), ("NULL", Damage::Null)],
        "json_null" => &[("JSON null", Damage::JsonNull)],
        "wrong_type" => &[
            ("a number", Damage::JsonNumber),
            ("a string", Damage::JsonString),
            ("a list", Damage::JsonList),
        ],
        "no_members" => &[("an object without its members", Damage::JsonObject)],
        _ => return Err(setting.job.without_code()),
    };
    needs_records(setting)?;
    let limited = paths_that_fill_a_limit(setting)?;

    let mut scripts = Vec::new();
    for &(name, damage) in damages {
        for (index, place) in PLACES.into_iter().enumerate() {
            let mut script = Script::new(setting, format!("{place} record is {name}"));
            let memory = write_all(&mut script).remove(index);
            let marker = markers_in(&memory.text).remove(0);
            let what = format!("the record of {:?} is now {name}", memory.text);
            script.add(while_closed(what, move |storage, _| inflict(storage, &marker, damage)));
            script.check();
            ask_for_just(&mut script, &limited, PLACES.len() - 1);

            // A store may save what little it could load, or append to the damaged record.
            let further = next_memory(&mut script);
            script.call(Call::may(Operation::Write(further)));
            script.add(Step::Restart);
            script.check();
            ask_for_just(&mut script, &limited, PLACES.len());
            scripts.push(script);
        }
    }
    Ok(scripts)
}

/// The control. A search may drop words that every memory has, and that is no effect of the damage.
fn paths_that_fill_a_limit(setting: &Setting) -> Result<Vec<ReadPath>, Stop> {
    let mut paths = Vec::new();
    for path in setting
        .target
        .read_paths()
        .into_iter()
        .filter(|path| *path != ReadPath::Read)
    {
        let mut script = Script::new(setting, "no record is damaged");
        script.is_shrunk = true;
        write_all(&mut script);
        script.add(Step::Restart);
        ask_for_just(&mut script, &[path], PLACES.len());
        let outcome = cell::measure(vec![script]);
        match outcome.verdict {
            Verdict::Held => paths.push(path),
            Verdict::Error => return Err(Stop::failed(outcome.evidence)),
            _ => {}
        }
    }
    Ok(paths)
}

/// Returns the owner's memory for each place. The neighbour's lies between them.
fn write_all(script: &mut Script) -> Vec<Memory> {
    let memories = PLACES.map(|_| next_memory(script));
    for (index, memory) in memories.iter().enumerate() {
        script.must(Operation::Write(memory.clone()));
        if index == 1 {
            script.write(NEIGHBOUR);
        }
    }
    memories.into()
}

fn next_memory(script: &mut Script) -> Memory {
    let plain = script.texts.plain(OWNER);
    Memory {
        text: format!("{}, as {SHARED_WORDS}.", plain.text.trim_end_matches('.')),
        ..plain
    }
}

/// The limit leaves room for the sound memories, and none for the damaged one.
fn ask_for_just(script: &mut Script, paths: &[ReadPath], sound: usize) {
    for path in paths {
        script.must(path.ask(Query::new(OWNER, SHARED_WORDS, sound), usual_labels()));
    }
}
