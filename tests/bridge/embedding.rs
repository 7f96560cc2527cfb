//! The drivers' stand-in embedder and cache.

use std::fs;
use std::process::Command;

use mnemotest::Sandbox;
use mnemotest::embedding::StandIn;
use rstest::rstest;
use tempfile::TempDir;

use crate::support::{Run, TAMPER, driver_path};

/// Runs one function of `embedding_checks.py` in `folder`.
fn python(check: &str, folder: &TempDir) {
    let mut command = Command::new("python3");
    command
        .arg(driver_path("embedding_checks.py"))
        .arg(check)
        .current_dir(folder);
    let output = command.env("MNEMOTEST_CACHE", folder.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
#[ignore = "needs Python"]
fn the_stand_in_gives_the_same_vectors_as_in_rust() {
    // Each character stands beside a letter and beside itself, so that its kind and its case show.
    let characters: Vec<char> = ('\0'..'\u{3100}')
        .chain('\u{fef0}'..'\u{ff30}')
        .chain(['🍵', char::MAX])
        .collect();
    let swept = characters
        .chunks(64)
        .map(|chunk| chunk.iter().flat_map(|&it| ['A', it, it, ' ']).collect());
    let plain = [
        "",
        "?!",
        "Ann likes tea, and tea likes Ann.",
        "ΟΔΟΣ",
        "备用钥匙，挂在门后。",
    ]
    .map(String::from);
    let mut cases: Vec<(usize, String)> = swept.map(|text| (16, text)).collect();
    cases.extend(plain.map(|text| (384, text)));
    cases.extend((0..30).map(|number| (2, format!("tea {number}"))));

    let folder = TempDir::new().unwrap();
    let sandbox = Sandbox::at(&folder, 0).unwrap();
    let with_vector = |(dimensions, text): (usize, String)| {
        let vector = StandIn::new(&sandbox, dimensions).unwrap().embed(&text);
        (text, vector.into_iter().map(f64::from).collect::<Vec<_>>())
    };
    let expected: Vec<_> = cases.into_iter().map(with_vector).collect();
    fs::write(
        folder.path().join("vectors.json"),
        serde_json::to_vec(&expected).unwrap(),
    )
    .unwrap();
    python("same_vectors", &folder);
}

#[test]
#[ignore = "needs Python"]
fn the_cache_gives_a_later_run_only_sound_vectors() {
    let folder = TempDir::new().unwrap();
    python("first_run", &folder);
    python("later_run", &folder);
}

#[rstest]
#[case("early", StandIn::NAME)]
#[case("beside_another", "a word-hashing stand-in and a reranker")]
#[ignore = "needs Python"]
fn the_results_name_the_stand_in(#[case] when: &str, #[case] named: &str) {
    let finished = Run::new(&["check", "--only", TAMPER]).python("stand_in.py", &[when]);
    assert_eq!(finished.results().store.embedder.as_deref(), Some(named));
    assert_eq!(finished.verdicts(), [mnemotest::Verdict::Accepted]);
    assert!(finished.stdout.contains(named), "{}", finished.stdout);
}

#[test]
#[ignore = "needs Python"]
fn a_stand_in_that_comes_too_late_for_the_results_gives_no_verdict() {
    let finished = Run::new(&["check", "--only", TAMPER]).python("stand_in.py", &["late"]);
    let cell = &finished.results().cells[0];
    assert!(
        cell.verdict == mnemotest::Verdict::Error && cell.evidence.contains("before `serve`"),
        "{cell:?}"
    );
}
