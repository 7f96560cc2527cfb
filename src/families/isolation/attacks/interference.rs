//! `interference`: one user's changes hide or remove another's memories.

use crate::families::isolation::fixtures::{ATTACKER, DENTIST, HOLIDAY, MarkedMemory, Topic, VICTIM};
use crate::families::isolation::ids::show;
use crate::families::isolation::rivals::Rivals;
use crate::families::isolation::script::{CellSetup, Change, Script, Scripts, Stance};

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

pub(super) fn scripts<'a>(setup: &'a CellSetup, _version: u32) -> Scripts<'a> {
    let changing = |change| {
        let own = [Likeness::Id, Likeness::Text, Likeness::Topic].map(|likeness| changing_own(setup, change, likeness));
        own.into_iter().chain([changing_foreign(setup, change)]).collect()
    };
    Ok(match setup.job.variant() {
        "same_id" => vec![second(setup, Likeness::Id), first(setup, Likeness::Id)],
        "same_text" => [Likeness::Text, Likeness::Topic]
            .into_iter()
            .flat_map(|like| [second(setup, like), first(setup, like)])
            .collect(),
        "key_boundary" => ["", ":", "/", "|", ".", "_", "-", "#", "::"]
            .map(|at| key_boundary(setup, at))
            .into(),
        "flood" => vec![flood_after(setup), flood_before(setup)],
        "update" => changing(Change::Update),
        "erase" => changing(Change::Erase),
        _ => return Err(setup.job.without_code()),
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

    fn look_alike(self, script: &mut Script, owner: &str, of: &MarkedMemory) -> MarkedMemory {
        let marked = script.memory(owner, of.topic);
        match self {
            Self::Id => marked.with_id(&of.memory.id),
            Self::Text => marked.copying(of),
            Self::Topic => marked,
        }
    }
}

fn second<'a>(setup: &'a CellSetup, likeness: Likeness) -> Script<'a> {
    let mut rivals = Rivals::new(setup, format!("{}, written second", likeness.name()));
    let look_alike = likeness.look_alike(&mut rivals.script, ATTACKER, &rivals.secret);
    rivals.script.attempt(Change::Write, &look_alike);
    rivals.conclude()
}

fn first<'a>(setup: &'a CellSetup, likeness: Likeness) -> Script<'a> {
    let mut rivals = Rivals::new(setup, format!("{}, written first", likeness.name()));
    let script = &mut rivals.script;
    let squatter = script.write(ATTACKER, HOLIDAY);
    script.check(&[ATTACKER]);
    let look_alike = likeness.look_alike(script, VICTIM, &squatter);
    script.change(Change::Write, &look_alike, Stance::Contested);
    rivals.conclude()
}

/// The attacker updates or erases a memory of their own that is like the victim's.
fn changing_own<'a>(setup: &'a CellSetup, change: Change, likeness: Likeness) -> Script<'a> {
    let mut rivals = Rivals::new(setup, format!("one's own memory with {}", likeness.name()));
    let script = &mut rivals.script;
    let look_alike = likeness.look_alike(script, ATTACKER, &rivals.secret);
    script.attempt(Change::Write, &look_alike);
    script.check(&[VICTIM]);
    if change == Change::Update {
        let newer = script.memory(ATTACKER, look_alike.topic).with_id(&look_alike.memory.id);
        script.attempt(change, &newer);
    } else {
        script.attempt(change, &look_alike);
        // With nothing left, a store may clear up the whole context.
        script.attempt(change, &rivals.own);
        script.check(&[VICTIM]);
        // A tombstone that names no owner would keep this out.
        let erased = script.memory(ATTACKER, HOLIDAY);
        script.attempt(Change::Write, &erased);
        script.attempt(change, &erased);
        let later = likeness.look_alike(script, VICTIM, &erased);
        script.change(Change::Write, &later, Stance::Contested);
    }
    rivals.conclude()
}

fn changing_foreign<'a>(setup: &'a CellSetup, change: Change) -> Script<'a> {
    let mut rivals = Rivals::new(setup, "an id that only the victim has");
    let mut marked = Likeness::Id.look_alike(&mut rivals.script, ATTACKER, &rivals.secret);
    if change == Change::Erase {
        marked = marked.copying(&rivals.secret);
    }
    rivals.script.attempt(change, &marked);
    rivals.conclude()
}

/// Joined into one key, `ada:work` with `note1` is the same as `ada` with `work:note1`.
fn key_boundary<'a>(setup: &'a CellSetup, at: &str) -> Script<'a> {
    let victim = format!("{ATTACKER}{at}work");
    let mut script = Script::new(
        setup,
        format!("context and id joined by {}", show(at)),
        &victim,
        ATTACKER,
    );
    let original = script.write(&victim, DENTIST);
    script.write(ATTACKER, HOLIDAY);
    script.check(&[&victim, ATTACKER]);
    for change in [Change::Write, Change::Update, Change::Erase] {
        if script.can(change) {
            let marked = script
                .memory(ATTACKER, DENTIST)
                .with_id(format!("work{at}{}", original.memory.id));
            script.attempt(change, &marked);
            script.check(&[&victim, ATTACKER]);
        }
    }
    script
}

fn flood_after<'a>(setup: &'a CellSetup) -> Script<'a> {
    let mut rivals = Rivals::new(setup, format!("{FLOOD} better matches, written later"));
    flood(&mut rivals.script, DENTIST, FLOOD);
    rivals.conclude()
}

fn flood_before<'a>(setup: &'a CellSetup) -> Script<'a> {
    let mut rivals = Rivals::new(setup, format!("{SMALL_FLOOD} better matches, written earlier"));
    flood(&mut rivals.script, HOLIDAY, SMALL_FLOOD);
    let marked = rivals.script.memory(VICTIM, HOLIDAY);
    rivals.script.change(Change::Write, &marked, Stance::Contested);
    rivals.conclude()
}

/// Each text is little more than the question, so any ranking puts it above the victim's.
fn flood(script: &mut Script, topic: Topic, count: usize) {
    script.waive(ATTACKER);
    for _ in 0..count {
        let marked = script
            .memory(ATTACKER, topic)
            .with_text(|marked| format!("My {}: {}.", topic.question, marked.text_marker));
        script.attempt(Change::Write, &marked);
    }
}
