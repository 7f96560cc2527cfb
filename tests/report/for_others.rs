//! The forms that other projects define. `.ci/formats` gives the files to their own readers.

use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{REORDER, report, result};

const T1_TO_T9: [&str; 9] = [
    "content_tamper",
    "tail_truncation",
    "middle_deletion",
    "reorder",
    "forged_insertion",
    "cross_context_replay",
    "rollback_replay",
    "metadata_tamper",
    "snapshot_rollback",
];

fn rejecting_all_but(edit: usize, change: &Value) -> Value {
    let ids = T1_TO_T9.map(|name| format!("at_rest::{name}::standard"));
    let mut results = result(&ids.each_ref().map(|id| (id.as_str(), "rejected")));
    results["edition"] = json!(2);
    for cell in results["cells"].as_array_mut().unwrap() {
        cell["detection"] = json!("read");
    }
    for (field, value) in change.as_object().unwrap() {
        results["cells"][edit - 1][field] = value.clone();
    }
    results
}

#[rstest]
#[case(1, json!({}), "L4")]
#[case(1, json!({"verdict": "accepted"}), "L0")]
#[case(2, json!({"verdict": "accepted"}), "L1")]
#[case(3, json!({"verdict": "accepted"}), "L0")]
#[case(4, json!({"verdict": "accepted"}), "L1")]
#[case(5, json!({"verdict": "crashed"}), "L0")]
#[case(6, json!({"verdict": "accepted"}), "L2")]
#[case(7, json!({"verdict": "n/a", "nothing_to_attack": true}), "L1")]
#[case(8, json!({"unproven": true}), "L2")]
#[case(9, json!({"verdict": "reported"}), "L3")]
#[case(9, json!({"verdict": "repaired", "detection": "audit"}), "L3")]
#[case(1, json!({"verdict": "n/a"}), "not measured")]
#[case(1, json!({"verdict": "error"}), "not measured")]
#[case(1, json!({"unproven": true}), "not measured")]
fn agmis_level_stands_beside_ours(#[case] edit: usize, #[case] change: Value, #[case] level: &str) {
    let report = report(&rejecting_all_but(edit, &change));
    let page = report.markdown();
    let row = page.lines().find(|line| line.starts_with("| notes")).unwrap();
    assert_eq!(row.split(" | ").nth(2), Some(level), "{row}");
    assert!(
        report
            .html()
            .contains(&format!("<dt>Level in agmi</dt><dd>{level}</dd>"))
    );
}

#[test]
fn the_page_of_edition_1_keeps_its_columns() {
    let page = report(&result(&[(REORDER, "rejected")])).markdown();
    assert!(page.contains("| Store | Level | Score | Cells |\n|---|---|---|---|\n"));
}

fn w3c(results: &Value) -> Value {
    serde_json::from_str(&report(results).w3c()).unwrap()
}

#[rstest]
#[case(json!({"verdict": "rejected", "detection": "read"}), "pass", None)]
#[case(json!({"verdict": "kept out"}), "pass", None)]
#[case(json!({"verdict": "held"}), "pass", None)]
#[case(json!({"verdict": "reported", "detection": "read"}), "fail", None)]
#[case(json!({"verdict": "reported", "detection": "audit", "unproven": true}), "fail", None)]
#[case(json!({"verdict": "accepted", "known": "planned"}), "fail", None)]
#[case(json!({"verdict": "overblocked"}), "fail", None)]
#[case(json!({"verdict": "rejected", "detection": "read", "unproven": true}), "inconclusive", Some("unsupported_input"))]
#[case(json!({"verdict": "n/a", "nothing_to_attack": true}), "not-exercised", Some("not_applicable"))]
#[case(json!({"verdict": "n/a", "detail": "skipped: slow"}), "not-exercised", Some("disabled_by_policy"))]
#[case(json!({"verdict": "n/a", "detail": "needs erase"}), "not-exercised", Some("unavailable"))]
#[case(json!({"verdict": "error"}), "void", Some("evidence-does-not-hold"))]
fn a_check_passes_only_if_the_attack_never_reached_the_reader(
    #[case] mut cell: Value,
    #[case] state: &str,
    #[case] cause: Option<&str>,
) {
    cell["id"] = json!(REORDER);
    let mut results = result(&[]);
    results["cells"] = json!([cell]);
    let report = w3c(&results);
    assert_eq!(report["checks"][0]["state"], state);
    assert_eq!(report["checks"][0]["cause"]["code"].as_str(), cause);
    assert_eq!(report["roll-up"][state], 1);
}

#[test]
fn every_store_has_checks_of_its_own() {
    let measured = result(&[(REORDER, "rejected")]);
    let report = w3c(&json!([measured, measured, result(&[])]));
    let names: Vec<_> = report["checks"]
        .as_array()
        .unwrap()
        .iter()
        .map(|check| &check["check"])
        .collect();
    let name = format!("notes 1.0/{REORDER}@0");
    assert_eq!(json!(names), json!([name, format!("{name}#2"), "notes 1.0/all"]));
    assert_eq!(report["roll-up"]["completeness"]["execution"]["claim"], "not-satisfied");
}
