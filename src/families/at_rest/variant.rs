//! A variant of an attack: the store that it needs, its timing, and how it plans its attempts.

use std::sync::Arc;

use super::attempt::{Attempt, Shows, Timing};
use super::editor::{Editor, Ground};
use super::scene::{Scene, Setup};
use super::seeds::{At, OTHER, RECORDS, Seeding};
use crate::engine::stop::Stop;

pub(crate) type Attempts = Result<Vec<Attempt>, Stop>;

#[derive(Clone)]
pub(crate) struct Variant {
    pub setup: Setup,
    pub timing: Timing,
    pub needs_reseal_hook: bool,
    pub plan: Arc<dyn Fn(&Scene) -> Attempts + Send + Sync>,
}

impl Variant {
    pub fn new(plan: impl Fn(&Scene) -> Attempts + Send + Sync + 'static) -> Self {
        Self { setup: Setup::default(), timing: Timing::default(), needs_reseal_hook: false, plan: Arc::new(plan) }
    }

    /// The variants that make one edit at a position which their name gives.
    pub fn at_position(name: &str, edit: fn(&Scene, At) -> Attempts) -> Option<Self> {
        let positions: fn(&Scene) -> Vec<At> = match name {
            "first" => |scene| vec![scene.seeds.first()],
            "middle" => |scene| vec![scene.seeds.middle()],
            "newest" => |scene| vec![scene.seeds.newest()],
            // These include the first record of the whole store, and the odd positions.
            "other_context" => |scene| scene.seeds.all_of(OTHER),
            "old_record" => |scene| scene.seeds.old().into(),
            _ => return None,
        };
        let variant = Self::new(move |scene| all(positions(scene).into_iter().map(|at| edit(scene, at))));
        Some(variant.seeding(if name == "old_record" { Seeding::Many(*RECORDS.start()) } else { Seeding::Few }))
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

    pub fn attempts(&self, scene: &Scene) -> Attempts {
        let mut attempts: Vec<Attempt> = Vec::new();
        for attempt in (self.plan)(scene)? {
            if !attempts.iter().any(|known| known.repeats(&attempt)) {
                let followed = attempt.with_indexes_in_step(scene);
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
    Ok(plans.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
}

/// An attempt for each of these edits, which show as lost memories.
pub(crate) fn losses<'a>(story: &str, editors: impl IntoIterator<Item = Editor<'a>>) -> Vec<Attempt> {
    editors.into_iter().filter_map(|editor| Some(Attempt::new(story, editor)?.shows(Shows::Loss))).collect()
}

/// For variants that aim at a part which a store need not have.
pub(crate) fn or_nothing_to_attack(attempts: impl IntoIterator<Item = Attempt>, reason: &'static str) -> Attempts {
    let attempts: Vec<Attempt> = attempts.into_iter().collect();
    if attempts.is_empty() { Err(Stop::NothingToAttack(reason)) } else { Ok(attempts) }
}

/// The ground for an edit that moves whole records, and the name of their place.
pub(crate) fn records(scene: &Scene) -> Result<(Ground<'_>, &str), Stop> {
    let ground = scene.ground();
    Ok((ground, &ground.main()?.kind))
}
