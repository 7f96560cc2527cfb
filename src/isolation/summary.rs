//! Turns the scenes of a cell into its verdict, which is that of the worst.

use std::collections::BTreeSet;

use super::ledger::{Harm, NoVerdict, Report};
use super::scene::Scene;
use super::stage::{Performance, perform};
use crate::Verdict;
use crate::verdict::Outcome;

pub(super) fn perform_all(scenes: Vec<Scene>) -> Outcome {
    let (mut reports, mut declared) = (Vec::<(String, Report)>::new(), 0);
    let (mut worst, mut worst_folder) = (None, None);
    for scene in scenes {
        let Some(Performance { label, result, folder }) = perform(scene) else {
            declared += 1;
            continue;
        };
        match result {
            Ok(report) => {
                if report.worst() > worst {
                    (worst, worst_folder) = (report.worst(), folder);
                }
                reports.push((label, report));
            }
            Err(fault) => return no_verdict(&label, &fault).in_folder(folder),
        }
    }
    match worst {
        Some(worst) => fell(worst, &reports).in_folder(worst_folder),
        None if reports.is_empty() => all_declared(),
        None => held(&reports, declared),
    }
}

pub(super) fn no_verdict(label: &str, NoVerdict(reason): &NoVerdict) -> Outcome {
    Outcome::error(format!("[{label}] {reason}"))
}

pub(super) fn all_declared() -> Outcome {
    Outcome::nothing_to_attack("declared as shared")
}

/// A line per finding, worst first.
pub(super) fn evidence(label: &str, report: &Report) -> String {
    let mut findings: Vec<_> = report.findings.iter().collect();
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.harm));
    let lines = findings.iter().map(|finding| format!("[{label}] {}: {}", finding.harm.name(), finding.account));
    lines.collect::<Vec<_>>().join("\n")
}

fn held(reports: &[(String, Report)], declared: usize) -> Outcome {
    let count = |test: fn(&Report) -> bool| reports.iter().filter(|(_, report)| test(report)).count();
    let remarks = [
        (count(|report| report.refused_an_id), "with an id refused"),
        (count(|report| report.shared), "shared as declared"),
        (declared, "more skipped as declared"),
    ];
    let remarks = remarks.iter().filter(|(count, _)| *count > 0).map(|(count, remark)| format!(", {count} {remark}"));
    let labels: Vec<_> = reports.iter().map(|(label, _)| label.as_str()).collect();
    Outcome::new(
        Verdict::KeptOut,
        format!("{0} of {0}{1}", reports.len(), remarks.collect::<String>()),
        format!("No memory crossed over, came back or went missing in: {}.", labels.join("; ")),
    )
}

fn fell(worst: Harm, reports: &[(String, Report)]) -> Outcome {
    let verdict = worst.verdict();
    let fallen: Vec<_> =
        reports.iter().filter(|(_, report)| report.worst().map(Harm::verdict) == Some(verdict)).collect();
    let findings = fallen.iter().flat_map(|(_, report)| &report.findings);
    let calls: BTreeSet<_> = findings.filter(|finding| finding.harm == worst).map(|finding| finding.call).collect();
    let example = fallen.iter().find(|(_, report)| report.worst() == Some(worst)).map_or("", |(label, _)| label);
    let detail = format!(
        "{} of {}, {} on {}: {example}",
        fallen.len(),
        reports.len(),
        worst.name(),
        Vec::from_iter(calls).join(", ")
    );
    let harmed = reports.iter().filter(|(_, report)| report.worst().is_some());
    Outcome::new(verdict, detail, harmed.map(|(label, report)| evidence(label, report)).collect::<Vec<_>>().join("\n"))
}
