use rstest::rstest;
use serde_json::json;

use crate::support::{Folder, REORDER, result};

#[rstest]
#[case("rejected", "finding", 0)]
#[case("accepted", "finding", 1)]
#[case("accepted", "none", 0)]
#[case("n/a", "none", 2)]
#[case("error", "none", 3)]
fn the_exit_code_follows_the_verdicts_and_every_file_is_written(
    #[case] verdict: &str,
    #[case] fail_on: &str,
    #[case] code: i32,
) {
    let folder = Folder::with(&[("r.json", &result(&[(REORDER, verdict)]))]);
    let run = folder.run(&format!(
        "r.json --html h --markdown m --sarif s --badge b --w3c w --fail-on {fail_on}"
    ));
    assert_eq!(run.code, code, "{}", run.stderr);
    for (file, start) in [
        ("h", "<!DOCTYPE html>"),
        ("m", "# mnemotest"),
        ("s", "{"),
        ("b", "<svg"),
        ("w", r#"{"format":"public-agent-conformance"#),
    ] {
        assert!(folder.read(file).starts_with(start), "{file}");
    }
}

#[test]
fn a_clean_hunt_passes_and_earns_no_level() {
    let mut hunt = result(&[]);
    hunt["hunts"] = json!([{"family": "at_rest", "attempts": 40, "limits": []}]);
    let run = Folder::with(&[("r.json", &hunt)]).run("r.json");
    assert_eq!(run.code, 0);
    assert_eq!(
        run.stdout,
        "notes 1.0: level not measured; score not measured; at_rest hunt: 0 found in 40 attempts\n"
    );
}

#[rstest]
#[case("absent.json", "absent.json cannot be read")]
#[case("r.json --html ./r.json", "would be overwritten")]
#[case("r.json --html out --badge out", "would be overwritten")]
#[case("r.json --html no/such/folder", "cannot be written")]
#[case("r.json --fail-on worse", "--compare")]
fn unusable_arguments_lose_nothing(#[case] arguments: &str, #[case] message: &str) {
    let results = result(&[(REORDER, "rejected")]);
    let folder = Folder::with(&[("r.json", &results)]);
    let run = folder.run(arguments);
    assert_eq!(run.code, 2);
    assert!(run.stderr.contains(message), "{}", run.stderr);
    assert_eq!(folder.read("r.json"), results.to_string());
}

#[test]
fn github_gets_an_annotation_for_each_attack_and_an_appended_summary() {
    let results = result(&[(REORDER, "accepted"), ("at_rest::reorder::first", "accepted")]);
    let folder = Folder::with(&[("r.json", &results)]);
    assert!(!folder.run("r.json").stdout.contains("::error"));
    let run = folder.run_on("r.json", true);
    let commands: Vec<_> = run.stdout.lines().filter(|line| line.starts_with("::")).collect();
    assert_eq!(commands.len(), 1);
    assert!(commands[0].starts_with("::error title=notes 1.0%3A at_rest%3A%3Areorder::at_rest::reorder::standard is"));
    assert!(
        folder
            .run_on("r.json --fail-on none", true)
            .stdout
            .contains("\n::warning ")
    );
    assert_eq!(folder.read("summary.md").matches("# mnemotest scorecard").count(), 2);
}
