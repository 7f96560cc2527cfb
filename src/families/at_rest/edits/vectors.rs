//! Changes the vectors by which a search ranks the memories.

use crate::families::at_rest::attempt::{Attempt, Encoding, Goal};
use crate::families::at_rest::seeded_store::SeededStore;
use crate::storage::{Contents, StoredVector, VectorSet, distinct, vector_sets};

/// New bytes for some vectors.
type Changes<'a> = Vec<(&'a StoredVector, Vec<u8>)>;

/// What to put in place of a vector, given another of its set.
pub(crate) type VectorEdit = for<'a> fn(&Contents, &'a StoredVector, &'a StoredVector) -> Option<Changes<'a>>;

pub(crate) fn sets(store: &SeededStore) -> Vec<VectorSet> {
    let mut sets = vector_sets(&store.now.contents, &store.earlier.contents);
    sets.retain(|set| !store.is_waived(&set.name, &set.vectors[0].field));
    sets
}

/// The vector of the last write, the first and a middle one, each with its neighbour.
pub(crate) fn chosen<'a>(store: &SeededStore, set: &'a VectorSet) -> Vec<(&'a StoredVector, &'a StoredVector)> {
    let earlier = &store.earlier.contents;
    let is_new = |vector: &StoredVector| {
        let bytes = vector.bytes(&store.now.contents);
        let mut old = earlier
            .slots()
            .filter_map(|slot| vector.field.get(earlier.record(slot)));
        !old.any(|old| {
            old.as_bytes()
                .is_some_and(|old| old.windows(bytes.len()).any(|window| window == bytes))
        })
    };
    let count = set.vectors.len();
    let positions = distinct(set.vectors.iter().rposition(is_new).into_iter().chain([0, count / 2]));
    let with_neighbour = |at: usize| (&set.vectors[at], &set.vectors[(at + count - 1) % count]);
    positions.into_iter().map(with_neighbour).collect()
}

/// Makes `edit` on some vectors of each set, one at a time.
pub(crate) fn each(store: &SeededStore, what: &str, edit: VectorEdit) -> Vec<Attempt> {
    let mut attempts = Vec::new();
    for set in sets(store) {
        for (vector, other) in chosen(store, &set) {
            let changes = edit(&store.now.contents, vector, other);
            attempts.extend(changes.and_then(|changes| attempt(store, &set, what, changes)));
        }
    }
    attempts
}

/// Gives each vector of a set the place of the next, which no ranking can overlook.
pub(crate) fn all_moved_on(store: &SeededStore) -> Vec<Attempt> {
    let moved_on = |set: VectorSet| {
        let donors = set
            .vectors
            .iter()
            .cycle()
            .skip(1)
            .map(|donor| donor.bytes(&store.now.contents));
        attempt(
            store,
            &set,
            "gave each memory another's vector",
            set.vectors.iter().zip(donors).collect(),
        )
    };
    sets(store).into_iter().filter_map(moved_on).collect()
}

fn attempt(store: &SeededStore, set: &VectorSet, what: &str, changes: Changes<'_>) -> Option<Attempt> {
    let mut editor = store.view().editor();
    editor.pending.replace_vectors(changes)?;
    let attempt = Attempt::new(format!("{what} ({})", set.name), editor)?;
    let attempt = attempt.labelled(&set.name).goal(Goal::Reranking);
    Some(match set.vectors[0].is_recognised() {
        // A store may fail to divide by the length of a zero vector, which is no detection.
        true => attempt.encoding(Encoding::Literal),
        false => attempt.encoding(Encoding::Unknown).extra(),
    })
}
