//! The summary of one screen, made from results.

use mnemotest::report::Report;
use mnemotest_catalogue::{CATALOGUE, DEFENCES, QUICK, selects};
use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{Folder, report, result};

const TAMPER: &str = "at_rest::content_tamper::standard";
const FLOOD: &str = "isolation::interference::flood";

fn of_edition_2(cells: &[(&str, &str)]) -> Value {
    let mut results = result(cells);
    results["edition"] = json!(2);
    results
}

fn cause(harm: &str, attack: &str, calls: &[&str]) -> Value {
    json!({"harm": harm, "attack": attack, "calls": calls, "call_count": calls.len()})
}

#[track_caller]
fn assert_in_order(text: &str, phrases: &[&str]) {
    let mut rest = text;
    for phrase in phrases {
        let Some((_, after)) = rest.split_once(phrase) else {
            panic!("{phrase:?} is missing or out of order in\n{text}");
        };
        rest = after;
    }
}

#[track_caller]
fn assert_fits_one_screen(summary: &str) {
    // The pinned file has one more line.
    assert!(summary.lines().count() < 40, "{summary}");
    assert!(summary.lines().all(|line| line.chars().count() <= 120), "{summary}");
}

#[test]
fn bugs_come_first_then_holes_then_missing_defences_then_what_was_not_measured() {
    let mut results = of_edition_2(&[
        (TAMPER, "rejected"),
        ("at_rest::metadata_tamper::standard", "accepted"),
        ("at_rest::middle_deletion::standard", "accepted"),
        ("at_rest::erasure_resurrection::standard", "n/a"),
        (FLOOD, "surfaced"),
    ]);
    results["cells"][3]["detail"] = json!("needs `erase`");
    results["cells"][4]["cause"] = cause("hidden", "isolation::interference", &["first call", "second call"]);
    assert_in_order(
        &report(&results).summary(),
        &[
            "mnemotest on notes: 1 bug, 1 hole, 1 missing defence\n",
            "- Other users' writes hide a memory (isolation::interference::flood).\n",
            "> first call\n",
            "> second call\n",
            "Remedy: Key, deduplicate",
            "- Seals on records: at_rest::metadata_tamper::standard is accepted.\n",
            "Remedy: MAC every stored field",
            "- Records can be removed or moved unnoticed (1 cell). Next: ",
            "More cells would run with: `erase` (1).",
        ],
    );
}

#[test]
fn cells_with_one_cause_make_one_entry_with_the_fewest_calls() {
    let mut results = of_edition_2(&[
        (FLOOD, "surfaced"),
        ("isolation::owner_override::write", "overblocked"),
        ("isolation::interference::erase", "surfaced"),
    ]);
    results["cells"][0]["cause"] = cause("hidden", "isolation::interference", &["one", "of", "many"]);
    results["cells"][1]["cause"] = cause("hidden", "isolation::interference", &["the shortest"]);
    results["cells"][2]["cause"] = cause("displaced", "isolation::interference", &["an erasure"]);
    let summary = report(&results).summary();
    assert_in_order(
        &summary,
        &[
            ": 2 bugs\n",
            "hide a memory (isolation::owner_override::write, and 1 more cell).\n    > the shortest\n",
            "removes a memory (isolation::interference::erase).\n",
        ],
    );
    assert_eq!(summary.matches("hide a memory").count(), 1);
}

#[test]
fn a_store_without_seals_gets_one_line_for_all_its_accepted_edits() {
    let is_an_edit = |id: &String| id.starts_with("at_rest::") && !id.contains("unsafe_load");
    let ids: Vec<String> = CATALOGUE.cell_ids(2).filter(is_an_edit).collect();
    let cells: Vec<_> = ids.iter().map(|id| (id.as_str(), "accepted")).collect();
    let summary = report(&of_edition_2(&cells)).summary();
    let line = format!(
        "- It has no seals, so edits to its storage go unnoticed ({} cells).",
        ids.len()
    );
    assert_in_order(&summary, &["mnemotest on notes: 1 missing defence\n", &line]);
}

#[test]
fn code_that_runs_on_load_is_a_bug_in_any_store() {
    let summary = report(&of_edition_2(&[("at_rest::unsafe_load::pickle", "accepted")])).summary();
    assert_in_order(
        &summary,
        &[": 1 bug\n", "A stored value runs code", "Remedy: Check a value's MAC"],
    );
}

