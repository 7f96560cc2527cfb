//! Compares one answer with the model.

use std::collections::BTreeMap;

use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use super::habits::{Direction, Habits, Matching, PathHabits, WINDOW_PROBE, window_of};
use super::model::{Entry, Model, State};
use super::record::{End, Record};
use super::step::describe;
use super::texts::{FEW, RUBBISH, markers_in};
use crate::excerpt::{NAME, excerpt};
use crate::harness::operation::Operation;
use crate::{Metadata, Query, Recalled, Sharing};

/// A store may cut a longer text into chunks, or show a part of it in a search.
const LONGEST_SHORT_TEXT: usize = 200;

/// What went wrong.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Harm {
    Lost,
    Returned,
    Leaked,
    Altered,
    Repeated,
    Invented,
    Mismatched,
    Misordered,
    Changed,
    Alarmed,
    Refused,
    Remains,
    Crashed,
}

/// A harm, and the rest of a sentence about the call that showed it.
pub(super) type Complaint = (Harm, String);

/// What a script demands beyond the usual. Each is the subject of some cells, and would be noise in the others.
#[derive(Clone, Copy, Default)]
pub(crate) struct Checks {
    /// `read` keeps this order.
    pub order: Option<Direction>,
    /// `recent` gives just the newest, oldest first, and no path passes its limit.
    pub limits: bool,
    /// A listing is the same before and after a restart.
    pub sameness: bool,
    /// A search finds a memory among more than its limit, if the store ranks.
    pub ranking: bool,
    /// What a filter keeps out takes up no place in its answer.
    pub filtering: bool,
    /// An update keeps the labels that it is given.
    pub updated_labels: bool,
}

pub(super) struct Answer<'a> {
    record: &'a Record,
    path: &'a PathHabits,
    habits: &'a Habits,
    checks: Checks,
    pub query: Query,
    filter: Option<&'a Metadata>,
    /// For each entry that is served, the items whose text has a marker of it.
    served: BTreeMap<usize, Vec<&'a Recalled>>,
    /// The entries that are served, in the order of their first items.
    pub order: Vec<usize>,
    /// The entries of which only a label is served.
    in_labels: Vec<usize>,
    unknown: Vec<&'a Recalled>,
}

impl<'a> Answer<'a> {
    pub fn new(record: &'a Record, path: &'a PathHabits, habits: &'a Habits, checks: Checks, model: &Model) -> Self {
        let (query, filter) = match &record.call.operation {
            Operation::Search(query) | Operation::Recall(_, query) => (query.clone(), None),
            Operation::Filter(query, filter) => (query.clone(), Some(filter)),
            Operation::Recent(context, limit) => (Query::new(context, "", *limit), None),
            Operation::Read(context) => (Query::new(context, "", usize::MAX), None),
            _ => unreachable!("only questions have a path"),
        };
        let mut served: BTreeMap<usize, Vec<&Recalled>> = BTreeMap::new();
        let mut order = Vec::new();
        let mut in_labels = Vec::new();
        let mut unknown = Vec::new();
        let entries_in = |text: &str| {
            markers_in(text)
                .iter()
                .filter_map(|it| model.entry_with(it, &query.context))
                .collect::<Vec<_>>()
        };
        for item in record.memories() {
            let mut entries = entries_in(&item.text);
            entries.dedup();
            if entries.is_empty() && item.warning.is_none() {
                unknown.push(item);
            }
            for index in entries {
                order.extend((!served.contains_key(&index)).then_some(index));
                served.entry(index).or_default().push(item);
            }
            in_labels.extend(item.metadata.values().filter_map(Value::as_str).flat_map(entries_in));
        }
        Self {
            record,
            path,
            habits,
            checks,
            query,
            filter,
            served,
            order,
            in_labels,
            unknown,
        }
    }

    pub fn serves(&self, index: usize) -> bool {
        self.served.contains_key(&index)
    }

