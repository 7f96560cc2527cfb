//! Pins a suite's summary.
//!
//! A summary has counts and shrunk calls, which may differ between two runs on one store. So its last line
//! ties its text to the verdicts that it was made from, and it stays as it is while those do.

use std::io;

use super::agreement::is_exact;
use super::home::Home;
use super::snapshot::Snapshot;
use crate::report::PROVENANCE;
use crate::{Results, Verdict, signing};

/// The digit puts the file before the suite's tables in any listing.
const NAME: &str = "0_summary";

pub(super) fn snapshot(home: &Home) -> Snapshot<'_> {
    Snapshot::new(home, NAME)
}

/// Says whether `summary` passes.
pub(super) fn passes(snapshot: &Snapshot, results: &Results, summary: &str) -> io::Result<bool> {
    let pinned = snapshot.pinned();
    let can_stay = pinned
        .split_last()
        .is_some_and(|(last, lines)| *last == last_line(results, &lines.join("\n")));
    if can_stay && !is_exact() {
        return snapshot.passes(&pinned.join("\n"));
    }
    let summary = summary.trim_end();
    snapshot.passes(&format!("{summary}\n{}", last_line(results, summary)))
}

fn last_line(results: &Results, summary: &str) -> String {
    let verdicts = results.cells.iter().map(|cell| {
        let chosen = cell
            .detail
            .starts_with(mnemotest_catalogue::SKIPPED)
            .then_some(&cell.detail);
        let detection = cell.detection.filter(|_| cell.verdict != Verdict::Repaired);
        (&cell.id, cell.verdict, detection, &cell.known, chosen)
    });
    let store = &results.store;
    let basis = serde_json::json!([
        store.name,
        store.configuration,
        store.embedder,
        // A cell can lose its worth for a level and keep its verdict.
        results.level(),
        results.meets(PROVENANCE),
        verdicts.collect::<Vec<_>>()
    ]);
    let basis = basis.to_string() + store.model.as_deref().unwrap_or_default();
    let digest = signing::derive(0, &[&basis, summary]);
    format!(
        "# The digest of this text and its verdicts: {}",
        signing::hex(&digest[..6])
    )
}
