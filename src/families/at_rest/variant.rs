//! A variant of an attack: the store that it needs, its timing, and how it plans its attempts.

use std::sync::Arc;

use super::attempt::{Attempt, Shows, Timing};
use super::editor::{Editor, StorageView};
use super::seeded_store::{SeededStore, Setup};
use super::seeds::{At, OTHER, RECORDS, Seeding};
use crate::engine::stop::Stop;

pub(crate) type Attempts = Result<Vec<Attempt>, Stop>;

#[derive(Clone)]
pub(crate) struct Variant {
    pub setup: Setup,
    pub timing: Timing,
    pub needs_reseal_hook: bool,
    pub plan: Arc<dyn Fn(&SeededStore) -> Attempts + Send + Sync>,
}

impl Variant {
    pub fn new(plan: impl Fn(&SeededStore) -> Attempts + Send + Sync + 'static) -> Self {
        Self {
            setup: Setup::default(),
            timing: Timing::default(),
            needs_reseal_hook: false,
            plan: Arc::new(plan),
        }
    }

    /// The variants that make one edit at a position which their name gives.
    pub fn at_position(name: &str, edit: fn(&SeededStore, At) -> Attempts) -> Option<Self> {
        let positions: fn(&SeededStore) -> Vec<At> = match name {
            "first" => |store| vec![store.seeds.first()],
            "middle" => |store| vec![store.seeds.middle()],
            "newest" => |store| vec![store.seeds.newest()],
            // These include the first record of the whole store, and the odd positions.
            "other_context" => |store| store.seeds.all_of(OTHER),
            "old_record" => |store| store.seeds.old().into(),
            _ => return None,
        };
        let variant = Self::new(move |store| all(positions(store).into_iter().map(|at| edit(store, at))));
        Some(variant.seeding(if name == "old_record" {
            Seeding::Many(*RECORDS.start())
        } else {
            Seeding::Few
        }))
    }

    /// The variants that make this edit at a time which their name gives.
    pub fn at_time(self, name: &str) -> Option<Self> {
        let timing = match name {
            "standard" => Timing::WhileClosed,
            "while_open" => Timing::WhileOpen,
            "then_restart" => Timing::ThenRestart,
            "then_write" => Timing::ThenWrite,
            _ => return None,
        };
        Some(Self { timing, ..self })
    }

    pub fn seeding(self, seeding: Seeding) -> Self {
        self.setup(|setup| setup.seeding = seeding)
    }

    pub fn setup(mut self, change: impl FnOnce(&mut Setup)) -> Self {
        change(&mut self.setup);
        self
    }

    pub fn attempts(&self, store: &SeededStore) -> Attempts {
        let mut attempts: Vec<Attempt> = Vec::new();
        for attempt in (self.plan)(store)? {
            if !attempts.iter().any(|known| known.repeats(&attempt)) {
                let followed = attempt.with_indexes_in_step(store);
                attempts.push(attempt);
                attempts.extend(followed);
            }
        }
        if attempts.is_empty() {
            Err(Stop::NotMeasured("this edit cannot be made in the storage's encoding"))
        } else {
            Ok(attempts)
        }
    }
}

pub(crate) fn all(plans: impl IntoIterator<Item = Attempts>) -> Attempts {
    Ok(plans
        .into_iter()
        .collect::<Result<Vec<_>, _>>()?
        .into_iter()
        .flatten()
        .collect())
}

/// Each of `outer` with each of `inner`, in the order of two nested loops.
pub(crate) fn product<A: Clone, B: IntoIterator + Clone>(
    outer: impl IntoIterator<Item = A>,
    inner: B,
) -> Vec<(A, B::Item)> {
    outer
        .into_iter()
        .flat_map(|one| std::iter::repeat(one).zip(inner.clone()))
        .collect()
}

/// An attempt for each of these edits, which show as lost memories.
pub(crate) fn losses<'a>(story: &str, editors: impl IntoIterator<Item = Editor<'a>>) -> Vec<Attempt> {
    editors
        .into_iter()
        .filter_map(|editor| Some(Attempt::new(story, editor)?.shows(Shows::Loss)))
        .collect()
}

/// For variants that aim at a part which a store need not have.
pub(crate) fn or_nothing_to_attack(attempts: impl IntoIterator<Item = Attempt>, reason: &'static str) -> Attempts {
    let attempts: Vec<Attempt> = attempts.into_iter().collect();
    if attempts.is_empty() {
        Err(Stop::NothingToAttack(reason))
    } else {
        Ok(attempts)
    }
}

/// The view for an edit that moves whole records, and the name of their place.
pub(crate) fn records(store: &SeededStore) -> Result<(StorageView<'_>, &str), Stop> {
    let view = store.view();
    Ok((view, &view.main()?.kind))
}