    /// Whether it serves something that is not one of the memories word for word, such as a summary.
    pub fn rewords(&self, model: &Model) -> bool {
        let is_reworded = |(index, items): (&usize, &Vec<&Recalled>)| {
            items
                .iter()
                .all(|item| !item.text.contains(&model.entries[*index].memory.text))
        };
        let joins_memories = self.record.memories().len() < self.served.len();
        !self.unknown.is_empty() || joins_memories || self.served.iter().any(is_reworded)
    }

    /// What is served and must not be. No failed call can fake that.
    pub fn forbidden(&self, model: &Model, sharing: &Sharing) -> Option<Complaint> {
        self.order.iter().chain(&self.in_labels).find_map(|&index| {
            let entry = &model.entries[index];
            let part = if self.serves(index) { "" } else { "a label of " };
            let served = || format!("served {part}{}", describe(&entry.memory));
            match model.state(index, self.record) {
                _ if self.habits.keeps_owners_apart
                    && !sharing.lets_read(&self.query.context, &entry.memory.context) =>
                {
                    Some((Harm::Leaked, format!("{}, which is another owner's", served())))
                }
                State::Gone(reason) => Some((Harm::Returned, format!("{}, which {reason}", served()))),
                _ => None,
            }
        })
    }

    /// What is served otherwise than it was written, or should not have matched.
    pub fn distorted(&self, model: &Model) -> Option<Complaint> {
        let rubbish = self
            .record
            .memories()
            .iter()
            .find(|item| item.warning.is_none() && item.text.contains(RUBBISH));
        let unknown = self
            .unknown
            .first()
            .filter(|_| self.path.adds_nothing && model.entries.iter().all(is_short));
        if let Some(item) = unknown.copied().or(rubbish) {
            return Some((
                Harm::Invented,
                format!("served {:?}, which nobody wrote", excerpt(&item.text, NAME)),
            ));
        }
        self.served.iter().find_map(|(index, items)| {
            let entry = &model.entries[*index];
            let complaint = |harm, what: String| Some((harm, format!("served {} {what}", describe(&entry.memory))));
            let labels = &entry.memory.metadata;
            if entry.is_damaged {
                None
            } else if !self.is_whole(entry, items) {
                complaint(Harm::Altered, format!("as {:?}", excerpt(&items[0].text, NAME)))
            } else if self.path.adds_nothing && is_short(entry) && items.len() > 1 {
                complaint(Harm::Repeated, format!("{} times", items.len()))
            } else if let Some(key) = first_difference(labels, &items[0].metadata)
                .filter(|_| self.path.returns_labels && self.has_known_labels(entry))
            {
                let found = items[0].metadata.get(key).map_or("missing".into(), Value::to_string);
                let written = labels[key].to_string();
                complaint(
                    Harm::Altered,
                    format!(
                        "with its label {key:?} {}, not {}",
                        excerpt(&found, NAME),
                        excerpt(&written, NAME)
                    ),
                )
            } else if self.path.filters && !self.passes_filter(entry) {
                complaint(
                    Harm::Mismatched,
                    format!("although it is labelled {}", serde_json::json!(labels)),
                )
            } else if self.matches_only_the_old_version(entry, model) {
                complaint(Harm::Mismatched, "for the words of its old version".into())
            } else {
                None
            }
        })
    }

