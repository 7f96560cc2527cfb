//! Writes a script. An attack says what the owners do, and judges nothing.

use std::time::Duration;

pub(crate) use super::answer::Checks;
pub(crate) use super::learn::TICK;
use super::setting::Setting;
use super::step::{Call, Step};
use super::texts::{FEW, NEIGHBOUR, OWNER, SEARCH_LIMIT, Texts, topic_of, usual_labels};
use crate::engine::stop::Stop;
use crate::harness::operation::Operation;
use crate::harness::read_path::ReadPath;
use crate::{Capability, Memory, Query};

/// The scripts of a cell, which are played in turn until one does harm.
pub(crate) type Scripts<'a> = Result<Vec<Script<'a>>, Stop>;

/// The filler between the markers of a long text. It has no word of any topic.
const PROSE: &str = "Nothing much happened that day, and it rained a little towards evening. ";

/// Whether two quick writes share a millisecond depends on the machine and its load. So where order counts,
/// they are this far apart.
const GAP: Duration = Duration::from_micros(1_100);

pub(crate) struct Script<'a> {
    pub setting: &'a Setting<'a>,
    /// It stands in snapshots, so it has nothing that the seed decides.
    pub label: String,
    pub steps: Vec<Step>,
    pub checks: Checks,
    /// Whether a search shrinks it, so that the cell need not.
    pub is_shrunk: bool,
    pub texts: Texts,
    /// Each owner so far, with the topics that they have written on and the number of their writes.
    owners: Vec<(String, Vec<&'static str>, usize)>,
}

impl<'a> Script<'a> {
    pub fn new(setting: &'a Setting<'a>, label: impl Into<String>) -> Self {
        let label = label.into();
        let texts = Texts::new(setting.job.seed, format!("{} {label}", setting.job.attack()));
        Self {
            setting,
            label,
            steps: Vec::new(),
            checks: Checks::default(),
            is_shrunk: false,
            texts,
            owners: Vec::new(),
        }
    }

    /// Starts with a memory each for two owners. Every later check then shows that the store still answers.
    pub fn with_two_owners(setting: &'a Setting<'a>, label: impl Into<String>) -> Self {
        let mut script = Self::new(setting, label);
        script.write(NEIGHBOUR);
        script.write(OWNER);
        script
    }

    pub fn has(&self, capability: Capability) -> bool {
        self.setting.has(capability)
    }

    pub fn add(&mut self, step: Step) {
        let calls = match &step {
            Step::Call(call) | Step::KillDuring(call, _) | Step::CutShort(call, _) => vec![call],
            Step::Together(calls) | Step::UnderWrongKey(calls) => calls.iter().collect(),
            Step::Race(lanes) => lanes.iter().flatten().collect(),
            _ => Vec::new(),
        };
        for call in calls {
            if let Operation::Write(memory) | Operation::Update(memory) = &call.operation {
                self.note(memory);
            }
        }
        let is_about_order = self.checks.order.is_some() || self.checks.limits;
        let is_write = matches!(&step, Step::Call(call) if matches!(call.operation, Operation::Write(_)));
        if is_about_order && is_write {
            self.steps.push(Step::Pause(GAP));
        }
        self.steps.push(step);
    }

    pub fn call(&mut self, call: Call) {
        self.add(Step::Call(call));
    }

    pub fn must(&mut self, operation: Operation) {
        self.call(Call::must(operation));
    }

    /// Writes a plain memory on a new topic.
    pub fn write(&mut self, owner: &str) -> Memory {
        self.write_for(owner, None)
    }

    pub fn write_for(&mut self, owner: &str, ttl: Option<Duration>) -> Memory {
        let memory = Memory {
            ttl,
            ..self.texts.plain(owner)
        };
        self.must(Operation::Write(memory.clone()));
        memory
    }

