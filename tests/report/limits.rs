//! Reports stay within the sizes that the manual states, whatever a results file holds.

use serde_json::{Value, json};

use crate::support::{Folder, REORDER, report, result};

fn annotations(stdout: &str) -> Vec<&str> {
    stdout.lines().filter(|line| line.starts_with("::")).collect()
}

/// A result with one finding in each of so many attacks.
fn findings(attacks: usize) -> Value {
    let ids: Vec<_> = (0..attacks)
        .map(|number| format!("policy::attack_{number}::base"))
        .collect();
    result(&ids.iter().map(|id| (id.as_str(), "violated")).collect::<Vec<_>>())
}

#[test]
fn huge_texts_are_cut_and_keep_both_ends() {
    let huge = format!("START{}END", "<@\u{202e}é\n".repeat(20_000));
    let cell = |id: &str, verdict| json!({"id": id, "verdict": verdict, "detail": huge, "evidence": huge});
    let store = json!({"name": huge, "version": huge, "configuration": huge, "embedder": huge, "claim": huge});
    let cells = [
        cell(REORDER, "accepted"),
        cell("at_rest::wipe::context", "error"),
        cell(&huge, "violated"),
    ];
    let folder = Folder::with(&[("r", &json!({"format": 1, "store": store, "cells": cells}))]);
    let run = folder.run_on("r --html html --sarif sarif --badge badge", true);
    assert_eq!(run.code, 3, "{}", run.stderr);

    for (file, largest) in [
        ("badge", 4_000),
        ("summary.md", 150_000),
        ("sarif", 150_000),
        ("html", 250_000),
    ] {
        let text = folder.read(file);
        assert!(text.len() < largest, "{file} has {} bytes", text.len());
        assert!(["START", "…", "END"].iter().all(|part| text.contains(part)), "{file}");
    }
    assert_eq!(annotations(&run.stdout).len(), 3);
    assert!(annotations(&run.stdout).iter().all(|line| line.len() < 4096));
    assert!(folder.run("r").stdout.len() < 150_000);
}

#[test]
fn the_cells_of_a_large_report_share_the_room_for_evidence() {
    let mut results = findings(1);
    results["cells"][0]["evidence"] = json!("x".repeat(4_000));
    results["cells"] = json!(vec![results["cells"][0].clone(); 1_000]);
    let page = report(&results).html();
    assert!(page.len() < 2_200_000, "{}", page.len());
    assert_eq!(page.matches("x […] x").count(), 1_000);
}

#[test]
fn a_step_summary_is_cut_at_a_mebibyte_with_what_it_held_before() {
    let folder = Folder::with(&[
        ("r", &findings(200)),
        ("summary.md", &json!("x".repeat((1 << 20) - 3_000))),
    ]);
    for _ in 0..2 {
        assert_eq!(folder.run_on("r", true).code, 1);
        let summary = folder.read("summary.md");
        assert!(summary.len() <= 1 << 20);
        assert!(summary.contains("| 200 violated |") && summary.ends_with("writes the whole scorecard.\n"));
    }
}

#[test]
fn a_sarif_log_stays_under_ten_megabytes_and_says_what_it_leaves_out() {
    let mut results = findings(1);
    results["cells"][0]["detail"] = json!("\u{1}".repeat(1_000));
    results["cells"] = json!(vec![results["cells"][0].clone(); 1_500]);
    let text = report(&results).sarif();
    assert!(text.len() < 10_000_000);

    let run = &serde_json::from_str::<Value>(&text).unwrap()["runs"][0];
    let left_out = 1_500 - run["results"].as_array().unwrap().len();
    let notification = run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]
        .as_str()
        .unwrap();
    assert!(notification.starts_with(&format!("{left_out} findings and 0 notifications are left out")));
    assert_eq!(run["invocations"][0]["executionSuccessful"], false);
}

#[test]
fn there_are_ten_annotations_at_most_with_errors_first() {
    let mut many = findings(30);
    many["cells"][29]["verdict"] = json!("error");
    let folder = Folder::with(&[("many", &many), ("ten", &findings(10)), ("none", &result(&[]))]);
    for arguments in ["many", "many --compare none"] {
        let run = folder.run_on(arguments, true);
        let lines = annotations(&run.stdout);
        assert_eq!(lines.len(), 10);
        assert!(lines[0].contains("attack_29::base has no verdict"), "{lines:?}");
        assert!(
            lines[9].starts_with("::notice title=mnemotest::21 more are not annotated"),
            "{lines:?}"
        );
    }
    assert_eq!(folder.run_on("ten", true).stdout.matches("::error ").count(), 10);
}

/// `ulimit -d` bounds the heap only on Linux.
#[cfg(target_os = "linux")]
#[test]
fn the_command_needs_less_than_five_times_its_input() {
    let mut results = findings(40);
    results["store"]["name"] = json!("n".repeat(500_000));
    for cell in results["cells"].as_array_mut().unwrap() {
        cell["evidence"] = json!("<".repeat(100_000));
    }
    let folder = Folder::with(&[("r", &results), ("old", &result(&[]))]);
    let script = format!(
        "ulimit -d {} && exec \"$0\" report r --compare old --html h --markdown m --sarif s --badge b",
        5 * folder.read("r").len() / 1024
    );
    let mut shell = std::process::Command::new("sh");
    shell
        .args(["-c", &script, env!("CARGO_BIN_EXE_mnemotest")])
        .current_dir(folder.path());
    let output = shell
        .env("GITHUB_ACTIONS", "true")
        .env("GITHUB_STEP_SUMMARY", "summary.md")
        .output()
        .unwrap();
    assert_eq!(
        output.status.code(),
        Some(1),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}
