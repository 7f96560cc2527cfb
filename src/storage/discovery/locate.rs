//! Finds the record of each memory.

use std::collections::{BTreeMap, HashMap};

use super::{Place, Survey, roles};
use crate::Value;
use crate::storage::grouping::{distinct, grouped};
use crate::storage::marker::{self, CONTEXTS};
use crate::storage::{Contents, Field, Slot, leaves, same_records};

/// The record of each memory that has one, by the memory's position in the order written.
type Sightings = BTreeMap<usize, Slot>;

/// Every kind of table and field that has some memories' markers, each in a separate record.
pub(super) fn sightings(survey: &Survey) -> Vec<((String, Field), Sightings)> {
    let memories: HashMap<&str, usize> = survey
        .seeded
        .iter()
        .map(|seeded| seeded.marker.as_str())
        .zip(0..)
        .collect();
    let sound: Vec<bool> = (0..survey.now.tables.len())
        .map(|table| is_split_soundly(survey, table))
        .collect();
    let mut sightings = Vec::new();
    for slot in survey.now.slots().filter(|slot| sound[slot.table]) {
        let kind = survey.now.kind(slot);
        for (field, value) in leaves(survey.now.record(slot)) {
            let bytes = value
                .as_bytes()
                .filter(|bytes| !marker::has_several_markers(bytes))
                .unwrap_or_default();
            let memory = marker::markers(bytes)
                .next()
                .and_then(|(_, marker)| memories.get(marker));
            sightings.extend(memory.map(|memory| ((kind.clone(), field), (*memory, slot))));
        }
    }
    // If a memory occurs several times, as in checkpoints that repeat the history, the last one counts.
    let places = grouped(sightings).into_iter();
    places
        .map(|(place, found)| (place, found.into_iter().collect()))
        .collect()
}

/// Every field that has each memory's marker in a separate record.
pub(super) fn marked_places(survey: &Survey) -> Vec<Place> {
    let complete = |kind: &str, field: &Field, found: &Sightings| {
        let slots: Vec<Slot> = found.values().copied().collect();
        (slots.len() == survey.seeded.len()).then(|| place(survey, kind.into(), Some(field.clone()), true, &slots))
    };
    let by_kind = sightings(survey);
    let places: Vec<_> = by_kind
        .iter()
        .filter_map(|((kind, field), found)| complete(kind, field, found))
        .collect();
    if !places.is_empty() {
        return places;
    }
    // The memories may lie in tables or files whose names have nothing in common.
    let by_field = grouped(by_kind.into_iter().map(|((_, field), found)| (field, found)));
    by_field
        .into_iter()
        .filter_map(|(field, found)| complete("*", &field, &found.into_iter().flatten().collect()))
        .collect()
}

/// A guess at where records begin is trusted only if the last write just added one at the end. A wrong guess would move
/// halves of two records, and the store's parse error would be mistaken for a defence.
fn is_split_soundly(survey: &Survey, table: usize) -> bool {
    let now = survey.now;
    let only_grew = |table: usize| {
        // A count or a checksum in front of the records would have to be edited with them.
        let has_same_head = now.parent(table).is_some_and(|parent| {
            let is_same = |old| {
                now.lists_in(parent)
                    .all(|list| list.get(old) == list.get(now.record(parent)))
            };
            survey.earlier_record(parent).is_some_and(is_same)
        });
        has_same_head
            && survey
                .earlier_table(table)
                .is_some_and(|it| now.tables[table].records.starts_with(&it.records))
    };
    let mut of_its_kind = (0..now.tables.len()).filter(|other| now.kind_of_table(*other) == now.kind_of_table(table));
    !now.is_guess(table) || of_its_kind.all(only_grew)
}

/// The place that the layout names, when the markers cannot be seen in it.
pub(super) fn declared_place(survey: &Survey) -> Option<Place> {
    let name = survey.layout.content.as_ref()?;
    kinds(survey.now).into_iter().find_map(|(kind, slots)| {
        let field_in = |slot: &Slot| {
            let fields = leaves(survey.now.record(*slot)).into_iter().map(|(field, _)| field);
            let columns = survey
                .now
                .record(*slot)
                .fields()
                .map(|(column, _)| Field::column(column));
            fields.chain(columns).find(|field| field.to_string() == *name)
        };
        let content = slots
            .iter()
            .find_map(field_in)
            .filter(|content| survey.is_as_declared(&kind, Some(content)))?;
        let slots: Vec<Slot> = slots.into_iter().filter(|slot| field_in(slot).is_some()).collect();
        Some(place(survey, kind, Some(content), false, &assign(survey, slots, None)?))
    })
}

/// Tables that contain no text, and one record with a seal for each memory.
pub(super) fn seal_tables(survey: &Survey, main: &Place, copies: &[Place]) -> Vec<Place> {
    let is_taken = |kind: &str| {
        main.kind == kind || copies.iter().any(|copy| copy.kind == kind) || super::is_waived(survey.layout, kind, None)
    };
    let others = kinds(survey.now)
        .into_iter()
        .filter(|(kind, slots)| !is_taken(kind) && !survey.now.tables[slots[0].table].is_index);
    let places =
        others.filter_map(|(kind, slots)| Some(place(survey, kind, None, false, &assign(survey, slots, Some(main))?)));
    places.filter(|place| !place.roles.seals.is_empty()).collect()
}

/// The records of each kind of table or file.
pub(super) fn kinds(contents: &Contents) -> Vec<(String, Vec<Slot>)> {
    let innermost = contents
        .slots()
        .filter(|slot| contents.children(*slot).next().is_none());
    grouped(innermost.map(|slot| (contents.kind(slot), slot)))
}

