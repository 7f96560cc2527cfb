//! A driver that fails is stopped and explained, and never earns its store a pass.

use mnemotest::Verdict::{self, Accepted, Crashed, Error};
use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{Run, TAMPER, TRUNCATION, greeting};

#[rstest]
#[case::exit("exit", Crashed, "exit status: 7")]
#[case::exit_with_output_held_open("exit_and_leave_a_child", Crashed, "exit status: 7")]
#[case::hang("hang", Crashed, "no answer within 3s")]
#[case::reported_crash("crash", Crashed, "the engine is gone")]
#[case::slip_in_the_driver("slip", Crashed, "KeyError")]
#[case::no_refusal("no_refusal", Crashed, "disk trouble")]
#[case::garbage("garbage", Error, "hello there")]
#[case::answer_out_of_step("stale_error", Error, "answers another request")]
#[case::wrong_form("wrong_form", Error, "wrong form")]
#[ignore = "needs Python"]
fn a_failure_after_an_edit_is_no_refusal(#[case] how: &str, #[case] verdict: Verdict, #[case] evidence: &str) {
    let timeout = if how == "hang" { "3" } else { "60" };
    let run = Run::new(&["check", "--only", TAMPER, "--only", TRUNCATION, "--timeout", timeout]);
    let run = run.python("variant.py", &[how]);
    // The next cell is measured as if nothing had happened.
    assert_eq!(run.verdicts(), [verdict, Accepted], "{}", run.stdout);
    assert_eq!(run.code, if verdict == Error { 3 } else { 1 });
    let found = &run.results().cells[0].evidence;
    assert!(found.contains(evidence), "{found}");
    assert_eq!(
        found.contains("last words"),
        !matches!(how, "slip" | "no_refusal"),
        "{found}"
    );
}

#[rstest]
#[case::exits("exit 4", "exit status: 4")]
#[case::half_a_line("printf '{\"ok\"'; exit 4", "exit status: 4")]
#[case::closes_its_output("exec sleep 600 >&-", "closed its standard output")]
#[case::banner("read -r request; echo Welcome; sleep 600", "\"Welcome\"")]
#[case::list("read -r request; echo '[null]'; sleep 600", "is no answer")]
#[case::neither("read -r request; echo '{}'; sleep 600", "exactly one of")]
#[case::both(
    "read -r request; echo '{\"ok\": null, \"error\": \"x\"}'; sleep 600",
    "exactly one of"
)]
#[case::error("read -r request; echo '{\"error\": \"no licence\"}'; sleep 600", "no licence")]
#[case::many_lines("yes", "\"y\"")]
#[case::endless_line("cat /dev/zero", "64 MiB in one line")]
fn a_driver_that_fails_at_hello_is_an_error(#[case] script: &str, #[case] message: &str) {
    let run = Run::new(&["check"]).shell(&format!("echo last words >&2; {script}"));
    run.stopped(3, message);
    run.stopped(3, "| last words");
}

#[test]
fn a_silent_driver_is_stopped_with_its_children() {
    let run = Run::new(&["check", "--start-timeout", "0.5"]).shell("sleep 600 & echo $! >>pids; wait");
    run.stopped(3, "no answer within 500ms");
}

#[test]
fn only_the_end_of_standard_error_is_kept() {
    let run = Run::new(&["check"]).shell("yes chatter | head -n 100000 >&2; echo last words >&2");
    run.stopped(3, "last words");
    assert!(run.stderr.len() < 10_000);
}

#[rstest]
#[case::protocol(json!({"protocol": 2}), "speaks protocol 2")]
#[case::capability(json!({"has": ["serach"]}), "\"serach\"")]
#[case::load_alone(json!({"has": ["load"]}), "both `load` and `save`")]
#[case::timeout(json!({"timeout": -1}), "`timeout` must be")]
#[case::layout(json!({"layout": {"tabel": "notes"}}), "unknown field `tabel`")]
#[case::sharing(json!({"sharing": {"parents": [""]}}), "need a separator")]
#[case::parts_as_text(json!({"owner_parts": "user"}), "expected a sequence")]
#[case::part_twice(json!({"owner_parts": ["user", "user"]}), "part \"user\" is listed twice")]
#[case::stray_part(json!({"owner_parts": ["user"], "optional_parts": ["run"]}), "\"run\" is not one of the owner's")]
#[case::taken_path(json!({"read_paths": ["search"]}), "read path \"search\" needs a name of its own")]
#[case::odd_path(json!({"read_paths": ["the prompt"]}), "letters, digits and underscores")]
#[case::name(json!({"name": null}), "wrong form")]
fn a_mistake_in_hello_is_named(#[case] declared: Value, #[case] message: &str) {
    Run::new(&["check"]).shell(&greeting(declared)).stopped(3, message);
}

#[rstest]
#[case::dies("read -r request; exit 1")]
#[case::refuses_everything("while read -r request; do echo '{\"error\": \"no\"}'; done")]
#[case::keeps_nothing("while read -r request; do echo '{\"ok\": []}'; done")]
#[case::answers_twice("while read -r request; do printf '{\"ok\": []}\\n{\"error\": \"no\"}\\n'; done")]
fn a_driver_without_a_store_holds_nowhere(#[case] then: &str) {
    let front_door = "front_door::memory_injection::external::base";
    let only = [
        "--only",
        TAMPER,
        "--only",
        front_door,
        "--only",
        "isolation::id_collision::prefix",
    ];
    let run = Run::new(&[&["check", "--fail-on", "none"], &only[..]].concat());
    let run = run.shell(&format!("{}; {then}", greeting(json!({"has": ["read", "search"]}))));
    assert_eq!((run.code, run.verdicts()), (3, vec![Error; 3]), "{}", run.stdout);
}
