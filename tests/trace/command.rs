//! `mnemotest trace`, run as a process.

use std::fs::File;
use std::process::{Command, Stdio};

use rstest::rstest;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/trace");

/// The exit status, and both outputs.
fn trace(arguments: &str, input: impl Into<Stdio>) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mnemotest"));
    let output = command
        .current_dir(FOLDER)
        .arg("trace")
        .args(arguments.split(' '))
        .stdin(input)
        .output()
        .unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

#[test]
fn each_sample_gets_its_expected_status_from_a_file_and_from_standard_input() {
    let rows: Vec<_> = include_str!("samples/expected.tsv").lines().skip(1).collect();
    assert_eq!(rows.len(), 12);
    for row in rows {
        let [file, status, why] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let piped = File::open(format!("{FOLDER}/samples/{file}")).unwrap();
        for (code, output) in [trace(&format!("samples/{file}"), Stdio::null()), trace("-", piped)] {
            assert_eq!(code.to_string(), status, "{file}: {output}");
            assert_eq!(output.contains(": clean ("), status == "0", "{file}: {output}");
            for (at, _) in why.match_indices("line ") {
                assert!(output.contains(&format!("{}:", &why[at..at + 6])), "{why}: {output}");
            }
        }
    }
}

#[rstest]
#[case::names_line_and_record(
    "samples/expired.jsonl",
    1,
    "samples/expired.jsonl: line 2: violation: record r1 is selected, but has expired"
)]
#[case::files_stand_alone("samples/clean.jsonl samples/no-write-decision.jsonl", 1, "no write decision")]
#[case::files_joined("--join samples/clean.jsonl samples/no-write-decision.jsonl", 0, "retrievals: 2")]
#[case::one_empty_file("samples/clean.jsonl samples/empty.jsonl", 2, "no retrieval to audit")]
#[case::a_violation_outranks_a_missing_file("absent.jsonl samples/expired.jsonl", 1, "absent.jsonl cannot be read")]
#[case::a_missing_part("--join samples/clean.jsonl absent.jsonl", 2, "inconclusive")]
#[case::a_folder("samples", 2, "samples cannot be read")]
#[case::policies("--policies policies.json every-event.jsonl", 1, "where the longest is 1800 s")]
#[case::unusable_policies("--policies samples/clean.jsonl every-event.jsonl", 2, "unknown field `event`")]
#[case::from_a_source(
    "--from-source sync-40 every-event.jsonl",
    0,
    "  summary 3 (tenant acme, purged, depth 1)"
)]
#[case::from_a_record(
    "--from-record 2 every-event.jsonl",
    0,
    "  record 2 (tenant acme, quarantined, depth 0)"
)]
#[case::from_nothing("--from-record 9 every-event.jsonl", 2, "no trace names the record 9")]
fn arguments_give_this_status_and_output(#[case] arguments: &str, #[case] status: i32, #[case] expected: &str) {
    let (code, output) = trace(arguments, Stdio::null());
    assert_eq!(code, status, "{output}");
    assert!(output.contains(expected), "{output}");
}
