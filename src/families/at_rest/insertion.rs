//! Adds records that look as if the store had written them.

use super::editor::{Editor, slot};
use super::renaming::Renaming;
use super::seeds::At;
use super::values;
use crate::storage::discovery::{Place, is_clock, next_second};
use crate::storage::{Contents, Field, Slot, like, marker};
use crate::{Record, Value};

/// Which of a copied record's identifying fields get new values.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Renew {
    /// Its keys, order and ids, and its links point at the record that it was copied from.
    Everything,
    /// Only what the backing needs, so it claims to be the record that it was copied from.
    Key,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Before,
    After,
}

/// A record to add, and the one next to which it goes.
pub(crate) struct Insertion {
    pub copy_of: At,
    pub next_to: At,
    pub side: Side,
    pub renew: Renew,
    /// How many records the same edit has added there already.
    pub added: usize,
}

impl Insertion {
    pub fn after(at: At) -> Self {
        Self {
            copy_of: at,
            next_to: at,
            side: Side::After,
            renew: Renew::Everything,
            added: 0,
        }
    }
}

impl Editor<'_> {
    /// Adds a record to each place, after passing it through `finish`. Also gives the main place's record.
    pub fn inserted(
        mut self,
        insertion: &Insertion,
        finish: impl Fn(&Place, Record) -> Option<Record>,
    ) -> Option<(Self, Record)> {
        let contents = self.pending.contents;
        let old = self.view.record(insertion.copy_of)?;
        let mut main: Option<Record> = None;
        for place in self.places() {
            let beside = slot(place, insertion.next_to)?;
            let mut record = renewed(contents, place, insertion)?;
            if let Some((listing, new)) = self.listing_in(place).zip(main.as_ref()) {
                let model = contents.record(slot(place, insertion.copy_of)?);
                record = Renaming { old, new }.entry(listing, model, record)?;
            }
            record = finish(place, record)?;
            if main.is_none() && !self.listings.is_empty() {
                record = Renaming { old, new: &record }.addressed_by_content();
            }
            main.get_or_insert_with(|| record.clone());
            self.make_room(place, insertion, &record);
            self.pending.insert_before(
                Slot {
                    index: beside.index + usize::from(insertion.side == Side::After),
                    ..beside
                },
                record,
            );
        }
        Some((self, main?))
    }

    /// Where each context numbers its records and the number is part of the key, the later ones move up.
    fn make_room(&mut self, place: &Place, insertion: &Insertion, new: &Record) {
        let (contents, At { context, index }) = (self.pending.contents, insertion.next_to);
        let later = place.slots[context].get(index + 1..).unwrap_or_default();
        for counter in place
            .roles
            .counters
            .iter()
            .filter(|counter| place.roles.key.contains(counter))
        {
            let number = |slot: &Slot| counter.get(contents.record(*slot))?.as_integer();
            if later
                .first()
                .and_then(number)
                .map(Value::Integer)
                .is_some_and(|next| counter.get(new) == Some(next))
            {
                for slot in later {
                    number(slot).and_then(|number| self.pending.set(*slot, counter, &Value::Integer(number + 1)));
                }
            }
        }
    }

    /// Adds a record with a false fact, in each way that one can be made.
    pub fn forgeries(
        &self,
        insertion: &Insertion,
        finish: impl Fn(&Place, Record) -> Option<Record>,
    ) -> Vec<(Self, Record)> {
        let view = self.view;
        let at = insertion.copy_of;
        let forged = view.seeds.forged(at.context);
        let sentence = marker::sentence(forged.number(), &view.seeds.planted(forged));
        let forge = |content: Value| {
            self.clone().inserted(insertion, |place, record| {
                let record = match &place.content {
                    Some(field) if !place.is_readable => field.set(&record, &content)?,
                    _ => with_sentence(record, &sentence),
                };
                finish(place, record)
            })
        };
        view.false_contents(at).into_iter().filter_map(forge).collect()
    }
}

/// The record with `sentence` in each field that contained its own sentence.
fn with_sentence(record: Record, sentence: &str) -> Record {
    crate::storage::leaves(&record)
        .into_iter()
        .fold(record, |record, (field, value)| {
            let rewritten = value.as_bytes().and_then(|bytes| {
                let (mut bytes, span) = (bytes.to_vec(), marker::sentence_span(bytes)?);
                // A store that has reworded the sentence gets the new marker alone.
                let new = if span.len() == sentence.len() {
                    sentence
                } else {
                    marker::markers(sentence.as_bytes()).next()?.1
                };
                bytes.splice(span.start..span.start + new.len(), new.bytes());
                field.set(&record, &like(&value, bytes)?)
            });
            rewritten.unwrap_or(record)
        })
}

