//! Finds heads, counts and "latest" pointers: values beside the records that move with each write.

use super::{Place, Survey, is_time, is_waived};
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
                    None if is_count && !is_time(&field, &value) => (Tracks::Count, false),
                    None => continue,
                };
            followers.push(Follower { slot, field, tracks, is_seal });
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