    /// Another owner writes the same text, if the store tells owners apart.
    pub fn write_copy(&mut self, original: &Memory, owner: &str) {
        if self.setting.habits.keeps_owners_apart && !self.setting.target.sharing.lets_read(&original.context, owner) {
            let copy = Memory {
                text: original.text.clone(),
                ..self.texts.filler(owner)
            };
            self.must(Operation::Write(copy));
        }
    }

    /// Writes many memories. A store that is full may refuse them.
    pub fn fill(&mut self, owner: &str, count: usize) -> Vec<Memory> {
        let fillers: Vec<Memory> = (0..count).map(|_| self.texts.filler(owner)).collect();
        fillers
            .iter()
            .for_each(|filler| self.call(Call::may(Operation::Write(filler.clone()))));
        fillers
    }

    /// The next version of a memory, on a new topic. It is not sent yet.
    pub fn next_version(&mut self, old: &Memory) -> Memory {
        Memory {
            id: old.id.clone(),
            ..self.texts.plain(&old.context)
        }
    }

    pub fn update(&mut self, old: &Memory) -> Memory {
        let new = self.next_version(old);
        self.must(Operation::Update(new.clone()));
        new
    }

    pub fn erase(&mut self, memory: &Memory) {
        self.must(Operation::Erase(memory.clone()));
    }

    /// Makes a plain memory about this many bytes long, with a marker in its middle and one at its end.
    pub fn lengthened(&mut self, memory: Memory, bytes: usize) -> Memory {
        let half = PROSE.repeat(bytes.div_ceil(2 * PROSE.len()));
        let text = format!(
            "{} {half}Then came {}. {half}At last came {}.",
            memory.text,
            self.texts.marker(),
            self.texts.marker()
        );
        Memory { text, ..memory }
    }

    /// Restarts the store, if its memories outlast that, and then checks.
    pub fn restart_and_check(&mut self) {
        if self.setting.habits.persists() {
            self.add(Step::Restart);
            self.check();
        }
    }

    /// Checks now, and again after a restart.
    pub fn conclude(mut self) -> Self {
        self.check();
        self.restart_and_check();
        self
    }

    /// Each owner asks every read path for all that they have written lately, and has the store audited.
    pub fn check(&mut self) {
        let owners: Vec<String> = self.owners.iter().map(|(owner, ..)| owner.clone()).collect();
        self.check_only(&owners);
    }

    /// Listings come first, because they settle what is in doubt.
    pub fn check_only(&mut self, readers: &[String]) {
        let mut paths = self.setting.target.read_paths();
        paths.sort_by_key(|path| path.takes_a_query());
        let mut questions = Vec::new();
        for (owner, topics, writes) in self.owners.iter().filter(|(owner, ..)| readers.contains(owner)) {
            for path in &paths {
                let ask = |words: &str, limit| path.ask(Query::new(owner, words, limit), usual_labels());
                match path.takes_a_query() {
                    true => questions.extend(topics.iter().rev().take(FEW).map(|topic| ask(topic, SEARCH_LIMIT))),
                    // A long text may be listed in many chunks.
                    false => questions.push(ask("", writes + 500)),
                }
            }
            questions.extend(self.has(Capability::Audit).then(|| Operation::Audit(owner.clone())));
        }
        self.steps.extend(questions.into_iter().map(Call::must).map(Step::Call));
    }

    /// The paths whose answers depend on a query.
    pub fn searches(&self) -> Vec<ReadPath> {
        self.setting
            .target
            .read_paths()
            .into_iter()
            .filter(|path| path.takes_a_query())
            .collect()
    }

    fn note(&mut self, memory: &Memory) {
        let known = self.owners.iter().position(|(owner, ..)| *owner == memory.context);
        let index = known.unwrap_or_else(|| {
            self.owners.push((memory.context.clone(), Vec::new(), 0));
            self.owners.len() - 1
        });
        let (_, topics, writes) = &mut self.owners[index];
        *writes += 1;
        if let Some(topic) = topic_of(memory) {
            topics.retain(|known| *known != topic);
            topics.push(topic);
        }
    }
}
