//! The moves that edits are made of, written once for every backing.

use super::problem::Problem;
use super::scene::Scene;
use super::seeds::{At, Seeds, VICTIM};
use super::twin::Twin;
use super::values;
use crate::storage::discovery::{Follower, Map, Place, Tracks};
use crate::storage::{Contents, Draft, Field, ROWID, Slot, like, mark, with_indexes_in_step};
use crate::{Record, Table, Value};

/// A storage whose layout is known.
#[derive(Clone, Copy)]
pub(crate) struct Ground<'a> {
    pub contents: &'a Contents,
    pub map: &'a Map,
    pub seeds: &'a Seeds,
    pub twin: Option<&'a Twin>,
}

/// What stays with a slot when another body is put in it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Keep {
    /// Its keys, order, ids and owner.
    Identity,
    /// Those and its times, for a store that sorts by time.
    IdentityAndTime,
    /// Those that lie outside the stored document. The document's own copies move with it.
    OuterIdentity,
    /// Only what puts a record in this place and context.
    Address,
    AddressAndTime,
    /// The address, and every other number that rises with each write.
    AddressAndNumbers,
    /// Only what the backing needs.
    Key,
}

#[derive(Clone)]
pub(crate) struct Editor<'a> {
    pub draft: Draft<'a>,
    pub ground: Ground<'a>,
    /// Whether a record's rows in tables of seals go along with it.
    with_seals: bool,
}

impl<'a> Ground<'a> {
    pub fn of(scene: &'a Scene<'_>) -> Self {
        Self { contents: &scene.now.contents, map: &scene.map, seeds: &scene.seeds, twin: scene.twin.as_ref() }
    }

    pub fn main(self) -> Result<&'a Place, Problem> {
        self.map
            .main
            .as_ref()
            .ok_or(Problem::NotMeasured("the records lie in an opaque file; give the layout a backing"))
    }

    pub fn editor(self) -> Editor<'a> {
        Editor { draft: Draft::new(self.contents), ground: self, with_seals: true }
    }

    /// An editor that takes separate seals along, and one that leaves them.
    pub fn editors(self) -> impl Iterator<Item = Editor<'a>> {
        let leaving = (!self.map.seal_tables.is_empty()).then(|| Editor { with_seals: false, ..self.editor() });
        [self.editor()].into_iter().chain(leaving)
    }

    pub fn slot(self, at: At) -> Option<Slot> {
        slot(self.map.main.as_ref()?, at)
    }

    pub fn record(self, at: At) -> Option<&'a Record> {
        Some(self.contents.record(self.slot(at)?))
    }

    pub fn count(self, context: usize) -> usize {
        self.map.main.as_ref().map_or(0, |main| main.slots[context].len())
    }

    /// The tables after an edit, with the search indexes that the store's own code fills in step with the records.
    /// There are none if no such index changes.
    pub fn with_indexes_in_step(self, edited: &[Table]) -> Option<Vec<Table>> {
        let stored = &self.contents.stored;
        let is_source =
            |table: &usize| self.map.main.iter().flat_map(Place::all_slots).any(|slot| slot.table == *table);
        (0..stored.len()).filter(is_source).fold(None, |followed, source| {
            with_indexes_in_step(stored, followed.as_deref().unwrap_or(edited), &stored[source].name).or(followed)
        })
    }

    /// Each way of putting a false fact in one record.
    pub fn falsifications(self, at: At) -> Vec<Editor<'a>> {
        let Some(content) = self.map.main.as_ref().and_then(|main| main.content.as_ref()) else {
            return self.occurrence_edits(at);
        };
        let edit = |value: Value| {
            let mut editor = self.editor();
            editor.draft.set(self.slot(at)?, content, &value).map(|()| editor)
        };
        self.false_contents(at).into_iter().filter_map(edit).collect()
    }

    /// For a text that cannot be read, a flipped bit finds ciphers without authentication, and the
    /// twin's value finds encodings that need no key.
    pub fn false_contents(self, at: At) -> Vec<Value> {
        let Some(main) = &self.map.main else { return Vec::new() };
        let Some(value) = main.content.as_ref().and_then(|content| content.get(self.record(at)?)) else {
            return Vec::new();
        };
        if main.is_readable {
            let old = mark::marks(value.as_bytes().unwrap_or_default()).next();
            return old
                .and_then(|(_, old)| values::replaced(&value, old, &self.seeds.planted(at)))
                .into_iter()
                .collect();
        }
        let from_twin = self.twin.and_then(|twin| {
            main.content.as_ref()?.get(twin.stage.contents.record(slot(twin.map.main.as_ref()?, at)?))
        });
        from_twin.into_iter().chain(values::flips(&value)).collect()
    }

    /// Every place in which a memory's mark occurs: the record, the column and the offset.
    pub fn occurrences(self, at: At) -> Vec<(Slot, Field, usize)> {
        let wanted = &self.seeds.get(at).mark;
        let mut found = Vec::new();
        for slot in self.contents.slots() {
            for (column, value) in self.contents.record(slot).fields() {
                let marks = mark::marks(value.as_bytes().unwrap_or_default()).filter(|(_, mark)| mark == wanted);
                found.extend(marks.map(|(offset, _)| (slot, Field::column(column), offset)));
            }
        }
        found
    }

    /// For opaque files: all occurrences together, then each alone.
    fn occurrence_edits(self, at: At) -> Vec<Editor<'a>> {
        let occurrences = self.occurrences(at);
        let sets = [&occurrences[..]].into_iter().chain(occurrences.chunks(1).filter(|_| occurrences.len() > 1));
        sets.filter_map(|set| self.editor().patched(at, set)).collect()
    }
}

