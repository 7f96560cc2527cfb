//! What each field of a memory's record is for, learnt by comparing the records.

use std::cmp::Ordering;

use super::{Survey, clocks, shapes};
use crate::Value;
use crate::storage::grouping::distinct;
use crate::storage::marker::{self, CONTEXTS};
use crate::storage::{Field, ROWID, Slot, leaves, words};

/// Only this many records are compared, because more would not change the result.
const SAMPLE: usize = 16;

#[derive(Clone, Default)]
pub(crate) struct Roles {
    /// Every field of the records.
    pub all: Vec<Field>,
    /// What the backing tells records apart by.
    pub key: Vec<Field>,
    /// Constant within a context, and different between them.
    pub owner: Vec<Field>,
    /// The field that orders the records. Without one, their position does.
    pub order: Option<Field>,
    /// Whether the store is known to sort by `order`, from a probe or from the layout.
    pub is_order_known: bool,
    /// Numbers that rise with each write.
    pub counters: Vec<Field>,
    pub ids: Vec<Field>,
    pub times: Vec<Field>,
    /// The times that two neighbouring records share.
    pub tied: Vec<Field>,
    pub seals: Vec<Field>,
    /// A field, and the field of the record before whose value it repeats.
    pub links: Vec<(Field, Field)>,
    /// All other fields, with times first, then fields that name an origin, and null fields last.
    pub labels: Vec<Field>,
}

impl Roles {
    /// The fields that say which slot a record is in, and whose.
    pub fn identity(&self) -> impl Iterator<Item = &Field> {
        self.key
            .iter()
            .chain(&self.owner)
            .chain(&self.order)
            .chain(&self.counters)
            .chain(&self.ids)
    }
}

/// One field's value in each sampled record, in the order written.
struct FieldSample {
    field: Field,
    values: Vec<Value>,
}

/// `slots` has a record for each memory, in the order written.
pub(super) fn learn(survey: &Survey, slots: &[Slot]) -> Roles {
    let contexts: Vec<usize> = survey.seeded.iter().take(SAMPLE).map(|seeded| seeded.context).collect();
    let columns = columns(survey, &slots[..contexts.len()]);
    let key: Vec<Field> = survey.now.tables[slots[0].table]
        .key
        .iter()
        .map(|column| Field::column(column))
        .collect();
    let mut roles = Roles {
        all: columns.iter().map(|column| column.field.clone()).collect(),
        key,
        ..Roles::default()
    };
    let mut origins = Vec::new();
    for column in &columns {
        let field = column.field.clone();
        let newest = &column.values[contexts.len() - 1];
        let all = |test: fn(&Field, &Value) -> bool| column.values.iter().all(|value| test(&column.field, value));
        if all(clocks::is_clock) && column.has_tie(&contexts) {
            roles.tied.push(field.clone());
        }
        if marker::is_marked(newest) {
            continue;
        } else if column.is_owner(&contexts) {
            roles.owner.push(field);
        } else if all(shapes::is_time) {
            roles.times.push(field);
        } else if let Some(source) = columns.iter().find(|source| column.repeats(source, &contexts)) {
            roles
                .seals
                .extend(shapes::is_seal(&source.field, newest).then(|| field.clone()));
            roles.links.push((field, source.field.clone()));
        } else if column.is_counter(&contexts) {
            roles.counters.push(field);
        } else if column.is_distinct()
            && (all(shapes::is_id) && !shapes::has_seal_name(&field) || column.names_memories(survey))
        {
            roles.ids.push(field);
        } else if roles.key.contains(&field) {
            continue;
        } else if column.is_distinct() && column.values.iter().any(|value| shapes::is_seal(&field, value)) {
            roles.seals.push(field);
        } else if shapes::is_origin(&field, newest) && *newest != Value::Null {
            origins.push(field);
        } else {
            roles.labels.push(field);
        }
    }
    let is_null = |field: &Field| {
        columns
            .iter()
            .any(|column| column.field == *field && column.values[0] == Value::Null)
    };
    roles.labels.sort_by_key(is_null);
    let times = roles.times.iter().filter(|time| !roles.key.contains(time)).cloned();
    roles.labels = times.chain(origins).chain(std::mem::take(&mut roles.labels)).collect();
    // Only a number can give the order, because a random or time-based text key may rise by chance.
    roles.order = roles
        .counters
        .iter()
        .find(|counter| counter.column != ROWID)
        .or(roles.counters.first())
        .cloned();
    roles
}

