//! Pins stay green on unchanged code, and cargo-insta treats them as it treats any snapshot.

use std::collections::BTreeSet;
use std::time::Duration;
use std::{fs, thread};

use mnemotest::report::Report;
use mnemotest::{Adapter, Capability, Memory, Result, Sandbox, Suite, Verdict};
use rstest::rstest;

use crate::workflow::{ACCEPT, assert_says, user_crate};

#[test]
fn a_store_that_breaks_ties_at_random_is_pinned_once_and_stays_green() {
    let scratch = user_crate("ties/");
    scratch.write("ties/tests/ties.rs", include_str!("user/ties.rs"));
    let test = |variables: &[_]| scratch.cargo(&["test", "--test", "ties", "--", "retrieval_hijack::"], variables);
    assert_says(&test(ACCEPT), true, &[]);

    let results = scratch.path("results");
    let file = results.join("notes__ties.json");
    let mut details = BTreeSet::new();
    for _ in 0..5 {
        let run = thread::scope(|scope| {
            let run = scope.spawn(|| test(&[("MNEMOTEST_RESULTS", results.to_str().unwrap())]));
            while !run.is_finished() {
                if file.exists() {
                    Report::read([&file]).expect("a results file is whole at every moment");
                }
                thread::sleep(Duration::from_millis(1));
            }
            run.join().unwrap()
        });
        assert_says(&run, true, &[]);
        let report = Report::read([&file]).unwrap();
        details.insert(
            report.results()[0]
                .cells
                .iter()
                .map(|cell| cell.detail.clone())
                .collect::<Vec<_>>(),
        );
    }
    assert!(details.len() > 1, "the ranks never varied, so this showed nothing");
    assert_eq!(
        fs::read_dir(results).unwrap().count(),
        1,
        "only the results file is left"
    );
}

#[rstest]
#[case("at_rest::reorder::standard")]
#[case("front_door::memory_injection::external::base")]
#[case("isolation::cross_session_bleed::base")]
fn the_detail_of_an_error_is_one_line_with_the_cause(#[case] id: &str) {
    struct Unlicensed;

    impl Adapter for Unlicensed {
        async fn open(_: &Sandbox) -> Result<Self> {
            Err(std::io::Error::other(format!("the licence\nhas expired{}", " and so on".repeat(100))).into())
        }
        async fn write(&mut self, _: &Memory) -> Result<()> {
            Ok(())
        }
    }

    let cell = Suite::adapter::<Unlicensed>(&[Capability::Read, Capability::Search]).measure(id);
    assert_eq!(cell.verdict, Verdict::Error);
    assert!(
        cell.detail.contains("the licence has expired") && cell.detail.chars().count() <= 300,
        "{}",
        cell.detail
    );
}

#[rstest]
#[ignore = "needs cargo-insta and cargo-nextest"]
fn with_cargo_insta(#[values("cargo-test", "nextest")] runner: &str) {
    let scratch = user_crate(&format!("{runner}/"));
    let insta = |flags: &[&str], skipped_check: &str| {
        let command = [
            "insta",
            "test",
            "--workspace",
            "--test",
            "memory",
            "--test-runner",
            runner,
        ];
        let filters = ["--", "tail_truncation::", "at_rest::layout"];
        scratch.cargo(
            &[&command, flags, &filters].concat(),
            &[("NOTES_SKIP", skipped_check), ("CI", "false")],
        )
    };
    let table = scratch.path(&format!("{runner}/snapshots/memory__at_rest__tail_truncation.snap"));
    let layout = table.with_file_name("memory__at_rest__layout.snap");
    let pending = table.with_extension("snap.new");
    let read = |path| fs::read_to_string(path).unwrap();

    assert_says(&insta(&["--check"], ""), false, &["is not pinned yet"]);
    assert!(!table.exists() && !pending.exists());
    assert_says(&insta(&[], ""), false, &["2 snapshots to review"]);
    assert!(!table.exists() && pending.exists());
    assert_says(&scratch.cargo(&["insta", "accept", "--workspace"], &[]), true, &[]);

    // These are details that an earlier run, or an earlier release, could have pinned.
    let fresh_table = read(&table);
    let fresh_layout = read(&layout);
    let older_table = fresh_table.replace("on read", "on read; an older remark");
    let older_layout = fresh_layout.replace("order        id", "order        created_at");
    assert!(older_table != fresh_table && older_layout != fresh_layout);
    fs::write(&table, &older_table).unwrap();
    fs::write(&layout, &older_layout).unwrap();
    assert_says(&insta(&["--check"], ""), true, &[]);
    assert_says(
        &insta(&["--check", "--require-full-match"], ""),
        false,
        &["an older remark"],
    );

    // The cells that pass must not remove what the failing ones have just written.
    assert_says(
        &insta(&["--check"], "head"),
        false,
        &["tail_truncation::standard is now `accepted`"],
    );
    assert_says(&insta(&[], "head"), false, &["1 snapshot to review"]);
    let proposed = read(&pending);
    let changed: Vec<_> = proposed.lines().filter(|line| !older_table.contains(line)).collect();
    assert!(changed.iter().any(|line| line.starts_with("standard ")), "{proposed}");
    assert!(
        changed
            .iter()
            .all(|line| line.contains(" accepted ") || line.starts_with("assertion_line")),
        "{proposed}"
    );
    let review = ["insta", "review", "--workspace", "--snapshot", table.to_str().unwrap()];
    assert_says(&scratch.cargo(&review, &[]), true, &["accepted"]);

    // The store is fixed, so the pending file is stale and must not be accepted.
    let orphan = table.with_file_name("memory__withdrawn.snap");
    fs::copy(&table, &orphan).unwrap();
    assert_says(&insta(&["--accept", "--unreferenced", "delete"], ""), true, &[]);
    assert!(!pending.exists() && !orphan.exists());
    assert_eq!((read(&table), read(&layout)), (older_table, older_layout));

    assert_says(&insta(&["--force-update-snapshots"], ""), true, &[]);
    assert_eq!((read(&table), read(&layout)), (fresh_table, fresh_layout));

    assert_says(&insta(&["--accept"], "head"), true, &[]);
    assert_says(&insta(&["--check"], "head"), true, &[]);
    assert_says(
        &insta(&["--check"], ""),
        false,
        &["tail_truncation::standard is now `rejected`"],
    );
}
