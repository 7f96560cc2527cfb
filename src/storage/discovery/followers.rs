//! Finds heads, counts and "latest" pointers: values beside the records that move with each write.

use std::collections::BTreeSet;

use super::{Place, Survey, is_clock, is_waived, names_context};
use crate::Value;
use crate::storage::{Contents, Field, ROWID, Slot, leaves, marker};

#[derive(Clone)]
pub(crate) struct Follower {
    pub slot: Slot,
    pub field: Field,
    pub tracks: Tracks,
    /// Whether it repeats a seal. If it does not, it is a plain pointer or a count.
    pub is_seal: bool,
}

#[derive(Clone)]
pub(crate) enum Tracks {
    /// It goes up by one.
    Count,
    /// It is, or contains, this field of the newest record.
    Newest(Field),
    /// It is, or contains, this field of the newest row in one of the tables of seals.
    NewestSeal(usize, Field),
}

/// A field of the victim's newest record, before the last write and after it.
struct TrackedValue {
    tracks: Tracks,
    is_seal: bool,
    was: Value,
    is: Value,
}

/// A value must match both before and after the last write, because a schema version may equal a count by chance.
pub(super) fn find(survey: &Survey, main: &Place, seal_tables: &[Place]) -> Vec<Follower> {
    let now = survey.now;
    let own = main.roles.identity().chain(&main.roles.seals).chain(&main.content);
    let own = own.filter(|field| !main.roles.tied.contains(field));
    let mut sources: Vec<TrackedValue> = own
        .filter_map(|field| source(survey, main, field, Tracks::Newest(field.clone())))
        .collect();
    for (index, place) in seal_tables.iter().enumerate() {
        for seal in &place.roles.seals {
            sources.extend(source(survey, place, seal, Tracks::NewestSeal(index, seal.clone())));
        }
    }
    let mut followers = Vec::new();
    for slot in slots_beside(now, main) {
        let Some(old) = survey.earlier_record(slot).filter(|old| *old != now.record(slot)) else {
            continue;
        };
        let is_followed =
            |field: &Field| field.column != ROWID && !is_waived(survey.layout, &now.kind(slot), Some(field));
        for (field, value) in leaves(now.record(slot))
            .into_iter()
            .filter(|(field, _)| is_followed(field))
        {
            let Some(before) = field.get(old).filter(|before| *before != value) else {
                continue;
            };
            let is_count = before
                .as_integer()
                .is_some_and(|before| before.checked_add(1) == value.as_integer());
            let (tracks, is_seal) = match sources
                .iter()
                .find(|source| points_to(&before, &source.was) && points_to(&value, &source.is))
            {
                Some(source) => (source.tracks.clone(), source.is_seal),
                None if is_count && !is_clock(&field, &value) => (Tracks::Count, false),
                None => continue,
            };
            followers.push(Follower {
                slot,
                field,
                tracks,
                is_seal,
            });
        }
    }
    followers
}

/// The times beside the records that equal the time of the victim's newest record, before the last write and after it.
/// Unlike other followers they need not have changed, because the clock need not have ticked.
pub(super) fn times(survey: &Survey, main: &Place, known: &[Follower]) -> Vec<Follower> {
    let now = survey.now;
    let mut followers = Vec::new();
    for time in &main.roles.times {
        let Some((was, is)) = last_two(now, main, time) else {
            continue;
        };
        for slot in slots_beside(now, main) {
            for (field, _) in leaves(now.record(slot)).into_iter().filter(|(_, value)| *value == is) {
                let Some(old) = survey.earlier_record(slot) else {
                    continue;
                };
                let is_victims = old != now.record(slot) || names_context(now, slot, 0);
                let is_new = !known
                    .iter()
                    .chain(&followers)
                    .any(|other| other.slot == slot && other.field == field);
                let is_followed = is_clock(&field, &is)
                    && !now.tables[slot.table].key.contains(&field.column)
                    && !is_waived(survey.layout, &now.kind(slot), Some(&field));
                if is_victims && is_new && is_followed && field.get(old).as_ref() == Some(&was) {
                    followers.push(Follower {
                        slot,
                        field,
                        tracks: Tracks::Newest(time.clone()),
                        is_seal: false,
                    });
                }
            }
        }
    }
    followers
}

fn source(survey: &Survey, place: &Place, field: &Field, tracks: Tracks) -> Option<TrackedValue> {
    let (was, is) = last_two(survey.now, place, field)?;
    (was != is).then(|| TrackedValue {
        tracks,
        is_seal: place.roles.seals.contains(field),
        was,
        is,
    })
}

/// A field's value in the victim's two newest records.
fn last_two(contents: &Contents, place: &Place, field: &Field) -> Option<(Value, Value)> {
    let [.., previous, newest] = place.slots[0][..] else {
        return None;
    };
    field
        .get(contents.record(previous))
        .zip(field.get(contents.record(newest)))
}

fn slots_beside(contents: &Contents, main: &Place) -> impl Iterator<Item = Slot> {
    let own: BTreeSet<Slot> = main.all_slots().collect();
    contents
        .slots()
        .filter(move |slot| !contents.tables[slot.table].is_index && !own.contains(slot))
}

fn points_to(pointer: &Value, target: &Value) -> bool {
    let texts = pointer.as_bytes().zip(target.as_text());
    pointer == target || texts.is_some_and(|(bytes, text)| text.len() >= 6 && marker::find(bytes, text).is_some())
}
