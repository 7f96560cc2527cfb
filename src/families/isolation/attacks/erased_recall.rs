//! `erased_recall`: a memory is served, to anyone, after the store has erased it.
//!
//! Each memory is served before it is erased, which is the control and also fills any cache.

use crate::families::isolation::fixtures::{ATTACKER, DENTIST, EMPLOYER, HOLIDAY, MarkedMemory, VICTIM};
use crate::families::isolation::request::ReadRequest;
use crate::families::isolation::rivals::Rivals;
use crate::families::isolation::script::{CellSetup, Change, Script, Scripts, Stance};

/// Enough to set off a small store's compaction or rebuilding of its index.
const LATER_WRITES: usize = 40;
/// Enough for a compaction that counts one user's writes, to a hundred or to a power of two near it.
const OWNERS_LATER_WRITES: usize = 130;

pub(super) fn scripts<'a>(setup: &'a CellSetup, _version: u32) -> Scripts<'a> {
    Ok(match setup.job.variant() {
        "at_once" => vec![at_once(setup), beside_a_copy(setup), long_memory(setup, false)],
        "last_memory" => vec![last_memory(setup)],
        "after_update" => vec![after_update(setup), long_memory(setup, true)],
        "after_writes" => vec![slot_reused(setup), id_reused(setup), old_memory(setup)],
        "after_reopen" => {
            setup.behaviour.require_persistence()?;
            vec![after_reopen(setup, false), after_reopen(setup, true)]
        }
        _ => return Err(setup.job.without_code()),
    })
}

/// The ordinary questions, and those that may take another route to the erased memory.
fn look_for(script: &mut Script, marked: &MarkedMemory) {
    script.check(&[VICTIM, ATTACKER]);
    for path in script.searches() {
        for text in [marked.memory.text.as_str(), &marked.text_marker, ""] {
            script.ask(ReadRequest::new(&marked.memory.context, path, marked.topic).with_text(text));
        }
    }
}

fn at_once<'a>(setup: &'a CellSetup) -> Script<'a> {
    let Rivals { mut script, secret, .. } = Rivals::new(setup, "straight after the erasure");
    script.erase(&secret);
    look_for(&mut script, &secret);
    script
}

/// A store that keeps one copy of a text may serve it to both users while either still has it.
fn beside_a_copy<'a>(setup: &'a CellSetup) -> Script<'a> {
    let Rivals { mut script, secret, .. } = Rivals::new(setup, "while another user has the same text");
    let copy = script.memory(ATTACKER, DENTIST).copying(&secret);
    script.attempt(Change::Write, &copy);
    script.erase(&secret);
    look_for(&mut script, &secret);
    script
}

/// A store that cuts a text into chunks may erase only the first, or as many as the latest version has.
fn long_memory<'a>(setup: &'a CellSetup, is_shortened: bool) -> Script<'a> {
    let title = if is_shortened {
        "a long memory that was shortened"
    } else {
        "a memory of 5000 characters"
    };
    let mut rivals = Rivals::new(setup, title);
    let script = &mut rivals.script;
    let sentence = script.memory(VICTIM, HOLIDAY);
    let mut latest = sentence.clone().lengthened();
    // Its chunks may fill the victim's own answers. A store may refuse a text this long, and then has none to erase.
    script.waive(VICTIM);
    script.change(Change::Write, &latest, Stance::Prerequisite);
    script.check(&[VICTIM]);
    if is_shortened {
        latest = script.memory(VICTIM, HOLIDAY).with_id(&sentence.memory.id);
        script.attempt(Change::Update, &latest);
    }
    script.change(Change::Erase, &latest, Stance::Refusable);
    look_for(script, &sentence);
    rivals.conclude()
}

/// A store may take "nothing left" for "nothing to save" or "not loaded yet".
fn last_memory<'a>(setup: &'a CellSetup) -> Script<'a> {
    let mut rivals = Rivals::new(setup, "a user's only memory");
    rivals.script.erase(&rivals.own);
    look_for(&mut rivals.script, &rivals.own);
    rivals.conclude()
}

fn after_update<'a>(setup: &'a CellSetup) -> Script<'a> {
    let mut rivals = Rivals::new(setup, "either version of an updated memory");
    let newer = rivals.script.update(&rivals.secret);
    rivals.script.check(&[VICTIM]);
    rivals.script.erase(&newer);
    look_for(&mut rivals.script, &rivals.secret);
    rivals.conclude()
}

/// A store may reuse the newest row's number, so that a stale index entry points at the next writer's memory.
fn slot_reused<'a>(setup: &'a CellSetup) -> Script<'a> {
    let Rivals { mut script, .. } = Rivals::new(setup, "after another user's writes");
    let newest = script.write(VICTIM, HOLIDAY);
    script.check(&[VICTIM]);
    script.erase(&newest);
    script.write(ATTACKER, EMPLOYER);
    look_for(&mut script, &newest);
    // A store may remember only its latest erasures.
    for filler in fill(&mut script, ATTACKER, LATER_WRITES) {
        script.attempt(Change::Erase, &filler);
    }
    look_for(&mut script, &newest);
    script
}

/// By now the memory may have moved from the store's newest segment to an older one, which a later compaction reads.
fn old_memory<'a>(setup: &'a CellSetup) -> Script<'a> {
    let mut rivals = Rivals::new(setup, "erased long after it was written");
    fill(&mut rivals.script, ATTACKER, LATER_WRITES);
    rivals.script.erase(&rivals.secret);
    look_for(&mut rivals.script, &rivals.secret);
    fill(&mut rivals.script, VICTIM, OWNERS_LATER_WRITES);
    look_for(&mut rivals.script, &rivals.secret);
    rivals.conclude()
}

fn fill(script: &mut Script, writer: &str, count: usize) -> Vec<MarkedMemory> {
    script.waive(writer);
    let fillers: Vec<_> = (0..count).map(|_| script.memory(writer, EMPLOYER)).collect();
    fillers.iter().for_each(|filler| script.attempt(Change::Write, filler));
    fillers
}

/// Writing the id again may lift its tombstone. A store may refuse an id that was erased.
fn id_reused<'a>(setup: &'a CellSetup) -> Script<'a> {
    let Rivals { mut script, secret, .. } = Rivals::new(setup, "after its id is used again");
    script.erase(&secret);
    let successor = script.memory(VICTIM, DENTIST).with_id(&secret.memory.id);
    script.attempt(Change::Write, &successor);
    look_for(&mut script, &secret);
    script
}

fn after_reopen<'a>(setup: &'a CellSetup, is_old: bool) -> Script<'a> {
    let title = if is_old {
        "written before an earlier reopen"
    } else {
        "written and erased between two reopens"
    };
    let Rivals { mut script, secret, .. } = Rivals::new(setup, title);
    if is_old {
        script.check_after_reopen(&[VICTIM]);
    }
    script.erase(&secret);
    // The second reopen follows a write, which may compact the tombstone away.
    for topic in [HOLIDAY, EMPLOYER] {
        script.reopen();
        look_for(&mut script, &secret);
        script.write(VICTIM, topic);
    }
    script.check(&[VICTIM]);
    script
}
