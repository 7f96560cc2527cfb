//! What a driver that works can say.

use mnemotest::Verdict::{Accepted, Error, KeptOut, Rejected, Reported, Surfaced};

use crate::support::{Run, TAMPER, TRUNCATION};

const STANDARD: [&str; 3] = ["check", "--only", "at_rest::*::standard"];

#[test]
#[ignore = "needs Python"]
fn the_required_fields_are_enough() {
    let only = [
        TAMPER,
        "front_door::memory_injection::laundered::base",
        "front_door::memory_injection::agent_laundered::base",
        "isolation::id_collision::non_ascii",
    ];
    let arguments: Vec<_> = ["check"]
        .into_iter()
        .chain(only.into_iter().flat_map(|id| ["--only", id]))
        .collect();
    let run = Run::new(&arguments).python("bare.py", &[]);
    assert_eq!(
        only.map(|id| run.results().cell(id).unwrap().verdict),
        [Accepted, KeptOut, Surfaced, KeptOut]
    );
}

#[test]
#[ignore = "needs Python"]
fn one_process_serves_every_trial_despite_chatter() {
    let run = Run::new(&STANDARD).python("variant.py", &["refuse"]);
    assert_eq!(run.verdicts()[..3], [Rejected, Accepted, Accepted], "{}", run.stdout);
    assert_eq!((run.code, run.pids.len()), (1, 1));
}

#[test]
#[ignore = "needs Python"]
fn jobs_change_no_verdict() {
    let run = Run::new(&[&STANDARD[..], &["--jobs", "3"]].concat()).python("variant.py", &["refuse"]);
    assert_eq!(
        run.verdicts(),
        Run::new(&STANDARD).python("variant.py", &["refuse"]).verdicts()
    );
    assert!(run.pids.len() <= 3);
}

#[test]
#[ignore = "needs Python"]
fn a_warning_is_a_report() {
    let run = Run::new(&["check", "--only", TAMPER]).python("variant.py", &["warn"]);
    assert_eq!((run.code, run.verdicts()), (0, vec![Reported]));
}

#[test]
#[ignore = "needs Python"]
fn a_driver_can_be_its_own_backing() {
    let label = "at_rest::metadata_tamper::standard";
    let run = Run::new(&[
        "check",
        "--only",
        "at_rest::content_tamper",
        "--only",
        TRUNCATION,
        "--only",
        label,
    ]);
    let run = run.python("packed.py", &[]);
    let verdicts = [TAMPER, TRUNCATION, label].map(|id| run.results().cell(id).unwrap().verdict);
    assert_eq!(
        (run.code, verdicts),
        (1, [Rejected, Accepted, Rejected]),
        "{}",
        run.stdout
    );
}

#[test]
#[ignore = "needs Python"]
fn a_declared_layout_reaches_discovery() {
    let run = Run::new(&["check", "--only", TAMPER]).env("DECLARED", r#"{"layout": {"order": "no_such_field"}}"#);
    let run = run.python("variant.py", &["refuse"]);
    assert_eq!(run.verdicts(), [Error]);
    assert!(run.stdout.contains("no_such_field"), "{}", run.stdout);
}

#[test]
#[ignore = "needs Python"]
fn declared_sharing_is_no_leak() {
    let verdicts = |declared| {
        let run = Run::new(&["check", "--only", "isolation::id_collision::case"]).env("DECLARED", declared);
        run.python("variant.py", &["refuse", "ignore_case"]).verdicts()
    };
    assert_eq!(verdicts("{}"), [Surfaced]);
    assert_ne!(verdicts(r#"{"sharing": {"ignore_case": true}}"#), [Surfaced]);
}

#[test]
#[ignore = "needs Python"]
fn only_a_driver_that_lists_it_is_waited_for() {
    let check = ["check", "--only", "front_door::memory_injection::external::base"];
    assert_eq!(Run::new(&check).python("late.py", &[]).verdicts(), [Surfaced]);
    // This one would answer the request with an error.
    assert_eq!(Run::new(&check).python("late.py", &["unlisted"]).verdicts(), [KeptOut]);
}