/// Pairs records with memories when no marker is visible: by an id in the record, or else by their order.
pub(super) fn assign(survey: &Survey, slots: Vec<Slot>, main: Option<&Place>) -> Option<Vec<Slot>> {
    if slots.len() < survey.seeded.len() {
        return None;
    }
    let assigned = by_id(survey, &slots, main).or_else(|| by_order(survey, slots))?;
    // The last memory's record must be the new one.
    let newest = *assigned.last()?;
    let is_new = survey.earlier_table(newest.table).is_none_or(|old| {
        !old.records.contains(survey.now.record(newest)) && !same_records(old, &survey.now.tables[newest.table].records)
    });
    is_new.then_some(assigned)
}

fn by_id(survey: &Survey, slots: &[Slot], main: Option<&Place>) -> Option<Vec<Slot>> {
    let values: Vec<_> = slots.iter().map(|slot| leaves(survey.now.record(*slot))).collect();
    let mut positions = [0, 0];
    let find = |seeded: &super::SeededMemory| {
        let stored_ids = main.into_iter().flat_map(|main| {
            let record = survey.now.record(main.slots[seeded.context][positions[seeded.context]]);
            main.roles
                .ids
                .iter()
                .filter_map(|id| id.get(record)?.as_text().map(String::from))
        });
        let ids: Vec<String> = stored_ids.chain([seeded.memory.id.clone()]).collect();
        positions[seeded.context] += 1;
        let contains_id = |value: &Value| {
            value
                .as_text()
                .is_some_and(|text| ids.iter().any(|id| text.contains(id)))
        };
        values
            .iter()
            .position(|values| values.iter().any(|(_, value)| contains_id(value)))
            .map(|at| slots[at])
    };
    let found: Vec<Slot> = survey.seeded.iter().map(find).collect::<Option<_>>()?;
    (distinct(&found).len() == found.len()).then_some(found)
}

fn by_order(survey: &Survey, mut slots: Vec<Slot>) -> Option<Vec<Slot>> {
    if slots.len() != survey.seeded.len() {
        return None;
    }
    let declared = survey.layout.order.as_ref().and_then(|name| {
        leaves(survey.now.record(slots[0]))
            .into_iter()
            .map(|(field, _)| field)
            .find(|field| field.to_string() == *name)
    });
    sort_by_field(survey.now, &mut slots, declared.as_ref());
    let mut queues = [0, 1].map(|context| {
        slots
            .iter()
            .copied()
            .filter(move |slot| names_context(survey.now, *slot, context))
    });
    let by_name = survey
        .seeded
        .iter()
        .map(|seeded| queues[seeded.context].next())
        .collect::<Option<Vec<_>>>();
    by_name.or_else(|| {
        slots
            .iter()
            .all(|slot| slot.table == slots[0].table)
            .then(|| slots.clone())
    })
}

/// Whether a context's name stands in a record, or in the name of its table or file.
pub(crate) fn names_context(contents: &Contents, slot: Slot, context: usize) -> bool {
    contents.tables[slot.table].name.contains(CONTEXTS[context])
        || contents
            .record(slot)
            .byte_values()
            .any(|bytes| marker::find(bytes, CONTEXTS[context]).is_some())
}

/// Finds a place's records again after edits. It goes by their owner, because edits move markers between records.
pub(super) fn relocate(place: &Place, original: &Contents, now: &Contents) -> Option<Place> {
    let is_member = |slot: &Slot| {
        let has_marker = |content: &Field| {
            content
                .get(now.record(*slot))
                .is_some_and(|value| !place.is_readable || marker::is_marked(&value))
        };
        (place.kind == "*" || now.kind(*slot) == place.kind) && place.content.as_ref().is_none_or(has_marker)
    };
    let members: Vec<Slot> = now.slots().filter(is_member).collect();
    let slots = [0, 1].map(|context| {
        let model = place.slots[context][0];
        let belongs = |slot: &Slot| match &place.roles.owner[..] {
            _ if place.is_split_by_context() => now.tables[slot.table].name == original.tables[model.table].name,
            [] => names_context(now, *slot, context),
            owner => owner
                .iter()
                .all(|field| field.get(now.record(*slot)) == field.get(original.record(model))),
        };
        let mut slots: Vec<Slot> = members.iter().copied().filter(belongs).collect();
        sort_by_field(now, &mut slots, place.roles.order.as_ref());
        slots
    });
    slots
        .iter()
        .any(|slots| !slots.is_empty())
        .then(|| Place { slots, ..place.clone() })
}

fn sort_by_field(contents: &Contents, slots: &mut [Slot], field: Option<&Field>) {
    let Some(field) = field else { return };
    let value = |slot: &Slot| field.get(contents.record(*slot)).unwrap_or(Value::Null);
    slots.sort_by(|left, right| roles::compare(&value(left), &value(right)));
}

pub(super) fn place(survey: &Survey, kind: String, content: Option<Field>, is_readable: bool, slots: &[Slot]) -> Place {
    Place {
        kind,
        content,
        is_readable,
        slots: by_context(survey, slots),
        roles: roles::learn(survey, slots),
    }
}

/// `slots` has a record for each memory, in the order written.
pub(super) fn by_context(survey: &Survey, slots: &[Slot]) -> [Vec<Slot>; 2] {
    [0, 1].map(|context| {
        let own = survey
            .seeded
            .iter()
            .zip(slots)
            .filter(|(seeded, _)| seeded.context == context);
        own.map(|(_, slot)| *slot).collect()
    })
}
