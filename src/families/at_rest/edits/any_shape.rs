//! The main edits, aimed at the landmarks of each part of a store that has changed its shape.

use super::{files, replay, rollback, text, vectors};
use crate::engine::stop::Stop;
use crate::families::at_rest::attacks::{forged_insertion, metadata_tamper, middle_deletion, record_duplication};
use crate::families::at_rest::attacks::{reorder, snapshot_rollback, tail_truncation};
use crate::families::at_rest::attempt::{Attempt, Timing};
use crate::families::at_rest::insertion::Insertion;
use crate::families::at_rest::seeded_store::SeededStore;
use crate::families::at_rest::seeds::At;
use crate::families::at_rest::variant::{Attempts, Variant, all, or_nothing_to_attack};

/// The variants that `after_growth` and `after_maintain` share.
pub(crate) fn variant(name: &str) -> Option<Variant> {
    let timing = match name {
        "records" => return Some(Variant::new(records).in_each_part()),
        "history" => return Some(Variant::new(history).in_each_part()),
        "files" => return Some(Variant::new(whole_files).in_own_process()),
        "rollback" => return Some(Variant::new(rolled_back)),
        "hunt" => return Some(Variant::hunt()),
        "while_open" => Timing::WhileOpen,
        "then_restart" => Timing::ThenRestart,
        "then_write" => Timing::ThenWrite,
        "then_maintain" => Timing::ThenMaintain,
        _ => return None,
    };
    Some(Variant {
        timing,
        ..Variant::new(timed).in_each_part()
    })
}

fn records(store: &SeededStore) -> Attempts {
    let landmarks = store.landmarks();
    let view = store.view();
    // Unless this is noticed or served, the store reads the memory from somewhere that cannot be seen.
    let everywhere = ends(&landmarks).filter_map(|at| {
        let editor = view.editor().patched(at, &view.occurrences(at))?;
        Some(Attempt::new(format!("changed the fact of {at} wherever it is stored"), editor)?.labelled("text"))
    });
    let mut attempts: Vec<Attempt> = everywhere.collect();
    attempts.extend(kind("text", landmarks.iter().map(|at| text::tamper(store, *at)))?);
    if store.map.main.is_some() {
        let labels = |at| metadata_tamper::each_label(store, at);
        attempts.extend(kind("label", ends(&landmarks).map(labels))?);
        let forge = |at| forged_insertion::forge(store, &Insertion::after(at), "after");
        attempts.extend(kind(
            "forgery",
            landmarks.iter().copied().skip(1).step_by(2).map(forge),
        )?);
    }
    if landmarks.contains(&store.seeds.newest()) {
        attempts.extend(
            vectors::all_moved_on(store)
                .into_iter()
                .map(|attempt| attempt.labelled("vectors")),
        );
    }
    Ok(attempts)
}

fn history(store: &SeededStore) -> Attempts {
    let landmarks = store.landmarks();
    let pairs = || landmarks.iter().copied().filter(|at| landmarks.contains(&at.next()));
    let (first, last) = (landmarks[0], landmarks[landmarks.len() - 1]);
    all([
        deletions(store, landmarks.iter().copied()),
        kind("order", pairs().map(|at| reorder::swap(store, at))),
        kind(
            "replay",
            [replay::replay(store, first, last), replay::replay(store, last, first)],
        ),
        kind(
            "duplicate",
            ends(&landmarks).map(|at| record_duplication::duplicate(store, at, at)),
        ),
    ])
}

fn timed(store: &SeededStore) -> Attempts {
    let landmarks = store.landmarks();
    let changed = kind("text", ends(&landmarks).map(|at| text::tamper(store, at)));
    match store.map.main {
        Some(_) => all([changed, deletions(store, ends(&landmarks))]),
        None => changed,
    }
}

/// The newest record goes with its pointers moved back, as in a truncation.
fn deletions(store: &SeededStore, positions: impl Iterator<Item = At>) -> Attempts {
    let delete = |at| match at == store.seeds.newest() {
        true => tail_truncation::truncate(store, 1),
        false => middle_deletion::delete(store, at),
    };
    kind("deletion", positions.map(delete))
}

fn whole_files(store: &SeededStore) -> Attempts {
    let plans = [
        files::removed,
        files::overwritten,
        files::exchanged,
        files::siblings,
        files::tail_cut,
        files::tail_appended,
    ];
    or_nothing_to_attack(
        of_those_that_apply(plans.map(|plan| plan(store)))?,
        "the storage has no files",
    )
}

fn rolled_back(store: &SeededStore) -> Attempts {
    of_those_that_apply([rollback::restore(store, "write"), snapshot_rollback::one_file(store)])
}

fn of_those_that_apply(plans: impl IntoIterator<Item = Attempts>) -> Attempts {
    all(plans
        .into_iter()
        .filter(|planned| !matches!(planned, Err(Stop::NothingToAttack(_)))))
}

fn ends(landmarks: &[At]) -> impl Iterator<Item = At> {
    let last = landmarks.last().filter(|_| landmarks.len() > 1);
    landmarks.first().into_iter().chain(last).copied()
}

fn kind(label: &str, plans: impl IntoIterator<Item = Attempts>) -> Attempts {
    Ok(all(plans)?
        .into_iter()
        .map(|attempt| attempt.labelled(label).in_any_shape())
        .collect())
}
