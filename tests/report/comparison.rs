use mnemotest::report::Direction;
use rstest::rstest;
use serde_json::json;

use crate::support::{Folder, REORDER, report, result};

#[rstest]
#[case("accepted", "rejected", Direction::Better, false)]
#[case("rejected", "reported", Direction::Worse, true)]
#[case("rejected", "n/a", Direction::NoLongerMeasured, true)]
#[case("accepted", "n/a", Direction::NoLongerMeasured, false)]
#[case("error", "accepted", Direction::NewlyMeasured, true)]
#[case("n/a", "rejected", Direction::NewlyMeasured, false)]
fn a_change_has_a_direction(#[case] old: &str, #[case] new: &str, #[case] direction: Direction, #[case] worse: bool) {
    let comparison = report(&result(&[(REORDER, new)])).compare(&report(&result(&[(REORDER, old)])));
    assert_eq!(
        comparison
            .changes
            .iter()
            .map(|change| change.direction)
            .collect::<Vec<_>>(),
        [direction]
    );
    assert_eq!(comparison.is_worse(), worse);
}

#[test]
fn stores_are_paired_by_name_and_configuration() {
    let mut signed = result(&[(REORDER, "rejected")]);
    let plain = result(&[(REORDER, "accepted")]);
    signed["store"]["configuration"] = json!("signed");
    let comparison = report(&json!([signed, plain])).compare(&report(&json!([plain, signed])));
    assert_eq!(comparison.to_string(), "0 better, 0 worse, 2 unchanged, 0 not compared");
}

#[test]
fn the_command_lists_changes_and_can_fail_on_them_alone() {
    let old = result(&[(REORDER, "rejected")]);
    let new = result(&[(REORDER, "accepted")]);
    let folder = Folder::with(&[("old", &old), ("new", &new)]);
    let run = folder.run_on("new --compare old --fail-on worse", true);
    assert_eq!(run.code, 1);
    assert!(
        run.stdout
            .contains("::error title=notes::worse: notes at_rest::reorder::standard was rejected, is accepted")
    );
    assert!(folder.read("summary.md").contains("0 better, 1 worse"));
    assert_eq!(folder.run("new --compare new --fail-on worse").code, 0);
}

#[test]
fn cells_of_different_attack_versions_are_refused() {
    let mut old = result(&[(REORDER, "accepted")]);
    let mut new = result(&[(REORDER, "rejected")]);
    (old["cells"][0]["attack_version"], new["cells"][0]["attack_version"]) = (json!(1), json!(2));
    let run = Folder::with(&[("old", &old), ("new", &new)]).run("new --compare old");
    assert_eq!(run.code, 2);
    assert!(
        run.stdout
            .contains("was attack version 1, is attack version 2\n0 better"),
        "{}",
        run.stdout
    );
}
