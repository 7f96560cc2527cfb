//! Options, output and exit codes.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use rstest::rstest;
use serde_json::json;

use crate::support::{Run, TAMPER, TRUNCATION, greeting, wait_for};

#[rstest]
#[case::held(&["--only", TAMPER], 0)]
#[case::finding(&["--only", TRUNCATION], 1)]
#[case::finding_let_pass(&["--only", TRUNCATION, "--fail-on", "none"], 0)]
#[case::nothing_applies(&["--only", "front_door", "--fail-on", "none"], 2)]
#[ignore = "needs Python"]
fn the_exit_code_follows_the_verdicts(#[case] arguments: &[&str], #[case] code: i32) {
    assert_eq!(
        Run::new(&[&["check"], arguments].concat())
            .python("model.py", &["sealed"])
            .code,
        code
    );
}

#[rstest]
#[case::whole_id(TAMPER)]
#[case::star("at_rest::*::standard")]
#[case::part_of_a_segment("at_rest::content_tamper::stan")]
#[case::part_of_a_family("at_r")]
#[case::trailing_colons("at_rest::content_tamper::")]
fn only_takes_any_start_of_an_id(#[case] prefix: &str) {
    let run = Run::new(&["check", "--only", prefix]).shell(&greeting(json!({})));
    let (start, end) = prefix.split_once('*').unwrap_or((prefix, ""));
    assert!(run.results().cell(TAMPER).is_some());
    assert!(
        run.results()
            .cells
            .iter()
            .all(|cell| cell.id.starts_with(start) && cell.id.ends_with(end))
    );
}

#[rstest]
#[case::family("at_best", "An id starts with one of: at_rest, front_door, isolation")]
#[case::attack("at_rest::tamper", "content_tamper")]
#[case::empty("", "selects no cell")]
fn a_prefix_that_selects_nothing_is_unusable(#[case] prefix: &str, #[case] message: &str) {
    Run::new(&["check", "--only", TAMPER, "--only", prefix])
        .shell(&greeting(json!({})))
        .stopped(2, message);
}

#[rstest]
#[case::no_driver(&["check", "--json", "r"], "<DRIVER>")]
#[case::missing_driver(&["check", "--json", "r", "--", "./absent"], "`./absent` cannot be started")]
#[case::no_jobs(&["check", "--jobs", "0", "--json", "r", "--", "true"], "--jobs")]
#[case::no_time(&["check", "--timeout", "0", "--json", "r", "--", "true"], "above 0")]
#[case::unwritable(&["check", "--json", "absent/r", "--", "true"], "absent/r cannot be written")]
fn bad_input_is_unusable(#[case] arguments: &[&str], #[case] message: &str) {
    Run::new(arguments).finish().stopped(2, message);
}

#[test]
fn a_run_that_does_not_start_keeps_older_results() {
    let mut run = Run::new(&["check"]);
    let file = run.folder.path().join("results.json");
    fs::write(&file, "older").unwrap();
    run.command.args(["--", "false"]);
    assert_eq!(run.finish().code, 3);
    assert_eq!(fs::read_to_string(file).unwrap(), "older");
}

#[test]
fn the_results_say_what_was_measured() {
    let declared = json!({"configuration": "receipts on", "embedder": "none at all"});
    let run = Run::new(&["check", "--seed", "7", "--scale", "20"]).shell(&greeting(declared));
    let results = serde_json::to_value(run.results()).unwrap();
    let store = json!({"name": "model", "version": "1", "configuration": "receipts on", "embedder": "none at all"});
    assert_eq!([&results["format"], &results["seed"], &results["scale"]], [1, 7, 20]);
    assert_eq!(results["store"], store);
}

#[test]
fn what_a_store_says_stays_text() {
    let hello = greeting(json!({"name": "a\u{1b}[31m\nb\u{202e}\u{9b}", "has": ["read"]}));
    let run = Run::new(&["check", "--only", TAMPER])
        .env("CLICOLOR_FORCE", "1")
        .env("NO_COLOR", "");
    let run = run.shell(&format!(
        r"{hello}; read -r request; printf '\033]0;title\007\rforged row' >&2"
    ));
    assert!(run.stdout.contains(r"a\u{1b}[31m\nb\u{202e}\u{9b}"), "{}", run.stdout);
    assert!(
        run.stdout.contains(r"| \u{1b}]0;title\u{7}\rforged row"),
        "{}",
        run.stdout
    );
    assert!(run.stdout.contains("\u{1b}[35merror"), "our own colours are missing");
}

#[test]
#[ignore = "needs Python"]
fn the_table_has_a_row_per_cell() {
    let run = Run::new(&["check", "--only", "at_rest::*::standard"]).python("model.py", &["sealed"]);
    insta::with_settings!({snapshot_path => "../../snapshots"}, { insta::assert_snapshot!("table", run.stdout) });
}

#[rstest]
fn an_interrupt_leaves_nothing_behind(#[values("-INT", "-TERM")] signal: &str, #[values("check", "hunt")] verb: &str) {
    let hangs = "read -r request; sleep 600 & echo $$ >>pids; echo $! >>pids; touch hanging; wait";
    let script = format!("{}; {hangs}", greeting(json!({"has": ["read", "search"]})));
    let mut run = Run::new(&[verb, "--jobs", "2"]);
    run.command
        .args(["--", "sh", "-c", &script])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let child = run.command.spawn().unwrap();
    wait_for("the driver to hang", || run.folder.path().join("hanging").exists());
    assert!(
        Command::new("kill")
            .args([signal, &child.id().to_string()])
            .status()
            .unwrap()
            .success()
    );
    run.inspect(child.wait_with_output().unwrap())
        .stopped(130, "interrupted");
    assert!(!run.folder.path().join("results.json").exists());
}

#[test]
fn a_dash_sends_the_results_to_standard_output() {
    let mut run = Run::new(&["check", "--only", TAMPER, "--json", "-"]);
    run.command.args(["--", "sh", "-c", &greeting(json!({}))]);
    let finished = run.finish();
    assert!(
        serde_json::from_str::<mnemotest::Results>(&finished.stdout)
            .unwrap()
            .cell(TAMPER)
            .is_some()
    );
    assert!(finished.stderr.contains("content_tamper") && !run.folder.path().join("-").exists());
}

#[test]
fn results_replace_a_file_whole_and_keep_its_mode() {
    let mut run = Run::new(&["check", "--only", TAMPER]);
    let file = run.folder.path().join("results.json");
    fs::write(&file, "older").unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    let reader = fs::File::open(&file).unwrap();
    run.command.args(["--", "sh", "-c", &greeting(json!({}))]);
    assert!(run.finish().results().cell(TAMPER).is_some());
    assert_eq!(std::io::read_to_string(reader).unwrap(), "older");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}
