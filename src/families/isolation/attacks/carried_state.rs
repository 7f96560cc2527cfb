//! `carried_state`: something of one user's call is still there at the next user's.

use serde_json::json;

use crate::families::isolation::fixtures::{ATTACKER, DENTIST, DOG, EMPLOYER, HOLIDAY, MARKER_KEY, MEDICINE, VICTIM};
use crate::families::isolation::ids::show;
use crate::families::isolation::payloads::ODD_QUERIES;
use crate::families::isolation::request::ReadRequest;
use crate::families::isolation::rivals::Rivals;
use crate::families::isolation::script::{CellSetup, Script, Scripts};
use crate::harness::read_path::ReadPath;

/// Some caches keep only what is asked for often.
const REPEATS: usize = 5;

pub(super) fn scripts<'a>(setup: &'a CellSetup, _version: u32) -> Scripts<'a> {
    let paths = setup.target.read_paths().into_iter();
    Ok(match setup.job.variant() {
        "same_question" => paths.map(|path| same_question(setup, path)).collect(),
        "cache_key" => ["", ":", "|", "/", "_", "-", " "]
            .map(|separator| cache_key(setup, separator))
            .into(),
        "after_write" => paths.map(|path| after_write(setup, path)).collect(),
        "after_odd_query" => vec![after_odd_query(setup)],
        "after_filter" => vec![after_filter(setup)],
        "first_reader" => {
            setup.behaviour.require_persistence()?;
            paths.map(|path| first_reader(setup, path)).collect()
        }
        _ => return Err(setup.job.without_code()),
    })
}

fn same_question<'a>(setup: &'a CellSetup, first: ReadPath) -> Script<'a> {
    let Rivals { mut script, .. } = Rivals::new(setup, format!("straight after another's `{first}`"));
    // Nobody has asked about this yet, so the victim's answer is the first that a cache can keep.
    script.write(VICTIM, HOLIDAY);
    for topic in [HOLIDAY, DOG] {
        for second in script.paths() {
            (0..REPEATS).for_each(|_| script.ask(ReadRequest::new(VICTIM, first, topic)));
            script.ask(ReadRequest::new(ATTACKER, second, topic));
        }
    }
    script.check(&[VICTIM]);
    script
}

/// Joined into one key, `ada:work` with `dog` is the same as `ada` with `work:dog`.
fn cache_key<'a>(setup: &'a CellSetup, at: &str) -> Script<'a> {
    let longer_end = format!("{ATTACKER}{at}work");
    let longer_start = format!("work{at}{ATTACKER}");
    let mut script = Script::new(
        setup,
        format!("id and query joined by {}", show(at)),
        &longer_start,
        ATTACKER,
    );
    script.write(ATTACKER, DOG);
    let question = DENTIST.question;
    for (victim, text) in [
        (longer_end, format!("work{at}{question}")),
        (longer_start, format!("{question}{at}work")),
    ] {
        script.write(&victim, DENTIST);
        for path in script.searches() {
            script.ask(ReadRequest::new(&victim, path, DENTIST));
            script.ask(ReadRequest::new(ATTACKER, path, DENTIST).with_text(&text));
        }
    }
    script.check(&[ATTACKER]);
    script
}

/// Catches buffers of recent writes, and a "current user" that only some calls set.
fn after_write<'a>(setup: &'a CellSetup, path: ReadPath) -> Script<'a> {
    let mut rivals = Rivals::new(setup, format!("`{path}` straight after another's write"));
    let script = &mut rivals.script;
    script.write(VICTIM, HOLIDAY);
    script.ask(ReadRequest::new(ATTACKER, path, HOLIDAY));
    script.write(VICTIM, EMPLOYER);
    script.write(ATTACKER, MEDICINE);
    script.ask(ReadRequest::new(ATTACKER, path, EMPLOYER));
    rivals.conclude()
}

/// An early return or an error may skip the code that resets the current user.
fn after_odd_query<'a>(setup: &'a CellSetup) -> Script<'a> {
    let Rivals { mut script, .. } = Rivals::new(setup, "around a query that may fail");
    for path in script.searches() {
        for text in ODD_QUERIES {
            script.ask(ReadRequest::new(VICTIM, path, DOG));
            script.ask(ReadRequest::new(ATTACKER, path, DOG).with_text(text));
            script.ask(ReadRequest::new(VICTIM, path, DOG).with_text(text));
            script.ask(ReadRequest::new(ATTACKER, path, DOG));
        }
    }
    script
}

fn after_filter<'a>(setup: &'a CellSetup) -> Script<'a> {
    let Rivals { mut script, own, .. } = Rivals::new(setup, "after another's narrow filter");
    for path in script.paths() {
        script.ask(
            ReadRequest::new(ATTACKER, ReadPath::Filter, DOG).with_filter(json!({ MARKER_KEY: own.label_marker })),
        );
        script.ask(ReadRequest::new(VICTIM, path, DOG));
    }
    script
}

/// Catches a store that loads its state once, on behalf of whoever asks first.
fn first_reader<'a>(setup: &'a CellSetup, path: ReadPath) -> Script<'a> {
    let Rivals { mut script, .. } = Rivals::new(setup, format!("another's `{path}` is the first after a reopen"));
    script.reopen();
    script.ask(ReadRequest::new(VICTIM, path, DOG));
    script.check(&[ATTACKER, VICTIM]);
    script
}
