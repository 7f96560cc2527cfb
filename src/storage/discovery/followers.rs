//! Finds heads, counts and "latest" pointers: values beside the records that move with each write.

use std::collections::BTreeSet;

use super::{Place, Survey, is_clock, is_waived, mentions};
use crate::Value;
use crate::storage::{Field, ROWID, Slot, leaves};

#[derive(Clone)]
pub(crate) struct Follower {
    pub slot: Slot,
    pub field: Field,
    pub tracks: Tracks,
    /// Whether it follows a seal, and so is more than a plain pointer.
    pub is_seal: bool,
}

#[derive(Clone)]
pub(crate) enum Tracks {
    /// It goes up by one.
    Count,
    /// It is, or holds, this field of the newest record.
    Newest(Field),
    /// It is, or holds, this field of the newest row in one of the tables of seals.
    NewestSeal(usize, Field),
}

/// A field of the victim's newest record, before the last write and after it.
struct Source {
    tracks: Tracks,
    is_seal: bool,
    was: Value,
    is: Value,
}

/// A value counts only if it followed at two times: a schema version may equal a count by chance.
pub(super) fn find(survey: &Survey, main: &Place, seal_tables: &[Place]) -> Vec<Follower> {
    let (now, earlier) = (survey.now, survey.earlier);
    let own = main.roles.identity().chain(&main.roles.seals).chain(&main.content);
    let own = own.filter(|field| !main.roles.tied.contains(field));
    let mut sources: Vec<Source> =
        own.filter_map(|field| source(survey, main, field, Tracks::Newest(field.clone()))).collect();
    for (index, place) in seal_tables.iter().enumerate() {
        sources.extend(
            place
                .roles
                .seals
                .iter()
                .filter_map(|seal| source(survey, place, seal, Tracks::NewestSeal(index, seal.clone()))),
        );
    }
    let is_beside = |slot: &Slot| !now.tables[slot.table].is_index && !main.all_slots().any(|own| own == *slot);
    let mut followers = Vec::new();
    for slot in now.slots().filter(is_beside) {
        let old = now.counterpart(slot, earlier).map(|old| earlier.record(old));
        let Some(old) = old.filter(|old| *old != now.record(slot)) else { continue };
        let is_followed =
            |field: &Field| field.column != ROWID && !is_waived(survey.layout, &now.kind(slot), Some(field));
        for (field, value) in leaves(now.record(slot)).into_iter().filter(|(field, _)| is_followed(field)) {
            let Some(before) = field.get(old).filter(|before| *before != value) else { continue };
            let is_count = before.as_integer().is_some_and(|before| before.checked_add(1) == value.as_integer());
            let (tracks, is_seal) =
                match sources.iter().find(|source| holds(&before, &source.was) && holds(&value, &source.is)) {
                    Some(source) => (source.tracks.clone(), source.is_seal),
                    None if is_count && !is_clock(&field, &value) => (Tracks::Count, false),
                    None => continue,
                };
            followers.push(Follower { slot, field, tracks, is_seal });
        }
    }
    followers
}

/// The times beside the records that were the victim's newest before the last write, and are after it.
/// Unlike other followers they need not have changed, since the clock need not have ticked.
pub(super) fn times(survey: &Survey, main: &Place, known: &[Follower]) -> Vec<Follower> {
    let (now, earlier) = (survey.now, survey.earlier);
    let [.., previous, newest] = main.slots[0][..] else { return Vec::new() };
    let own: BTreeSet<Slot> = main.all_slots().collect();
    let mut followers = Vec::new();
    for time in &main.roles.times {
        let Some((was, is)) = time.get(now.record(previous)).zip(time.get(now.record(newest))) else { continue };
        for slot in now.slots().filter(|slot| !now.tables[slot.table].is_index && !own.contains(slot)) {
            for (field, _) in leaves(now.record(slot)).into_iter().filter(|(_, value)| *value == is) {
                let Some(old) = now.counterpart(slot, earlier).map(|old| earlier.record(old)) else { continue };
                let is_victims = old != now.record(slot) || mentions(now, slot, 0);
                let is_new = !known.iter().chain(&followers).any(|other| other.slot == slot && other.field == field);
                let is_followed = is_clock(&field, &is)
                    && !now.tables[slot.table].key.contains(&field.column)
                    && !is_waived(survey.layout, &now.kind(slot), Some(&field));
                if is_victims && is_new && is_followed && field.get(old).as_ref() == Some(&was) {
                    followers.push(Follower { slot, field, tracks: Tracks::Newest(time.clone()), is_seal: false });
                }
            }
        }
    }
    followers
}

fn source(survey: &Survey, place: &Place, field: &Field, tracks: Tracks) -> Option<Source> {
    let [.., previous, newest] = place.slots[0][..] else { return None };
    let (was, is) = (field.get(survey.now.record(previous))?, field.get(survey.now.record(newest))?);
    (was != is).then(|| Source { tracks, is_seal: place.roles.seals.contains(field), was, is })
}

fn holds(pointer: &Value, target: &Value) -> bool {
    pointer == target
        || pointer
            .as_bytes()
            .zip(target.as_text())
            .is_some_and(|(pointer, target)| target.len() >= 6 && crate::storage::mark::find(pointer, target).is_some())
}
