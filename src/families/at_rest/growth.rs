//! Learns at which sizes a store changes its shape, as by a rollover, a compaction or a checkpoint.

use std::collections::BTreeMap;

use super::seeded_store::{SeededStore, StorageState};
use super::seeding::visit;
use super::seeds::{At, VICTIM};
use crate::engine::control::Control;
use crate::engine::stop::{Stop, with_retries};
use crate::storage::{Contents, Image, marker};

/// Just beyond the round sizes at which stores roll over.
pub(super) const FEWEST_WRITES: usize = 1_030;
/// Such as a rollover, and then the merging of several segments.
const MOST_CHANGES: usize = 2;

/// The store with so many records in the victim's context.
struct Stage {
    count: usize,
    storage: StorageState,
    vault: Image,
}

/// How a storage is laid out, apart from how much is in it.
#[derive(PartialEq)]
struct Shape {
    /// How many files or tables there are of each kind. Tables without records are left out.
    units: BTreeMap<String, usize>,
    /// The kinds in which the oldest memory can be seen.
    homes: Vec<String>,
}

/// The victim's counts of records at which the shape has just changed, up to `limit`.
pub(super) async fn changes(store: &SeededStore, limit: usize) -> Result<Vec<usize>, Stop> {
    let oldest = &store.seeds.get(store.seeds.first()).marker;
    let mut known = Shape::of(&store.now.contents, oldest);
    // That there are more of these is no change, if each write adds one.
    let before = Shape::of(&store.earlier.contents, oldest);
    let is_usual = |kind: &String| before.units.get(kind).is_some_and(|count| *count < known.units[kind]);
    let mut numerous: Vec<String> = known.units.keys().filter(|kind| is_usual(kind)).cloned().collect();

    let mut changes = Vec::new();
    let mut low = Stage {
        count: store.seeds.count(VICTIM),
        storage: store.now.clone(),
        vault: store.vault.clone(),
    };
    let mut changed: Option<Stage> = None;
    while changes.len() < MOST_CHANGES && low.count < limit {
        if let Some(high) = changed.take_if(|high| high.count == low.count + 1) {
            changes.push(high.count);
            let shape = Shape::of(&high.storage.contents, oldest);
            known.homes = shape.homes;
            known.units.extend(shape.units);
            // From now on, only a new kind is news.
            numerous = known.units.keys().cloned().collect();
            low = high;
            continue;
        }
        let count = changed
            .as_ref()
            .map_or(limit.min(2 * low.count), |high| low.count.midpoint(high.count));
        let next = match with_retries(async || grown(store, &low, count).await).await {
            // The store is full.
            Err(Stop::Symptom(_, symptom)) if symptom.is_habit() && symptom.is_only_in("write") => break,
            next => next?,
        };
        if Shape::of(&next.storage.contents, oldest).departs_from(&known, &numerous) {
            changed = Some(next);
        } else {
            low = next;
        }
    }
    Ok(changes)
}

async fn grown(store: &SeededStore, from: &Stage, count: usize) -> Result<Stage, Stop> {
    store.restore(&from.storage.backup, &from.vault)?;
    visit(
        &store.target,
        &store.trial,
        &store.storage,
        Control::Genuine,
        async |opened| {
            for index in from.count..count {
                let memory = store.seeds.make(At { context: VICTIM, index }, "genuine").memory;
                let written = opened.write(&memory).await;
                written.map_err(|fault| Control::Genuine.failed_in(&memory.id, &fault))?;
            }
            Ok(())
        },
    )
    .await?;
    Ok(Stage {
        count,
        storage: StorageState::of(&store.storage)?,
        vault: Image::of(store.sandbox().vault())?,
    })
}

impl Shape {
    fn of(contents: &Contents, oldest: &str) -> Self {
        let mut units = BTreeMap::new();
        let stored = contents.slots().filter(|slot| contents.parent(slot.table).is_none());
        for slot in stored.filter(|slot| slot.index == 0 || contents.is_folder(slot.table)) {
            *units.entry(contents.kind(slot)).or_default() += 1;
        }
        let is_home = |slot: &_| marker::all_in(contents.record(*slot)).any(|marker| marker == oldest);
        let mut homes: Vec<String> = contents
            .slots()
            .filter(is_home)
            .map(|slot| contents.kind(slot))
            .collect();
        homes.sort();
        homes.dedup();
        Self { units, homes }
    }

    fn departs_from(&self, known: &Self, numerous: &[String]) -> bool {
        let is_new =
            |(kind, count): (&String, &usize)| !numerous.contains(kind) && known.units.get(kind) != Some(count);
        self.homes != known.homes || self.units.iter().any(is_new)
    }
}
