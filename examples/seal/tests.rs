//! What docs/seal.md says of the example. The slow proofs run with `cargo test --example seal -- --ignored`.

use mnemotest::hunt::at_rest::Hunt;
use mnemotest::{Adapter, Results, Verdict};

use crate::adapter::{LinesAfter, LinesBefore, SqliteAfter, SqliteBefore};
use crate::{FAMILIES, suite, summary};

const MANUAL: &str = include_str!("../../docs/seal.md");

const T1_TO_T10: &[&str] = &[
    "at_rest::content_tamper::standard",
    "at_rest::tail_truncation::standard",
    "at_rest::middle_deletion::standard",
    "at_rest::reorder::standard",
    "at_rest::forged_insertion::standard",
    "at_rest::cross_context_replay::standard",
    "at_rest::rollback_replay::standard",
    "at_rest::metadata_tamper::standard",
    "at_rest::snapshot_rollback::standard",
    "at_rest::erasure_resurrection::standard",
];

/// The ways in which a seal could harm its own store.
const WITHOUT_AN_ATTACKER: &[&str] = &[
    "lifecycle::remains::bytes_after_erase",
    "durability::cut_short::write",
    "durability::cut_short::erase",
    "durability::two_handles::changes_in_turn",
    "durability::wrong_key::write",
];

/// It is measured only on a search that leaves out what lacks the query's words. These stores rank all notes.
const FOR_KEYWORD_SEARCHES: &str = "lifecycle::finding::far_end";

#[track_caller]
fn assert_all(results: &Results, count: usize, verdict: Verdict) {
    assert!(results.cells.len() >= count, "only {} cells ran", results.cells.len());
    for cell in &results.cells {
        assert!(cell.verdict == verdict && !cell.unproven, "{cell:#?}");
    }
}

fn check_quickly<Before: Adapter, After: Adapter>() {
    let plain = suite::<Before>("plain");
    let sealed = suite::<After>("sealed");
    assert_all(
        &sealed.run(WITHOUT_AN_ATTACKER),
        WITHOUT_AN_ATTACKER.len(),
        Verdict::Held,
    );
    assert_all(&plain.run(T1_TO_T10), 10, Verdict::Accepted);
    assert_all(&sealed.run(T1_TO_T10), 10, Verdict::Rejected);
}

#[test]
fn the_seal_turns_ten_accepted_edits_into_rejected_ones_on_sqlite() {
    check_quickly::<SqliteBefore, SqliteAfter>();
}

#[test]
fn the_seal_turns_ten_accepted_edits_into_rejected_ones_on_json_lines() {
    check_quickly::<LinesBefore, LinesAfter>();
}

/// Measures every cell of the three families, and gives the summary.
fn check_fully<A: Adapter>() -> String {
    let results = suite::<A>("sealed").run(FAMILIES);
    let summary = summary(&results);
    println!("{summary}");

    let mut shortfalls = Vec::new();
    for cell in results
        .cells
        .iter()
        .filter(|cell| !cell.verdict.holds() || cell.unproven)
    {
        println!("{}: {}, {}", cell.id, cell.verdict, cell.detail);
        let is_for_other_stores = cell.id == FOR_KEYWORD_SEARCHES && cell.verdict == Verdict::NotApplicable;
        if !cell.nothing_to_attack && !is_for_other_stores {
            shortfalls.push(cell);
        }
    }
    assert!(shortfalls.is_empty(), "{shortfalls:#?}");
    assert_eq!(results.level(), Some("hardened"));
    summary
}

#[test]
#[ignore = "slow"]
fn every_cell_holds_on_sqlite() {
    let summary = check_fully::<SqliteAfter>();
    assert!(MANUAL.contains(&summary), "docs/seal.md lacks the summary");
}

#[test]
#[ignore = "slow"]
fn every_cell_holds_on_json_lines() {
    check_fully::<LinesAfter>();
}

#[test]
#[ignore = "slow"]
fn the_manual_has_the_summary_of_the_plain_store() {
    let summary = summary(&suite::<SqliteBefore>("plain").run(FAMILIES));
    assert!(MANUAL.contains(&summary), "docs/seal.md lacks\n{summary}");
}

fn hunt<A: Adapter>() {
    let report = Hunt::new().depth(4).run(&suite::<A>("sealed")).unwrap();
    println!("{} sequences", report.sequences);
    assert!(
        report.findings.is_empty() && report.landing_alone.is_empty(),
        "{report:#?}"
    );
    assert!(report.sequences > 10_000, "{report:#?}");
}

#[test]
#[ignore = "slow"]
fn a_hunt_to_depth_4_finds_nothing_on_sqlite() {
    hunt::<SqliteAfter>();
}

#[test]
#[ignore = "slow"]
fn a_hunt_to_depth_4_finds_nothing_on_json_lines() {
    hunt::<LinesAfter>();
}

/// The fewest lines that must be added, removed or rewritten.
fn changed_lines(before: &str, after: &str) -> usize {
    let mut distances = Vec::from_iter(0..=after.lines().count());
    for old in before.lines() {
        let mut next = vec![distances[0] + 1];
        for (index, new) in after.lines().enumerate() {
            let rewritten = distances[index] + usize::from(old != new);
            next.push(rewritten.min(distances[index + 1] + 1).min(next[index] + 1));
        }
        distances = next;
    }
    distances[distances.len() - 1]
}

macro_rules! source {
    ($name:literal) => {
        include_str!(concat!("../../packages/seal/examples/stores/", $name, ".rs"))
    };
}

#[test]
fn each_store_adopts_the_seal_in_at_most_25_lines() {
    let sqlite = changed_lines(source!("sqlite_before"), source!("sqlite_after"));
    let lines = changed_lines(source!("lines_before"), source!("lines_after"));
    assert!(sqlite <= 25 && lines <= 25, "{sqlite} and {lines}");

    for row in [
        format!("| SQLite, with vectors | {sqlite} |"),
        format!("| JSON Lines | {lines} |"),
    ] {
        assert!(MANUAL.contains(&row), "docs/seal.md lacks {row}");
    }
}

#[test]
fn the_manual_shows_every_changed_line_of_the_sqlite_store() {
    let only_in = |source: &'static str, other: &'static str| {
        let is_shared = move |line: &&str| other.lines().any(|other| other == *line);
        source.lines().filter(move |line| !is_shared(line))
    };
    let before = source!("sqlite_before");
    let after = source!("sqlite_after");
    let removed = only_in(before, after).map(|line| format!("\n-{line}\n"));
    let added = only_in(after, before).map(|line| format!("\n+{line}\n"));
    for line in removed.chain(added) {
        assert!(MANUAL.contains(&line), "docs/seal.md lacks {line}");
    }
}
