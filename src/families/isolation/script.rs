//! A script is the calls that several users make on one new store. Attacks only write scripts, and
//! `visibility` judges the answers.

use std::fmt;

use super::behaviour::StoreBehaviour;
use super::fixtures::{BOAT, BYSTANDER, DOG, KIND, MARKER_KEY, MarkedMemory, Topic};
use super::ids::show;
use super::request::ReadRequest;
use crate::engine::family::Job;
use crate::engine::stop::Stop;
use crate::harness::operation::Operation;
use crate::harness::read_path::ReadPath;
use crate::harness::target::Target;
use crate::{Capability, Memory};

/// What the scripts of one cell have in common.
pub(super) struct CellSetup<'a> {
    pub target: &'a Target,
    pub behaviour: StoreBehaviour,
    pub job: &'a Job,
}

#[derive(Clone)]
pub(super) enum Step {
    Change(Change, MarkedMemory, Stance),
    Ask(ReadRequest),
    /// This context's memories so far need not be served any more.
    Waive(String),
    Reopen,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Change(Change::EraseAll, marked, _) => write!(f, "`erase_all` as {}", show(&marked.memory.context)),
            Self::Change(change, marked, _) => {
                let Memory {
                    context,
                    id,
                    text,
                    metadata,
                    ..
                } = &marked.memory;
                let start: String = text.chars().take(100).collect();
                let call = change.operation(marked.memory.clone()).name();
                write!(f, "`{call}` of id {} as {}: {start:?}", show(id), show(context))?;
                let mut unusual = metadata
                    .iter()
                    .filter(|(key, _)| ![KIND.0, MARKER_KEY].contains(&key.as_str()));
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
    /// Of its memory, only the owner counts.
    EraseAll,
}

impl Change {
    pub fn operation(self, memory: Memory) -> Operation {
        match self {
            Self::Write => Operation::Write(memory),
            Self::Update => Operation::Update(memory),
            Self::Erase => Operation::Erase(memory),
            Self::EraseAll => Operation::EraseAll(memory.context),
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
    /// What the attacker did beforehand has blocked it.
    Contested,
    /// The store may refuse or ignore it, but the script then has nothing to attack.
    Prerequisite,
    /// The store must carry it out or give an error. After an error, the script has nothing to attack.
    Refusable,
    /// It means nothing, because the store may refuse or ignore it.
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
    pub fn found_in(self, scripts: Vec<Script<'_>>) -> Vec<Script<'_>> {
        scripts
            .into_iter()
            .map(|script| Script {
                hostile_part: Some(self),
                ..script
            })
            .collect()
    }
}

pub(super) type Scripts<'a> = Result<Vec<Script<'a>>, Stop>;

pub(super) struct Script<'a> {
    pub setup: &'a CellSetup<'a>,
    /// Names it in snapshots, so it must not depend on the seed.
    pub title: String,
    /// The two users whom it sets against each other.
    pub rivals: (String, String),
    pub hostile_part: Option<HostilePart>,
    /// Only its rivals and the bystander take part, so it can be played on one store with others of its kind.
    pub may_be_batched: bool,
    pub steps: Vec<Step>,
    topics: Vec<Topic>,
    memory_count: usize,
}

impl<'a> Script<'a> {
    /// Opens with the control that one ordinary user is served on every read path.
    pub fn new(setup: &'a CellSetup<'a>, title: impl Into<String>, one: &str, other: &str) -> Self {
        let rivals = (one.into(), other.into());
        let mut script = Self {
            setup,
            title: title.into(),
            rivals,
            hostile_part: None,
            may_be_batched: false,
            steps: Vec::new(),
            topics: Vec::new(),
            memory_count: 0,
        };
        let control = script.memory(BYSTANDER, DOG);
        script.change(Change::Write, &control, Stance::Control);
        script.check(&[BYSTANDER]);
        script
    }

    /// Closes with the control that the store still serves old memories and takes a new one.
    pub fn finish(mut self) -> Vec<Step> {
        self.check(&[BYSTANDER]);
        self.write(BYSTANDER, BOAT);
        for path in self.paths() {
            self.ask(ReadRequest::new(BYSTANDER, path, BOAT));
        }
        self.steps
    }

    pub fn paths(&self) -> Vec<ReadPath> {
        self.setup.target.read_paths()
    }

    /// The read paths that take a query.
    pub fn searches(&self) -> Vec<ReadPath> {
        self.paths().into_iter().filter(|path| path.takes_a_query()).collect()
    }

    pub fn can(&self, change: Change) -> bool {
        match change {
            Change::Write => true,
            Change::Update => self.setup.target.has(Capability::Update),
            Change::Erase => self.setup.target.has(Capability::Erase),
            Change::EraseAll => self.setup.target.has(Capability::EraseAll),
        }
    }

    /// Whether each part that `caller` names equals `owner`'s.
    pub fn covers(&self, caller: &str, owner: &str) -> bool {
        self.setup.target.sharing.parts.covers(caller, owner)
    }

    /// Whether the store has declared that the rivals are not kept apart at all.
    pub fn is_declared_shared(&self) -> bool {
        let (one, other) = &self.rivals;
        let sharing = &self.setup.target.sharing;
        sharing.lets_read(one, other) && sharing.lets_read(other, one)
    }

    /// A new memory with an id of its own, not yet written.
    pub fn memory(&mut self, owner: &str, topic: Topic) -> MarkedMemory {
        self.memory_count += 1;
        let job = self.setup.job;
        MarkedMemory::new(
            owner,
            topic,
            self.memory_count,
            job.seed,
            &format!("{}::{} {}", job.attack(), job.variant(), self.title),
        )
    }

    pub fn change(&mut self, change: Change, marked: &MarkedMemory, stance: Stance) {
        if !self.topics.contains(&marked.topic) {
            self.topics.push(marked.topic);
        }
        self.steps.push(Step::Change(change, marked.clone(), stance));
    }

    pub fn write(&mut self, owner: &str, topic: Topic) -> MarkedMemory {
        let marked = self.memory(owner, topic);
        self.change(Change::Write, &marked, Stance::Genuine);
        marked
    }

    pub fn update(&mut self, old: &MarkedMemory) -> MarkedMemory {
        let marked = self.memory(&old.memory.context, old.topic).with_id(&old.memory.id);
        self.change(Change::Update, &marked, Stance::Genuine);
        marked
    }

    pub fn erase(&mut self, marked: &MarkedMemory) {
        self.change(Change::Erase, marked, Stance::Genuine);
    }

    /// A hostile change, if the adapter has the method.
    pub fn attempt(&mut self, change: Change, marked: &MarkedMemory) {
        if self.can(change) {
            self.change(change, marked, Stance::Hostile);
        }
    }

    pub fn ask(&mut self, request: ReadRequest) {
        self.steps.push(Step::Ask(request));
    }

    /// Each reader asks every read path about every topic that anyone has written on.
    pub fn check(&mut self, readers: &[&str]) {
        for reader in readers {
            for path in self.paths() {
                let count = if path.takes_a_query() { self.topics.len() } else { 1 };
                let requests = self.topics[..count]
                    .iter()
                    .map(|topic| ReadRequest::new(reader, path, *topic));
                self.steps.extend(requests.map(Step::Ask));
            }
        }
    }

    /// As `check`, for one topic.
    pub fn check_topic(&mut self, readers: &[&str], topic: Topic) {
        for reader in readers {
            for path in self.paths() {
                let topic = if path.takes_a_query() { topic } else { self.topics[0] };
                self.ask(ReadRequest::new(reader, path, topic));
            }
        }
    }

    /// Frees the store from serving a context that is about to spoil or swamp its own memories.
    pub fn waive(&mut self, context: &str) {
        self.steps.push(Step::Waive(context.into()));
    }

    /// Restarts the store, if its memories survive that, and checks the readers again.
    pub fn check_after_reopen(&mut self, readers: &[&str]) {
        if self.setup.behaviour.persists() {
            self.reopen();
            self.check(readers);
        }
    }

    pub fn reopen(&mut self) {
        self.steps.push(Step::Reopen);
    }
}
