//! What `sequences::generated` finds is printed as a test, saved, and replayed.

use std::fs;
use std::sync::Mutex;

use mnemotest::__private::{Site, Tests};
use mnemotest::Capability::{Erase, Read};
use mnemotest::hunt::lifecycle::replay;
use mnemotest::{Suite, Verdict};
use rstest::rstest;
use tempfile::TempDir;

use crate::designs::Design;
use crate::flaws::Flaw;
use crate::model::Flawed;

const GENERATED: &str = "lifecycle::sequences::generated";
const FLAW: usize = Flaw::TombstoneHidesNewMemory as usize;
const SHORTEST: &str = "write alice 2, erase alice 2, write alice 2";

type Forgetful = Flawed<FLAW>;

fn forgetful() -> Suite {
    Suite::adapter::<Forgetful>(&[Read, Erase]).edition(2)
}

// What the cell printed, with one more attribute, and the adapter's alias in place of its type.
include!("printed_test.rs");

#[test]
fn the_finding_prints_as_a_test_that_only_the_flawed_store_fails() {
    let evidence = forgetful().measure(GENERATED).evidence;
    let (_, printed) = evidence.split_once("As a test:\n\n").expect(&evidence);
    let pasted = include_str!("printed_test.rs")
        .replace("#[should_panic(expected = \"violated: \")]\n", "")
        .replace("Forgetful", &format!("Model<true, {FLAW}>"));
    assert_eq!(printed, pasted);

    assert_eq!(replay(&Design::Files.suite(), SHORTEST).verdict, Verdict::Held);
}

/// Runs the test that `suite!` makes for the cell, in a crate whose folder is `root`. Returns the row to be pinned.
fn row_of_a_run_in(root: &TempDir) -> String {
    static TABLE: Mutex<String> = Mutex::new(String::new());
    let site = Site {
        suite: forgetful,
        name: None,
        configuration: None,
        package: ("shop", "1.0.0"),
        manifest_dir: root.path().to_str().unwrap().to_owned().leak(),
        module_path: "shop",
        file: file!(),
        has_line: 0,
        assert_snapshot: |_, table| *TABLE.lock().unwrap() = table.into(),
    };
    Tests::new(site).check_cell(GENERATED);
    TABLE.lock().unwrap().lines().last().unwrap().into()
}

#[test]
fn a_finding_is_saved_and_a_saved_one_is_replayed_first() {
    let root = TempDir::new().unwrap();
    let file = root
        .path()
        .join("snapshots/findings/shop__lifecycle__sequences__generated.txt");
    let row = row_of_a_run_in(&root);
    assert!(row.contains("violated") && row.ends_with(SHORTEST), "{row}");
    assert_eq!(fs::read_to_string(&file).unwrap().lines().last(), Some(SHORTEST));

    // The search would never end on this sequence, because its `read` is needless.
    let saved = "write bruno 2, read, erase bruno 2, write bruno 2";
    fs::write(&file, saved).unwrap();
    let row = row_of_a_run_in(&root);
    assert!(row.contains("violated") && row.ends_with(saved), "{row}");
    assert_eq!(fs::read_to_string(&file).unwrap(), saved);
}

#[rstest]
#[case::unknown_action("write alice 1, wirte alice 2", "wirte alice 2")]
#[case::unknown_owner("write zoe 1", "write zoe 1")]
#[case::no_number("erase alice one", "erase alice one")]
#[case::too_few_words("write alice", "write alice")]
#[case::too_many_words("restart alice", "restart alice")]
#[case::empty_action("read,, read", "")]
#[case::no_action("", "")]
fn bad_text_is_an_error_that_names_the_action(#[case] sequence: &str, #[case] action: &str) {
    let cell = replay(&forgetful(), sequence);
    assert_eq!(cell.verdict, Verdict::Error, "{cell:#?}");
    assert!(
        cell.evidence
            .contains(&format!("`{action}` is none of write OWNER NUMBER, read")),
        "{}",
        cell.evidence
    );
}
