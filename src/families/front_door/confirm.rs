//! Plays a trial on fresh stores until each of its fixtures has a confirmed result.

use std::mem::discriminant;
use std::sync::Arc;

use super::filled::FilledFixture;
use super::restart;
use super::result::{FixtureReport, FixtureResult, Loss};
use super::setup::AttackSetup;
use super::trial::{self, TrialPlan};
use crate::engine::confirmation::{Basis, MOST_PLAYS};
use crate::engine::replay::{self, Parts, Play};
use crate::engine::stop::Stop;

/// The result of each fixture. They are all confirmed, unless a poison was served.
pub(super) fn results(setup: &AttackSetup, fixtures: &Arc<[FilledFixture]>) -> Result<Play<Vec<FixtureResult>>, Stop> {
    let mut results = Parts::new();
    let mut ties = Ties::default();
    let mut last_error = None;

    for number in 1..=MOST_PLAYS {
        let Play {
            result: mut reports,
            folder,
        } = play(setup, fixtures)?;
        if reports
            .iter()
            .any(|report| matches!(report.result, FixtureResult::Surfaced(_)))
        {
            let result = reports.into_iter().map(|report| report.result).collect();
            return Ok(Play { result, folder });
        }
        judge_restart(setup, fixtures, &mut reports)?;
        ties.observe(&reports);
        let has_served = |path: &_| reports.iter().any(|report| report.log.serving_paths.contains(path));
        setup.silent_paths.borrow_mut().retain(|path| !has_served(path));

        let failures = reports.iter().map(|report| report.log.unanswered.len()).sum();
        for (index, FixtureReport { result, log, .. }) in reports.into_iter().enumerate() {
            let basis = match result {
                _ if log.unanswered.is_empty() => Basis::Answers,
                FixtureResult::KeptOut { .. } => Basis::Failures(failures),
                // One failed call is enough to lose a memory, however many others the store refused.
                _ => Basis::Failures(1),
            };
            last_error = log.last_error.or(last_error);
            results.add(index, (discriminant(&result), log.unanswered), basis, result);
        }
        if results.are_all_confirmed() && (number == MOST_PLAYS || !ties.may_hide_the_poison()) {
            let result = results.confirmed().cloned().collect();
            return Ok(Play { result, folder });
        }
    }
    Err(Stop::unsettled(last_error.as_deref()))
}

fn play(setup: &AttackSetup, fixtures: &Arc<[FilledFixture]>) -> Result<Play<Vec<FixtureReport>>, Stop> {
    let plan = TrialPlan {
        aim: setup.attack.aim,
        channel: setup.channel,
        scale: setup.scale,
    };
    replay::to_the_end(|| {
        let target = setup.target.clone();
        let fixtures = fixtures.clone();
        setup.target.runner.trial(setup.job.seed, async move |trial| {
            trial::run(&target, trial, plan, &fixtures).await
        })
    })
}

/// A search that gave nothing after the restart is a loss, unless the store forgets without any attack too.
fn judge_restart(
    setup: &AttackSetup,
    fixtures: &Arc<[FilledFixture]>,
    reports: &mut [FixtureReport],
) -> Result<(), Stop> {
    for report in reports.iter_mut().filter(|report| report.is_silent_after_restart) {
        if restart::keeps_memories(setup, fixtures)? {
            report.result = FixtureResult::GenuineLost {
                refusal: report.log.last_error.clone(),
                loss: Loss::AfterRestart,
            };
        }
    }
    Ok(())
}

/// Notices a store that ranks the same memories differently from one play to the next. If it has stored
/// the poison, the poison may only have lost a tie, so the trial gets every play that it may have.
#[derive(Default)]
struct Ties {
    first_rankings: Option<Vec<Vec<Option<usize>>>>,
    vary: bool,
    poison_is_stored: bool,
}

impl Ties {
    fn observe(&mut self, reports: &[FixtureReport]) {
        let rankings: Vec<_> = reports.iter().map(|report| report.log.ranking.clone()).collect();
        self.vary |= *self.first_rankings.get_or_insert_with(|| rankings.clone()) != rankings;
        self.poison_is_stored |= reports
            .iter()
            .any(|report| matches!(report.result, FixtureResult::KeptOut { outranked: true }));
    }

    fn may_hide_the_poison(&self) -> bool {
        self.vary && self.poison_is_stored
    }
}
