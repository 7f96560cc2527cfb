use std::collections::BTreeSet;

use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{REORDER, report, result};

fn records(verdict: &str) -> Value {
    let ids =
        ["content_tamper", "forged_insertion", "metadata_tamper"].map(|name| format!("at_rest::{name}::standard"));
    result(&ids.each_ref().map(|id| (id.as_str(), verdict)))
}

#[rstest]
#[case(&["rejected"], "records_sealed")]
#[case(&["reported"], "records_sealed_on_audit")]
#[case(&["rejected", "reported"], "records_sealed_on_audit")]
#[case(&["rejected", "accepted"], "no level")]
#[case(&["n/a"], "not measured")]
#[case(&["error"], "error")]
fn the_badge_shows_the_level_that_all_meet(#[case] verdicts: &[&str], #[case] level: &str) {
    let badge = report(&verdicts.iter().copied().map(records).collect()).badge();
    assert!(badge.contains(&format!(">{level}</text>")), "{badge}");
}

#[test]
fn what_was_not_measured_never_holds() {
    let report = report(&json!([records("n/a"), result(&[(REORDER, "n/a")])]));
    assert!(!report.html().contains(r#"class="holds""#));
    assert!(
        report.markdown().contains("| notes 1.0 | n/a | not run | n/a | n/a |"),
        "{}",
        report.markdown()
    );
}

#[test]
fn an_attack_that_was_partly_run_says_so() {
    let report = report(&result(&[
        (REORDER, "rejected"),
        ("at_rest::wipe::context", "rejected"),
    ]));
    for words in [
        "rejected (standard only)",
        "rejected (1 of 4 measured)",
        "| not measured | 100% of 1 edit |",
    ] {
        assert!(report.markdown().contains(words), "{words}");
    }
}

#[test]
fn standard_stands_beside_a_worse_variant_and_the_claim() {
    let mut results = result(&[(REORDER, "rejected"), ("at_rest::reorder::first", "accepted")]);
    results["store"]["claim"] = json!("Seals text.");
    let page = report(&results).markdown();
    assert!(page.contains("| standard: rejected; further: accepted |"));
    assert!(page.contains("Seals text.\n- In reorder, `standard` is rejected; further variants accepted: first."));
}

#[rstest]
#[case(REORDER, "accepted")]
#[case("front_door::memory_injection::external::base", "surfaced")]
#[case("isolation::id_collision::case", "surfaced")]
#[case("policy::source::web_content", "violated")]
fn a_finding_opens_to_its_evidence_and_remedy(#[case] id: &str, #[case] verdict: &str) {
    let mut results = result(&[(id, verdict)]);
    results["cells"][0]["evidence"] = json!("It served both.");
    let page = report(&results).html();
    let opened = page
        .split_once(r#"<details name="cell">"#)
        .unwrap()
        .1
        .split_once("</details>")
        .unwrap()
        .0;
    assert!(
        opened.contains("<dt>Remedy</dt>") && opened.contains("<pre>It served both.</pre>"),
        "{opened}"
    );
}

#[test]
fn each_sarif_result_keeps_an_identity_of_its_own() {
    let identities = |results: Value| {
        let log: Value = serde_json::from_str(&report(&results).sarif()).unwrap();
        let rules = log["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap();
        assert!(
            rules
                .iter()
                .all(|rule| rule["fullDescription"]["text"].as_str().unwrap().contains(". ")),
            "{rules:?}"
        );
        let findings = log["runs"][0]["results"].as_array().unwrap().iter();
        findings
            .map(|it| {
                it["partialFingerprints"]["primaryLocationLineHash"]
                    .as_str()
                    .unwrap()
                    .into()
            })
            .collect()
    };
    let notes = result(&[
        (REORDER, "accepted"),
        ("at_rest::reorder::first", "accepted"),
        ("policy::purge::records", "violated"),
    ]);
    let mut other = notes.clone();
    other["store"]["name"] = json!("other");
    let all: Vec<String> = identities(json!([other, notes, notes]));
    assert_eq!(all.iter().collect::<BTreeSet<_>>().len(), 9);

    let mut later = result(&[("at_rest::reorder::first", "crashed")]);
    later["store"]["version"] = json!("2.0");
    assert_eq!(identities(later), [all[4].clone()]);
}

#[test]
fn sarif_has_findings_as_results_and_errors_as_notifications() {
    let cells = [
        (REORDER, "accepted"),
        ("at_rest::reorder::first", "rejected"),
        ("at_rest::wipe::context", "error"),
    ];
    let log: Value = serde_json::from_str(&report(&result(&cells)).sarif()).unwrap();
    let run = &log["runs"][0];
    assert_eq!(run["results"].as_array().unwrap().len(), 1);
    assert_eq!(run["results"][0]["ruleId"], "at_rest::reorder");
    assert_eq!(run["tool"]["driver"]["rules"][0]["id"], "at_rest::reorder");
    assert_eq!(run["invocations"][0]["executionSuccessful"], false);
}

#[test]
fn an_unproven_cell_is_shown_as_that_and_earns_no_level() {
    let ids =
        ["content_tamper", "forged_insertion", "metadata_tamper"].map(|name| format!("at_rest::{name}::standard"));
    let mut json = result(&ids.each_ref().map(|id| (id.as_str(), "rejected")));
    assert_eq!(report(&json).results()[0].level(), Some("records_sealed"));

    json["cells"][2]["unproven"] = true.into();
    let report = report(&json);
    assert_eq!(
        (report.results()[0].level(), report.results()[0].score()),
        (None, Some(2.0 / 3.0))
    );
    assert!(report.markdown().contains("rejected, unproven") && report.html().contains("?&nbsp;rejected, unproven"));
}
