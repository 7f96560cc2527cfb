//! What GitHub Actions shows of a step: annotations and a summary, each within its limits.

use std::fmt::{self, Write};

use mnemotest_catalogue::CATALOGUE;

use super::compare::ChangeList;
use super::overview::{AttackCells, is_finding, title};
use super::terminal::plain;
use super::{Comparison, Report, markdown};
use crate::Verdict;
use crate::excerpt::{NAME, QUOTE, excerpt};

/// GitHub shows this many of a step's errors, and drops the others in silence.
const MOST_ANNOTATIONS: usize = 10;
/// GitHub shows none of a step's summary if it has more bytes.
const LARGEST_SUMMARY: usize = 1 << 20;
const SUMMARY_IS_CUT: &str =
    "\n**This is cut at GitHub's limit of 1 MiB.** `--markdown FILE` writes the whole scorecard.\n";

/// Workflow commands: one for each attack with an error, and then one for each attack with a finding,
/// or for each change for the worse if there is a comparison. `severity` is that of the findings and changes.
pub fn annotations(report: &Report, comparison: Option<&Comparison>, severity: &str) -> String {
    let attacks = || {
        let by_store = report
            .results()
            .iter()
            .map(|results| (results, AttackCells::all(results)));
        by_store.flat_map(|(results, attacks)| {
            attacks
                .into_iter()
                .map(move |attack| (format!("{}: {}", title(results), attack.name), attack))
        })
    };
    let errors = attacks()
        .filter(|(_, attack)| attack.worst().verdict == Verdict::Error)
        .map(|(heading, attack)| {
            let cell = attack.worst();
            annotation(
                "error",
                &heading,
                &format!("{} has no verdict. {}", cell.id, cell.evidence),
            )
        });
    let findings = attacks()
        .filter(|(_, attack)| is_finding(attack.worst().verdict))
        .map(|(heading, attack)| {
            let cell = attack.worst();
            let note = attack.note().map(|note| format!(" ({note})")).unwrap_or_default();
            if let Some(reason) = &cell.known {
                return annotation(
                    "notice",
                    &heading,
                    &format!("{} is {}{note}. Known: {reason}", cell.id, cell.verdict),
                );
            }
            annotation(
                severity,
                &heading,
                &format!(
                    "{} is {}{note}. {}",
                    cell.id,
                    cell.verdict,
                    CATALOGUE.remedy(&cell.id, attack.edition)
                ),
            )
        });
    let Some(comparison) = comparison else {
        return first_few(errors.chain(findings));
    };

    let worse = comparison.changes.iter().filter(|change| change.is_worse());
    let no_errors = worse.filter(|change| change.new.iter().all(|cell| cell.verdict != Verdict::Error));
    first_few(errors.chain(no_errors.map(|change| annotation(severity, &change.store, &change.to_string()))))
}

fn first_few(mut annotations: impl Iterator<Item = String>) -> String {
    let mut shown: Vec<String> = annotations.by_ref().take(MOST_ANNOTATIONS).collect();
    let others = annotations.count();
    if others > 0 {
        let message = format!(
            "{} more are not annotated, because GitHub shows ten. See the step summary.",
            others + 1
        );
        shown[MOST_ANNOTATIONS - 1] = annotation("notice", "mnemotest", &message);
    }
    shown.concat()
}

fn annotation(severity: &str, title: &str, message: &str) -> String {
    let escaped = |text: &str, longest| excerpt(&plain(text.trim_end()), longest).replace('%', "%25");
    let title = escaped(title, 2 * NAME).replace(':', "%3A").replace(',', "%2C");
    format!("::{severity} title={title}::{}\n", escaped(message, QUOTE))
}

/// The changes and the scorecard, or as many of their lines as fit a step summary that has `used` bytes already.
pub fn summary(report: &Report, comparison: Option<&Comparison>, used: u64) -> String {
    let room = LARGEST_SUMMARY.saturating_sub(usize::try_from(used).unwrap_or(usize::MAX));
    let Some(room) = room.checked_sub(SUMMARY_IS_CUT.len()) else {
        return String::new();
    };
    let mut page = Bounded {
        text: String::new(),
        room,
    };
    let changes = comparison.map_or(Ok(()), |comparison| write!(page, "{}", ChangeList(comparison)));
    if changes
        .and_then(|()| writeln!(page, "\n{}", markdown::Page(report.results())))
        .is_err()
    {
        page.text.truncate(page.text.rfind('\n').map_or(0, |end| end + 1));
        page.text += SUMMARY_IS_CUT;
    }
    page.text
}

/// Fails once it is full, which stops the rendering.
struct Bounded {
    text: String,
    room: usize,
}

impl Write for Bounded {
    fn write_str(&mut self, more: &str) -> fmt::Result {
        self.room = self.room.checked_sub(more.len()).ok_or(fmt::Error)?;
        self.text.write_str(more)
    }
}
