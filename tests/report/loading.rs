use mnemotest::report::Report;
use rstest::rstest;
use serde_json::json;

use crate::support::{REORDER, report, result};

#[rstest]
#[case("", "damaged")]
#[case("[]", "the list is empty")]
#[case("7", "expected a result")]
#[case(r#"{"format": 1, "store": {"name": "a"}, "cells": ["#, "line 1")]
#[case(r#"{"format": 1, "store": {"name": "a"}}"#, "missing field `cells`")]
#[case(
    r#"{"format": 1, "store": {"name": "a"}, "cells": [{"id": "b", "verdict": "fine"}]}"#,
    "`fine`"
)]
#[case(r#"[{"format": 2, "stores": {}}]"#, "format 2, which is newer")]
#[case(
    r#"{"format": 1, "edition": 99, "store": {"name": "a"}, "cells": []}"#,
    "edition 99, which is newer"
)]
#[case(
    r#"{"format": 1, "edition": 0, "store": {"name": "a"}, "cells": []}"#,
    "no edition 0"
)]
fn damaged_and_newer_results_are_refused(#[case] json: &str, #[case] message: &str) {
    let error = json.parse::<Report>().unwrap_err().to_string();
    assert!(error.contains(message), "{error}");
}

#[test]
fn a_store_that_was_not_measured_cannot_have_cells() {
    let mut results = result(&[(REORDER, "rejected")]);
    results["not_measured"] = json!("No server.");
    assert!(
        results
            .to_string()
            .parse::<Report>()
            .unwrap_err()
            .to_string()
            .contains("`not_measured`")
    );
}

#[test]
fn the_scorecards_own_keys_are_kept_and_shown() {
    let mut results = result(&[]);
    (results["store"]["package"], results["store"]["claim"]) = (json!("notes-db"), json!("Seals text."));
    let mut limited = results.clone();
    let mut absent = results;
    (limited["only"], absent["not_measured"]) = (json!(["isolation::id_collision"]), json!("No server."));
    let report = report(&json!([limited, absent]));
    for page in [
        report.html(),
        report.markdown(),
        serde_json::to_string(report.results()).unwrap(),
    ] {
        for words in ["notes-db", "Seals text.", "isolation::id_collision", "No server."] {
            assert!(page.contains(words), "{words} in {page}");
        }
    }
}

#[test]
fn the_published_scorecard_loads() {
    let report = Report::read([concat!(env!("CARGO_MANIFEST_DIR"), "/docs/scorecard.json")]).unwrap();
    assert!(report.results().iter().any(|results| results.level().is_some()));
}

#[rstest]
#[case::parts_of_one_run(result(&[("at_rest::content_tamper::standard", "accepted")]), 1)]
#[case::the_same_cell_again(result(&[(REORDER, "accepted")]), 2)]
#[case::another_seed({ let mut other = result(&[]); other["seed"] = json!(1); other }, 2)]
#[case::another_store({ let mut other = result(&[]); other["store"]["version"] = json!("1.1"); other }, 2)]
fn only_the_parts_of_one_run_are_joined(#[case] second: serde_json::Value, #[case] results: usize) {
    let folder = tempfile::tempdir().unwrap();
    let first = result(&[(REORDER, "rejected")]);
    let files = ["first", "second"].map(|name| folder.path().join(name));
    files
        .iter()
        .zip([&first, &second])
        .for_each(|(file, json)| std::fs::write(file, json.to_string()).unwrap());
    let report = Report::read(files).unwrap();
    let cells: usize = report.results().iter().map(|results| results.cells.len()).sum();
    assert_eq!(
        (report.results().len(), cells),
        (results, 1 + second["cells"].as_array().unwrap().len())
    );
}
