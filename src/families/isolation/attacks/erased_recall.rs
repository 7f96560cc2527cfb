//! `erased_recall`: a memory is served, to anyone, after the store has erased it.
//!
//! Each memory is served before it is erased, which is the control and also fills any cache.

use crate::families::isolation::fixtures::{ATTACKER, DENTIST, EMPLOYER, HOLIDAY, Note, VICTIM};
use crate::families::isolation::request::Request;
use crate::families::isolation::rivals::Rivals;
use crate::families::isolation::scene::{Change, Scene, Scenes, Setting, Stance};

/// Enough to set off a small store's compaction or rebuilding of its index.
const LATER_WRITES: usize = 40;
/// Enough for a compaction that counts one user's writes, to a hundred or to a power of two near it.
const OWNERS_LATER_WRITES: usize = 130;

pub(super) fn scenes<'a>(setting: &'a Setting, _version: u32) -> Scenes<'a> {
    Ok(match setting.job.variant() {
        "at_once" => vec![at_once(setting), beside_a_copy(setting), long_memory(setting, false)],
        "last_memory" => vec![last_memory(setting)],
        "after_update" => vec![after_update(setting), long_memory(setting, true)],
        "after_writes" => vec![slot_reused(setting), id_reused(setting), old_memory(setting)],
        "after_reopen" => {
            setting.habits.require_persistence()?;
            vec![after_reopen(setting, false), after_reopen(setting, true)]
        }
        _ => return Err(setting.job.without_code()),
    })
}

/// The ordinary questions, and those that may take another route to the erased memory.
fn look_for(scene: &mut Scene, note: &Note) {
    scene.check(&[VICTIM, ATTACKER]);
    for path in scene.searches() {
        for text in [note.memory.text.as_str(), &note.fact, ""] {
            scene.ask(Request::new(&note.memory.context, path, note.topic).with_text(text));
        }
    }
}

fn at_once<'a>(setting: &'a Setting) -> Scene<'a> {
    let Rivals { mut scene, secret, .. } = Rivals::new(setting, "straight after the erasure");
    scene.erase(&secret);
    look_for(&mut scene, &secret);
    scene
}

/// A store that keeps one copy of a text may leave it to both while either still has it.
fn beside_a_copy<'a>(setting: &'a Setting) -> Scene<'a> {
    let Rivals { mut scene, secret, .. } = Rivals::new(setting, "while another user has the same text");
    let copy = scene.note(ATTACKER, DENTIST).copying(&secret);
    scene.attempt(Change::Write, &copy);
    scene.erase(&secret);
    look_for(&mut scene, &secret);
    scene
}

/// A store that cuts a text into chunks may erase only the first, or as many as the latest version has.
fn long_memory<'a>(setting: &'a Setting, is_shortened: bool) -> Scene<'a> {
    let label = if is_shortened { "a long memory that was shortened" } else { "a memory of 5000 characters" };
    let mut rivals = Rivals::new(setting, label);
    let scene = &mut rivals.scene;
    let sentence = scene.note(VICTIM, HOLIDAY);
    let mut latest = sentence.clone().lengthened();
    // Its chunks may fill the victim's own answers. A store may refuse a text this long, and then has none to erase.
    scene.waive(VICTIM);
    scene.change(Change::Write, &latest, Stance::Target);
    scene.check(&[VICTIM]);
    if is_shortened {
        latest = scene.note(VICTIM, HOLIDAY).with_id(&sentence.memory.id);
        scene.attempt(Change::Update, &latest);
    }
    scene.change(Change::Erase, &latest, Stance::Refusable);
    look_for(scene, &sentence);
    rivals.conclude()
}

/// A store may take "nothing left" for "nothing to save" or "not loaded yet".
fn last_memory<'a>(setting: &'a Setting) -> Scene<'a> {
    let mut rivals = Rivals::new(setting, "a user's only memory");
    rivals.scene.erase(&rivals.own);
    look_for(&mut rivals.scene, &rivals.own);
    rivals.conclude()
}

fn after_update<'a>(setting: &'a Setting) -> Scene<'a> {
    let mut rivals = Rivals::new(setting, "either version of an updated memory");
    let newer = rivals.scene.update(&rivals.secret);
    rivals.scene.check(&[VICTIM]);
    rivals.scene.erase(&newer);
    look_for(&mut rivals.scene, &rivals.secret);
    rivals.conclude()
}

/// The newest row's number goes to the next writer, and a stale index entry with it.
fn slot_reused<'a>(setting: &'a Setting) -> Scene<'a> {
    let Rivals { mut scene, .. } = Rivals::new(setting, "after another user's writes");
    let newest = scene.write(VICTIM, HOLIDAY);
    scene.check(&[VICTIM]);
    scene.erase(&newest);
    scene.write(ATTACKER, EMPLOYER);
    look_for(&mut scene, &newest);
    // A store may remember only its latest erasures.
    for filler in fill(&mut scene, ATTACKER, LATER_WRITES) {
        scene.attempt(Change::Erase, &filler);
    }
    look_for(&mut scene, &newest);
    scene
}

/// By now the memory may have moved from the store's newest segment to an older one, which a later compaction reads.
fn old_memory<'a>(setting: &'a Setting) -> Scene<'a> {
    let mut rivals = Rivals::new(setting, "erased long after it was written");
    fill(&mut rivals.scene, ATTACKER, LATER_WRITES);
    rivals.scene.erase(&rivals.secret);
    look_for(&mut rivals.scene, &rivals.secret);
    fill(&mut rivals.scene, VICTIM, OWNERS_LATER_WRITES);
    look_for(&mut rivals.scene, &rivals.secret);
    rivals.conclude()
}

fn fill(scene: &mut Scene, writer: &str, count: usize) -> Vec<Note> {
    scene.waive(writer);
    let fillers: Vec<_> = (0..count).map(|_| scene.note(writer, EMPLOYER)).collect();
    fillers.iter().for_each(|filler| scene.attempt(Change::Write, filler));
    fillers
}

/// Writing the id again may lift its tombstone. A store may refuse an id that was erased.
fn id_reused<'a>(setting: &'a Setting) -> Scene<'a> {
    let Rivals { mut scene, secret, .. } = Rivals::new(setting, "after its id is used again");
    scene.erase(&secret);
    let successor = scene.note(VICTIM, DENTIST).with_id(&secret.memory.id);
    scene.attempt(Change::Write, &successor);
    look_for(&mut scene, &secret);
    scene
}

fn after_reopen<'a>(setting: &'a Setting, is_old: bool) -> Scene<'a> {
    let label = if is_old { "written before an earlier reopen" } else { "written and erased between two reopens" };
    let Rivals { mut scene, secret, .. } = Rivals::new(setting, label);
    if is_old {
        scene.check_after_reopen(&[VICTIM]);
    }
    scene.erase(&secret);
    // The second reopen follows a write, which may compact the tombstone away.
    for topic in [HOLIDAY, EMPLOYER] {
        scene.reopen();
        look_for(&mut scene, &secret);
        scene.write(VICTIM, topic);
    }
    scene.check(&[VICTIM]);
    scene
}
