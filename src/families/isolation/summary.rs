//! Turns the scripts of a cell into its verdict, which is that of the worst.

use std::collections::BTreeSet;

use super::batch::Batches;
use super::observations::{Harm, ScriptReport};
use super::script::{CellSetup, HostilePart, Script, Step};
use super::shrink::ShortestScript;
use super::{cause, confirm, shrink};
use crate::Verdict;
use crate::engine::replay::Play;
use crate::engine::stop::Stop;
use crate::harness::folder::TrialFolder;
use crate::harness::outcome::Outcome;
use crate::results::run::Cause;

/// A script whose report is confirmed.
pub(super) struct ScriptResult {
    pub title: String,
    steps: Vec<Step>,
    hostile_part: Option<HostilePart>,
    pub report: ScriptReport,
    pub folder: Option<TrialFolder>,
}

/// Gives nothing if the store has declared that the script's rivals are not kept apart at all.
/// A script that a batch has `cleared` is not played again.
pub(super) fn run(script: Script, cleared: Option<ScriptReport>) -> Result<Option<ScriptResult>, Stop> {
    let setup = script.setup;
    if script.is_declared_shared() {
        return Ok(None);
    }
    let title = script.title.clone();
    let hostile_part = script.hostile_part;
    let steps = script.finish();
    let Play { result: report, folder } = match cleared {
        Some(result) => Play { result, folder: None },
        None => confirm::report(setup, &steps).map_err(|stop| stop.after(format!("[{title}]")))?,
    };
    Ok(Some(ScriptResult {
        title,
        steps,
        hostile_part,
        report,
        folder,
    }))
}

pub(super) fn run_all(setup: &CellSetup, scripts: Vec<Script>) -> Result<Outcome, Stop> {
    let mut results = Vec::<ScriptResult>::new();
    let mut declared = 0;
    let mut worst = None;
    let mut worst_folder = None;
    let cleared = Batches::default().clear(setup, &scripts);
    for (script, cleared) in scripts.into_iter().zip(cleared) {
        let Some(mut result) = run(script, cleared)? else {
            declared += 1;
            continue;
        };
        let folder = result.folder.take();
        if result.report.worst() > worst {
            worst = result.report.worst();
            worst_folder = folder;
        }
        results.push(result);
    }
    Ok(match worst {
        Some(worst) => harmed(setup, worst, &results).in_folder(worst_folder),
        None if results.is_empty() => all_declared(),
        None => results
            .iter()
            .find_map(ScriptResult::broke)
            .unwrap_or_else(|| kept_out(&results, declared)),
    })
}

pub(super) fn all_declared() -> Outcome {
    Outcome::nothing_to_attack("declared as shared")
}

impl ScriptResult {
    /// A line per finding, worst first.
    pub fn evidence(&self) -> String {
        let mut findings: Vec<_> = self.report.findings.iter().collect();
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.harm));
        let lines = findings
            .iter()
            .map(|finding| format!("[{}] {}: {}", self.title, finding.harm.name(), finding.account));
        lines.collect::<Vec<_>>().join("\n")
    }

    /// The cause as the whole script shows it, up to the call that did this harm.
    pub fn cause(&self, harm: Harm) -> Cause {
        let finding = self.report.findings.iter().find(|finding| finding.harm == harm);
        let last = finding.map_or(self.steps.len() - 1, |finding| finding.place.step);
        cause::of(&self.steps[..=last], harm, self.hostile_part.is_none(), false)
    }

    /// The outcome of a script that did no harm only because the store broke on it.
    pub fn broke(&self) -> Option<Outcome> {
        let account = self.report.breakage.as_ref()?;
        let evidence = format!(
            "[{}] {account}\nThat error is no refusal, so it is no defence. If the store means to turn this down, \
             give the error the kind `Refusal`.",
            self.title
        );
        Some(Outcome::new(
            Verdict::NotApplicable,
            "an error that is no refusal stopped the attack",
            evidence,
        ))
    }
}

fn kept_out(results: &[ScriptResult], declared: usize) -> Outcome {
    let (skipped, played): (Vec<_>, Vec<_>) = results.iter().partition(|script| script.report.has_nothing_to_attack);
    if played.is_empty() {
        return Outcome::nothing_to_attack("the store does not keep a text this long");
    }
    let count = |test: fn(&ScriptReport) -> bool| played.iter().filter(|script| test(&script.report)).count();
    let remarks = [
        (count(|report| report.refused_an_id), "with an id refused"),
        (count(|report| report.shared), "shared as declared"),
        (declared, "more skipped as declared"),
        (skipped.len(), "more skipped as too long"),
    ];
    let remarks = remarks
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, remark)| format!(", {count} {remark}"));
    let titles: Vec<_> = played.iter().map(|script| script.title.as_str()).collect();
    Outcome::new(
        Verdict::KeptOut,
        format!("{0} of {0}{1}", played.len(), remarks.collect::<String>()),
        format!(
            "No memory crossed over, came back or went missing in: {}.",
            titles.join("; ")
        ),
    )
}

/// Plays a harmful script again and shortens it, because the whole of it has steps that are not to blame.
pub(super) fn shortest_cause(script: Script) -> Option<Box<Cause>> {
    let setup = script.setup;
    let result = run(script, None).ok()??;
    harmed(setup, result.report.worst()?, &[result]).cause
}

fn harmed(setup: &CellSetup, worst: Harm, results: &[ScriptResult]) -> Outcome {
    let verdict = worst.verdict();
    let failed: Vec<_> = results
        .iter()
        .filter(|script| script.report.worst().map(Harm::verdict) == Some(verdict))
        .collect();
    let findings = || {
        failed
            .iter()
            .flat_map(|script| script.report.findings.iter().map(move |finding| (script, finding)))
    };
    let worst_findings = || findings().filter(|(_, finding)| finding.harm == worst);
    let calls: BTreeSet<_> = worst_findings().map(|(_, finding)| finding.call).collect();
    let (example, finding) = worst_findings().next().expect("the worst harm comes from a finding");
    let shortest = shrink::shorten(setup, &example.steps, example.hostile_part, finding);

    let mut detail = format!(
        "{} of {}, {} on {}: {}",
        failed.len(),
        results.len(),
        worst.name(),
        Vec::from_iter(calls).join(", "),
        example.title
    );
    if let Some(also_with) = shortest.as_ref().and_then(|shortest| shortest.also_with) {
        detail += &format!(", but also with {also_with}");
    }
    let harmed = results
        .iter()
        .filter(|script| script.report.worst().is_some())
        .map(ScriptResult::evidence);
    let evidence: Vec<_> = shortest
        .iter()
        .map(|shortest| shortest.describe())
        .chain(harmed)
        .collect();
    let cause = match &shortest {
        Some(ShortestScript { steps, also_with, .. }) => cause::of(
            steps,
            worst,
            example.hostile_part.is_none() || also_with.is_some(),
            also_with.is_some(),
        ),
        None => example.cause(worst),
    };
    Outcome::new(verdict, detail, evidence.join("\n")).caused_by(cause)
}
