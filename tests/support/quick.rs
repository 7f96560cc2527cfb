//! Counts the flawed stores that the quick profile catches.

use mnemotest::{Profile, Suite, Verdict};

/// Runs the quick cells of `families` on each suite, and compares the count with the manual's row for `gallery`.
pub fn assert_catches_as_documented(gallery: &str, families: &[&str], suites: impl IntoIterator<Item = Suite>) {
    let is_caught = |suite: Suite| {
        let cells = suite.edition(2).profile(Profile::Quick).run(families).cells;
        let is_finding =
            |verdict: Verdict| !verdict.holds() && ![Verdict::NotApplicable, Verdict::Error].contains(&verdict);
        cells.iter().any(|cell| is_finding(cell.verdict))
    };
    // A child process repeats the test up to its suite, so all suites are made before any is run.
    let suites: Vec<Suite> = suites.into_iter().collect();
    let caught: Vec<bool> = suites.into_iter().map(is_caught).collect();
    let count = caught.iter().filter(|is_caught| **is_caught).count();
    let row = format!("| {gallery} | {count} of {} |", caught.len());
    assert!(
        include_str!("../../docs/summary.md").contains(&row),
        "docs/summary.md lacks {row}"
    );
}
