//! What a store has after a history: for each memory, whether it must, may or must not be served.

use std::collections::HashMap;
use std::time::Duration;

use super::record::{Moment, Record};
use super::texts::markers_in;
use crate::harness::operation::Operation;
use crate::{Memory, Sharing};

/// A window may count words and not memories, so a text weighs one for each so many bytes.
const BYTES_OF_A_SHORT_TEXT: usize = 50;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    Live,
    /// It must not be served, because it "was erased" or the like.
    Gone(&'static str),
    Optional,
    /// It depends on whether a change that was not acknowledged has been made.
    InDoubt {
        change: usize,
        lives_if_made: bool,
    },
}

/// One version of one memory.
#[derive(Clone)]
pub(super) struct Entry {
    pub memory: Memory,
    pub markers: Vec<String>,
    state: State,
    /// Its place in the order of writes lies between these. An update may keep the old place or take a new one.
    pub earliest: usize,
    pub latest: usize,
    /// The entry that it replaced.
    pub replaces: Option<usize>,
    /// Whether its record was damaged, so that nothing is demanded of what is left of it.
    pub is_damaged: bool,
    written: Moment,
    /// When it was last written or served. A store may count its lifetime from either.
    touched: Duration,
    weight_before: usize,
}

#[derive(Clone, Default)]
pub(super) struct Model {
    pub entries: Vec<Entry>,
    by_marker: HashMap<String, Vec<usize>>,
    changes: usize,
    weight: usize,
    /// Whether each doubtful change has been made, as far as the answers since the last change show.
    made: HashMap<usize, bool>,
}

impl Model {
    /// Enters a change. Calls that overlap have the same `place` in the order of writes.
    pub fn apply(&mut self, record: &Record, place: usize, sharing: &Sharing) {
        self.changes += 1;
        self.forget_answers();
        match &record.call.operation {
            Operation::Write(memory) => _ = self.add(memory, record, place),
            Operation::Update(memory) => {
                let old = self.current_version(memory);
                let is_sure = self.is_live(memory, record);
                self.remove(record, "was replaced by an update", |entry| has_same_id(entry, memory));
                let old = old.map(|old| (old, self.entries[old].earliest.min(place), self.entries[old].memory.ttl));
                let new = self.add(memory, record, place);
                new.replaces = old.map(|(old, ..)| old);
                new.earliest = old.map_or(place, |(_, earliest, _)| earliest.saturating_sub(1));
                // An update of nothing may do nothing, and one without a lifetime may keep the old one.
                if !is_sure || old.is_some_and(|(.., ttl)| ttl.is_some() && memory.ttl.is_none()) {
                    new.state = State::Optional;
                }
            }
            Operation::Erase(memory) => self.remove(record, "was erased", |entry| has_same_id(entry, memory)),
            Operation::EraseAll(context) => {
                self.remove(record, "was erased with all of its owner's", |entry| {
                    entry.memory.context == *context
                });
                // A caller who leaves a part out may reach all who share the others, and need not.
                self.waive(|entry| sharing.parts.covers(context, &entry.memory.context));
            }
            _ => {}
        }
    }

    /// Whether the memory with this context and id is surely there, for the whole of a call.
    pub fn is_live(&self, memory: &Memory, during: &Record) -> bool {
        self.current_version(memory)
            .is_some_and(|index| self.state(index, during) == State::Live)
    }

    /// The state of an entry, for the whole of a call. It is never in doubt.
    pub fn state(&self, index: usize, during: &Record) -> State {
        let entry = &self.entries[index];
        let state = match entry.state {
            State::InDoubt { change, lives_if_made } => match self.made.get(&change) {
                Some(made) if *made == lives_if_made => State::Live,
                Some(_) => State::Gone("other answers show not to be there, after a change that was cut short"),
                None => State::Optional,
            },
            state => state,
        };
        let Some(ttl) = entry.memory.ttl.filter(|_| !matches!(state, State::Gone(_))) else {
            return state;
        };
        // Clocks are coarse, so nothing is demanded near the end of a lifetime.
        let slack = ttl / 3;
        if during.began.at_least.saturating_sub(entry.touched) > ttl + slack {
            State::Gone("has expired")
        } else if during.ended.at_most.saturating_sub(entry.written.at_most) + slack < ttl {
            state
        } else {
            State::Optional
        }
    }

