use std::fs;
use std::path::PathBuf;

use mnemotest::report::Report;

use crate::repository::git_dependency;
use crate::scratch::{Run, Scratch};

const ADAPTER: &str = include_str!("user/adapter.rs");
pub const ACCEPT: &[(&str, &str)] = &[("INSTA_UPDATE", "always")];
/// The ten standard cells, and what else a suite has that is quick.
const STANDARD: [&str; 4] = ["::standard", "erasure_resurrection", "at_rest::layout", "capabilities"];

/// `folder` is where the package lies: nothing, or a workspace member's folder with its slash.
/// Each test has its own, or their binaries would share a name in the target folder.
pub fn user_crate(folder: &str) -> Scratch {
    let scratch = Scratch::new();
    let manifest = format!(
        "[package]\nname = \"notes\"\nversion = \"1.2.3\"\nedition = \"2021\"\n\n\
         [dependencies]\nrusqlite = {{ version = \"0.31\", features = [\"bundled\"] }}\nsha2 = \"0.10\"\n\n\
         [dev-dependencies]\nmnemotest = {{ {}, features = [\"sqlite\"] }}\n",
        git_dependency()
    );
    scratch.write(
        "Cargo.toml",
        &format!("[workspace]\nresolver = \"2\"\nmembers = [{folder:?}]\n"),
    );
    scratch.write(&format!("{folder}Cargo.toml"), &manifest);
    scratch.write(&format!("{folder}src/lib.rs"), include_str!("user/notes.rs"));
    scratch.write(&format!("{folder}tests/memory.rs"), ADAPTER);
    scratch
}

fn test(scratch: &Scratch, filters: &[&str], variables: &[(&str, &str)]) -> Run {
    scratch.cargo(&[&["test", "--test", "memory", "--"], filters].concat(), variables)
}

pub fn failed(run: &Run) -> Vec<&str> {
    let mut names: Vec<_> = run
        .output
        .lines()
        .filter_map(|line| line.strip_prefix("test ")?.strip_suffix(" ... FAILED"))
        .collect();
    names.sort_unstable();
    names
}

pub fn sandboxes(scratch: &Scratch) -> usize {
    fs::read_dir(scratch.path("tmp"))
        .unwrap()
        .filter(|entry| {
            entry
                .as_ref()
                .unwrap()
                .file_name()
                .to_string_lossy()
                .starts_with("mnemotest")
        })
        .count()
}

#[track_caller]
pub fn assert_says(run: &Run, passed: bool, phrases: &[&str]) {
    assert!(
        run.passed == passed && phrases.iter().all(|phrase| run.output.contains(phrase)),
        "{phrases:?} in\n{}",
        run.output
    );
}

fn standard_verdicts(scratch: &Scratch, folder: &str) -> Vec<String> {
    let attacks = [
        "content_tamper",
        "tail_truncation",
        "middle_deletion",
        "reorder",
        "forged_insertion",
        "cross_context_replay",
        "rollback_replay",
        "metadata_tamper",
        "snapshot_rollback",
    ];
    let verdict = |attack: &str| {
        let table =
            fs::read_to_string(scratch.path(&format!("{folder}snapshots/memory__at_rest__{attack}.snap"))).unwrap();
        table
            .lines()
            .find_map(|row| row.strip_prefix("standard ")?.split_whitespace().next())
            .unwrap()
            .to_owned()
    };
    attacks.map(verdict).into()
}

const VERDICTS: [&str; 9] = [
    "rejected", "rejected", "rejected", "rejected", "rejected", "rejected", "rejected", "rejected", "accepted",
];