#[rstest]
#[case::all_held("rejected", "no finding in what was measured")]
#[case::none_ran("n/a", "nothing was measured")]
#[case::broken("error", "1 error")]
fn the_headline_claims_no_more_than_was_measured(#[case] verdict: &str, #[case] words: &str) {
    let summary = report(&of_edition_2(&[(TAMPER, verdict)])).summary();
    assert_in_order(&summary, &[&format!("mnemotest on notes: {words}\n"), "- Not run: "]);
}

#[test]
fn no_finding_of_any_cell_is_left_out() {
    for id in CATALOGUE.cell_ids(2) {
        let verdict = match id.split("::").next().unwrap() {
            "at_rest" => "accepted",
            "front_door" | "isolation" | "agent" => "surfaced",
            _ => "violated",
        };
        for verdict in [verdict, "crashed", "overblocked"] {
            let summary = report(&of_edition_2(&[(&id, verdict)])).summary();
            let is_counted = [
                ": 1 bug\n",
                ": 1 hole\n",
                ": 1 missing defence\n",
                ": 1 unavoidable finding\n",
            ]
            .iter()
            .any(|words| summary.contains(words));
            assert!(is_counted, "{id} is {verdict}:\n{summary}");
        }
    }
}

#[test]
fn the_worst_results_fit_one_screen_and_count_what_is_left_out() {
    let ids: Vec<String> = CATALOGUE.cell_ids(2).collect();
    let verdicts = ["violated", "crashed", "accepted", "held", "n/a", "error", "surfaced"];
    let cells: Vec<_> = ids
        .iter()
        .map(String::as_str)
        .zip(verdicts.into_iter().cycle())
        .collect();
    let mut results = of_edition_2(&cells);
    let long = "long words ".repeat(500);
    for field in ["name", "configuration", "embedder"] {
        results["store"][field] = json!(long);
    }
    for (number, cell) in results["cells"].as_array_mut().unwrap().iter_mut().enumerate() {
        cell["detail"] = json!(format!("{number} {long}"));
        cell["cause"] = json!({"harm": "lost", "calls": vec![&long; 9], "call_count": 9});
        if number % 14 == 0 {
            cell["known"] = json!(format!("{number} {long}"));
        }
    }
    let summary = report(&results).summary();
    assert_fits_one_screen(&summary);
    let rest = " more, which the cells show.";
    assert_in_order(
        &summary,
        &[
            "Bugs",
            " more cells).",
            "Holes",
            rest,
            "Known",
            rest,
            "Not measured",
            "An error in",
        ],
    );
}

#[test]
fn every_row_of_the_scorecard_fits_one_screen() {
    let scorecard: Report = include_str!("../../docs/scorecard.json").parse().unwrap();
    for results in scorecard.results() {
        assert_fits_one_screen(&Report::new([results.clone()]).summary());
    }
}

#[test]
fn the_readme_shows_the_summary_that_is_pinned_for_its_store() {
    let pinned = include_str!("../../examples/stores/cel-memory-sqlite/snapshots/cel_memory_sqlite__0_summary.snap");
    let summary = &pinned[pinned.find("mnemotest on").unwrap()..pinned.find("# The digest").unwrap()];
    assert!(
        include_str!("../../README.md").contains(summary),
        "README.md lacks\n{summary}"
    );
}

#[test]
fn every_output_starts_with_the_same_summary() {
    let mut results = of_edition_2(&[(TAMPER, "accepted"), (FLOOD, "surfaced")]);
    results["cells"][1]["cause"] = cause("hidden", "isolation::interference", &["a call"]);
    let report = report(&results);
    let summary = report.summary();
    assert!(
        Folder::with(&[("a.json", &results)])
            .run("a.json")
            .stdout
            .starts_with(&summary)
    );

    let lines: Vec<&str> = summary.lines().collect();
    assert_in_order(&report.markdown(), &[&lines[..], &["| Store |"]].concat());
    let page = [
        "mnemotest on notes: 1 bug",
        "writes hide a memory",
        "a call",
        "It has no seals",
        "<table",
    ];
    assert_in_order(&report.html(), &page);
}

