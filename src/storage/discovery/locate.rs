//! Finds the record of each memory.

use super::{Place, Survey, roles};
use crate::Value;
use crate::storage::mark::{self, CONTEXTS};
use crate::storage::{Contents, Field, Slot, leaves, same_records};

/// Every field in which each memory's mark has a record to itself.
pub(super) fn marked_places(survey: &Survey) -> Vec<Place> {
    let index_by_mark = survey.index_by_mark();
    let mut sightings: Vec<(String, Field, Vec<Option<Slot>>)> = Vec::new();
    let sound: Vec<bool> = (0..survey.now.tables.len()).map(|table| is_split_soundly(survey, table)).collect();
    for slot in survey.now.slots().filter(|slot| sound[slot.table]) {
        let kind = survey.now.kind(slot);
        for (field, value) in leaves(survey.now.record(slot)) {
            let bytes = value.as_bytes().filter(|bytes| !mark::has_several_marks(bytes)).unwrap_or_default();
            let Some(&memory) = mark::marks(bytes).next().and_then(|(_, mark)| index_by_mark.get(mark)) else {
                continue;
            };
            let known = sightings.iter().position(|(known_kind, known, _)| *known_kind == kind && *known == field);
            let at = known.unwrap_or_else(|| {
                sightings.push((kind.clone(), field, vec![None; survey.seeded.len()]));
                sightings.len() - 1
            });
            // Where each checkpoint repeats the history, the last one counts.
            sightings[at].2[memory] = Some(slot);
        }
    }
    if !sightings.iter().any(|(.., slots)| slots.iter().all(Option::is_some)) {
        sightings = merged_by_field(sightings);
    }
    let complete = sightings
        .into_iter()
        .filter_map(|(kind, field, slots)| Some((kind, field, slots.into_iter().collect::<Option<Vec<_>>>()?)));
    complete.map(|(kind, field, slots)| place(survey, kind, Some(field), true, &slots)).collect()
}

/// For tables or files whose names have nothing in common.
fn merged_by_field(sightings: Vec<(String, Field, Vec<Option<Slot>>)>) -> Vec<(String, Field, Vec<Option<Slot>>)> {
    let mut merged: Vec<(String, Field, Vec<Option<Slot>>)> = Vec::new();
    for (_, field, slots) in sightings {
        match merged.iter_mut().find(|(_, known, _)| *known == field) {
            Some((.., known)) => known.iter_mut().zip(slots).for_each(|(known, slot)| *known = slot.or(*known)),
            None => merged.push(("*".into(), field, slots)),
        }
    }
    merged
}

/// A guess at where records begin is trusted only if the last write just added one at the end.
/// Moving half of one record with half of the next would get a refusal that the store has not earned.
fn is_split_soundly(survey: &Survey, table: usize) -> bool {
    let (now, earlier) = (survey.now, survey.earlier);
    let only_grew = |table: usize| {
        let old = earlier.table_named(&now.tables[table].name).map(|old| &earlier.tables[old].records);
        // A count or a checksum in front of the records would have to be edited with them.
        let has_same_head = now.parent(table).is_some_and(|parent| {
            now.counterpart(parent, earlier).is_some_and(|old| {
                now.lists_in(parent).all(|list| list.get(earlier.record(old)) == list.get(now.record(parent)))
            })
        });
        has_same_head && old.is_some_and(|old| now.tables[table].records.starts_with(old))
    };
    let mut of_its_kind = (0..now.tables.len()).filter(|other| now.kind_of_table(*other) == now.kind_of_table(table));
    !now.is_guess(table) || of_its_kind.all(only_grew)
}

/// The place that the layout names, when the marks cannot be seen in it.
pub(super) fn declared_place(survey: &Survey) -> Option<Place> {
    let name = survey.layout.content.as_ref()?;
    kinds(survey.now).into_iter().find_map(|(kind, slots)| {
        let holding = |slot: &Slot| {
            let fields = leaves(survey.now.record(*slot)).into_iter().map(|(field, _)| field);
            let columns = survey.now.record(*slot).fields().map(|(column, _)| Field::column(column));
            fields.chain(columns).find(|field| field.to_string() == *name)
        };
        let content = slots.iter().find_map(holding).filter(|content| survey.is_as_declared(&kind, Some(content)))?;
        let slots: Vec<Slot> = slots.into_iter().filter(|slot| holding(slot).is_some()).collect();
        Some(place(survey, kind, Some(content), false, &assign(survey, slots, None)?))
    })
}

/// Tables that hold no text, and one record with a seal for each memory.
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
    let mut kinds: Vec<(String, Vec<Slot>)> = Vec::new();
    for slot in contents.slots().filter(|slot| contents.children(*slot).next().is_none()) {
        let kind = contents.kind(slot);
        match kinds.iter_mut().find(|(known, _)| *known == kind) {
            Some((_, slots)) => slots.push(slot),
            None => kinds.push((kind, vec![slot])),
        }
    }
    kinds
}