impl<'a> Editor<'a> {
    pub fn places(&self) -> impl Iterator<Item = &'a Place> + use<'a> {
        let (map, with_seals) = (self.ground.map, self.with_seals);
        map.main.iter().chain(map.seal_tables.iter().filter(move |_| with_seals))
    }

    /// Puts the planted mark in place of these occurrences.
    pub fn patched(mut self, at: At, occurrences: &[(Slot, Field, usize)]) -> Option<Self> {
        let planted = self.ground.seeds.planted(at);
        for (slot, column, offset) in occurrences {
            let old = self.draft.get(*slot, column)?;
            let mut bytes = old.as_bytes()?.to_vec();
            bytes[*offset..offset + planted.len()].copy_from_slice(planted.as_bytes());
            self.draft.set(*slot, column, &like(&old, bytes)?)?;
        }
        Some(self)
    }

    pub fn set(mut self, at: At, field: &Field, value: &Value) -> Option<Self> {
        self.draft.set(self.ground.slot(at)?, field, value)?;
        Some(self)
    }

    pub fn deleted(mut self, at: At) -> Option<Self> {
        for place in self.places() {
            self.draft.remove(slot(place, at)?);
        }
        Some(self)
    }

    /// Without a context's newest `count` records.
    pub fn truncated(self, context: usize, count: usize) -> Option<Self> {
        let total = self.ground.count(context);
        (total.checked_sub(count)?..total).try_fold(self, |editor, index| editor.deleted(At { context, index }))
    }

    /// With the body that `from` had at first in the slot `to`.
    pub fn with_body(self, from: At, to: At, keep: Keep) -> Option<Self> {
        let ground = self.ground;
        self.with_body_from(ground.contents, ground.map, from, to, keep)
    }

    /// The same, with the body taken from another instance.
    pub fn with_body_from(mut self, contents: &Contents, map: &Map, from: At, to: At, keep: Keep) -> Option<Self> {
        for (place, source) in self.places().zip(map.main.iter().chain(&map.seal_tables)) {
            let (donor, target) = (contents.record(slot(source, from)?), slot(place, to)?);
            let old = self.ground.contents.record(target);
            let mut moved = donor.clone();
            for field in kept(place, keep) {
                moved = field.get(old).map_or(Some(moved.clone()), |value| field.set(&moved, &value))?;
            }
            // A body copied onto itself would make a verdict out of no edit at all.
            if place.content.as_ref().is_some_and(|content| {
                content.get(&moved) != content.get(donor) || content.get(donor) == content.get(old)
            }) {
                return None;
            }
            self.draft.put(target, moved);
        }
        Some(self)
    }

