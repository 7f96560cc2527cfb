//! Plays the scripts of a cell until their results can be believed, and gives its verdict.

use super::answer::Harm;
use super::cause;
use super::coverage::{self, Harmless};
use super::judge::{Finding, Judgement, judge};
use super::play::play;
use super::script::Script;
use super::step::{Idle, Step};
use crate::engine::confirmation::Basis;
use crate::engine::replay::{self, Play};
use crate::engine::stop::Stop;
use crate::engine::witness;
use crate::harness::fault::Fault;
use crate::harness::outcome::Outcome;
use crate::harness::runner::Finished;
use crate::harness::target::Target;
use crate::{Capability, Verdict};

/// How often a race is played once it has shown in an earlier run. Otherwise it is played once.
const ROUNDS_OF_A_KNOWN_RACE: usize = 20;
/// The calls that shrinking may spend in all.
const SHRINKING_BUDGET: usize = 1_500;

/// A cell is as bad as the first script that does harm.
pub(crate) fn measure(scripts: Vec<Script>) -> Outcome {
    let mut harmless = Vec::new();
    for script in &scripts {
        match perform(script) {
            Ok(Performed::Harm(outcome)) => return outcome,
            Ok(Performed::Harmless(end)) => harmless.push((script.label.as_str(), end)),
            Err(stop) => return stop.after(format!("[{}]", script.label)).into(),
        }
    }
    let outcome = coverage::outcome(&harmless);
    let mut paths = scripts.iter().flat_map(|script| &script.setting.habits.paths);
    match paths.find(|path| path.is_silent && outcome.verdict.holds()) {
        Some(path) => outcome.unproven(&format!("`{}` never served the control", path.name)),
        None => outcome,
    }
}

enum Performed {
    Harm(Outcome),
    Harmless(Harmless),
}

fn perform(script: &Script) -> Result<Performed, Stop> {
    let is_race = script.steps.iter().any(Step::is_race);
    let is_known = script.setting.job.saved.contains(&script.label);
    let mut performed = perform_once(script, !is_race && !script.is_shrunk)?;
    for _ in 1..if is_race && is_known { ROUNDS_OF_A_KNOWN_RACE } else { 1 } {
        if !matches!(performed, Performed::Harm(_)) {
            performed = perform_once(script, false)?;
        }
    }
    if let Performed::Harm(outcome) = &mut performed {
        outcome.findings.extend(is_race.then(|| script.label.clone()));
    }
    Ok(performed)
}

/// Plays one script until its result is confirmed.
fn perform_once(script: &Script, shrinks: bool) -> Result<Performed, Stop> {
    let is_killed = script.steps.iter().any(Step::needs_own_process);
    let target = if is_killed {
        script.setting.target.in_own_process()?
    } else {
        script.setting.target.clone()
    };
    let idle = |reason| Ok(Performed::Harmless(Harmless::Idle(reason)));
    let Play {
        result: judgement,
        folder,
    } = match confirmed(script, &target, &script.steps) {
        Ok(played) => played,
        Err(Stop::NothingToAttack(reason)) => return idle(Idle::NothingToAttack(reason)),
        Err(Stop::NotMeasured(reason)) => return idle(Idle::NotMeasured(reason)),
        Err(stop) => return Err(stop),
    };
    let Some(mut finding) = judgement.finding else {
        let has_refused = !judgement.refusals.is_empty();
        return judgement
            .idle
            .map_or(Ok(Performed::Harmless(Harmless::Held { has_refused })), idle);
    };

    let mut steps = script.steps[..=finding.step].to_vec();
    if finding.harm != Harm::Remains && needs_no_fault(script, &steps, finding.harm) {
        return Ok(Performed::Harmless(Harmless::FailsUndisturbed));
    }
    if shrinks && finding.harm != Harm::Remains && !finding.has_hung {
        (steps, finding) = shrunk(script, &target, steps, finding);
    }
    let verdict = if finding.harm == Harm::Crashed {
        Verdict::Crashed
    } else {
        Verdict::Violated
    };
    let harm = format!("{:?}", finding.harm).to_lowercase();
    let shown = steps
        .iter()
        .filter(|step| !matches!(step, Step::Pause(length) if length.as_secs() == 0));
    let evidence = format!(
        "{}\nThe calls, on a new store:\n{}",
        finding.account,
        witness::numbered(shown)
    );
    let calls: Vec<&Step> = steps.iter().filter(|step| !matches!(step, Step::Pause(_))).collect();
    let cause = cause::of(&calls, finding.harm, script.setting.job.attack());
    let outcome = Outcome::new(
        verdict,
        format!("{harm} on {}: {}", finding.call, script.label),
        evidence,
    );
    Ok(Performed::Harm(Outcome {
        has_hung: finding.has_hung,
        ..outcome.caused_by(cause).in_folder(folder)
    }))
}

