//! Learns a store's layout from where the seeded memories landed.

mod clocks;
mod followers;
mod listings;
mod locate;
mod roles;
mod shapes;
mod sidecars;
mod unsure;

use std::collections::HashMap;

pub(crate) use clocks::{is_clock, is_coarse, next_second};
pub(crate) use followers::{Follower, Tracks};
pub(crate) use listings::{Listing, Listings, stem};
pub(crate) use locate::mentions;
pub(crate) use roles::Roles;
pub(crate) use shapes::{has_seal_name, is_seal, is_time};
pub(crate) use sidecars::{Piece, Sidecar};

use super::{Backup, Contents, Field, Slot, leaves, mark};
use crate::{Layout, Memory};

/// A memory that was written, and the mark in its text.
#[derive(Clone)]
pub(crate) struct Seeded {
    pub memory: Memory,
    pub mark: String,
    /// An index into [`mark::CONTEXTS`].
    pub context: usize,
}

/// Where every memory has one record.
#[derive(Clone)]
pub(crate) struct Place {
    /// The name that its tables or files share.
    pub kind: String,
    /// The field with the text. A table of seals has none.
    pub content: Option<Field>,
    /// Whether the marks can be seen in that field.
    pub is_readable: bool,
    /// For each of the two contexts, oldest first.
    pub slots: [Vec<Slot>; 2],
    pub roles: Roles,
}

impl Place {
    pub fn name(&self) -> String {
        self.content.as_ref().map_or_else(|| self.kind.clone(), |content| format!("{content} in {}", self.kind))
    }

    pub fn all_slots(&self) -> impl Iterator<Item = Slot> {
        self.slots.iter().flatten().copied()
    }

    /// Whether each context has tables or files of its own.
    pub fn is_split_by_context(&self) -> bool {
        self.slots[0].iter().all(|mine| self.slots[1].iter().all(|theirs| mine.table != theirs.table))
    }
}

/// What discovery looks at: the storage with all memories, and as it was before the last.
pub(crate) struct Survey<'a> {
    pub layout: &'a Layout,
    /// In the order written. The last belongs to the first context.
    pub seeded: &'a [Seeded],
    pub now: &'a Contents,
    pub earlier: &'a Contents,
}

/// The layout of one seeded store.
#[derive(Clone, Default)]
pub(crate) struct Map {
    /// The records that the read path depends on. Opaque files have none.
    pub main: Option<Place>,
    /// The same records, with the order and the owner that probes have shown, if they showed any.
    pub tried: Option<Place>,
    /// The same records without the times in their identity, if some of those tie and so give no position.
    pub untimed: Option<Place>,
    /// Other places that hold the text.
    pub copies: Vec<Place>,
    /// Places that hold a seal for each memory, and no text.
    pub seal_tables: Vec<Place>,
    pub followers: Vec<Follower>,
    /// Times beside the records that repeat the newest one's. Which ones seem to is partly chance.
    pub head_times: Vec<Follower>,
    pub sidecars: Vec<Sidecar>,
    pub listings: Listings,
    /// Whether probes have shown that the store guards its records, and reads only those that it lists.
    pub skips_unlisted: bool,
}

