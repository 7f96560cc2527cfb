//! Runs a test with fewer drawn chains. proptest reads its variables once, so that takes a process of its own.

use std::process::Command;

/// Runs `body` where proptest draws `cases` chains. `test` is the whole name of the calling test.
pub fn with_cases(cases: &str, test: &str, body: impl FnOnce()) {
    if std::env::var("PROPTEST_CASES").is_ok_and(|set| set == cases) {
        return body();
    }
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["--exact", test]).env("PROPTEST_CASES", cases);
    let output = String::from_utf8(child.output().unwrap().stdout).unwrap();
    assert!(output.contains("1 passed"), "{output}");
}
