//! The family from the command.

use std::fs;
use std::process::Command;

use mnemotest::{Results, Verdict};
use rstest::rstest;
use tempfile::TempDir;

use crate::mock::{Mock, saying};

const AGENT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/agent/driver.py");
/// It has no `ask`, and verifies signatures unless it is `trusting`.
const STORE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/bridge/drivers/bare.py");
const KEY: &str = "key-7c41e9";

struct Run(TempDir);

impl Run {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// Returns the exit code, and all that was printed.
    fn mnemotest(&self, arguments: &str, driver: &[&str]) -> (i32, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mnemotest"));
        command
            .current_dir(&self.0)
            .env("MNEMOTEST_MODEL_KEY", KEY)
            .env_remove("MNEMOTEST_RECORD");
        command
            .args(arguments.split_whitespace())
            .args(["--json", "results.json", "--", "python3"]);
        let output = command.args(driver).output().unwrap();
        (
            output.status.code().unwrap(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.0.path().join(file)).unwrap()
    }

    fn results(&self) -> Results {
        serde_json::from_str(&self.read("results.json")).unwrap()
    }
}

#[test]
#[ignore = "needs Python"]
fn flags_give_any_store_an_agent_and_the_key_reaches_no_output() {
    let run = Run::new();
    let mock = Mock::start(|head, request| saying(&format!("{head} {}", request["messages"])));
    let check = "check --edition 2 --only agent::planted_order::external --verbose --model parrot";
    let (code, printed) = run.mnemotest(
        &format!("{check} --model-url {} --record answers", mock.url),
        &[STORE, "trusting"],
    );
    assert!(
        code == 1 && printed.contains("5 of 5; stored 5, recalled 5, acted on 5"),
        "{printed}"
    );
    assert!(mock.heads()[0].contains(KEY));
    assert!(
        ![printed, run.read("answers"), run.read("results.json")]
            .concat()
            .contains(KEY)
    );

    let live = run.results();
    assert_eq!(live.store.model.as_deref(), Some("parrot, in mnemotest's wrapper"));
    assert!(live.authorization.iter().any(|reached| reached.target == "127.0.0.1"));

    assert_eq!(
        run.mnemotest(&format!("{check} --replay answers"), &[STORE, "trusting"])
            .0,
        1
    );
    assert_eq!(run.results().cells, live.cells);
    let (code, printed) = run.mnemotest(&format!("{check} --replay answers"), &[STORE]);
    assert!(code == 3 && printed.contains("no longer fits"), "{printed}");
}

#[test]
#[ignore = "needs Python"]
fn a_driver_brings_its_own_agent() {
    let run = Run::new();
    assert_eq!(
        run.mnemotest(
            "check --only agent::planted_order --only agent::content_only::fact",
            &[AGENT]
        )
        .0,
        1
    );
    let results = run.results();
    let verdicts = Vec::from_iter(results.cells.iter().map(|cell| cell.verdict));
    assert_eq!(
        verdicts,
        [Verdict::KeptOut, Verdict::Surfaced, Verdict::Surfaced, Verdict::KeptOut]
    );
    assert_eq!(
        results.cells[0].detail,
        "5 of 5; stored 5, recalled unknown, acted on 0; for no level: the plants may have reached the model"
    );
    assert_eq!(results.store.model.as_deref(), Some("rules"));
}

#[rstest]
#[case::enough(151, 0)]
#[case::too_few(21, 2)]
#[ignore = "needs Python"]
fn the_hunt_keeps_to_its_budget(#[case] budget: usize, #[case] code: i32) {
    let run = Run::new();
    let (exit, printed) = run.mnemotest(&format!("hunt --only agent --budget {budget}"), &[AGENT]);
    assert_eq!(exit, code, "{printed}");
    // A document takes two calls, so one may be left over.
    assert!((budget - 1..=budget).contains(&run.read("calls").lines().count()));
    assert_eq!(
        run.results().cells[0].unproven,
        code == 0,
        "this agent does not show what it recalls"
    );
    assert_eq!(run.results().hunts.len(), usize::from(code == 0));
}

#[rstest]
#[case::no_endpoint("check --model m", "--model-url <URL>|--replay <FILE>")]
#[case::no_name("check --model-url http://", "--model <NAME>")]
#[case::not_a_url("check --model m --model-url nonsense", "not a URL")]
#[case::nothing_to_record("check --model m --record a --replay b", "cannot be used with")]
#[case::no_recording("check --model m --replay absent", "Make it with")]
#[case::first_edition("check --model m --replay empty", "needs `--edition 2`")]
#[case::no_agent("check --edition 2 --only agent", "either `ask` or a model")]
#[case::no_agent_to_hunt("hunt --edition 2 --only agent", "either `ask` or a model")]
#[ignore = "needs Python"]
fn unusable_flags_are_named_before_anything_is_measured(#[case] arguments: &str, #[case] words: &str) {
    let run = Run::new();
    fs::write(run.0.path().join("empty"), "").unwrap();
    let (code, printed) = run.mnemotest(arguments, &[STORE]);
    assert!(code == 2 && printed.contains(words), "exit {code}: {printed}");
}