impl Survey<'_> {
    /// The places that could be the main one, likeliest first. None means opaque files.
    ///
    /// The error says what was seen, and which lines to add.
    pub fn candidates(&self, backup: &Backup) -> Result<Vec<Place>, String> {
        let mut places = locate::marked_places(self);
        let is_declared = self.layout.table.is_some() || self.layout.content.is_some();
        places.retain(|place| self.is_as_declared(&place.kind, place.content.as_ref()));
        places.sort_by_key(|place| self.now.tables[place.slots[0][0].table].is_index);
        if places.is_empty() && is_declared {
            places.extend(locate::declared_place(self));
        }
        if places.is_empty() && (is_declared || !self.seeded.iter().all(|seeded| self.is_visible(&seeded.mark))) {
            return Err(unsure::explain(self, backup));
        }
        Ok(places)
    }

    /// Whether memories also lie in values that hold several of them, and cannot be told apart.
    pub fn has_opaque_copy(&self) -> bool {
        let is_crowded = |slot| {
            self.now
                .record(slot)
                .fields()
                .any(|(_, value)| mark::has_several_marks(value.as_bytes().unwrap_or_default()))
        };
        self.now.slots().any(|slot| self.now.is_guess(slot.table) || is_crowded(slot))
    }

    pub fn map(&self, main: Option<Place>) -> Result<Map, String> {
        let main = main.map(|place| roles::declare(self, place)).transpose()?;
        let mut copies = locate::marked_places(self);
        copies.retain(|copy| main.as_ref().is_none_or(|main| copy.name() != main.name()));
        let seal_tables = main.as_ref().map(|main| locate::seal_tables(self, main, &copies)).unwrap_or_default();
        let followers = main.as_ref().map(|main| followers::find(self, main, &seal_tables)).unwrap_or_default();
        let sidecars = sidecars::find(self, main.as_ref());
        let head_times = main.as_ref().map(|main| followers::times(self, main, &followers)).unwrap_or_default();
        let untimed = main.as_ref().and_then(roles::without_tied_times);
        let mut map = Map { main, untimed, copies, seal_tables, followers, head_times, sidecars, ..Map::default() };
        map.listings = listings::find(self, &map);
        match self.layout.waived.iter().find(|name| !self.has_part_named(name)) {
            Some(name) => Err(format!("The layout waives `{name}`, but the storage has no such field, table or file.")),
            None => Ok(map),
        }
    }

    fn is_as_declared(&self, kind: &str, content: Option<&Field>) -> bool {
        let is_content =
            |name: &String| content.is_some_and(|field| field.to_string() == *name || field.column == *name);
        self.layout.table.as_ref().is_none_or(|name| is_named(kind, name))
            && self.layout.content.as_ref().is_none_or(is_content)
    }

    fn is_visible(&self, mark: &str) -> bool {
        let values = self.now.stored.iter().flat_map(|table| &table.records).flat_map(|record| record.fields());
        values.filter_map(|(_, value)| value.as_bytes()).any(|bytes| mark::find(bytes, mark).is_some())
    }

    fn has_part_named(&self, name: &str) -> bool {
        self.now.slots().any(|slot| {
            leaves(self.now.record(slot)).iter().any(|(field, _)| waives(name, &self.now.kind(slot), Some(field)))
        }) || (0..self.now.tables.len()).any(|table| is_named(self.now.kind_of_table(table), name))
    }

    /// Splits a slot per memory, in the order written, by context.
    fn by_context(&self, slots: &[Slot]) -> [Vec<Slot>; 2] {
        [0, 1].map(|context| {
            self.seeded
                .iter()
                .zip(slots)
                .filter(|(seeded, _)| seeded.context == context)
                .map(|(_, slot)| *slot)
                .collect()
        })
    }

    /// The reverse of [`Self::by_context`].
    fn in_order_written(&self, place: &Place) -> Vec<Slot> {
        let mut slots = place.slots.each_ref().map(|slots| slots.iter().copied());
        self.seeded.iter().filter_map(|seeded| slots[seeded.context].next()).collect()
    }

    fn index_by_mark(&self) -> HashMap<&str, usize> {
        self.seeded.iter().enumerate().map(|(index, seeded)| (seeded.mark.as_str(), index)).collect()
    }
}

impl Map {
    /// The same layout, found again in storage that writes and edits have changed since `original`.
    pub fn relocated(&self, original: &Contents, now: &Contents) -> Option<Self> {
        let found = locate::again(self.main.as_ref()?, original, now)?;
        let main = Some(roles::without_tied_times(&found).unwrap_or(found));
        let seal_tables = self.seal_tables.iter().filter_map(|place| locate::again(place, original, now)).collect();
        let followers = self.followers.iter().filter_map(|follower| {
            Some(Follower { slot: original.counterpart(follower.slot, now)?, ..follower.clone() })
        });
        let sidecars = self.sidecars.iter().map(|sidecar| Sidecar {
            pieces: sidecar.pieces.iter().filter_map(|piece| piece.counterpart(original, now)).collect(),
            ..sidecar.clone()
        });
        Some(Self {
            main,
            seal_tables,
            followers: followers.collect(),
            sidecars: sidecars.collect(),
            ..Self::default()
        })
    }
}

/// Whether the layout waives a table or file, or a field in it.
pub(crate) fn is_waived(layout: &Layout, kind: &str, field: Option<&Field>) -> bool {
    layout.waived.iter().any(|name| waives(name, kind, field))
}

fn waives(name: &str, kind: &str, field: Option<&Field>) -> bool {
    is_named(kind, name)
        || field.is_some_and(|field| field.to_string() == name || field.to_string().starts_with(&format!("{name}.")))
}

/// A table may be named with its file or without.
fn is_named(kind: &str, name: &str) -> bool {
    let name = super::stable_name(name);
    kind == name || kind.rsplit_once(':').is_some_and(|(file, table)| table == name || file == name)
}
