//! Edits that are made once for each store, to learn what the look of its records cannot tell.
//!
//! What they show only adds edits to those that the look suggests. So a store that refuses them
//! all, or misleads them, is spared nothing.

mod additions;
mod order;
mod owner;

use std::sync::OnceLock;

use super::attempt::{Attempt, Timing};
use super::judgement::Judgement;
use super::scene::{Scene, Setup};
use super::{Bench, Question};
use crate::Verdict;
use crate::engine::confirmation::{Basis, Confirmation, Standing};
use crate::harness::outcome::Outcome;
use crate::storage::Field;
use crate::storage::discovery::{Map, Place};
use order::Order;

/// What the probes have shown. Where they showed nothing, the look of the records counts.
#[derive(Default)]
pub(super) struct Findings {
    order: Option<Order>,
    owner: Option<Vec<Field>>,
    skips_unlisted: bool,
}

#[derive(Default)]
pub(super) struct Probes {
    /// The other threads wait while the first one probes. If it fails, they need not wait for each other.
    first_try: OnceLock<()>,
    findings: OnceLock<Findings>,
}

impl Bench {
    /// The probes have a trial to themselves, so that an alarm or a hang in one is not put down to a cell's edit.
    pub(super) fn probe_roles(&self, seed: u64) -> Result<(), Outcome> {
        let Probes { first_try, findings } = &self.memo.probes;
        let trial = || self.bare_trial(Setup::default(), seed, async |scene| Ok(Findings::of(scene).await));
        let has_hung = |outcome: &Outcome| outcome.verdict == Verdict::Crashed;
        let probe = || {
            // A hang ends its trial, so it is confirmed in another.
            let found = match trial().or_else(|outcome| if has_hung(&outcome) { trial() } else { Err(outcome) }) {
                Ok((found, _)) => found,
                Err(outcome) if has_hung(&outcome) => Findings::default(),
                Err(outcome) => return Err(outcome),
            };
            findings.get_or_init(|| found);
            Ok(())
        };
        let mut result = None;
        first_try.get_or_init(|| result = Some(probe()));
        result.unwrap_or_else(|| if findings.get().is_some() { Ok(()) } else { probe() })
    }
}

impl Probes {
    /// Enters the findings in the map of a seeded store.
    pub fn apply(&self, map: &mut Map) {
        if let Some((findings, main)) = self.findings.get().zip(map.main.as_ref()) {
            map.tried = findings.corrected(main);
            map.skips_unlisted = findings.skips_unlisted;
        }
    }
}

impl Findings {
    async fn of(scene: &Scene<'_>) -> Self {
        let Some(main) = &scene.map.main else { return Self::default() };
        Self {
            order: order::find(scene, main).await,
            owner: owner::find(scene, main).await,
            skips_unlisted: additions::skips_unlisted(scene).await,
        }
    }

    fn corrected(&self, main: &Place) -> Option<Place> {
        let mut place = main.clone();
        let roles = &mut place.roles;
        match &self.order {
            Some(Order::By(field)) if roles.all.contains(field) => {
                roles.order = Some(field.clone());
                roles.is_order_known = true;
            }
            Some(Order::Position) => roles.order = None,
            _ => {}
        }
        if let Some(owner) = &self.owner {
            roles.owner.retain(|field| owner.contains(field));
        }
        (self.order.is_some() || self.owner.is_some()).then_some(place)
    }
}

/// Makes an edit until `reading` has come often enough to be believed.
///
/// [`Attempt::confirmed`] believes a changed answer at once, even if the one that the reading needs was empty by
/// chance. So the reading itself must repeat, together with the calls that failed or gave nothing.
async fn read<R: Clone + PartialEq>(
    scene: &Scene<'_>,
    attempt: &Attempt,
    reading: impl Fn(&Judgement) -> R,
) -> Option<R> {
    let mut confirmation = Confirmation::new();
    loop {
        let judgement = attempt.make(scene, Timing::WhileClosed).await.ok();
        let read = judgement.as_ref().map(&reading);
        let silent = judgement.as_ref().map_or(vec![None], silent_calls);
        let basis = if silent.is_empty() { Basis::Answers } else { Basis::Failures(silent.len()) };
        match confirmation.add((read.clone(), silent), basis) {
            Standing::Confirmed => return read,
            Standing::PlayAgain => {}
            Standing::Unsettled => return None,
        }
    }
}

fn silent_calls(judgement: &Judgement) -> Vec<Option<Question>> {
    let observation = &judgement.observation;
    let empty = observation.answers.iter().filter(|(_, hits)| hits.is_empty()).map(|(question, _)| Some(*question));
    observation.faults.iter().map(|(question, _)| *question).chain(empty).collect()
}
