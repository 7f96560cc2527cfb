//! `check --config` and `--profile`. The driver has no seals, and keeps its users apart.

use std::fs;

use mnemotest::Verdict;
use mnemotest_catalogue::QUICK;
use rstest::rstest;

use crate::support::{Finished, Run, TAMPER};

const ONLY: &str = "only = ['content_tamper::standard', 'cross_session_bleed::newcomer']\n";
const KNOWN: &str = "[known]\ncontent_tamper = 'seals come later'\n";

fn check(settings: impl AsRef<[u8]>, flags: &[&str]) -> Finished {
    let run = Run::new(&[&["check", "--edition", "2", "--config", "mnemotest.toml"], flags].concat());
    fs::write(run.folder.path().join("mnemotest.toml"), settings).unwrap();
    run.python("bare.py", &[])
}

#[rstest]
#[case::a_finding("", 1, "1 missing defence")]
#[case::a_known_finding(KNOWN, 0, "at_rest::content_tamper::standard is accepted: seals come later")]
#[case::required_and_met("require = ['cross_session_bleed::newcomer']", 0, "1 missing defence")]
#[case::required_and_missed(
    "require = ['content_tamper::standard']",
    1,
    "`require: [content_tamper::standard]` is not met"
)]
#[case::required_and_known(&format!("require = ['content_tamper::standard']\n{KNOWN}"), 0, "1 known finding")]
#[case::required_and_left_out("require = ['id_collision']", 1, "`require: [id_collision]` is not met")]
#[case::required_and_skipped(
    "require = ['cross_session_bleed::newcomer']\nskip = {cross_session_bleed = 'slow'}",
    1,
    "`require: [cross_session_bleed::newcomer]` is not met"
)]
#[case::no_longer_needed(
    &format!("{KNOWN}'cross_session_bleed::newcomer' = 'it leaked once'"),
    1,
    "`known` lists `isolation::cross_session_bleed::newcomer`, which has no finding now"
)]
#[case::known_is_no_excuse_for_a_cell_that_was_left_out(
    &format!("require = ['content_tamper']\n{KNOWN}"),
    1,
    "`require: [content_tamper]` is not met"
)]
#[case::no_longer_needed_beside_a_cell_that_was_left_out(
    &format!("{KNOWN}cross_session_bleed = 'it leaked once'"),
    1,
    "`known` lists `isolation::cross_session_bleed`, which has no finding now"
)]
#[case::known_outside_the_profile(
    &format!("profile = 'quick'\n{KNOWN}'reorder::standard' = 'the nightly job sees it'"),
    0,
    "1 known finding"
)]
#[case::skipped(
    "skip = {content_tamper = 'not ours'}",
    0,
    "content_tamper::standard, skipped: not ours"
)]
#[case::named("name = 'ledger'\nconfiguration = 'no seals'", 1, "mnemotest on ledger: ")]
fn the_file_decides_the_exit_code(#[case] settings: &str, #[case] code: i32, #[case] words: &str) {
    let run = check(format!("{ONLY}{settings}"), &[]);
    assert!(
        run.code == code && run.stdout.contains(words),
        "{}: {}{}",
        run.code,
        run.stdout,
        run.stderr
    );
}

#[test]
fn a_known_attack_meets_a_requirement_beside_cells_with_nothing_to_attack() {
    let run = check(
        format!("only = ['content_tamper']\nrequire = ['content_tamper']\n{KNOWN}"),
        &[],
    );
    assert!(run.results().cells.iter().any(|cell| cell.nothing_to_attack));
    assert_eq!(run.code, 0, "{}{}", run.stdout, run.stderr);
}

#[rstest]
#[case::plain(format!("{ONLY}{KNOWN}"))]
#[case::from_notepad(format!("\u{feff}{ONLY}{KNOWN}").replace('\n', "\r\n"))]
fn a_known_finding_keeps_its_verdict(#[case] settings: String) {
    let run = check(settings, &[]);
    let cell = run.results().cell(TAMPER).unwrap();
    assert_eq!(
        (cell.verdict, cell.known.as_deref()),
        (Verdict::Accepted, Some("seals come later"))
    );
}

#[rstest]
#[case::unknown_key(b"requires = []", "unknown field `requires`")]
#[case::unknown_attack(b"require = ['reoder']", "`reoder` is no attack, family or level")]
#[case::unknown_cell(b"only = ['reorder::standart']", "`standart` is no cell")]
#[case::no_reason(b"known = {reorder = ' '}", "`reorder` needs a reason")]
#[case::a_whole_family(b"known = {at_rest = 'all of it'}", "`at_rest` is no attack")]
#[case::unknown_profile(b"profile = 'fast'", "expected `full` or `quick`")]
#[case::utf_16(b"\xff\xfeo\0", "it is not UTF-8")]
#[case::huge(&vec![b'#'; 2 << 20], "larger than 1 MiB")]
fn a_file_that_cannot_be_used_names_the_cause(#[case] settings: &[u8], #[case] cause: &str) {
    check(settings, &[]).stopped(2, cause);
}

#[rstest]
#[case::by_file("profile = 'quick'", &[])]
#[case::by_flag("profile = 'full'", &["--profile", "quick"])]
fn the_quick_profile_measures_its_cells_and_says_so(#[case] settings: &str, #[case] flags: &[&str]) {
    let run = check(settings, &[flags, &["--only", "at_rest"]].concat());
    let mut measured: Vec<&str> = run.results().cells.iter().map(|cell| cell.id.as_str()).collect();
    let mut quick: Vec<&str> = QUICK.iter().copied().filter(|id| id.starts_with("at_rest::")).collect();
    measured.sort_unstable();
    quick.sort_unstable();
    assert_eq!(measured, quick);
    assert!(
        run.stdout.contains("quick profile") && run.stdout.contains("- Not run: "),
        "{}",
        run.stdout
    );
}