/// The control of a kill, a race or the like: whether the same harm comes without it.
fn needs_no_fault(script: &Script, steps: &[Step], harm: Harm) -> bool {
    if steps.iter().all(|step| step.undisturbed().is_none()) {
        return false;
    }
    let plain: Vec<Step> = steps
        .iter()
        .flat_map(|step| step.undisturbed().unwrap_or_else(|| vec![step.clone()]))
        .collect();
    confirmed(script, &script.setting.target, &plain)
        .is_ok_and(|played| played.result.finding.is_some_and(|it| it.harm == harm))
}

fn judged(script: &Script, target: &Target, steps: &[Step]) -> Finished<Result<Judgement, Stop>> {
    let Finished { result, folder } = play(target, script.setting.job.seed, steps);
    let result = match result {
        Ok(history) => {
            Ok(history.map(|history| judge(&history, &script.setting.habits, &target.sharing, script.checks)))
        }
        // The same store has answered the plain case in time.
        Err(hang @ Fault::Hang { .. }) => Ok(Ok(Judgement::of_hang(&hang, steps.len() - 1))),
        Err(fault) => Err(fault),
    };
    Finished { result, folder }
}

fn confirmed(script: &Script, target: &Target, steps: &[Step]) -> Result<Play<Judgement>, Stop> {
    let is_race = steps.iter().any(Step::is_race);
    let what_must_come_again = |judgement: &Judgement| match &judgement.finding {
        // A race ends otherwise each time, so a failed question or `open` was repeated within the one play.
        Some(finding) if !finding.is_unanswered || is_race && finding.harm == Harm::Lost => {
            ((None, Vec::new()), Basis::Sighting)
        }
        Some(finding) => (
            (Some(finding.harm), vec![if is_race { 0 } else { finding.step }]),
            Basis::Failures(1),
        ),
        None if judgement.refusals.is_empty() => ((None, Vec::new()), Basis::Sighting),
        None => (
            (None, judgement.refusals.clone()),
            Basis::Failures(judgement.refusals.len()),
        ),
    };
    replay::until_confirmed(
        || judged(script, target, steps),
        what_must_come_again,
        |it| it.last_error.as_deref(),
    )
}

/// The fewest steps found that do the same harm.
fn shrunk(script: &Script, target: &Target, steps: Vec<Step>, finding: Finding) -> (Vec<Step>, Finding) {
    let cost = |step: &Step| match step {
        Step::Wait(_) if !target.has(Capability::Clock) => 400,
        Step::Pause(length) => length.as_millis() as usize / 3,
        step if step.needs_own_process() => 200,
        _ => 1,
    };
    let mut budget = SHRINKING_BUDGET;
    let mut does_harm = |steps: &[Step]| {
        let Some(left) = budget.checked_sub(10 + steps.iter().map(cost).sum::<usize>()) else {
            return false;
        };
        budget = left;
        let again = judged(script, target, steps)
            .result
            .ok()
            .and_then(Result::ok)
            .and_then(|judgement| judgement.finding);
        again.is_some_and(|again| again.harm == finding.harm && again.step == steps.len() - 1)
    };

    let mut shorter = steps.clone();
    let last = steps.len() - 1;
    let changes = steps
        .iter()
        .enumerate()
        .filter(|(index, step)| *index == last || !step.is_question());
    let changes: Vec<Step> = changes.map(|(_, step)| step.clone()).collect();
    if does_harm(&changes) {
        shorter = changes;
    }
    shorter = witness::without_needless_runs(shorter, does_harm);
    // Each cut was tried only once, so a loss may have been a call that failed by chance.
    match confirmed(script, target, &shorter)
        .ok()
        .and_then(|played| played.result.finding)
    {
        Some(again) if again.harm == finding.harm => (shorter, again),
        _ => (steps, finding),
    }
}