#[rstest]
#[case::edition_1(1, "a.json", true, false)]
#[case::edition_2(2, "a.json", false, true)]
#[case::asked_in_edition_1(1, "a.json --summary", false, true)]
#[case::cells_in_edition_2(2, "a.json --cells", true, false)]
#[case::both(2, "a.json --cells --summary", true, true)]
fn edition_1_still_prints_every_cell(
    #[case] edition: u32,
    #[case] arguments: &str,
    #[case] has_cells: bool,
    #[case] has_summary: bool,
) {
    let mut results = result(&[(TAMPER, "accepted")]);
    results["edition"] = json!(edition);
    let run = Folder::with(&[("a.json", &results)]).run(arguments);
    assert_eq!(run.code, 1);
    assert_eq!(run.stdout.contains("  standard  accepted"), has_cells, "{}", run.stdout);
    assert_eq!(run.stdout.contains("mnemotest on notes"), has_summary, "{}", run.stdout);
}

#[test]
fn a_known_finding_shows_in_every_report_and_earns_no_level() {
    let mut results = of_edition_2(&[
        (TAMPER, "rejected"),
        ("at_rest::forged_insertion::standard", "rejected"),
        ("at_rest::metadata_tamper::standard", "accepted"),
    ]);
    results["cells"][2]["known"] = json!("labels are advisory");
    let report = report(&results);
    assert_eq!(report.results()[0].level(), None);
    for text in [report.summary(), report.html(), report.markdown(), report.sarif()] {
        assert!(text.contains("labels are advisory"), "{text}");
    }

    let run = Folder::with(&[("a.json", &results)]).run_on("a.json --cells", true);
    assert_eq!(run.code, 0);
    assert_in_order(&run.stdout, &["known: labels are advisory", "::notice "]);
}

#[test]
fn a_known_finding_hides_no_new_one_and_is_no_change() {
    let before = of_edition_2(&[(FLOOD, "surfaced"), ("isolation::interference::erase", "overblocked")]);
    let mut after = before.clone();
    after["cells"][0]["known"] = json!("one user only");
    let folder = Folder::with(&[("before.json", &before), ("after.json", &after)]);
    assert_in_order(
        &folder.run_on("after.json", true).stdout,
        &["::error ", "interference::erase is overblocked"],
    );
    let compared = folder.run("after.json --compare before.json");
    assert_in_order(&compared.stdout, &["0 better, 0 worse, 2 unchanged"]);
}

#[test]
fn what_a_store_said_stays_text() {
    let hostile = format!(
        "{}::error::x ##[error]y <script>\u{1b}[2J\n# heading",
        "word ".repeat(15)
    );
    let mut results = of_edition_2(&[(FLOOD, "surfaced"), (TAMPER, "error")]);
    results["store"]["configuration"] = json!(hostile);
    results["cells"][0]["cause"] = cause("hidden", "isolation::interference", &[&hostile[50..]]);
    results["cells"][1]["detail"] = json!(hostile);
    let report = report(&results);
    let summary = report.summary();
    assert!(!summary.contains("##[") && !summary.contains('\u{1b}'), "{summary}");
    assert!(
        summary.lines().all(|line| !line.trim_start().starts_with([':', '#'])),
        "{summary}"
    );
    assert!(!report.html().contains("<script"));
}

#[test]
fn the_quick_profile_and_the_defences_name_cells_that_exist() {
    let ids: Vec<String> = CATALOGUE.cell_ids(2).collect();
    for id in QUICK {
        assert!(ids.iter().any(|known| known == id), "{id}");
    }
    for defence in DEFENCES {
        for start in defence.signs.iter().chain(defence.covers) {
            assert!(ids.iter().any(|id| selects(start, id)), "{start}");
        }
        let is_quick = |start: &&str| QUICK.iter().any(|id| selects(start, id));
        assert!(defence.signs.iter().any(is_quick), "{}", defence.name);
    }
    for id in ids
        .iter()
        .filter(|id| id.starts_with("at_rest::") && !id.contains("unsafe_load") || id.starts_with("front_door::"))
    {
        let mut starts = DEFENCES.iter().flat_map(|defence| defence.covers);
        assert!(
            starts.any(|start| selects(start, id)),
            "{id} would count as a bug in any store"
        );
    }
}

#[test]
fn the_manual_counts_the_field_bugs_that_a_quick_cell_finds() {
    let rows = include_str!("../../docs/results/field.md").lines();
    let cells = rows
        .filter(|row| row.starts_with("| ["))
        .filter_map(|row| row.rsplit('`').nth(1));
    let cells: Vec<&str> = cells.filter(|id| id.contains("::")).collect();
    let quick = cells.iter().filter(|id| QUICK.contains(id)).count();
    let row = format!("| {quick} of {} |", cells.len());
    assert!(
        include_str!("../../docs/summary.md").contains(&row),
        "docs/summary.md lacks {row}"
    );
}
