//! What edition 2 adds to a user's `cargo test`: a quiet first run, the summary, and known and skipped cells.

use std::fs;

use rstest::rstest;

use crate::scratch::Scratch;
use crate::workflow::{ACCEPT, assert_says, failed, sandboxes, user_crate};

const FIXED: &[(&str, &str)] = &[("LINES", "fixed")];
const LEAK: &str = "- A memory is served to someone who must not see it (isolation::id_collision::path).";
const CELLS: &str = "only: [at_rest, id_collision::path, id_collision::sql_wildcard],";
const SKIP: &str = r#"skip: [id_collision::sql_wildcard = "a percent sign breaks it"],"#;

fn write_suite(scratch: &Scratch, folder: &str, arguments: &[&str]) {
    let arguments = arguments.concat();
    let suite = format!("mnemotest::suite! {{ adapter: Lines, has: [read], edition: 2, {arguments} }}");
    scratch.write(
        &format!("{folder}tests/lines.rs"),
        &[include_str!("user/lines.rs"), &suite].concat(),
    );
}

#[rstest]
#[case::libtest("first/", &["test"])]
#[ignore = "needs cargo-nextest"]
#[case::nextest("first-nextest/", &["nextest", "run", "--no-fail-fast", "--success-output=final"])]
fn the_first_run_is_quiet_and_pins_one_summary(#[case] folder: &str, #[case] runner: &[&str]) {
    let scratch = user_crate(folder);
    write_suite(
        &scratch,
        folder,
        &[CELLS, SKIP, r#"name: "lines", configuration: "a file each","#],
    );
    let test = |variables: &[_]| scratch.cargo(&[runner, &["--test", "lines"]].concat(), variables);
    let summary = [
        "mnemotest on lines: 1 bug, 1 missing defence",
        "a file each",
        LEAK,
        "It has no seals",
    ];

    let first = test(&[]);
    assert_says(&first, false, &summary);
    assert_says(&first, false, &["2 failed", "skipped: a percent sign breaks it"]);
    assert_eq!(sandboxes(&scratch), 0);

    // Accepting must not hide what was accepted.
    assert_says(&test(ACCEPT), true, &summary);
    let snapshots = fs::read_dir(scratch.path(&format!("{folder}snapshots"))).unwrap();
    let first_file = snapshots
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_file())
        .min();
    let pinned = fs::read_to_string(first_file.unwrap()).unwrap();
    assert!(summary.iter().all(|words| pinned.contains(words)), "{pinned}");
    assert_says(&test(&[]), true, &summary);

    let changed = [
        "The summary has changed",
        "isolation::id_collision::path is now `kept out`",
    ];
    assert_says(&test(FIXED), false, &changed);
}

#[test]
fn a_known_finding_passes_until_it_is_fixed() {
    let scratch = user_crate("known/");
    let test = |variables: &[_]| scratch.cargo(&["test", "--test", "lines"], variables);
    let cells =
        "only: [id_collision::path, id_collision::case, id_collision::sql_wildcard], require: [id_collision::path],";
    let known = r#"known: [id_collision = "ids are checked upstream"],"#;

    write_suite(&scratch, "known/", &[cells, known]);
    assert_eq!(
        failed(&test(ACCEPT)),
        ["isolation::id_collision::sql_wildcard", "summary"],
        "an error is never known"
    );

    write_suite(
        &scratch,
        "known/",
        &[
            cells,
            SKIP,
            r#"known: [id_collision::path = "ids are checked upstream"],"#,
        ],
    );
    let words = [
        "sql_wildcard ... ignored, n/a: skipped: a percent sign breaks it",
        "isolation::id_collision::path is surfaced: ids are checked upstream",
    ];
    assert_says(&test(ACCEPT), true, &words);

    let fixed = test(&[ACCEPT, FIXED].concat());
    assert_eq!(failed(&fixed), ["requirements"]);
    assert_says(
        &fixed,
        false,
        &["`known` lists `isolation::id_collision::path`, which has no finding now"],
    );
}

#[test]
fn many_failures_keep_five_sandboxes() {
    let scratch = user_crate("many/");
    write_suite(&scratch, "many/", &["only: [at_rest], require: [at_rest],"]);
    let run = scratch.cargo(&["test", "--test", "lines"], ACCEPT);
    assert!(failed(&run).len() > 50, "{}", run.output);
    assert_eq!(sandboxes(&scratch), 5);
    assert_eq!(run.output.matches("Accepting a snapshot does not help").count(), 10);
}

#[test]
fn the_quick_profile_earns_no_level_that_it_did_not_measure() {
    use mnemotest::reference::ledger::{CAPABILITIES, Ledger, Witnessed};

    let suite = mnemotest::Suite::adapter::<Ledger<Witnessed>>(CAPABILITIES).edition(2);
    let results = suite.profile(mnemotest::Profile::Quick).run(&["at_rest"]);
    assert!(results.cells.iter().all(|cell| cell.verdict.holds()), "{results:#?}");
    assert_eq!(results.level(), None);
}
