//! A server that we start.

use std::process::Command;
use std::sync::LazyLock;

use mnemotest::Verdict;
use rstest::rstest;

use super::mock::{NEWCOMER, check, checking, output};
use crate::support::{TAMPER, driver_path};

const KILL: &str = "durability::kill_after::write";
const REOPEN: &str = "isolation::cross_session_bleed::after_reopen";

/// The server starts at each `open`, and `python3` may be a slow script that only finds the interpreter.
static PYTHON: LazyLock<String> = LazyLock::new(|| {
    let found = Command::new("python3")
        .args(["-c", "import sys; print(sys.executable, end='')"])
        .output();
    String::from_utf8(found.unwrap().stdout).unwrap()
});

fn mapping(is_http: bool, quirk: &str) -> String {
    let python = &*PYTHON;
    let script = driver_path("notes_server.py");
    let calls = "[write]\ntool = 'add_note'\narguments = { user_id = '{context}', text = '{text}' }\n\
                 [read]\ntool = 'list_notes'\narguments.user_id = '{context}'\ntexts = '$.notes[*].text'\n";
    let (port, calls) = match is_http {
        true => {
            let routes = calls
                .replace("tool = '", "route = 'POST /")
                .replace("arguments", "body");
            (", '{port}'", format!("url = 'http://127.0.0.1:{{port}}'\n{routes}"))
        }
        false => ("", calls.into()),
    };
    format!("edition = 2\n[server]\ncommand = [{python:?}, '-S', {script:?}, '{{dir}}', '{quirk}'{port}]\n{calls}")
}

#[rstest]
#[case::edited(true, "", TAMPER, Verdict::Accepted)]
#[case::declines_to_start(false, "sealed", TAMPER, Verdict::Rejected)]
#[case::listens_later_than_it_seems(true, "late", NEWCOMER, Verdict::KeptOut)]
#[case::killed(false, "", KILL, Verdict::Held)]
#[case::killed_before_it_saves(true, "lazy", KILL, Verdict::Violated)]
#[case::saves_when_its_input_ends(false, "lazy", REOPEN, Verdict::KeptOut)]
#[ignore = "needs Python"]
fn its_files_and_its_process_are_measured(
    #[case] is_http: bool,
    #[case] quirk: &str,
    #[case] cell: &str,
    #[case] verdict: Verdict,
) {
    let run = check(mapping(is_http, quirk), &[cell]);
    assert_eq!(run.verdicts(), [verdict], "{}", run.stdout);
    assert!(run.results().footprint.is_none() && !run.pids.is_empty());
}

#[rstest]
#[case::a_hang("hang", 3, "did not answer within 2 s")]
#[case::a_huge_answer("huge", 2, "longer than the limit of 100000 bytes")]
#[case::an_exit("exit", 3, "ended without an answer (exit status: 7): last words")]
#[case::another_folder("elsewhere", 2, "does not keep its data in `{dir}`")]
#[ignore = "needs Python"]
fn its_failure_is_named(#[case] quirk: &str, #[case] code: i32, #[case] cause: &str) {
    let mapping = mapping(false, quirk).replace("[server]", "[server]\ntimeout = 2\nlargest_answer = 100000");
    check(mapping, &[NEWCOMER]).stopped(code, cause);
}

#[test]
#[ignore = "needs Python"]
fn a_token_that_it_serves_reaches_no_output() {
    let mapping = mapping(false, "echo").replace("[server]", "[server]\nenv.KEY = '{env.NOTES_TOKEN}'");
    let run = checking(mapping, &[TAMPER]).env("NOTES_TOKEN", "sk-77c1e0b2").finish();
    assert!(
        run.stdout.contains("***") && !output(&run).contains("77c1e0b2"),
        "{}",
        run.stdout
    );
}

#[test]
#[ignore = "needs Python"]
fn a_draft_can_be_measured_as_it_is() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mnemotest"));
    command
        .args(["draft", "--", &PYTHON])
        .arg(driver_path("notes_server.py"))
        .args(["{dir}", ""]);
    let draft = String::from_utf8(command.output().unwrap().stdout).unwrap();
    assert!(draft.contains("#   export [read] (format)\n"), "{draft}");
    assert_eq!(check(&draft, &[NEWCOMER]).verdicts(), [Verdict::KeptOut]);
}
