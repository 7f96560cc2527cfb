//! Workflow commands, which GitHub Actions shows as annotations.

use super::summary::{Attack, is_finding, title};
use super::terminal::plain;
use super::{Comparison, Report};
use crate::Verdict;
use crate::suite::remedy;

/// One for each attack that has a finding or an error. `severity` is that of the findings.
pub fn findings(report: &Report, severity: &str) -> String {
    let mut lines = String::new();
    for results in report.results() {
        for attack in Attack::all(results) {
            let (cell, heading) = (attack.worst(), format!("{}: {}", title(results), attack.name));
            if cell.verdict == Verdict::Error {
                lines += &annotation("error", &heading, &format!("{} has no verdict. {}", cell.id, cell.evidence));
            } else if is_finding(cell.verdict) {
                let note = attack.note().map(|note| format!(" ({note})")).unwrap_or_default();
                let message = format!("{} is {}{note}. {}", cell.id, cell.verdict, remedy(&cell.id));
                lines += &annotation(severity, &heading, &message);
            }
        }
    }
    lines
}

/// One for each change for the worse.
pub fn changes(comparison: &Comparison, severity: &str) -> String {
    let worse = comparison.changes.iter().filter(|change| change.is_worse());
    worse.map(|change| annotation(severity, &change.store, &change.to_string())).collect()
}

fn annotation(severity: &str, title: &str, message: &str) -> String {
    let [title, message] = [title, message].map(|text| plain(text.trim_end()).replace('%', "%25"));
    format!("::{severity} title={}::{message}\n", title.replace(':', "%3A").replace(',', "%2C"))
}
