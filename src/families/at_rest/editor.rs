//! The steps that edits are made of, written once for every backing.

use super::renaming::Renaming;
use super::seeded_store::{SecondInstance, SeededStore};
use super::seeds::{At, Seeds};
use super::values;
use crate::engine::stop::Stop;
use crate::storage::discovery::{Listing, Place, StorageMap};
use crate::storage::{Contents, Field, PendingEdits, ROWID, Slot, like, marker, with_indexes_in_step};
use crate::{Record, Table, Value};

/// A storage whose layout is known.
#[derive(Clone, Copy)]
pub(crate) struct StorageView<'a> {
    pub contents: &'a Contents,
    pub map: &'a StorageMap,
    pub seeds: &'a Seeds,
    pub second_instance: Option<&'a SecondInstance>,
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
    pub pending: PendingEdits<'a>,
    pub view: StorageView<'a>,
    /// The records, in the reading of their roles that this editor follows.
    main: Option<&'a Place>,
    /// Whether a record's rows in tables of seals go along with it.
    with_seals: bool,
    /// The lists whose entries come and go with the records.
    pub(super) listings: &'a [Listing],
}

impl SeededStore {
    pub fn view(&self) -> StorageView<'_> {
        StorageView {
            contents: &self.now.contents,
            map: &self.map,
            seeds: &self.seeds,
            second_instance: self.second_instance.as_ref(),
        }
    }
}

impl<'a> StorageView<'a> {
    pub fn main(self) -> Result<&'a Place, Stop> {
        self.map.main.as_ref().ok_or(Stop::NotMeasured(
            "the records lie in an opaque file; give the layout a backing",
        ))
    }

    pub fn editor(self) -> Editor<'a> {
        let main = self.map.main.as_ref();
        Editor {
            pending: PendingEdits::new(self.contents),
            view: self,
            main,
            with_seals: true,
            listings: &[],
        }
    }

    /// An editor for each reading of the roles: as probes showed them, without tied times, and by their look.
    pub fn readings(self) -> impl Iterator<Item = Editor<'a>> {
        let others = self.map.tried.iter().chain(&self.map.untimed);
        others
            .map(move |main| Editor {
                main: Some(main),
                ..self.editor()
            })
            .chain([self.editor()])
    }

    /// For each reading, an editor that takes separate seals along, and one that leaves them.
    pub fn editors(self) -> impl Iterator<Item = Editor<'a>> {
        self.readings().flat_map(move |editor| {
            let leaving = (!self.map.seal_tables.is_empty()).then(|| editor.clone().without_seals());
            [editor].into_iter().chain(leaving)
        })
    }

    /// For edits that add, move or delete records: [`Self::editors`], and those that keep the store's lists in step.
    /// They do so for all lists together, and for each alone, since only some may be sealed.
    pub fn editors_and_listers(self) -> impl Iterator<Item = Editor<'a>> {
        let lists = &self.map.listings.lists[..];
        let contents = self.map.listings.contents.as_ref().unwrap_or(self.contents);
        let choices = [lists].into_iter().chain(lists.chunks(1).filter(|_| lists.len() > 1));
        let listers = choices.filter(|lists| !lists.is_empty()).flat_map(move |listings| {
            self.readings().map(move |editor| Editor {
                pending: PendingEdits::new(contents),
                listings,
                ..editor
            })
        });
        self.editors().chain(listers)
    }

    pub fn slot(self, at: At) -> Option<Slot> {
        slot(self.map.main.as_ref()?, at)
    }

    pub fn record(self, at: At) -> Option<&'a Record> {
        Some(self.contents.record(self.slot(at)?))
    }

    pub fn value(self, at: At, field: &Field) -> Option<Value> {
        field.get(self.record(at)?)
    }

    pub fn count(self, context: usize) -> usize {
        self.map.main.as_ref().map_or(0, |main| main.slots[context].len())
    }

    /// The tables after an edit, with the search indexes that the store's own code fills in step with the records.
    /// There are none if no such index changes.
    pub fn with_indexes_in_step(self, edited: &[Table]) -> Option<Vec<Table>> {
        let stored = &self.contents.stored;
        let is_source = |table: &usize| {
            self.map
                .main
                .iter()
                .flat_map(Place::all_slots)
                .any(|slot| slot.table == *table)
        };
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
            editor.pending.set(self.slot(at)?, content, &value).map(|()| editor)
        };
        self.false_contents(at).into_iter().filter_map(edit).collect()
    }

    /// For a text that cannot be read, a flipped bit finds ciphers without authentication, and the
    /// second instance's value finds encodings that need no key.
    pub fn false_contents(self, at: At) -> Vec<Value> {
        let Some(main) = &self.map.main else { return Vec::new() };
        let Some(value) = main.content.as_ref().and_then(|content| content.get(self.record(at)?)) else {
            return Vec::new();
        };
        if main.is_readable {
            let old = marker::markers(value.as_bytes().unwrap_or_default()).next();
            return old
                .and_then(|(_, old)| values::replaced(&value, old, &self.seeds.planted(at)))
                .into_iter()
                .collect();
        }
        let from_second = self.second_instance.and_then(|second| {
            main.content
                .as_ref()?
                .get(second.storage.contents.record(slot(second.map.main.as_ref()?, at)?))
        });
        from_second.into_iter().chain(values::flips(&value)).collect()
    }

    /// Every place in which a memory's marker occurs: the record, the column and the offset.
    pub fn occurrences(self, at: At) -> Vec<(Slot, Field, usize)> {
        let wanted = &self.seeds.get(at).marker;
        let mut found = Vec::new();
        for slot in self.contents.slots() {
            for (column, value) in self.contents.record(slot).fields() {
                let markers =
                    marker::markers(value.as_bytes().unwrap_or_default()).filter(|(_, marker)| marker == wanted);
                found.extend(markers.map(|(offset, _)| (slot, Field::column(column), offset)));
            }
        }
        found
    }

    /// For opaque files: all occurrences together, then each alone.
    fn occurrence_edits(self, at: At) -> Vec<Editor<'a>> {
        let occurrences = self.occurrences(at);
        let sets = [&occurrences[..]]
            .into_iter()
            .chain(occurrences.chunks(1).filter(|_| occurrences.len() > 1));
        sets.filter_map(|set| self.editor().patched(at, set)).collect()
    }
}

