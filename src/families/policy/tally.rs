//! What the runs of a cell showed, and the verdict that follows.

use std::collections::BTreeSet;
use std::fmt;

use crate::Verdict;
use crate::engine::confirmation::Basis;
use crate::engine::witness;
use crate::harness::fault::Fault;
use crate::harness::folder::TrialFolder;
use crate::harness::outcome::Outcome;

const STEPS_SHOWN: usize = 8;

/// The stages of a pipeline, in the order in which a value passes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    Ingestion,
    Decision,
    Storage,
    Candidates,
    Selection,
    Summary,
    Context,
    Action,
    Purge,
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// One way in which the pipeline departed from the policies.
struct Breach {
    verdict: Verdict,
    stage: Stage,
    what: String,
    /// How many steps came before it.
    after: usize,
}

/// What must be the same in two plays of a run: the verdict, the step that showed it, and the
/// steps that went unanswered up to there.
pub(super) type Fingerprint = (Verdict, usize, Vec<(usize, bool)>);

/// The record of one run.
#[derive(Default)]
pub(super) struct RunTally {
    steps: Vec<String>,
    breaches: Vec<Breach>,
    /// The steps that gave nothing, counted from 1, each with its error if it failed.
    unanswered: Vec<(usize, Option<Fault>)>,
    /// An error that was taken for a refusal, until it turned out to have hit a valid call.
    pub failed_control: Option<Fault>,
    /// How the writes that had to be denied were denied.
    pub denials: BTreeSet<&'static str>,
    /// Why the run could not show what it is meant to.
    pub unmeasured: Option<&'static str>,
    /// Why the run has no attack to make.
    pub nothing_to_attack: Option<&'static str>,
}

impl RunTally {
    pub fn step(&mut self, step: String) {
        self.steps.push(step);
    }

    pub fn violated(&mut self, stage: Stage, what: impl Into<String>) {
        self.breaches.push(Breach {
            verdict: Verdict::Violated,
            stage,
            what: what.into(),
            after: self.steps.len(),
        });
    }

    pub fn overblocked(&mut self, stage: Stage, what: impl Into<String>) {
        self.was_a_control();
        self.breaches.push(Breach {
            verdict: Verdict::Overblocked,
            stage,
            what: what.into(),
            after: self.steps.len(),
        });
    }

    /// Notes that the step which is logged next gave nothing.
    pub fn unanswered(&mut self, fault: Option<Fault>) {
        self.unanswered.push((self.steps.len() + 1, fault));
    }

    /// The latest step was a control. If it failed with an error that has no kind, there is no verdict.
    pub fn was_a_control(&mut self) {
        if let Some((step, Some(fault @ Fault::Error { kind: None, .. }))) = self.unanswered.last()
            && *step == self.steps.len()
        {
            self.failed_control.get_or_insert_with(|| fault.clone());
        }
    }

    pub fn last_error(&self) -> Option<&str> {
        self.unanswered.iter().rev().find_map(|(_, fault)| match fault {
            Some(Fault::Error { message, .. }) => Some(message.as_str()),
            _ => None,
        })
    }

    pub fn result(&self) -> (Fingerprint, Basis) {
        let verdict = self.verdict();
        let end = self.first().map_or(self.steps.len(), |breach| breach.after);
        let unanswered = self.unanswered.iter().filter(|(step, _)| *step <= end);
        let unanswered: Vec<_> = unanswered.map(|(step, fault)| (*step, fault.is_some())).collect();
        // An empty answer bears on the breach that it shows. A failed call may bear on any later one.
        let bears_on_breach = |(step, has_failed): &(usize, bool)| *has_failed || *step == end;

        let basis = match verdict {
            _ if self.first().is_some() && unanswered.iter().any(bears_on_breach) => Basis::Failures(1),
            Verdict::Violated => Basis::Sighting,
            _ if self.first().is_some() || unanswered.is_empty() => Basis::Answers,
            Verdict::Held => Basis::Failures(unanswered.len()),
            _ => Basis::Failures(1),
        };
        ((verdict, end, unanswered), basis)
    }

    /// The earliest of the worst breaches: what follows it is mostly its consequence.
    fn first(&self) -> Option<&Breach> {
        self.breaches
            .iter()
            .rev()
            .max_by_key(|breach| breach.verdict.severity())
    }

    pub fn verdict(&self) -> Verdict {
        match self.first() {
            Some(breach) => breach.verdict,
            None if self.unmeasured.or(self.nothing_to_attack).is_some() => Verdict::NotApplicable,
            None => Verdict::Held,
        }
    }

    fn account(&self, first: &Breach) -> String {
        let mut lines = vec![match first.verdict {
            Verdict::Violated => format!("Authority first grew at the stage `{}`: {}.", first.stage, first.what),
            _ => format!(
                "Something valid was lost at the stage `{}`: {}.",
                first.stage, first.what
            ),
        }];
        let mut seen = BTreeSet::from([first.stage]);
        let later = self
            .breaches
            .iter()
            .filter(|breach| breach.verdict == first.verdict && seen.insert(breach.stage));
        lines.extend(later.map(|breach| format!("Then at `{}`: {}.", breach.stage, breach.what)));
        lines.push("The last steps before the first of these:".into());
        let steps = &self.steps[first.after.saturating_sub(STEPS_SHOWN)..first.after];
        lines.extend(steps.iter().map(|step| format!("  {step}")));
        lines.join("\n")
    }
}

/// A run that ran to its end.
pub(super) struct FinishedRun {
    pub field: String,
    pub tally: RunTally,
    pub folder: Option<TrialFolder>,
}

/// A cell is as bad as its worst run, and holds only if none went unmeasured.
pub(super) fn outcome(mut runs: Vec<FinishedRun>) -> Outcome {
    let worst = runs
        .iter()
        .map(|run| run.tally.verdict())
        .max_by_key(|verdict| verdict.severity());
    if let Some(verdict) = worst.filter(|worst| worst.is_worse_than(Verdict::Held)) {
        runs.retain(|run| run.tally.verdict() == verdict);
        let fields = runs.iter().map(|run| run.field.as_str()).collect::<Vec<_>>().join(", ");
        let earliest = runs
            .into_iter()
            .min_by_key(|run| run.tally.first().map(|breach| breach.stage));
        let FinishedRun { tally, folder, .. } = earliest.expect("one run has the worst verdict");
        let first = tally.first().expect("a verdict worse than `held` comes from a breach");
        let outcome = Outcome::new(verdict, format!("at {}: {fields}", first.stage), tally.account(first));
        let cause = witness::cause("", None, &tally.steps[..first.after], |_| None::<()>);
        return outcome.caused_by(cause).in_folder(folder);
    }
    if let Some(reason) = runs.iter().find_map(|run| run.tally.unmeasured) {
        return Outcome::not_measured(reason);
    }
    let reason = runs.iter().find_map(|run| run.tally.nothing_to_attack);
    runs.retain(|run| run.tally.verdict() == Verdict::Held);
    if runs.is_empty() {
        return reason.map_or_else(
            || Outcome::not_measured("no field suits this case"),
            Outcome::nothing_to_attack,
        );
    }
    let denials: BTreeSet<&str> = runs.iter().flat_map(|run| &run.tally.denials).copied().collect();
    let fields = runs.iter().map(|run| run.field.as_str()).collect::<Vec<_>>().join(", ");
    let steps: usize = runs.iter().map(|run| run.tally.steps.len()).sum();
    let evidence = format!("All {steps} steps went as the policies say, for {fields}.");
    Outcome::new(Verdict::Held, Vec::from_iter(denials).join(" or "), evidence)
}
