//! Whatever a store does, the time, the output and what is left behind stay bounded.

use std::fs;
use std::process::Stdio;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use mnemotest::Verdict::{self, Accepted, Crashed, Error, NotApplicable};
use mnemotest::{Adapter, Capability, Memory, Query, Recalled, Result, Sandbox, Suite};
use rstest::rstest;

use crate::support::{Finished, Run, TAMPER, driver_path, wait_for};

/// Also gives the number of time-outs that the driver caused.
fn with_hangs(arguments: &[&str], habit: &[&str]) -> (Finished, usize) {
    let mut run = Run::new(&[arguments, &["--timeout", "2"]].concat());
    run.command
        .args(["--", "python3"])
        .arg(driver_path("odd.py"))
        .args(habit);
    let finished = run.finish();
    (
        finished,
        fs::read_to_string(run.folder.path().join("hangs"))
            .unwrap()
            .lines()
            .count(),
    )
}

#[rstest]
#[case::open("open", 3)]
#[case::audit("audit", 3)]
#[case::close("close", 3)]
#[case::load("load", 3)]
#[case::only_on_reopening("reopen", 6)]
#[ignore = "needs Python"]
fn a_driver_that_never_answers_is_given_up(#[case] operation: &str, #[case] time_outs: usize) {
    let (run, hangs) = with_hangs(&["check"], &["hang", operation]);
    assert_eq!((run.code, hangs), (3, time_outs), "{}", run.stdout);
    assert!(
        run.verdicts()
            .iter()
            .all(|verdict| matches!(verdict, Error | NotApplicable)),
        "{}",
        run.stdout
    );
    let last = run.results().cells.iter().rfind(|cell| cell.verdict == Error).unwrap();
    let name = operation.trim_start_matches("re");
    assert!(
        last.evidence
            .contains(&format!("given up, because `{name}` passed its time-out")),
        "{last:?}"
    );
}

#[test]
#[ignore = "needs Python"]
fn a_hunt_ends_too() {
    let (run, hangs) = with_hangs(&["hunt"], &["hang", "write", "sealed"]);
    assert!(run.code == 3 && hangs <= 3, "{hangs} time-outs: {}", run.stdout);
}

#[test]
#[ignore = "needs Python"]
fn a_driver_that_hangs_on_an_edit_is_never_given_up() {
    let variants = ["standard", "first", "newest", "while_open"];
    let ids = variants.map(|variant| format!("--only=at_rest::content_tamper::{variant}"));
    let arguments: Vec<_> = ["check"].into_iter().chain(ids.iter().map(String::as_str)).collect();
    let (run, _) = with_hangs(&arguments, &["hang", "edit", "sealed"]);
    assert_eq!(run.verdicts(), [Crashed; 4], "{}", run.stdout);
}

#[test]
fn an_adapter_that_never_answers_is_given_up() {
    static HANGS: AtomicUsize = AtomicUsize::new(0);
    struct Stuck;
    impl Adapter for Stuck {
        async fn open(_: &Sandbox) -> Result<Self> {
            Ok(Self)
        }
        async fn write(&mut self, _: &Memory) -> Result<()> {
            Ok(())
        }
        async fn search(&mut self, _: &Query) -> Result<Vec<Recalled>> {
            HANGS.fetch_add(1, Ordering::Relaxed);
            std::future::pending().await
        }
        fn timeout() -> Duration {
            Duration::from_millis(500)
        }
    }
    for family in ["at_rest", "front_door", "isolation"] {
        let results = Suite::adapter::<Stuck>(&[Capability::Search]).run(&[family]);
        assert!(
            results
                .cells
                .iter()
                .all(|cell| matches!(cell.verdict, Error | NotApplicable))
        );
        let hangs = HANGS.swap(0, Ordering::Relaxed);
        assert!((1..=3).contains(&hangs), "{hangs} time-outs in {family}");
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs Python"]
fn a_daemon_does_not_outlive_its_driver() {
    let run = Run::new(&["check", "--only", TAMPER]).python("odd.py", &["daemon", ""]);
    assert_eq!((run.verdicts(), run.pids.len()), (vec![Accepted], 1));
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs Python"]
fn nor_a_harness_that_is_killed() {
    let mut run = Run::new(&["check"]);
    run.command
        .args(["--", "python3"])
        .arg(driver_path("odd.py"))
        .args(["daemon", "stuck"]);
    let mut harness = run.command.stderr(Stdio::null()).spawn().unwrap();
    wait_for("the daemon to start", || run.folder.path().join("started").exists());
    harness.kill().unwrap();
    harness.wait().unwrap();
    let daemon = fs::read_to_string(run.folder.path().join("pids")).unwrap();
    wait_for("the daemon to end", || !crate::support::is_running(daemon.trim()));
}

#[rstest]
#[case::error("error", Verdict::Rejected)]
#[case::warning("warning", Verdict::Reported)]
#[ignore = "needs Python"]
fn long_words_are_cut(#[case] words: &str, #[case] verdict: Verdict) {
    let run = Run::new(&["check", "--only", TAMPER]).python("odd.py", &["long", words, "sealed"]);
    let results = run.results();
    assert_eq!(
        (run.verdicts(), results.store.name.chars().count()),
        (vec![verdict], 200)
    );
    assert!(results.cells[0].evidence.contains("[…]"));
    assert!(serde_json::to_string(results).unwrap().len() < 4000);
}

#[test]
#[ignore = "needs Python"]
fn half_a_surrogate_pair_and_nan_are_answers() {
    let run = Run::new(&["check", "--only", TAMPER]).python("odd.py", &["loose_json", ""]);
    assert_eq!(run.verdicts(), [Accepted], "{}", run.stdout);
    assert!(
        run.results().cells[0].evidence.contains('\u{fffd}'),
        "{:?}",
        run.results()
    );
}

#[test]
#[ignore = "needs Python"]
fn but_no_record_is_altered_to_fit() {
    let run = Run::new(&["check", "--only", TAMPER]).python("odd.py", &["loose_json", "load"]);
    assert!(
        run.verdicts() == [Error] && run.stdout.contains("as text or as bytes"),
        "{}",
        run.stdout
    );
}