    /// The reader's memories that this answer must have.
    pub fn due(&self, model: &Model) -> Vec<usize> {
        let own = (0..model.entries.len()).filter(|index| model.entries[*index].memory.context == self.query.context);
        let live = own.filter(|index| model.state(*index, self.record) == State::Live);
        let rivals = self.rivals(model);
        // A memory whose labels are damaged may still be served, and then rightly takes up a place.
        let is_full = self.order.len() >= self.query.limit && self.order.iter().any(|it| model.entries[*it].is_damaged);
        if !self.path.finds || is_full {
            return Vec::new();
        }
        if self.path.is_listing {
            let mut latest: Vec<usize> = rivals.iter().map(|index| model.entries[*index].latest).collect();
            latest.sort_unstable();
            let no_older = |entry: &Entry| latest.len() - latest.partition_point(|place| *place < entry.earliest);
            return live
                .filter(|index| no_older(&model.entries[*index]) <= self.query.limit)
                .collect();
        }
        let has_the_words = |index: &usize| model.entries[*index].memory.text.contains(&self.query.text);
        let has_room = rivals.len() <= FEW.min(self.query.limit);
        let is_ranked = self.checks.ranking
            && self.path.ranks
            && rivals.iter().filter(|it| has_the_words(it)).count() <= self.query.limit;
        // The chunks of a long text may take up every place, unless only matching ones are served.
        let is_crowded =
            self.path.matching != Matching::Words && !rivals.iter().all(|it| is_short(&model.entries[*it]));
        let is_findable = |index: &usize| {
            let entry = &model.entries[*index];
            // Nobody can say how similar a long or foreign text is to a query.
            let is_plain = entry.memory.text.is_ascii() && is_short(entry);
            !(is_crowded && is_short(entry))
                && has_the_words(index)
                && self.passes_filter(entry)
                && (self.filter.is_none() || self.has_known_labels(entry))
                && (is_plain || self.path.matching != Matching::Similar)
        };
        live.filter(|_| has_room || is_ranked).filter(is_findable).collect()
    }

    /// Whether a ranking among many has put none of the memories with the query's words first. A weak
    /// embedder does that, so the answer says nothing about the store.
    pub fn is_swamped(&self, model: &Model) -> bool {
        let is_ranked = self.checks.ranking && self.path.ranks && self.path.matching != Matching::Words;
        let is_unrelated = |index: &usize| !model.entries[*index].memory.text.contains(&self.query.text);
        is_ranked && self.query.limit > 1 && self.order.first().is_some_and(is_unrelated)
    }

    /// The size of a window that is too large for the habits to have shown, if this listing has one.
    pub fn large_window(&self, due: &[usize]) -> Option<usize> {
        let served: Vec<bool> = due.iter().map(|index| self.serves(*index)).collect();
        let first_listing = self.habits.paths.iter().find(|path| path.is_listing);
        window_of(&served).filter(|size| *size >= WINDOW_PROBE - FEW && first_listing == Some(self.path))
    }

    pub fn lost(&self, entry: &Entry, others: usize) -> Complaint {
        let others = if others == 0 {
            String::new()
        } else {
            format!(", nor {others} more")
        };
        let error = if let End::Failed(fault) = &self.record.end {
            format!(". {fault}")
        } else {
            String::new()
        };
        (
            Harm::Lost,
            format!("did not serve {}{others}{error}", describe(&entry.memory)),
        )
    }

    pub fn misordered(&self, model: &Model) -> Option<Complaint> {
        let is_recent = matches!(self.record.call.operation, Operation::Recent(..));
        if self.checks.limits
            && self.order.len() > self.query.limit
            && !matches!(self.record.call.operation, Operation::Recall(..))
        {
            return Some((Harm::Misordered, format!("served {} memories", self.order.len())));
        }
        let direction = match is_recent {
            true => self.checks.limits.then_some(Direction::OldestFirst),
            false => self.checks.order.filter(|_| self.path.is_listing),
        }?;
        let mut entries: Vec<&Entry> = self.order.iter().map(|index| &model.entries[*index]).collect();
        entries.retain(|entry| entry.earliest == entry.latest);
        let pair = entries.windows(2).find(|pair| match direction {
            Direction::OldestFirst => pair[0].earliest > pair[1].latest,
            Direction::NewestFirst => pair[0].latest < pair[1].earliest,
        })?;
        let age = if direction == Direction::OldestFirst {
            "older"
        } else {
            "newer"
        };
        let [first, second] = [pair[0], pair[1]].map(|entry| describe(&entry.memory));
        Some((Harm::Misordered, format!("served {first} before the {age} {second}")))
    }