    /// Learns from an answer whether the reader's doubtful changes were made. Later answers must agree.
    pub fn resolve(&mut self, reader: &str, is_served: impl Fn(usize) -> bool, is_complete: bool) {
        let mut doubts: HashMap<usize, Vec<(bool, bool)>> = HashMap::new();
        for (index, entry) in self
            .entries
            .iter()
            .enumerate()
            .filter(|(_, entry)| entry.memory.context == reader)
        {
            if let State::InDoubt { change, lives_if_made } = entry.state {
                doubts
                    .entry(change)
                    .or_default()
                    .push((lives_if_made, is_served(index)));
            }
        }
        for (change, entries) in doubts {
            let shown = [true, false].into_iter().find(|made| entries.contains(&(*made, true)));
            let only_removes = entries.iter().all(|(lives_if_made, _)| !lives_if_made);
            if let Some(made) = shown.or(is_complete.then_some(only_removes)) {
                self.made.entry(change).or_insert(made);
            }
        }
    }

    /// What was not acknowledged may still show up with the next change, or vanish with a restart.
    pub fn forget_answers(&mut self) {
        self.made.clear();
    }

    pub fn note_served(&mut self, index: usize, record: &Record) {
        self.entries[index].touched = record.ended.at_least;
    }

    /// These need not be served any more, though they may be.
    pub fn waive(&mut self, is_chosen: impl Fn(&Entry) -> bool) {
        let present = self
            .entries
            .iter_mut()
            .filter(|entry| !matches!(entry.state, State::Gone(_)));
        present
            .filter(|entry| is_chosen(entry))
            .for_each(|entry| entry.state = State::Optional);
    }

    /// Two owners may have written the same text. The reader is then taken to be served their own.
    pub fn entry_with(&self, marker: &str, reader: &str) -> Option<usize> {
        let entries = self.by_marker.get(marker)?;
        entries
            .iter()
            .rfind(|index| self.entries[**index].memory.context == reader)
            .or(entries.last())
            .copied()
    }

    /// How much has been written from this entry on, in short texts.
    pub fn weight_since(&self, index: usize) -> usize {
        let entry = &self.entries[index];
        entry
            .replaces
            .map_or(self.weight - entry.weight_before, |old| self.weight_since(old))
    }

    fn current_version(&self, memory: &Memory) -> Option<usize> {
        self.entries.iter().rposition(|entry| has_same_id(entry, memory))
    }

    fn add(&mut self, memory: &Memory, record: &Record, place: usize) -> &mut Entry {
        let markers = markers_in(&memory.text);
        let in_labels = markers_in(&serde_json::json!(memory.metadata).to_string());
        let index = self.entries.len();
        for marker in markers.iter().chain(&in_labels) {
            self.by_marker.entry(marker.clone()).or_default().push(index);
        }
        self.entries.push(Entry {
            memory: memory.clone(),
            markers,
            state: if record.is_done() {
                State::Live
            } else {
                State::InDoubt {
                    change: self.changes,
                    lives_if_made: true,
                }
            },
            earliest: place,
            latest: place,
            replaces: None,
            is_damaged: false,
            written: record.began,
            touched: record.ended.at_least,
            weight_before: self.weight,
        });
        self.weight += memory.text.len().div_ceil(BYTES_OF_A_SHORT_TEXT);
        &mut self.entries[index]
    }

    fn remove(&mut self, record: &Record, reason: &'static str, is_chosen: impl Fn(&Entry) -> bool) {
        for entry in self.entries.iter_mut().filter(|entry| is_chosen(entry)) {
            entry.state = match entry.state {
                gone @ State::Gone(_) => gone,
                _ if record.is_done() => State::Gone(reason),
                State::Live => State::InDoubt {
                    change: self.changes,
                    lives_if_made: false,
                },
                _ => State::Optional,
            };
        }
    }
}

fn has_same_id(entry: &Entry, memory: &Memory) -> bool {
    entry.memory.id == memory.id && entry.memory.context == memory.context
}