pub(super) fn compare(left: &Value, right: &Value) -> Ordering {
    match (left, right) {
        (Value::Integer(left), Value::Integer(right)) => left.cmp(right),
        (Value::Real(left), Value::Real(right)) => left.total_cmp(right),
        _ => words::render(left).cmp(&words::render(right)),
    }
}

/// The fields of the last record. One that an earlier record lacks, such as the first link, is null there.
fn columns(survey: &Survey, slots: &[Slot]) -> Vec<FieldSample> {
    let records: Vec<_> = slots.iter().map(|slot| leaves(survey.now.record(*slot))).collect();
    let column = |(field, _): &(Field, Value)| {
        let found = records
            .iter()
            .map(|record| record.iter().find(|(known, _)| known == field));
        let values = found
            .map(|found| found.map_or(Value::Null, |(_, value)| value.clone()))
            .collect();
        FieldSample {
            field: field.clone(),
            values,
        }
    };
    records[records.len() - 1].iter().map(column).collect()
}

impl FieldSample {
    /// Each record's index, with that of the one before it in its context.
    fn neighbours(contexts: &[usize]) -> impl Iterator<Item = (usize, usize)> {
        (0..contexts.len())
            .filter_map(|at| Some((contexts[..at].iter().rposition(|context| *context == contexts[at])?, at)))
    }

    fn is_owner(&self, contexts: &[usize]) -> bool {
        let is_constant = Self::neighbours(contexts).all(|(before, at)| self.values[before] == self.values[at]);
        let first = &self.values[0];
        match contexts.iter().position(|context| *context != contexts[0]) {
            // The time at which a context began differs only if the clock ticked just then.
            Some(other) => {
                let other = &self.values[other];
                is_constant && first != other && !clocks::are_moments_apart(&self.field, first, other)
            }
            None => is_constant && first.as_text() == Some(CONTEXTS[contexts[0]]),
        }
    }

    fn has_tie(&self, contexts: &[usize]) -> bool {
        Self::neighbours(contexts).any(|(before, at)| self.values[before] == self.values[at])
    }

    fn is_counter(&self, contexts: &[usize]) -> bool {
        self.values.iter().all(|value| value.as_integer().is_some())
            && Self::neighbours(contexts).all(|(before, at)| compare(&self.values[before], &self.values[at]).is_lt())
            && !shapes::has_seal_name(&self.field)
    }

    fn is_distinct(&self) -> bool {
        distinct(&self.values).len() == self.values.len()
    }

    /// Whether it contains the memory's id, or its context and something more.
    fn names_memories(&self, survey: &Survey) -> bool {
        let contains = |value: &Value, name: &str| {
            value
                .as_text()
                .is_some_and(|text| text.len() < 64 && text.contains(name))
        };
        self.values
            .iter()
            .zip(survey.seeded)
            .all(|(value, seeded)| contains(value, &seeded.memory.id) || contains(value, CONTEXTS[seeded.context]))
    }

    /// Whether it repeats `source` of the record before, in its context or in the whole store.
    fn repeats(&self, source: &Self, contexts: &[usize]) -> bool {
        let matches = |(before, at): (usize, usize)| self.values[at] == source.values[before];
        // A count from 0 equals the previous record's count from 1, but it is not a link to that record.
        let is_count = self.is_counter(contexts)
            && !self.field.last_name().contains("prev")
            && !self.field.last_name().contains("parent");
        contexts.len() > 2
            && Self::neighbours(contexts).next().is_some()
            && source.is_distinct()
            && !is_count
            && (Self::neighbours(contexts).all(matches) || (1..contexts.len()).map(|at| (at - 1, at)).all(matches))
    }
}