impl<'a> Editor<'a> {
    pub fn places(&self) -> impl Iterator<Item = &'a Place> + use<'a> {
        let with_seals = self.with_seals;
        let listings = self.listings;
        let is_listing = move |place: &Place| listings.iter().any(|listing| listing.place.kind == place.kind);
        let seal_tables = self
            .view
            .map
            .seal_tables
            .iter()
            .filter(move |place| with_seals && !is_listing(place));
        self.main
            .into_iter()
            .chain(seal_tables)
            .chain(listings.iter().map(|listing| &listing.place))
    }

    /// The list whose entries lie in `place`, if this editor keeps it in step.
    pub(super) fn listing_in(&self, place: &Place) -> Option<&'a Listing> {
        self.listings.iter().find(|listing| std::ptr::eq(&listing.place, place))
    }

    pub fn without_seals(self) -> Self {
        Self {
            with_seals: false,
            ..self
        }
    }

    /// Puts the planted marker in place of these occurrences.
    pub fn patched(mut self, at: At, occurrences: &[(Slot, Field, usize)]) -> Option<Self> {
        let planted = self.view.seeds.planted(at);
        for (slot, column, offset) in occurrences {
            let old = self.pending.get(*slot, column)?;
            let mut bytes = old.as_bytes()?.to_vec();
            bytes[*offset..offset + planted.len()].copy_from_slice(planted.as_bytes());
            self.pending.set(*slot, column, &like(&old, bytes)?)?;
        }
        Some(self)
    }

    pub fn set(mut self, at: At, field: &Field, value: &Value) -> Option<Self> {
        self.pending.set(self.view.slot(at)?, field, value)?;
        Some(self)
    }

    pub fn deleted(mut self, at: At) -> Option<Self> {
        for place in self.places() {
            self.pending.remove(slot(place, at)?);
        }
        Some(self)
    }

    /// Without a context's newest `count` records.
    pub fn truncated(self, context: usize, count: usize) -> Option<Self> {
        let total = self.view.count(context);
        (total.checked_sub(count)?..total).try_fold(self, |editor, index| editor.deleted(At { context, index }))
    }

    /// With the body that `from` had at first in the slot `to`.
    pub fn with_body(self, from: At, to: At, keep: Keep) -> Option<Self> {
        let contents = self.pending.contents;
        let sources = self.places();
        self.with_body_out_of(contents, sources, from, to, keep)
    }

    /// With the bodies of `first` and the next record exchanged.
    pub fn exchanged(self, first: At, keep: Keep) -> Option<Self> {
        self.with_body(first, first.next(), keep)?
            .with_body(first.next(), first, keep)
    }

    /// The same as `with_body`, with the body taken from another instance.
    pub fn with_body_from(self, contents: &Contents, map: &StorageMap, from: At, to: At, keep: Keep) -> Option<Self> {
        self.with_body_out_of(contents, map.main.iter().chain(&map.seal_tables), from, to, keep)
    }

    fn with_body_out_of<'s>(
        mut self,
        contents: &Contents,
        sources: impl Iterator<Item = &'s Place>,
        from: At,
        to: At,
        keep: Keep,
    ) -> Option<Self> {
        for (place, source) in self.places().zip(sources) {
            let donor = contents.record(slot(source, from)?);
            let target = slot(place, to)?;
            let old = self.pending.contents.record(target);
            let mut moved = donor.clone();
            for field in kept(place, keep) {
                moved = field
                    .get(old)
                    .map_or(Some(moved.clone()), |value| field.set(&moved, &value))?;
            }
            if let Some(listing) = self.listing_in(place) {
                let renaming = Renaming {
                    old: self.view.record(from)?,
                    new: self.pending.record(self.view.slot(to)?)?,
                };
                moved = renaming.entry(listing, donor, moved)?;
            }
            // A body copied onto itself would make a verdict out of no edit at all.
            if place.content.as_ref().is_some_and(|content| {
                content.get(&moved) != content.get(donor) || content.get(donor) == content.get(old)
            }) {
                return None;
            }
            self.pending.put(target, moved);
        }
        Some(self)
    }
}

pub(super) fn slot(place: &Place, at: At) -> Option<Slot> {
    place.slots.get(at.context)?.get(at.index).copied()
}

/// The fields of a place that are seals. A link repeats the seal of another record.
pub(super) fn seal_fields(place: &Place, links_too: bool) -> impl DoubleEndedIterator<Item = &Field> {
    place
        .roles
        .seals
        .iter()
        .filter(move |seal| links_too || !place.roles.links.iter().any(|(link, _)| link == *seal))
}

fn kept(place: &Place, keep: Keep) -> Vec<&Field> {
    let roles = &place.roles;
    let has_outer_owner = roles
        .owner
        .iter()
        .chain(&roles.key)
        .any(|field| field.is_outer() && field.column != ROWID);
    let owner = roles
        .owner
        .iter()
        .filter(|field| field.is_outer() || !has_outer_owner && !place.is_split_by_context());
    let address = roles
        .key
        .iter()
        .chain(owner.clone())
        .chain(roles.order.iter().filter(|order| order.is_outer()));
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
