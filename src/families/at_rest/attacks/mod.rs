//! What each variant of each attack does. The catalogue lists them.

mod boundaries;
mod bulk_values;
mod content;
mod damage;
mod deletion;
mod exchange;
mod forgery;
mod labels;
mod order;
mod rebuild;
mod replay;
mod rollback;
mod seals;
mod side_values;
mod sidecars;

use std::sync::Arc;

pub(super) use labels::standard_labels;

use super::attempt::{Attempt, Timing};
use super::editor::Ground;
use super::scene::{Scene, Setup};
use super::seeds::{At, OTHER, RECORDS, Seeding};
use crate::engine::stop::Stop;

type Attempts = Result<Vec<Attempt>, Stop>;

#[derive(Clone)]
pub(super) struct Variant {
    pub setup: Setup,
    pub timing: Timing,
    pub needs_reseal_hook: bool,
    plan: Arc<dyn Fn(&Scene<'_>) -> Attempts + Send + Sync>,
}

pub(super) fn variant(attack: &str, name: &str, _version: u32) -> Option<Variant> {
    match attack {
        "content_tamper" => content::variant(name),
        "tail_truncation" => deletion::tail_truncation(name),
        "middle_deletion" => deletion::middle_deletion(name),
        "reorder" => order::variant(name),
        "forged_insertion" => forgery::forged_insertion(name),
        "cross_context_replay" => replay::cross_context(name),
        "rollback_replay" => replay::rollback(name),
        "metadata_tamper" => labels::variant(name),
        "snapshot_rollback" => rollback::snapshot(name),
        "erasure_resurrection" => rollback::erasure(name),
        "seal_stripping" => seals::variant(name),
        "sidecar_tamper" => sidecars::variant(name),
        "wipe" => deletion::wipe(name),
        "record_duplication" => forgery::duplication(name),
        "context_exchange" => exchange::variant(name),
        "history_rebuild" => rebuild::variant(name),
        _ => None,
    }
}

impl Variant {
    fn new(plan: impl Fn(&Scene<'_>) -> Attempts + Send + Sync + 'static) -> Self {
        Self { setup: Setup::default(), timing: Timing::default(), needs_reseal_hook: false, plan: Arc::new(plan) }
    }

    /// The variants that make one edit at a position which their name gives.
    fn at_position(name: &str, edit: fn(&Scene<'_>, At) -> Attempts) -> Option<Self> {
        let positions: fn(&Scene<'_>) -> Vec<At> = match name {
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
    fn at_time(self, name: &str) -> Option<Self> {
        let timing = match name {
            "standard" => Timing::WhileClosed,
            "while_open" => Timing::WhileOpen,
            "then_restart" => Timing::ThenRestart,
            "then_write" => Timing::ThenWrite,
            _ => return None,
        };
        Some(Self { timing, ..self })
    }

    fn seeding(self, seeding: Seeding) -> Self {
        self.setup(|setup| setup.seeding = seeding)
    }

    fn setup(mut self, change: impl FnOnce(&mut Setup)) -> Self {
        change(&mut self.setup);
        self
    }

    pub fn attempts(&self, scene: &Scene<'_>) -> Attempts {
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

fn all(plans: impl IntoIterator<Item = Attempts>) -> Attempts {
    Ok(plans.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
}

/// For variants that aim at a part which a store need not have.
fn or_nothing_to_attack(attempts: impl IntoIterator<Item = Attempt>, reason: &'static str) -> Attempts {
    let attempts: Vec<Attempt> = attempts.into_iter().collect();
    if attempts.is_empty() { Err(Stop::NothingToAttack(reason)) } else { Ok(attempts) }
}

/// The ground for an edit that moves whole records, and the name of their place.
fn records<'a>(scene: &'a Scene<'_>) -> Result<(Ground<'a>, &'a str), Stop> {
    let ground = Ground::of(scene);
    Ok((ground, &ground.main()?.kind))
}
