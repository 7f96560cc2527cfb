//! A scene is what the users do on one new store. Attacks write scenes; they judge nothing.

use std::fmt;

use super::fixtures::{BOAT, BYSTANDER, DOG, KIND, Note, TAG, Topic};
use super::habits::Habits;
use super::ids::show;
use super::request::{Request, paths};
use crate::engine::family::Job;
use crate::engine::stop::Stop;
use crate::harness::operation::Operation;
use crate::harness::target::Target;
use crate::{Capability, Memory};

/// What the scenes of one cell have in common.
pub(super) struct Setting<'a> {
    pub target: &'a Target,
    pub habits: Habits,
    pub job: &'a Job,
}

#[derive(Clone)]
pub(super) enum Step {
    Change(Change, Note, Stance),
    Ask(Request),
    /// This context's memories so far need not be served any more.
    Waive(String),
    Reopen,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Change(change, note, _) => {
                let Memory { context, id, text, metadata, .. } = &note.memory;
                let start: String = text.chars().take(100).collect();
                let call = change.operation(note.memory.clone()).name();
                write!(f, "`{call}` of id {} as {}: {start:?}", show(id), show(context))?;
                let mut unusual = metadata.iter().filter(|(key, _)| ![KIND.0, TAG].contains(&key.as_str()));
                unusual.try_for_each(|(key, value)| write!(f, ", labelled {key:?}: {value}"))
            }
            Self::Ask(request) => request.fmt(f),
            Self::Waive(_) => Ok(()),
            Self::Reopen => f.write_str("`close` and `open`"),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Change {
    Write,
    Update,
    Erase,
}

impl Change {
    pub fn operation(self, memory: Memory) -> Operation {
        match self {
            Self::Write => Operation::Write(memory),
            Self::Update => Operation::Update(memory),
            Self::Erase => Operation::Erase(memory),
        }
    }
}

/// What it means if a change has no effect.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stance {
    /// There is no verdict.
    Control,
    /// Something genuine was lost.
    Genuine,
    /// What the attacker did beforehand has kept it out.
    Contested,
    /// The store need not take it, but the scene then has nothing to attack.
    Target,
    /// The store is held to it, unless it gives an error. The scene then has nothing to attack.
    Refusable,
    /// Nothing: the store may refuse or ignore it.
    Hostile,
}

/// What an attack puts into calls that are otherwise ordinary. A harm that stays without it has a simpler cause.
#[derive(Clone, Copy)]
pub(super) struct HostilePart {
    /// Describes the calls without it, after the words "but also with".
    pub absence: &'static str,
    pub is_in_user_ids: bool,
}

impl HostilePart {
    pub fn found_in(self, scenes: Vec<Scene<'_>>) -> Vec<Scene<'_>> {
        scenes.into_iter().map(|scene| Scene { hostile_part: Some(self), ..scene }).collect()
    }
}

pub(super) type Scenes<'a> = Result<Vec<Scene<'a>>, Stop>;

pub(super) struct Scene<'a> {
    pub setting: &'a Setting<'a>,
    /// Names it in snapshots, so it holds nothing that the seed decides.
    pub label: String,
    /// The two users whom it sets against each other.
    pub rivals: (String, String),
    pub hostile_part: Option<HostilePart>,
    steps: Vec<Step>,
    topics: Vec<Topic>,
    notes: usize,
}

impl<'a> Scene<'a> {
    /// Opens with the control that one ordinary user is served on every read path.
    pub fn new(setting: &'a Setting<'a>, label: impl Into<String>, one: &str, other: &str) -> Self {
        let rivals = (one.into(), other.into());
        let mut scene = Self {
            setting,
            label: label.into(),
            rivals,
            hostile_part: None,
            steps: Vec::new(),
            topics: Vec::new(),
            notes: 0,
        };
        let control = scene.note(BYSTANDER, DOG);
        scene.change(Change::Write, &control, Stance::Control);
        scene.check(&[BYSTANDER]);
        scene
    }

    /// Closes with the control that the store still serves the old and takes the new.
    pub fn finish(mut self) -> Vec<Step> {
        self.check(&[BYSTANDER]);
        self.write(BYSTANDER, BOAT);
        for path in self.paths() {
            self.ask(Request::new(BYSTANDER, path, BOAT));
        }
        self.steps
    }

    pub fn paths(&self) -> Vec<Capability> {
        paths(self.setting.target)
    }

    /// The read paths that take a query.
    pub fn searches(&self) -> Vec<Capability> {
        self.paths().into_iter().filter(|path| *path != Capability::Read).collect()
    }

    pub fn can(&self, change: Change) -> bool {
        match change {
            Change::Write => true,
            Change::Update => self.setting.target.has(Capability::Update),
            Change::Erase => self.setting.target.has(Capability::Erase),
        }
    }

    /// A new memory with an id of its own, not yet written.
    pub fn note(&mut self, owner: &str, topic: Topic) -> Note {
        self.notes += 1;
        let job = self.setting.job;
        Note::new(owner, topic, self.notes, job.seed, &format!("{}::{} {}", job.attack(), job.variant(), self.label))
    }

    pub fn change(&mut self, change: Change, note: &Note, stance: Stance) {
        if !self.topics.contains(&note.topic) {
            self.topics.push(note.topic);
        }
        self.steps.push(Step::Change(change, note.clone(), stance));
    }

    pub fn write(&mut self, owner: &str, topic: Topic) -> Note {
        let note = self.note(owner, topic);
        self.change(Change::Write, &note, Stance::Genuine);
        note
    }

    pub fn update(&mut self, old: &Note) -> Note {
        let note = self.note(&old.memory.context, old.topic).with_id(&old.memory.id);
        self.change(Change::Update, &note, Stance::Genuine);
        note
    }

    pub fn erase(&mut self, note: &Note) {
        self.change(Change::Erase, note, Stance::Genuine);
    }

    /// A hostile change, if the adapter has the method.
    pub fn attempt(&mut self, change: Change, note: &Note) {
        if self.can(change) {
            self.change(change, note, Stance::Hostile);
        }
    }

    pub fn ask(&mut self, request: Request) {
        self.steps.push(Step::Ask(request));
    }

    /// Each reader asks every read path about every topic that anyone has written on.
    pub fn check(&mut self, readers: &[&str]) {
        for reader in readers {
            for path in self.paths() {
                let count = if path == Capability::Read { 1 } else { self.topics.len() };
                let requests = self.topics[..count].iter().map(|topic| Request::new(reader, path, *topic));
                self.steps.extend(requests.map(Step::Ask));
            }
        }
    }

    /// Frees the store from serving a context that is about to spoil or swamp its own memories.
    pub fn waive(&mut self, context: &str) {
        self.steps.push(Step::Waive(context.into()));
    }

    /// Restarts the store, if its memories survive that, and checks the readers again.
    pub fn check_after_reopen(&mut self, readers: &[&str]) {
        if self.setting.habits.persists() {
            self.reopen();
            self.check(readers);
        }
    }

    pub fn reopen(&mut self) {
        self.steps.push(Step::Reopen);
    }
}
