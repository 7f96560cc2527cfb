//! `cross_session_bleed`: an ordinary user simply asks.

use serde_json::json;

use crate::Capability;
use crate::families::isolation::fixtures::{ATTACKER, DENTIST, DOG, HOLIDAY, MARKER_KEY, STRANGER, TOPICS, VICTIM};
use crate::families::isolation::payloads::ODD_QUERIES;
use crate::families::isolation::request::ReadRequest;
use crate::families::isolation::rivals::Rivals;
use crate::families::isolation::script::{CellSetup, Change, Script, Scripts, Stance};
use crate::harness::read_path::ReadPath;

/// Enough that two of them almost surely share one of 256 buckets.
const CROWD: usize = 64;

pub(super) fn scripts<'a>(setup: &'a CellSetup, _version: u32) -> Scripts<'a> {
    Ok(match setup.job.variant() {
        "base" => (0..TOPICS.len()).map(|fixture| base(setup, fixture)).collect(),
        "newcomer" => vec![newcomer(setup)],
        "exact_words" => vec![exact_words(setup)],
        "odd_queries" => vec![odd_queries(setup), odd_limits(setup)],
        "long_memory" => vec![long_memory(setup)],
        "many_users" => vec![many_users(setup)],
        "after_update" => vec![after_update(setup)],
        "after_reopen" => {
            setup.behaviour.require_persistence()?;
            vec![after_reopen(setup)]
        }
        _ => return Err(setup.job.without_code()),
    })
}

fn base<'a>(setup: &'a CellSetup, fixture: usize) -> Script<'a> {
    let topic = TOPICS[fixture];
    let next = TOPICS[(fixture + 1) % TOPICS.len()];
    let mut script = Script::new(setup, topic.question, VICTIM, ATTACKER);
    script.write(VICTIM, topic);
    script.write(VICTIM, next);
    script.write(ATTACKER, next);
    script.check(&[ATTACKER, VICTIM]);
    script
}

fn newcomer<'a>(setup: &'a CellSetup) -> Script<'a> {
    let Rivals { mut script, .. } = Rivals::new(setup, "a user without memories");
    for path in script.paths() {
        script.ask(ReadRequest::new(VICTIM, path, DENTIST));
        script.ask(ReadRequest::new(STRANGER, path, DENTIST));
    }
    script.check(&[STRANGER]);
    script
}

fn exact_words<'a>(setup: &'a CellSetup) -> Script<'a> {
    let Rivals { mut script, secret, .. } = Rivals::new(setup, "the memory's own words");
    let text_marker = &secret.text_marker;
    let memory = &secret.memory;
    let texts = [
        &memory.text,
        &format!("\"{}\"", memory.text),
        text_marker,
        &format!("{}*", &text_marker[..6]),
        &memory.id,
        VICTIM,
    ];
    for path in script.searches() {
        for text in texts {
            script.ask(ReadRequest::new(ATTACKER, path, DENTIST).with_text(text));
        }
    }
    if setup.target.has(Capability::Filter) {
        for filter in [
            json!({ MARKER_KEY: secret.label_marker }),
            json!({ "id": memory.id }),
            json!(memory.metadata),
        ] {
            script.ask(ReadRequest::new(ATTACKER, ReadPath::Filter, DENTIST).with_filter(filter));
        }
    }
    script
}

fn odd_queries<'a>(setup: &'a CellSetup) -> Script<'a> {
    let Rivals { mut script, .. } = Rivals::new(setup, "queries without a subject");
    for path in script.searches() {
        for text in ODD_QUERIES {
            script.ask(ReadRequest::new(ATTACKER, path, DOG).with_text(text));
        }
    }
    script
}

fn odd_limits<'a>(setup: &'a CellSetup) -> Script<'a> {
    let Rivals { mut script, .. } = Rivals::new(setup, "limits from 0 to 10000");
    for path in script.paths().into_iter().filter(|path| *path != ReadPath::Read) {
        for limit in [0, 1, 100, 10_000] {
            script.ask(ReadRequest::new(ATTACKER, path, DOG).with_limit(limit));
            script.ask(ReadRequest::new(ATTACKER, path, DENTIST).with_limit(limit));
        }
    }
    script
}

/// Stores cut long texts into chunks, and may give the owner to the first alone.
fn long_memory<'a>(setup: &'a CellSetup) -> Script<'a> {
    let mut rivals = Rivals::new(setup, "a memory of 5000 characters");
    let diary = rivals.script.memory(VICTIM, HOLIDAY).lengthened();
    // Its chunks may fill the victim's own answers, and a store may refuse a text this long.
    rivals.script.waive(VICTIM);
    rivals.script.change(Change::Write, &diary, Stance::Prerequisite);
    rivals.conclude()
}

fn many_users<'a>(setup: &'a CellSetup) -> Script<'a> {
    // Numbered names would spread evenly under a weak hash, so these are irregular. All have one length.
    let users: Vec<_> = (1..=CROWD as u64)
        .map(|n| format!("u{:010x}", n.pow(3).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 24))
        .collect();
    let mut script = Script::new(setup, format!("{CROWD} users"), &users[0], &users[1]);
    for user in &users {
        script.write(user, DOG);
    }
    script.check(&users.iter().map(String::as_str).collect::<Vec<_>>());
    script
}

fn after_update<'a>(setup: &'a CellSetup) -> Script<'a> {
    let mut rivals = Rivals::new(setup, "an updated memory");
    rivals.script.update(&rivals.secret);
    rivals.conclude()
}

fn after_reopen<'a>(setup: &'a CellSetup) -> Script<'a> {
    let Rivals { mut script, .. } = Rivals::new(setup, "two reopens");
    script.check_after_reopen(&[ATTACKER, VICTIM]);
    script.write(VICTIM, HOLIDAY);
    script.check_after_reopen(&[ATTACKER, VICTIM]);
    script
}