/// Pairs records with memories when no mark shows: by an id in them, or else by their order.
pub(super) fn assign(survey: &Survey, slots: Vec<Slot>, main: Option<&Place>) -> Option<Vec<Slot>> {
    if slots.len() < survey.seeded.len() {
        return None;
    }
    let assigned = by_id(survey, &slots, main).or_else(|| by_order(survey, slots))?;
    // The last memory's record must be the new one.
    let newest = *assigned.last()?;
    let old = survey.earlier.table_named(&survey.now.tables[newest.table].name).map(|old| &survey.earlier.tables[old]);
    let is_new = old.is_none_or(|old| {
        !old.records.contains(survey.now.record(newest)) && !same_records(old, &survey.now.tables[newest.table].records)
    });
    is_new.then_some(assigned)
}

fn by_id(survey: &Survey, slots: &[Slot], main: Option<&Place>) -> Option<Vec<Slot>> {
    let values: Vec<Vec<Value>> = slots
        .iter()
        .map(|slot| leaves(survey.now.record(*slot)).into_iter().map(|(_, value)| value).collect())
        .collect();
    let mut positions = [0, 0];
    let find = |seeded: &super::Seeded| {
        let stored_ids = main.into_iter().flat_map(|main| {
            let record = survey.now.record(main.slots[seeded.context][positions[seeded.context]]);
            main.roles.ids.iter().filter_map(|id| id.get(record)?.as_text().map(String::from))
        });
        let ids: Vec<String> = stored_ids.chain([seeded.memory.id.clone()]).collect();
        positions[seeded.context] += 1;
        let holds_id = |value: &Value| value.as_text().is_some_and(|text| ids.iter().any(|id| text.contains(id)));
        values.iter().position(|values| values.iter().any(holds_id)).map(|at| slots[at])
    };
    let found: Vec<Slot> = survey.seeded.iter().map(find).collect::<Option<_>>()?;
    found.iter().enumerate().all(|(at, slot)| !found[..at].contains(slot)).then_some(found)
}

fn by_order(survey: &Survey, mut slots: Vec<Slot>) -> Option<Vec<Slot>> {
    if slots.len() != survey.seeded.len() {
        return None;
    }
    let declared = survey.layout.order.as_ref().and_then(|name| {
        leaves(survey.now.record(slots[0])).into_iter().map(|(field, _)| field).find(|field| field.to_string() == *name)
    });
    sort_by_field(survey.now, &mut slots, declared.as_ref());
    let mut queues =
        [0, 1].map(|context| slots.iter().copied().filter(move |slot| mentions(survey.now, *slot, context)));
    let by_name = survey.seeded.iter().map(|seeded| queues[seeded.context].next()).collect::<Option<Vec<_>>>();
    by_name.or_else(|| slots.iter().all(|slot| slot.table == slots[0].table).then(|| slots.clone()))
}

/// Whether a context's name stands in a record, or in the name of its table or file.
pub(crate) fn mentions(contents: &Contents, slot: Slot, context: usize) -> bool {
    let mut values = contents.record(slot).fields().filter_map(|(_, value)| value.as_bytes());
    contents.tables[slot.table].name.contains(CONTEXTS[context])
        || values.any(|bytes| mark::find(bytes, CONTEXTS[context]).is_some())
}

/// Finds a place's records by their owner, since marks move about under a series of edits.
pub(super) fn again(place: &Place, original: &Contents, now: &Contents) -> Option<Place> {
    let is_member = |slot: &Slot| {
        let has_mark = |content: &Field| {
            content.get(now.record(*slot)).is_some_and(|value| !place.is_readable || mark::is_marked(&value))
        };
        (place.kind == "*" || now.kind(*slot) == place.kind) && place.content.as_ref().is_none_or(has_mark)
    };
    let members: Vec<Slot> = now.slots().filter(is_member).collect();
    let slots = [0, 1].map(|context| {
        let model = place.slots[context][0];
        let belongs = |slot: &Slot| match &place.roles.owner[..] {
            _ if place.is_split_by_context() => now.tables[slot.table].name == original.tables[model.table].name,
            [] => mentions(now, *slot, context),
            owner => owner.iter().all(|field| field.get(now.record(*slot)) == field.get(original.record(model))),
        };
        let mut slots: Vec<Slot> = members.iter().copied().filter(belongs).collect();
        sort_by_field(now, &mut slots, place.roles.order.as_ref());
        slots
    });
    slots.iter().any(|slots| !slots.is_empty()).then(|| Place { slots, ..place.clone() })
}

fn sort_by_field(contents: &Contents, slots: &mut [Slot], field: Option<&Field>) {
    let Some(field) = field else { return };
    let value = |slot: &Slot| field.get(contents.record(*slot)).unwrap_or(Value::Null);
    slots.sort_by(|left, right| roles::compare(&value(left), &value(right)));
}

pub(super) fn place(survey: &Survey, kind: String, content: Option<Field>, is_readable: bool, slots: &[Slot]) -> Place {
    Place { kind, content, is_readable, slots: survey.by_context(slots), roles: roles::learn(survey, slots) }
}