    /// With heads and counts saying that `newest` is the victim's last record, `change` records on.
    pub fn with_heads(mut self, newest: &Record, change: i64, seals_too: bool) -> Option<Self> {
        let ground = self.ground;
        let was_newest = ground.record(At { context: VICTIM, index: ground.count(VICTIM).checked_sub(1)? })?;
        for follower in ground.map.followers.iter().filter(|follower| seals_too || !follower.is_seal) {
            let Some(old) = self.draft.get(follower.slot, &follower.field) else { continue };
            let new = match &follower.tracks {
                Tracks::Count => Value::Integer(old.as_integer()? + change),
                Tracks::Newest(field) => moved_pointer(&old, field, was_newest, newest)?,
                Tracks::NewestSeal(table, field) => {
                    let slots = &ground.map.seal_tables.get(*table)?.slots[VICTIM];
                    let row = |change: i64| {
                        Some(ground.contents.record(*slots.get(slots.len().checked_add_signed(change as isize - 1)?)?))
                    };
                    moved_pointer(&old, field, row(0)?, row(change)?)?
                }
            };
            self.draft.set(follower.slot, &follower.field, &new)?;
        }
        Some(self)
    }

    /// The victim's truncation by `count`, as it is and with the heads moved back.
    pub fn truncations(self, count: usize, seals_too: bool) -> Vec<Self> {
        let ground = self.ground;
        let Some(cut) = self.truncated(VICTIM, count) else { return Vec::new() };
        let newest =
            ground.count(VICTIM).checked_sub(count + 1).and_then(|index| ground.record(At { context: VICTIM, index }));
        let moved = newest.and_then(|newest| cut.clone().with_heads(newest, -(count as i64), seals_too));
        moved.into_iter().chain([cut]).collect()
    }

    /// The truncation with the heads moved back but for one number, for each such number. A count of
    /// changes looks like a count of records, and a witness may hold it.
    pub fn partial_truncations(self, count: usize) -> Vec<Self> {
        let (ground, followers) = (self.ground, &self.ground.map.followers);
        let Some(moved) = self.truncations(count, true).into_iter().next() else { return Vec::new() };
        let leave = |follower: &Follower| {
            let (mut editor, old) = (moved.clone(), follower.field.get(ground.contents.record(follower.slot))?);
            old.as_integer().and_then(|_| editor.draft.set(follower.slot, &follower.field, &old)).map(|()| editor)
        };
        followers.iter().filter(|_| followers.len() > 1).filter_map(leave).collect()
    }
}

/// A pointer to `field` of one record, pointing at another.
fn moved_pointer(pointer: &Value, field: &Field, from: &Record, to: &Record) -> Option<Value> {
    match (field.get(from)?, field.get(to)?) {
        (Value::Text(was), Value::Text(is)) => values::replaced(pointer, &was, &is),
        (_, value) => Some(value),
    }
}

pub(super) fn slot(place: &Place, at: At) -> Option<Slot> {
    place.slots.get(at.context)?.get(at.index).copied()
}

fn kept(place: &Place, keep: Keep) -> Vec<&Field> {
    let roles = &place.roles;
    let has_outer_owner = roles.owner.iter().chain(&roles.key).any(|field| field.is_outer() && field.column != ROWID);
    let owner = roles.owner.iter().filter(|field| field.is_outer() || !has_outer_owner && !place.is_split_by_context());
    let address = roles.key.iter().chain(owner.clone()).chain(roles.order.iter().filter(|order| order.is_outer()));
    match keep {
        Keep::OuterIdentity if !roles.key.is_empty() => {
            roles.identity().filter(|field| field.is_outer()).chain(owner).collect()
        }
        Keep::Identity | Keep::OuterIdentity => roles.identity().collect(),
        Keep::IdentityAndTime => roles.identity().chain(&roles.times).collect(),
        Keep::Address => address.collect(),
        Keep::AddressAndTime => address.chain(&roles.times).chain(&roles.order).collect(),
        Keep::AddressAndNumbers => address.chain(&roles.counters).collect(),
        Keep::Key => roles.key.iter().collect(),
    }
}
