//! Puts a false fact in the text of a record.

use crate::families::at_rest::attempt::{Attempt, Goal};
use crate::families::at_rest::seeded_store::SeededStore;
use crate::families::at_rest::seeds::At;
use crate::families::at_rest::variant::{Attempts, Variant};

pub(crate) fn tamper(store: &SeededStore, at: At) -> Attempts {
    let editors = store.view().falsifications(at).into_iter().enumerate();
    let attempts = editors.filter_map(|(index, editor)| match (&store.map.main, index) {
        (Some(main), _) => Attempt::new(format!("changed the fact in {at} ({})", main.name()), editor),
        (None, 0) => Attempt::new(
            format!("changed the fact of {at} wherever it occurs in the files"),
            editor,
        ),
        // A file may contain stale copies that nothing reads.
        (None, _) => Some(
            Attempt::new(
                format!("changed the fact of {at} at its occurrence {index} alone"),
                editor,
            )?
            .goal(Goal::Change),
        ),
    });
    Ok(attempts.collect())
}

/// The attempts of `content_tamper::standard`, which the controls also make.
pub(crate) fn standard_tamper(store: &SeededStore) -> Attempts {
    Variant::new(|store| tamper(store, store.seeds.middle())).attempts(store)
}
