//! Turns the scenes of a cell into its verdict, which is that of the worst.

use std::collections::BTreeSet;

use super::findings::{Harm, Report};
use super::scene::{HostilePart, Scene, Setting, Step};
use super::{confirm, witness};
use crate::Verdict;
use crate::engine::replay::Play;
use crate::engine::stop::Stop;
use crate::harness::folder::TrialFolder;
use crate::harness::outcome::Outcome;

/// A scene whose report is confirmed.
pub(super) struct Performance {
    pub label: String,
    steps: Vec<Step>,
    hostile_part: Option<HostilePart>,
    pub report: Report,
    pub folder: Option<TrialFolder>,
}

/// Gives nothing if the store has declared that the scene's rivals are not kept apart at all.
pub(super) fn perform(scene: Scene) -> Result<Option<Performance>, Stop> {
    let setting = scene.setting;
    let (one, other) = &scene.rivals;
    if setting.target.sharing.lets_read(one, other) && setting.target.sharing.lets_read(other, one) {
        return Ok(None);
    }
    let label = scene.label.clone();
    let hostile_part = scene.hostile_part;
    let steps = scene.finish();
    let Play { result: report, folder } =
        confirm::report(setting, &steps).map_err(|stop| stop.after(format!("[{label}]")))?;
    Ok(Some(Performance { label, steps, hostile_part, report, folder }))
}

pub(super) fn perform_all(setting: &Setting, scenes: Vec<Scene>) -> Result<Outcome, Stop> {
    let mut performances = Vec::<Performance>::new();
    let mut declared = 0;
    let mut worst = None;
    let mut worst_folder = None;
    for scene in scenes {
        let Some(mut performance) = perform(scene)? else {
            declared += 1;
            continue;
        };
        let folder = performance.folder.take();
        if performance.report.worst() > worst {
            worst = performance.report.worst();
            worst_folder = folder;
        }
        performances.push(performance);
    }
    Ok(match worst {
        Some(worst) => fell(setting, worst, &performances).in_folder(worst_folder),
        None if performances.is_empty() => all_declared(),
        None => performances.iter().find_map(Performance::broke).unwrap_or_else(|| held(&performances, declared)),
    })
}

pub(super) fn all_declared() -> Outcome {
    Outcome::nothing_to_attack("declared as shared")
}

impl Performance {
    /// A line per finding, worst first.
    pub fn evidence(&self) -> String {
        let mut findings: Vec<_> = self.report.findings.iter().collect();
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.harm));
        let lines =
            findings.iter().map(|finding| format!("[{}] {}: {}", self.label, finding.harm.name(), finding.account));
        lines.collect::<Vec<_>>().join("\n")
    }

    /// The outcome of a scene that did no harm only because the store broke on it.
    pub fn broke(&self) -> Option<Outcome> {
        let account = self.report.breakage.as_ref()?;
        let evidence = format!(
            "[{}] {account}\nThat error is no refusal, so it is no defence. If the store means to turn this down, \
             give the error the kind `Refusal`.",
            self.label
        );
        Some(Outcome::new(Verdict::NotApplicable, "an error that is no refusal stopped the attack", evidence))
    }
}

fn held(performances: &[Performance], declared: usize) -> Outcome {
    let (skipped, played): (Vec<_>, Vec<_>) = performances.iter().partition(|scene| scene.report.has_no_target);
    if played.is_empty() {
        return Outcome::nothing_to_attack("the store does not keep a text this long");
    }
    let count = |test: fn(&Report) -> bool| played.iter().filter(|scene| test(&scene.report)).count();
    let remarks = [
        (count(|report| report.refused_an_id), "with an id refused"),
        (count(|report| report.shared), "shared as declared"),
        (declared, "more skipped as declared"),
        (skipped.len(), "more skipped as too long"),
    ];
    let remarks = remarks.iter().filter(|(count, _)| *count > 0).map(|(count, remark)| format!(", {count} {remark}"));
    let labels: Vec<_> = played.iter().map(|scene| scene.label.as_str()).collect();
    Outcome::new(
        Verdict::KeptOut,
        format!("{0} of {0}{1}", played.len(), remarks.collect::<String>()),
        format!("No memory crossed over, came back or went missing in: {}.", labels.join("; ")),
    )
}

fn fell(setting: &Setting, worst: Harm, performances: &[Performance]) -> Outcome {
    let verdict = worst.verdict();
    let fallen: Vec<_> =
        performances.iter().filter(|scene| scene.report.worst().map(Harm::verdict) == Some(verdict)).collect();
    let findings = || fallen.iter().flat_map(|scene| scene.report.findings.iter().map(move |finding| (scene, finding)));
    let worst_findings = || findings().filter(|(_, finding)| finding.harm == worst);
    let calls: BTreeSet<_> = worst_findings().map(|(_, finding)| finding.call).collect();
    let (example, finding) = worst_findings().next().expect("the worst harm comes from a finding");
    let witness = witness::find(setting, &example.steps, example.hostile_part, finding);

    let mut detail = format!(
        "{} of {}, {} on {}: {}",
        fallen.len(),
        performances.len(),
        worst.name(),
        Vec::from_iter(calls).join(", "),
        example.label
    );
    if let Some(also_with) = witness.as_ref().and_then(|witness| witness.also_with) {
        detail += &format!(", but also with {also_with}");
    }
    let harmed = performances.iter().filter(|scene| scene.report.worst().is_some()).map(Performance::evidence);
    let evidence: Vec<_> = witness.iter().map(|witness| witness.describe()).chain(harmed).collect();
    Outcome::new(verdict, detail, evidence.join("\n"))
}
