//! Learns a store's layout from where it stored the seeded memories.

mod clocks;
mod followers;
mod listings;
mod locate;
mod not_found;
mod parts;
mod place;
mod roles;
mod shapes;
mod sidecars;
mod survey;

pub(crate) use clocks::{is_clock, is_coarse, next_second};
pub(crate) use followers::{Follower, Tracks};
pub(crate) use listings::{Listing, Listings, stem};
pub(crate) use locate::names_context;
pub(crate) use place::Place;
pub(crate) use shapes::{has_seal_name, has_vector_name, has_word, is_seal, is_time};
pub(crate) use sidecars::{Piece, Sidecar};
pub(crate) use survey::{SeededMemory, Survey, is_waived};

use super::{Backup, Contents};

/// The layout of one seeded store.
#[derive(Clone, Default)]
pub(crate) struct StorageMap {
    /// The records that the store reads its memories from. There are none if its files cannot be split into records.
    pub main: Option<Place>,
    /// The same records, with the order and the owner that probes have shown, if they showed any.
    pub tried: Option<Place>,
    /// The same records, with times left out of their identity. It is set if two records share a time.
    pub untimed: Option<Place>,
    /// Other places that contain the text.
    pub copies: Vec<Place>,
    /// Places that contain a seal for each memory, and no text.
    pub seal_tables: Vec<Place>,
    pub followers: Vec<Follower>,
    /// Times beside the records that repeat the newest record's time. A coarse clock can add false matches.
    pub head_times: Vec<Follower>,
    pub sidecars: Vec<Sidecar>,
    pub listings: Listings,
    /// Whether probes have shown that the store guards its records, and reads only those that it lists.
    pub skips_unlisted: bool,
    /// In a map of one part of the storage, the positions in the first context that edits aim at, oldest first.
    pub landmarks: Vec<usize>,
}

impl Survey<'_> {
    /// The places that could be the main one, likeliest first. An empty list means that the files cannot be split.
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
        if places.is_empty() && (is_declared || !self.seeded.iter().all(|seeded| self.is_visible(&seeded.marker))) {
            return Err(not_found::explain(self, backup));
        }
        Ok(places)
    }

    pub fn map(&self, main: Option<Place>) -> Result<StorageMap, String> {
        let main = main.map(|main| place::declare(self, main)).transpose()?;
        if let Some(name) = self.layout.waived.iter().find(|name| !self.has_part_named(name)) {
            return Err(format!(
                "The layout waives `{name}`, but the storage has no such field, table or file."
            ));
        }
        let sidecars = sidecars::find(self, main.as_ref());
        let mut map = StorageMap {
            copies: locate::marked_places(self),
            sidecars,
            ..StorageMap::default()
        };
        if let Some(main) = &main {
            map.copies.retain(|copy| copy.name() != main.name());
            map.untimed = place::without_tied_times(main);
            map.seal_tables = locate::seal_tables(self, main, &map.copies);
            map.followers = followers::find(self, main, &map.seal_tables);
            map.head_times = followers::times(self, main, &map.followers);
            map.listings = listings::find(self, main, &map.copies, &map.sidecars);
        }
        Ok(StorageMap { main, ..map })
    }
}

impl StorageMap {
    /// The same layout, found again in storage that writes and edits have changed since `original`.
    pub fn relocated(&self, original: &Contents, now: &Contents) -> Option<Self> {
        let found = locate::relocate(self.main.as_ref()?, original, now)?;
        let main = Some(place::without_tied_times(&found).unwrap_or(found));
        let seal_tables = self
            .seal_tables
            .iter()
            .filter_map(|place| locate::relocate(place, original, now))
            .collect();
        let followers = self.followers.iter().filter_map(|follower| {
            Some(Follower {
                slot: original.counterpart(follower.slot, now)?,
                ..follower.clone()
            })
        });
        let sidecars = self.sidecars.iter().map(|sidecar| Sidecar {
            pieces: sidecar
                .pieces
                .iter()
                .filter_map(|piece| piece.counterpart(original, now))
                .collect(),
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
