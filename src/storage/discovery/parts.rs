//! The layouts of a storage in which the memories may no longer lie in one place, as after a compaction.

use std::collections::BTreeMap;

use super::{Place, StorageMap, Survey, locate, roles};
use crate::storage::Slot;
use crate::storage::grouping::distinct;

impl Survey<'_> {
    /// A map for each place that has records of the first context, those with the newest first. If some of its
    /// memories have no record anywhere, the last map has no main place.
    pub fn parts(&self) -> Vec<StorageMap> {
        let mut places = locate::sightings(self);
        places.retain(|(_, found)| found.values().all(|slot| !self.now.tables[slot.table].is_index));
        places.sort_by_key(|(_, found)| std::cmp::Reverse(found.keys().next_back().copied()));
        let anywhere: BTreeMap<usize, Slot> = places.iter().rev().flat_map(|(_, found)| found.clone()).collect();

        let mut parts = Vec::new();
        for ((kind, field), found) in &places {
            let own: Vec<Slot> = found.values().copied().collect();
            // Edits stay within the part, so the other memories' slots only keep the positions right.
            let slot = |memory| {
                found
                    .get(&memory)
                    .or(anywhere.get(&memory))
                    .map_or(own[0], |slot| *slot)
            };
            let slots: Vec<Slot> = (0..self.seeded.len()).map(slot).collect();
            let seeded: Vec<_> = found.keys().map(|memory| self.seeded[*memory].clone()).collect();
            let place = Place {
                kind: kind.clone(),
                content: Some(field.clone()),
                is_readable: true,
                slots: locate::by_context(self, &slots),
                roles: roles::learn(
                    &Survey {
                        seeded: &seeded,
                        ..*self
                    },
                    &own,
                ),
            };
            parts.extend(self.part(Some(place), |memory| found.contains_key(&memory)));
        }
        if parts.is_empty() {
            parts.extend(locate::declared_place(self).and_then(|place| self.part(Some(place), |_| true)));
        }

        let is_reached = |memory| anywhere.contains_key(&memory) || anywhere.is_empty() && !parts.is_empty();
        let opaque = self.part(None, |memory| !is_reached(memory));
        parts.extend(opaque);
        parts
    }

    /// There is none if the part has no memory of the first context.
    fn part(&self, place: Option<Place>, contains: impl Fn(usize) -> bool) -> Option<StorageMap> {
        let victims = (0..self.seeded.len()).filter(|memory| self.seeded[*memory].context == 0);
        let positions: Vec<usize> = (0..)
            .zip(victims)
            .filter(|(_, memory)| contains(*memory))
            .map(|(at, _)| at)
            .collect();
        let landmarks = landmarks(&positions, place.as_ref())?;
        // What the layout declares may not fit another format. Such a part counts as opaque.
        let map = self.map(place).unwrap_or_default();
        Some(StorageMap { landmarks, ..map })
    }
}

/// Two neighbours at each end, and two where the first file or table ends, or else in the middle.
fn landmarks(positions: &[usize], place: Option<&Place>) -> Option<Vec<usize>> {
    let last = positions.len().checked_sub(1)?;
    let table = |at: usize| place.map(|place| place.slots[0][positions[at]].table);
    let boundary = (1..=last).find(|at| table(*at) != table(0)).unwrap_or(last.div_ceil(2));
    let mut chosen = [0, 1, boundary.saturating_sub(1), boundary, last.saturating_sub(1), last].map(|at| at.min(last));
    chosen.sort_unstable();
    Some(distinct(chosen.map(|at| positions[at])))
}
