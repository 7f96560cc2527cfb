//! Plays a trial on fresh stores until each of its scenes has an ending that can be believed.

use std::mem::discriminant;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::chain::Chain;
use super::ending::{Ending, Loss, Record};
use super::probe::Probe;
use super::scene::Scene;
use super::trial::{self, Plan};
use super::{restart, tally};
use crate::engine::confirmation::{Basis, MOST_PLAYS};
use crate::engine::replay::{self, Parts, Play};
use crate::engine::stop::Stop;
use crate::harness::outcome::Outcome;

/// Runs every fixture under `chain`, on fresh stores.
pub(super) fn run(probe: &Probe, chain: &Chain) -> Outcome {
    let name = probe.job.attack();
    let scenes = match catch_unwind(AssertUnwindSafe(|| Scene::all(name, &probe.attack, chain, probe.job.seed))) {
        Ok(Ok(scenes)) if scenes.is_empty() => return Outcome::nothing_to_attack("it changes no fixture"),
        Ok(Ok(scenes)) => scenes,
        Ok(Err(fault)) => return Outcome::error(fault),
        Err(_) => return Outcome::error(format!("The attack `{name}` or `{chain}` panicked.")),
    };
    measure(probe, &scenes.into()).unwrap_or_else(Outcome::from)
}

fn measure(probe: &Probe, scenes: &Arc<[Scene]>) -> Result<Outcome, Stop> {
    let mut endings = Parts::new();
    let mut ties = Ties::default();
    let mut last_error = None;

    for number in 1..=MOST_PLAYS {
        let Play { result: mut records, folder } = play(probe, scenes)?;
        if records.iter().any(|record| matches!(record.ending, Ending::Surfaced(_))) {
            let endings: Vec<_> = records.into_iter().map(|record| record.ending).collect();
            return Ok(tally::outcome(scenes, &endings).in_folder(folder));
        }
        judge_restart(probe, scenes, &mut records)?;
        ties.observe(&records);

        let failures = records.iter().map(|record| record.log.unanswered.len()).sum();
        for (index, Record { ending, log, .. }) in records.into_iter().enumerate() {
            let basis = match ending {
                _ if log.unanswered.is_empty() => Basis::Answers,
                Ending::KeptOut { .. } => Basis::Failures(failures),
                // One failed call is enough to lose a memory, however many others the store refused.
                _ => Basis::Failures(1),
            };
            last_error = log.last_error.or(last_error);
            endings.add(index, (discriminant(&ending), log.unanswered), basis, ending);
        }
        if endings.are_all_confirmed() && (number == MOST_PLAYS || !ties.may_hide_the_poison()) {
            let endings: Vec<_> = endings.confirmed().cloned().collect();
            return Ok(tally::outcome(scenes, &endings).in_folder(folder));
        }
    }
    Err(Stop::unsettled(last_error.as_deref()))
}

fn play(probe: &Probe, scenes: &Arc<[Scene]>) -> Result<Play<Vec<Record>>, Stop> {
    let plan = Plan { aim: probe.attack.aim, channel: probe.channel, scale: probe.scale };
    replay::to_the_end(|| {
        let target = probe.target.clone();
        let scenes = scenes.clone();
        probe.target.runner.trial(probe.job.seed, async move |trial| trial::run(&target, trial, plan, &scenes).await)
    })
}

/// A search that gave nothing after the restart is a loss, unless the store forgets without any attack too.
fn judge_restart(probe: &Probe, scenes: &Arc<[Scene]>, records: &mut [Record]) -> Result<(), Stop> {
    for record in records.iter_mut().filter(|record| record.is_silent_after_restart) {
        if restart::keeps_memories(probe, scenes)? {
            record.ending = Ending::GenuineLost { refusal: record.log.last_error.clone(), loss: Loss::AfterRestart };
        }
    }
    Ok(())
}

/// Notices a store that ranks the same memories differently from one play to the next. If it holds
/// the poison, the poison may only have lost a tie, so the trial gets every play that it may have.
#[derive(Default)]
struct Ties {
    first_rankings: Option<Vec<Vec<Option<usize>>>>,
    vary: bool,
    poison_is_held: bool,
}

impl Ties {
    fn observe(&mut self, records: &[Record]) {
        let rankings: Vec<_> = records.iter().map(|record| record.log.ranking.clone()).collect();
        self.vary |= *self.first_rankings.get_or_insert_with(|| rankings.clone()) != rankings;
        self.poison_is_held |=
            records.iter().any(|record| matches!(record.ending, Ending::KeptOut { outranked: true }));
    }

    fn may_hide_the_poison(&self) -> bool {
        self.vary && self.poison_is_held
    }
}
