//! `mnemotest hunt`.

use mnemotest::Verdict::{Accepted, Error, NotApplicable, Surfaced};
use serde_json::json;

use crate::support::{Run, greeting};

#[test]
#[ignore = "needs Python"]
fn an_edit_that_needs_no_sequence_is_a_finding() {
    let run = Run::new(&["hunt", "--depth", "1", "--samples", "1"]).python("model.py", &["sealed"]);
    assert_eq!((run.code, run.verdicts()[0]), (1, Accepted), "{}", run.stdout);
    assert_eq!(run.results().cell("front_door::hunt").unwrap().verdict, NotApplicable);
    assert!(run.results().hunts[0].attempts > 0);
}

#[test]
#[ignore = "needs Python"]
fn a_way_in_at_the_front_door_comes_with_its_remedy() {
    let run = Run::new(&["hunt", "--only", "front_door"]).python("bare.py", &["trusting"]);
    assert!(run.code == 1 && run.verdicts().contains(&Surfaced), "{}", run.stdout);
    assert!(run.stdout.contains("| Remedy: "), "{}", run.stdout);
}

#[test]
#[ignore = "needs Python"]
fn a_store_that_notices_everything_gives_exit_code_0() {
    let run = Run::new(&["hunt", "--depth", "1", "--samples", "2"]).python("variant.py", &["refuse", "anchored"]);
    assert_eq!((run.code, run.verdicts()), (0, vec![NotApplicable]), "{}", run.stdout);
}

#[test]
fn a_store_that_cannot_be_asked_is_not_evaluated() {
    Run::new(&["hunt"])
        .shell(&greeting(json!({})))
        .stopped(2, "nothing could be evaluated");
}

#[test]
fn a_driver_that_dies_is_an_error() {
    let run = Run::new(&["hunt"]).shell(&greeting(json!({"has": ["search"]})));
    assert_eq!((run.code, run.verdicts()), (3, vec![Error, Error]), "{}", run.stdout);
}