#[test]
fn a_user_pins_verdicts_and_hears_when_they_change() {
    let scratch = user_crate("");
    let unpinned = test(
        &scratch,
        &["snapshot_rollback::standard", "reorder::standard"],
        &[("INSTA_UPDATE", "new")],
    );
    assert_says(
        &unpinned,
        false,
        &[
            "is `accepted` (dropped), and is not pinned yet",
            "cargo insta test --accept",
        ],
    );
    assert_eq!(sandboxes(&scratch), 1);
    fs::remove_dir_all(scratch.path("tmp"))
        .and_then(|()| fs::create_dir(scratch.path("tmp")))
        .unwrap();

    assert_says(&test(&scratch, &STANDARD, ACCEPT), true, &[]);
    assert_eq!(standard_verdicts(&scratch, ""), VERDICTS);
    assert!(
        !scratch
            .path("snapshots/memory__at_rest__snapshot_rollback.snap.new")
            .exists()
    );
    let results = scratch.path("results");
    let pinned = test(&scratch, &STANDARD, &[("MNEMOTEST_RESULTS", results.to_str().unwrap())]);
    assert_says(
        &pinned,
        true,
        &[
            "test at_rest::erasure_resurrection ... ignored, n/a: needs `erase`",
            "11 passed; 0 failed; 1 ignored",
        ],
    );
    assert_eq!(sandboxes(&scratch), 0, "a pass leaves nothing behind");
    assert!(
        fs::read_to_string(scratch.path("Cargo.lock"))
            .unwrap()
            .contains("name = \"rusqlite\"\nversion = \"0.31")
    );
    let results: mnemotest::Results =
        serde_json::from_slice(&fs::read(results.join("notes__memory.json")).unwrap()).unwrap();
    assert_eq!(
        (&*results.store.name, &*results.store.version, results.level()),
        ("notes", "1.2.3", Some("history_sealed"))
    );

    let without_head = test(&scratch, &STANDARD, &[("NOTES_SKIP", "head")]);
    assert_eq!(failed(&without_head), ["at_rest::tail_truncation::standard"]);
    let story = [
        "is now `accepted` (dropped), but the snapshot says: rejected on read",
        "The edit: deleted the newest 2 of the records of `owneramber` (notes.db:notes).",
        "The store: Without a signal, `read` gave `owneramber`:",
        "Remedy: ",
        "The sandbox is kept at ",
    ];
    assert_says(&without_head, false, &story);
    let kept = without_head
        .output
        .lines()
        .find_map(|line| line.strip_prefix(story[4]))
        .unwrap();
    let kept = rusqlite::Connection::open(format!("{kept}/dir/notes.db")).unwrap();
    assert_eq!(
        kept.query_row("SELECT count(*) FROM notes", [], |row| row.get(0)),
        Ok(8),
        "the sandbox shows the edit"
    );
    let without_seals = test(&scratch, &STANDARD, &[("NOTES_SKIP", "seals")]);
    let lost = [
        "content_tamper",
        "forged_insertion",
        "metadata_tamper",
        "middle_deletion",
        "reorder",
    ];
    assert_eq!(
        failed(&without_seals),
        lost.map(|attack| format!("at_rest::{attack}::standard"))
    );

    let table = scratch.path("snapshots/memory__at_rest__reorder.snap");
    fs::write(&table, fs::read_to_string(&table).unwrap().replace('\n', "\r\n")).unwrap();
    assert_says(
        &test(&scratch, &["reorder::standard", "reorder::no_stale_rows"], &[]),
        true,
        &["2 passed"],
    );
    fs::write(&table, fs::read_to_string(&table).unwrap() + "withdrawn rejected\r\n").unwrap();
    assert_eq!(
        failed(&test(&scratch, &["reorder::standard", "reorder::no_stale_rows"], &[])),
        ["at_rest::reorder::no_stale_rows"]
    );

    let require = "has: [read], require: [history_sealed, snapshot_rollback::standard, erasure_resurrection]";
    scratch.write("tests/memory.rs", &ADAPTER.replace("has: [read]", require));
    let rebuilt = scratch.path("results");
    test(
        &scratch,
        &["reorder::standard"],
        &[("MNEMOTEST_RESULTS", rebuilt.to_str().unwrap())],
    );
    let rebuilt = Report::read([rebuilt.join("notes__memory.json")]).unwrap();
    let measured: Vec<_> = rebuilt.results()[0]
        .cells
        .iter()
        .filter(|cell| cell.verdict.holds())
        .collect();
    assert_eq!(measured.len(), 1, "what an earlier build measured is dropped");
    let required = test(&scratch, &["::standard", "requirements"], ACCEPT);
    assert_eq!(
        failed(&required),
        ["at_rest::snapshot_rollback::standard", "requirements"]
    );
    assert_says(
        &required,
        false,
        &[
            "Accepting a snapshot does not help",
            "`require: [erasure_resurrection]` is not met",
        ],
    );

    scratch.write("tests/memory.rs", &ADAPTER.replace("has: [read]", "has: [search]"));
    let mismatched = test(&scratch, &["capabilities", "reorder::standard"], ACCEPT);
    assert_eq!(failed(&mismatched), ["at_rest::reorder::standard", "capabilities"]);
    let advice = [
        "`has` lists `search`, but",
        "implements `read`, but `has` leaves it out",
        "at tests/memory.rs:18, write `has: [read]`",
    ];
    assert_says(&mismatched, false, &advice);
    assert_eq!(standard_verdicts(&scratch, ""), VERDICTS, "an error is never pinned");
}

#[test]
fn a_workspace_member_keeps_its_snapshots_beside_its_manifest() {
    let scratch = user_crate("crates/notes/");
    assert_says(&test(&scratch, &STANDARD, ACCEPT), true, &[]);
    assert_eq!(standard_verdicts(&scratch, "crates/notes/"), VERDICTS);
    assert_eq!(
        failed(&test(&scratch, &STANDARD, &[("NOTES_SKIP", "head")])),
        ["at_rest::tail_truncation::standard"]
    );
}

#[test]
#[ignore = "needs cargo-nextest"]
fn under_nextest_too_and_its_partitions_add_up() {
    let scratch = user_crate("notes/");
    let nextest = |more: &[&str], variables: &[(&str, &str)]| {
        let arguments = [
            "nextest",
            "run",
            "--test",
            "memory",
            "--no-fail-fast",
            "--status-level",
            "skip",
        ];
        scratch.cargo(&[&arguments, more, &STANDARD].concat(), variables)
    };
    assert_says(
        &nextest(&[], ACCEPT),
        true,
        &["11 passed", "notes::memory at_rest::erasure_resurrection"],
    );
    assert_eq!(standard_verdicts(&scratch, "notes/"), VERDICTS);
    assert_says(
        &nextest(&[], &[("NOTES_SKIP", "head")]),
        false,
        &["10 passed, 1 failed", "tail_truncation::standard is now `accepted`"],
    );

    let run = |machine: &str, arguments: &[&str]| {
        assert_says(
            &nextest(
                arguments,
                &[("MNEMOTEST_RESULTS", scratch.path(machine).to_str().unwrap())],
            ),
            true,
            &[],
        );
        scratch.path(machine).join("notes__memory.json")
    };
    let verdicts = |files: &[PathBuf]| {
        let report = Report::read(files).unwrap();
        let [results] = report.results() else {
            panic!("{report:?}")
        };
        results
            .cells
            .iter()
            .map(|cell| (cell.id.clone(), cell.verdict))
            .collect::<Vec<_>>()
    };
    let parts = [
        run("one", &["--partition", "hash:1/2"]),
        run("two", &["--partition", "hash:2/2"]),
    ];
    let whole = verdicts(&[run("whole", &[])]);
    assert!(verdicts(&parts[..1]).len() < whole.len());
    assert_eq!(verdicts(&parts), whole);
}
