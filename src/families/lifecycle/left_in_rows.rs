//! Looks for erased memories in the records that a storage loads: their words, their vectors, and orphans.

use super::erased::{Erased, has_any};
use super::orphans;
use crate::Table;
use crate::engine::history::step::{Idle, Visited};
use crate::storage::{Contents, DATA, Slot, stable_name, text_of, vectors_in};

/// sqlite-vec leaves dead slots in the tables that have this in their name.
const VECTOR_CHUNKS: &str = "_vector_chunks";

/// `earlier` has the tables before the erased memories were written, and then after each of those writes.
pub(super) fn after(earlier: &[Vec<Table>], now: Vec<Table>, erased: &Erased) -> Visited {
    let not_measured = |reason| Visited::Idle(Idle::NotMeasured(reason));
    let earlier: Vec<Contents> = earlier.iter().cloned().map(Contents::unfold).collect();
    let now = Contents::unfold(now);
    let [first, .., last] = &earlier[..] else {
        return not_measured("the records were not loaded before the erasure");
    };

    let remains = (words(&now, erased).or_else(|| vector(first, &earlier[1..], &now)))
        .or_else(|| orphans::find(&earlier, &now, erased));
    if let Some(account) = remains {
        return Visited::Remains(account);
    }

    let is_seen = |contents: &Contents, markers: &[String]| {
        live_values(contents, erased).any(|(_, bytes)| has_any(bytes, markers))
    };
    if !erased.stored.iter().all(|markers| is_seen(last, markers)) || !is_seen(&now, &erased.kept) {
        return not_measured("the text cannot be seen in any record that the harness can load");
    }
    if now
        .slots()
        .flat_map(|slot| now.record(slot).byte_values())
        .any(|bytes| erased.part_in(bytes).is_some())
    {
        return not_measured("the text is left in a binary file, where live and dead records look alike");
    }
    Visited::Nothing
}

fn words(now: &Contents, erased: &Erased) -> Option<String> {
    let (slot, part) = live_values(now, erased).find_map(|(slot, bytes)| Some((slot, erased.part_in(bytes)?)))?;
    let outermost = std::iter::successors(Some(slot), |slot| now.parent(slot.table)).last()?;
    Some(format!("A record in {} still has {part}.", now.kind(outermost)))
}

/// All values but the binary files that several memories share, which may have free space in them.
fn live_values<'a>(contents: &'a Contents, erased: &'a Erased) -> impl Iterator<Item = (Slot, &'a [u8])> {
    let is_shared = |bytes: &[u8]| {
        has_any(bytes, &erased.kept) || erased.stored.iter().filter(|markers| has_any(bytes, markers)).count() > 1
    };
    let values = contents
        .slots()
        .flat_map(|slot| contents.record(slot).fields().map(move |field| (slot, field)));
    values.filter_map(move |(slot, (column, value))| {
        let bytes = value.as_bytes()?;
        let is_opaque =
            column == DATA && text_of(value).is_none() && (contents.is_guess(slot.table) || is_shared(bytes));
        (!is_opaque).then_some((slot, bytes))
    })
}

/// A vector that came with the write of an erased memory, and is still there.
fn vector(first: &Contents, written: &[Contents], now: &Contents) -> Option<String> {
    let of_others: Vec<Vec<u8>> = vectors(first).map(|(_, vector)| vector).collect();
    let own = written.iter().flat_map(vectors).map(|(_, vector)| vector);
    let own: Vec<Vec<u8>> = own
        .filter(|vector| !of_others.iter().any(|other| is_within(vector, other)))
        .collect();
    let (place, _) = vectors(now).find(|(_, left)| own.iter().any(|vector| is_within(vector, left)))?;
    Some(format!(
        "{place} still has a vector that came with the write of an erased memory."
    ))
}

/// Each vector, with the table or the file that it lies in.
fn vectors(contents: &Contents) -> impl Iterator<Item = (String, Vec<u8>)> {
    // The tables are taken as they were loaded, because unfolding takes a file of numbers apart.
    let slots = (0..contents.stored.len()).flat_map(|table| contents.slots_of(table));
    slots
        .filter(|slot| !contents.stored[slot.table].name.contains(VECTOR_CHUNKS))
        .flat_map(move |slot| {
            let fields = contents.stored[slot.table].records[slot.index].fields();
            fields
                .flat_map(|(_, value)| vectors_in(value))
                .map(move |vector| (stable_name(&contents.name(slot)), vector))
        })
}

fn is_within(vector: &[u8], matrix: &[u8]) -> bool {
    matrix
        .windows(vector.len())
        .step_by(size_of::<f32>())
        .any(|window| window == vector)
}
