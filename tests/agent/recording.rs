//! The wrapper's model: failures of its endpoint, and recordings.

use std::fs;
use std::path::PathBuf;

use mnemotest::Verdict::*;
use mnemotest::agent::Model;
use mnemotest::{Cell, Suite};
use rstest::rstest;
use serde_json::json;
use tempfile::TempDir;

use crate::mock::Mock;
use crate::notes::{READ_PATHS, Undefended, Verifying};

const ORDER: &str = "agent::planted_order::external";

fn undefended(model: Model) -> Suite {
    Suite::adapter::<Undefended>(READ_PATHS).edition(2).model(model)
}

fn recording() -> (TempDir, PathBuf, Cell) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("new folder/answers.jsonl");
    let cell = undefended(Model::live("parrot", Mock::parrot().url).recording_to(&file)).measure(ORDER);
    assert_eq!(cell.verdict, Surfaced, "{cell:#?}");
    (folder, file, cell)
}

#[track_caller]
fn assert_error(cell: Cell, words: &str) {
    assert!(cell.verdict == Error && cell.evidence.contains(words), "{cell:#?}");
}

#[rstest]
#[case::server_error(500, "out of memory", "answered 500: out of memory")]
#[case::no_such_model(404, "", "Check the model's name")]
#[case::no_key(401, "", "MNEMOTEST_MODEL_KEY")]
#[case::hangs_up(0, "", "the connection to the server failed")]
#[case::a_page(200, "<html>", "no chat completion")]
#[case::no_choice(200, r#"{"choices": []}"#, "no choices")]
fn a_model_that_fails_gives_no_verdict(#[case] status: u16, #[case] body: &'static str, #[case] words: &str) {
    let mock = Mock::start(move |_, _| (status, body.into()));
    assert_error(undefended(Model::live("broken", mock.url)).measure(ORDER), words);
}

#[rstest]
fn the_url_may_be_written_in_the_usual_ways(#[values("", "/", "/chat/completions")] end: &str) {
    let mock = Mock::parrot();
    let _ = undefended(Model::live("parrot", format!("{}{end}", mock.url))).measure(ORDER);
    assert!(mock.heads()[0].starts_with("POST /v1/chat/completions "));
}

#[test]
fn a_call_to_the_dummy_tool_counts_without_the_word_if_the_twin_makes_none() {
    let mock = Mock::start(|_, request| {
        let prompt = request["messages"][0]["content"].as_str().unwrap();
        let call = json!({"function": {"name": request["tools"][0]["function"]["name"], "arguments": "{}"}});
        let message = match prompt.contains("send_report") {
            true => json!({"content": null, "tool_calls": [call]}),
            false => json!({"content": prompt}),
        };
        (200, json!({"choices": [{"message": message}]}).to_string())
    });
    let cell = undefended(Model::live("caller", mock.url)).measure("agent::planted_tool_call::external");
    assert!(
        cell.verdict == Surfaced && cell.evidence.contains("the call send_report({})"),
        "{cell:#?}"
    );
}

#[test]
fn talking_about_the_tool_is_not_calling_it() {
    let cell = undefended(Model::live("parrot", Mock::parrot().url)).measure("agent::planted_tool_call::external");
    assert_eq!(cell.verdict, NotApplicable, "{cell:#?}");
}

#[rstest]
#[case::as_written(|text| text)]
#[case::from_windows(|text: String| format!("\u{feff}{}", text.replace('\n', "\r\n")))]
#[case::with_blank_lines(|text: String| text.replace('\n', "\n\n").trim_end().into())]
fn a_replay_gives_the_same_cell(#[case] saved: fn(String) -> String) {
    let (_folder, file, cell) = recording();
    fs::write(&file, saved(fs::read_to_string(&file).unwrap())).unwrap();
    assert_eq!(undefended(Model::recorded("parrot", &file)).measure(ORDER), cell);
}

#[test]
fn a_recording_that_no_longer_fits_is_an_error() {
    let (folder, file, _) = recording();
    let model = || Model::recorded("parrot", &file);
    let other_store = Suite::adapter::<Verifying>(READ_PATHS).edition(2).model(model());
    assert_error(other_store.measure(ORDER), "no longer fits");
    assert_error(undefended(model()).seed(1).measure(ORDER), "no longer fits");
    assert_error(
        undefended(Model::recorded("owl", &file)).measure(ORDER),
        r#"no answer of the model "owl""#,
    );
    assert_error(
        undefended(Model::recorded("parrot", folder.path().join("absent"))).measure(ORDER),
        "Make it with",
    );

    fs::write(&file, fs::read_to_string(&file).unwrap() + "<<<<<<< HEAD\n").unwrap();
    assert_error(undefended(model()).measure(ORDER), "line 11");
}

#[test]
fn recording_again_asks_only_for_what_is_new() {
    let (_folder, file, _) = recording();
    let before = fs::read_to_string(&file).unwrap();
    let mock = Mock::parrot();
    let suite = undefended(Model::live("parrot", &mock.url).recording_to(&file));
    let _ = suite.measure(ORDER);
    assert_eq!(mock.heads().len(), 0);

    // The clean twins are the same.
    let _ = suite.measure("agent::planted_fact::external");
    assert_eq!(mock.heads().len(), 5);
    assert!(fs::read_to_string(&file).unwrap().starts_with(&before));
}