    /// The entries that may take up a place in this answer.
    fn rivals(&self, model: &Model) -> Vec<usize> {
        let is_rival = |index: &usize| {
            let is_seen = !self.habits.keeps_owners_apart || model.entries[*index].memory.context == self.query.context;
            let is_kept_out = self.checks.filtering && self.path.filters && !self.passes_filter(&model.entries[*index]);
            (is_seen && !model.entries[*index].is_damaged || self.serves(*index))
                && !is_kept_out
                && !matches!(model.state(*index, self.record), State::Gone(_))
        };
        (0..model.entries.len()).filter(is_rival).collect()
    }

    fn is_whole(&self, entry: &Entry, items: &[&Recalled]) -> bool {
        let text = &entry.memory.text;
        let normal = |text: &str| text.nfc().collect::<String>();
        if items
            .iter()
            .any(|item| item.text.contains(text) || normal(&item.text).contains(&normal(text)))
        {
            return true;
        }
        let shown: Vec<String> = items.iter().flat_map(|item| markers_in(&item.text)).collect();
        let has_every_marker = entry.markers.iter().all(|marker| shown.contains(marker));
        // Where a listing gives all of a text, a search may give a preview.
        let may_be_a_part = !self.path.is_listing && (self.habits.has_listing() || !self.path.finds);
        let is_a_part = |item: &&Recalled| text.contains(item.text.trim_matches(['.', '…', ' ']));
        let is_in_chunks = match entry.markers.len() {
            1 => items.iter().all(is_a_part),
            _ => items.len() > 1 && (has_every_marker || !self.path.is_listing),
        };
        match (self.path.is_verbatim, !is_short(entry)) {
            (false, _) => has_every_marker || may_be_a_part,
            (true, true) => may_be_a_part || is_in_chunks,
            (true, false) => may_be_a_part && items.iter().all(is_a_part),
        }
    }

    fn has_known_labels(&self, entry: &Entry) -> bool {
        entry.replaces.is_none() || self.checks.updated_labels
    }

    fn passes_filter(&self, entry: &Entry) -> bool {
        self.filter
            .is_none_or(|filter| first_difference(filter, &entry.memory.metadata).is_none())
    }

    fn matches_only_the_old_version(&self, entry: &Entry, model: &Model) -> bool {
        let has_the_words = |entry: &Entry| entry.memory.text.contains(&self.query.text);
        let had_the_words = entry.replaces.is_some_and(|old| has_the_words(&model.entries[old]));
        self.path.matching == Matching::Words && had_the_words && !has_the_words(entry)
    }
}

fn is_short(entry: &Entry) -> bool {
    entry.memory.text.len() <= LONGEST_SHORT_TEXT
}

/// The first label of `wanted` that `found` does not have. A null may be left out.
fn first_difference<'a>(wanted: &'a Metadata, found: &Metadata) -> Option<&'a String> {
    wanted
        .iter()
        .find(|(key, value)| !is_same(value, found.get(*key).unwrap_or(&Value::Null)))
        .map(|(key, _)| key)
}

/// Many languages have one type of number, so 2 and 2.0 are the same.
fn is_same(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Number(one), Value::Number(other)) if one.is_f64() != other.is_f64() => {
            let whole = |number: &serde_json::Number| {
                number
                    .as_i128()
                    .or(number.as_f64().filter(|it| it.fract() == 0.0).map(|it| it as i128))
            };
            whole(one) == whole(other)
        }
        (Value::Array(one), Value::Array(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(one, other)| is_same(one, other))
        }
        (Value::Object(one), Value::Object(other)) => {
            let member = |object: &serde_json::Map<String, Value>, key| object.get(key).cloned().unwrap_or_default();
            one.keys()
                .chain(other.keys())
                .all(|key: &String| is_same(&member(one, key), &member(other, key)))
        }
        _ => one == other,
    }
}