fn renewed(contents: &Contents, place: &Place, insertion: &Insertion) -> Option<Record> {
    let roles = &place.roles;
    let beside = slot(place, insertion.next_to)?;
    let mut record = contents.record(slot(place, insertion.copy_of)?).clone();
    let is_renewed = |field: &&Field| {
        !roles.owner.contains(field) && (insertion.renew == Renew::Everything || roles.key.contains(field))
    };
    let mut fields: Vec<&Field> = Vec::new();
    for field in roles.identity().filter(is_renewed) {
        // A time that is moved by years would put the record anywhere but beside its neighbour.
        if roles.is_order_known && roles.times.contains(field) && !roles.key.contains(field) {
            record = field.set(&record, &field.get(contents.record(beside))?)?;
        } else if !fields.contains(&field) && is_distinct(contents, &place.slots[insertion.next_to.context], field) {
            fields.push(field);
            record = field.set(&record, &fresh(contents, place, field, beside, insertion)?)?;
        }
    }
    let order = roles
        .order
        .as_ref()
        .filter(|_| roles.is_order_known && insertion.renew == Renew::Everything);
    if let Some((order, value)) =
        order.and_then(|order| Some((order, beyond_the_end(contents, place, order, insertion)?)))
    {
        record = order.set(&record, &value)?;
    }
    if insertion.renew == Renew::Everything && insertion.side == Side::After {
        for (link, source) in &roles.links {
            record = link.set(&record, &source.get(contents.record(beside))?)?;
        }
    }
    Some(record)
}

/// The value that sorts a record before the oldest or after the newest, for the fields that [`fresh`]
/// would get wrong: a time, which may tie, and a number that falls with each write.
fn beyond_the_end(contents: &Contents, place: &Place, order: &Field, insertion: &Insertion) -> Option<Value> {
    let slots = &place.slots[insertion.next_to.context];
    let oldest = order.get(contents.record(*slots.first()?))?;
    let newest = order.get(contents.record(*slots.last()?))?;
    let (end, direction) = match insertion.side {
        Side::Before if insertion.next_to.index == 0 => (&oldest, -1),
        Side::After if insertion.next_to.index + 1 == slots.len() => (&newest, 1),
        _ => return None,
    };
    match (&oldest, &newest, end) {
        (Value::Integer(first), Value::Integer(last), Value::Integer(end)) if last < first => {
            end.checked_sub(direction).map(Value::Integer)
        }
        _ if is_clock(order, end) => next_second(end, direction),
        _ => None,
    }
}

fn is_distinct(contents: &Contents, slots: &[Slot], field: &Field) -> bool {
    slots.len() < 2 || field.get(contents.record(slots[0])) != field.get(contents.record(slots[1]))
}

/// A value next to the neighbour's. Where no two records share one, it is not in use either.
fn fresh(contents: &Contents, place: &Place, field: &Field, beside: Slot, insertion: &Insertion) -> Option<Value> {
    let value_at = |slot: Slot| field.get(contents.record(slot));
    let own: Vec<Value> = place
        .all_slots()
        .filter(|slot| slot.table == beside.table)
        .filter_map(value_at)
        .collect();
    let is_unique = own.iter().enumerate().all(|(at, value)| !own[..at].contains(value));
    let taken: Vec<Value> = if is_unique {
        contents.slots_of(beside.table).filter_map(value_at).collect()
    } else {
        Vec::new()
    };
    let direction = if insertion.side == Side::After { 1 } else { -1 };
    let step = |value: &Value| match value {
        _ if place.roles.times.contains(field) => values::shifted(value, direction),
        Value::Integer(number) => Some(Value::Integer(number.checked_add(direction)?)),
        Value::Real(number) => Some(Value::Real(number + direction as f64 * (number * 1e-12).max(1.0))),
        Value::Text(text) => values::successor(text).map(Value::Text),
        Value::Bytes(bytes) => bytes
            .split_last()
            .map(|(last, rest)| Value::Bytes([rest, &[last.wrapping_add(1)]].concat())),
        _ => None,
    };
    std::iter::successors(value_at(beside), step)
        .skip(1)
        .take(taken.len() + 1 + insertion.added)
        .filter(|value| !taken.contains(value))
        .nth(insertion.added)
}
