//! Finds heads, counts and "latest" pointers: values beside the records that move with each write.

use super::{Place, Survey};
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
}

/// A value counts only if it followed at two times: a schema version may equal a count by chance.
pub(super) fn find(survey: &Survey, main: &Place) -> Vec<Follower> {
    let (now, earlier) = (survey.now, survey.earlier);
    let [.., previous, newest] = main.slots[0][..] else { return Vec::new() };
    let (previous, newest) = (now.record(previous), now.record(newest));
    let followed = main.roles.identity().chain(&main.roles.seals).chain(&main.content);
    let followed: Vec<_> =
        followed.filter_map(|field| Some((field, field.get(previous)?, field.get(newest)?))).collect();
    let mut followers = Vec::new();
    for slot in now.slots().filter(|slot| !now.tables[slot.table].is_index && !main.all_slots().any(|own| own == *slot))
    {
        let Some(old) = now.counterpart(slot, earlier).map(|old| earlier.record(old)) else { continue };
        if old == now.record(slot) {
            continue;
        }
        for (field, value) in leaves(now.record(slot)).into_iter().filter(|(field, _)| field.column != ROWID) {
            let Some(before) = field.get(old).filter(|before| *before != value) else { continue };
            let source = followed.iter().find(|(_, was, is)| was != is && holds(&before, was) && holds(&value, is));
            let tracks = match source {
                Some((source, ..)) => Tracks::Newest((*source).clone()),
                None if before.as_integer().is_some_and(|before| Some(before + 1) == value.as_integer())
                    && !super::is_time(&field, &value) =>
                {
                    Tracks::Count
                }
                None => continue,
            };
            let is_seal = source.is_some_and(|(source, ..)| main.roles.seals.contains(source));
            followers.push(Follower { slot, field, tracks, is_seal });
        }
    }
    followers
}

fn holds(pointer: &Value, target: &Value) -> bool {
    pointer == target
        || pointer
            .as_bytes()
            .zip(target.as_text())
            .is_some_and(|(pointer, target)| target.len() >= 6 && crate::storage::mark::find(pointer, target).is_some())
}
