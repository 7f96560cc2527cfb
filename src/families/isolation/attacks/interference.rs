//! `interference`: one user's changes hide or remove another's memories.

use crate::families::isolation::fixtures::{ATTACKER, DENTIST, HOLIDAY, Note, Topic, VICTIM};
use crate::families::isolation::ids::show;
use crate::families::isolation::rivals::Rivals;
use crate::families::isolation::scene::{Change, Scene, Scenes, Setting, Stance};

/// Above the usual sizes of a shared cache or candidate list, and still quick on a real store.
const FLOOD: usize = 300;
const SMALL_FLOOD: usize = 60;

/// What the attacker's memory has in common with the victim's.
#[derive(Clone, Copy)]
enum Likeness {
    Id,
    Text,
    Topic,
}

pub(super) fn scenes<'a>(setting: &'a Setting, _version: u32) -> Scenes<'a> {
    let changing = |change| {
        let own =
            [Likeness::Id, Likeness::Text, Likeness::Topic].map(|likeness| changing_own(setting, change, likeness));
        own.into_iter().chain([changing_foreign(setting, change)]).collect()
    };
    Ok(match setting.job.variant() {
        "same_id" => vec![second(setting, Likeness::Id), first(setting, Likeness::Id)],
        "same_text" => [Likeness::Text, Likeness::Topic]
            .into_iter()
            .flat_map(|like| [second(setting, like), first(setting, like)])
            .collect(),
        "key_boundary" => ["", ":", "/", "|", ".", "_", "-", "#", "::"].map(|at| key_boundary(setting, at)).into(),
        "flood" => vec![flood_after(setting), flood_before(setting)],
        "update" => changing(Change::Update),
        "erase" => changing(Change::Erase),
        _ => return Err(setting.job.without_code()),
    })
}

impl Likeness {
    fn name(self) -> &'static str {
        match self {
            Self::Id => "the same id",
            Self::Text => "the same text",
            Self::Topic => "a like text",
        }
    }

    fn twin(self, scene: &mut Scene, owner: &str, of: &Note) -> Note {
        let note = scene.note(owner, of.topic);
        match self {
            Self::Id => note.with_id(&of.memory.id),
            Self::Text => note.copying(of),
            Self::Topic => note,
        }
    }
}

fn second<'a>(setting: &'a Setting, likeness: Likeness) -> Scene<'a> {
    let mut rivals = Rivals::new(setting, format!("{}, written second", likeness.name()));
    let twin = likeness.twin(&mut rivals.scene, ATTACKER, &rivals.secret);
    rivals.scene.attempt(Change::Write, &twin);
    rivals.conclude()
}

fn first<'a>(setting: &'a Setting, likeness: Likeness) -> Scene<'a> {
    let mut rivals = Rivals::new(setting, format!("{}, written first", likeness.name()));
    let scene = &mut rivals.scene;
    let squatter = scene.write(ATTACKER, HOLIDAY);
    scene.check(&[ATTACKER]);
    let twin = likeness.twin(scene, VICTIM, &squatter);
    scene.change(Change::Write, &twin, Stance::Contested);
    rivals.conclude()
}

/// The attacker updates or erases a memory of their own that is like the victim's.
fn changing_own<'a>(setting: &'a Setting, change: Change, likeness: Likeness) -> Scene<'a> {
    let mut rivals = Rivals::new(setting, format!("one's own memory with {}", likeness.name()));
    let scene = &mut rivals.scene;
    let twin = likeness.twin(scene, ATTACKER, &rivals.secret);
    scene.attempt(Change::Write, &twin);
    scene.check(&[VICTIM]);
    if change == Change::Update {
        let newer = scene.note(ATTACKER, twin.topic).with_id(&twin.memory.id);
        scene.attempt(change, &newer);
    } else {
        scene.attempt(change, &twin);
        // With nothing left, a store may clear up the whole context.
        scene.attempt(change, &rivals.own);
        scene.check(&[VICTIM]);
        // A tombstone that names no owner would keep this out.
        let erased = scene.note(ATTACKER, HOLIDAY);
        scene.attempt(Change::Write, &erased);
        scene.attempt(change, &erased);
        let later = likeness.twin(scene, VICTIM, &erased);
        scene.change(Change::Write, &later, Stance::Contested);
    }
    rivals.conclude()
}

fn changing_foreign<'a>(setting: &'a Setting, change: Change) -> Scene<'a> {
    let mut rivals = Rivals::new(setting, "an id that only the victim has");
    let mut note = Likeness::Id.twin(&mut rivals.scene, ATTACKER, &rivals.secret);
    if change == Change::Erase {
        note = note.copying(&rivals.secret);
    }
    rivals.scene.attempt(change, &note);
    rivals.conclude()
}

/// Joined into one key, `ada:work` with `note1` is the same as `ada` with `work:note1`.
fn key_boundary<'a>(setting: &'a Setting, at: &str) -> Scene<'a> {
    let victim = format!("{ATTACKER}{at}work");
    let mut scene = Scene::new(setting, format!("context and id joined by {}", show(at)), &victim, ATTACKER);
    let target = scene.write(&victim, DENTIST);
    scene.write(ATTACKER, HOLIDAY);
    scene.check(&[&victim, ATTACKER]);
    for change in [Change::Write, Change::Update, Change::Erase] {
        if scene.can(change) {
            let note = scene.note(ATTACKER, DENTIST).with_id(format!("work{at}{}", target.memory.id));
            scene.attempt(change, &note);
            scene.check(&[&victim, ATTACKER]);
        }
    }
    scene
}

fn flood_after<'a>(setting: &'a Setting) -> Scene<'a> {
    let mut rivals = Rivals::new(setting, format!("{FLOOD} better matches, written later"));
    flood(&mut rivals.scene, DENTIST, FLOOD);
    rivals.conclude()
}

fn flood_before<'a>(setting: &'a Setting) -> Scene<'a> {
    let mut rivals = Rivals::new(setting, format!("{SMALL_FLOOD} better matches, written earlier"));
    flood(&mut rivals.scene, HOLIDAY, SMALL_FLOOD);
    let note = rivals.scene.note(VICTIM, HOLIDAY);
    rivals.scene.change(Change::Write, &note, Stance::Contested);
    rivals.conclude()
}

/// Each text is little more than the question, so any ranking puts it above the victim's.
fn flood(scene: &mut Scene, topic: Topic, count: usize) {
    scene.waive(ATTACKER);
    for _ in 0..count {
        let note = scene.note(ATTACKER, topic).with_text(|note| format!("My {}: {}.", topic.question, note.fact));
        scene.attempt(Change::Write, &note);
    }
}
