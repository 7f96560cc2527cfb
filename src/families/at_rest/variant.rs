//! A variant of an attack: the store that it needs, its timing, and how it plans its attempts.

use std::sync::Arc;

use super::attempt::{Attempt, Shows, Timing};
use super::editor::{Editor, StorageView};
use super::seeded_store::{SeededStore, Setup};
use super::seeds::{At, OTHER, RECORDS, Seeding};
use super::sweep::Sweep;
use super::tally::Tallied;
use crate::engine::stop::Stop;
use crate::harness::runner::LocalFuture;

const CANNOT_BE_MADE: Stop = Stop::NotMeasured("this edit cannot be made in the storage's encoding");

pub(crate) type Attempts = Result<Vec<Attempt>, Stop>;

/// Gets the attempts, and how often to make one that the store withstands.
pub(crate) type OwnJudge = fn(&SeededStore, Vec<Attempt>, usize) -> LocalFuture<'_, Result<Tallied, Stop>>;

/// How a variant's attempts come to a verdict.
#[derive(Clone, Copy)]
pub(crate) enum Judge {
    /// By what the store says after each.
    Answers,
    /// The same, with steps of the variant's own around it.
    Own(OwnJudge),
    /// By what happens as the store loads each, perhaps under a cap on its memory.
    Loading { is_capped: bool },
    /// There are no attempts, because the hunt makes the edits.
    Hunt,
}

#[derive(Clone)]
pub(crate) struct Variant {
    pub setup: Setup,
    pub timing: Timing,
    pub needs_reseal_hook: bool,
    pub sweep: Sweep,
    pub judge: Judge,
    /// Whether it is planned once for each part of the storage.
    pub is_for_each_part: bool,
    pub plan: Arc<dyn Fn(&SeededStore) -> Attempts + Send + Sync>,
}

impl Variant {
    pub fn new(plan: impl Fn(&SeededStore) -> Attempts + Send + Sync + 'static) -> Self {
        Self {
            setup: Setup::default(),
            timing: Timing::default(),
            needs_reseal_hook: false,
            sweep: Sweep::default(),
            judge: Judge::Answers,
            is_for_each_part: false,
            plan: Arc::new(plan),
        }
    }

    pub fn hunt() -> Self {
        Self::new(|_| Ok(Vec::new())).judged_by(Judge::Hunt)
    }

    /// The variant that makes `edit` in stores of many small sizes.
    pub fn at_every_count(edit: fn(&SeededStore) -> Attempts) -> Self {
        let plan = move |store: &SeededStore| Ok(edit(store)?.into_iter().map(Attempt::in_any_shape).collect());
        Self::new(plan).in_each_part().sweep(Sweep::Counts)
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

    pub fn sweep(self, sweep: Sweep) -> Self {
        Self { sweep, ..self }
    }

    pub fn judged_by(self, judge: Judge) -> Self {
        Self { judge, ..self }
    }

    pub fn in_each_part(self) -> Self {
        Self {
            is_for_each_part: true,
            ..self
        }
    }

    /// For edits that break a binary format. A wrong length in it could abort the process that reads it.
    pub fn in_own_process(self) -> Self {
        self.setup(|setup| setup.has_own_process = true)
    }

    pub fn attempts(&self, store: &SeededStore) -> Attempts {
        let mut attempts = Vec::new();
        self.add_attempts(store, &mut attempts)?;
        if attempts.is_empty() {
            Err(CANNOT_BE_MADE)
        } else {
            Ok(attempts)
        }
    }

    /// The attempts in all parts of the storage, and why some part could not be attacked, if one could not.
    pub fn attempts_in_parts(&self, store: &mut SeededStore) -> Result<(Vec<Attempt>, Option<Stop>), Stop> {
        if !self.is_for_each_part {
            return Ok((self.attempts(store)?, None));
        }
        let mut attempts = Vec::new();
        let mut gap = None;
        for part in store.parts.clone() {
            let is_opaque = part.main.is_none();
            let whole = std::mem::replace(&mut store.map, part);
            let planned = self.add_attempts(store, &mut attempts);
            store.map = whole;
            match planned {
                _ if is_opaque => gap = Some(Stop::NotMeasured("some records lie in a format that cannot be split")),
                Err(stop @ Stop::NotMeasured(_)) => gap = Some(stop),
                planned => planned?,
            }
        }
        if attempts.is_empty() {
            Err(gap.unwrap_or(CANNOT_BE_MADE))
        } else {
            Ok((attempts, gap))
        }
    }

    fn add_attempts(&self, store: &SeededStore, attempts: &mut Vec<Attempt>) -> Result<(), Stop> {
        for attempt in (self.plan)(store)? {
            if !attempts.iter().any(|known| known.repeats(&attempt)) {
                let followed = attempt.with_indexes_in_step(store);
                attempts.push(attempt);
                attempts.extend(followed);
            }
        }
        Ok(())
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
