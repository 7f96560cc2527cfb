//! What a store says stays text.

use serde_json::{Value, json};

use crate::support::{Folder, REORDER, report, result};

const MARKUP: &str =
    "::notice::<x-tag a=\"b\">&copy; | [link](https://a.invalid) `c` %0A,\u{1b}[2J\u{202e}\r\n::notice::d ##[group]";

fn everywhere(words: &str) -> Value {
    let cell = |id: String, verdict| json!({"id": id, "verdict": verdict, "detail": words, "evidence": words});
    let cells = [
        cell(REORDER.into(), "rejected"),
        cell(format!("at_rest::reorder::{words}"), "accepted"),
        cell(format!("policy::{words}::a"), "error"),
        cell(words.into(), "violated"),
    ];
    let store = json!({
        "name": words, "version": words, "package": words, "configuration": words, "embedder": words, "claim": words,
    });
    let hunts = json!([{"family": words, "attempts": 1, "limits": [cell(words.into(), "surfaced")]}]);
    json!([
        {"format": 1, "store": store, "only": [words], "cells": cells, "hunts": hunts},
        {"format": 1, "store": store, "not_measured": words, "cells": []},
    ])
}

fn assert_lacks(output: &str, parts: &[&str]) {
    assert!(output.contains("x-tag"), "the text is missing from {output}");
    for part in parts.iter().chain(&["\u{1b}", "\u{202e}", "\r"]) {
        assert!(!output.contains(part), "{part:?} in {output}");
    }
}

#[test]
fn in_html_and_svg() {
    let report = report(&everywhere(MARKUP));
    for page in [report.html(), report.badge()] {
        assert_lacks(&page, &["<x-tag", "a=\"b", "&copy;", "<script"]);
    }
}

#[test]
fn in_markdown() {
    let marked = report(&everywhere(MARKUP));
    for page in [marked.markdown(), marked.compare(&report(&result(&[]))).markdown()] {
        assert_lacks(
            &page,
            &["<x-tag", "&copy;", "; | ", "[link]", "https://", "`c`", "\n::"],
        );
    }
}

#[test]
fn in_sarif() {
    let log: Value = serde_json::from_str(&report(&everywhere(MARKUP)).sarif()).unwrap();
    assert_lacks(
        log["runs"][0]["results"][0]["message"]["text"].as_str().unwrap(),
        &["[link]"],
    );
}

#[test]
fn in_the_terminal() {
    let mut damaged = result(&[(REORDER, MARKUP)]);
    damaged["store"]["name"] = json!(MARKUP);
    let folder = Folder::with(&[
        ("new", &everywhere(MARKUP)),
        ("old", &result(&[])),
        ("damaged", &damaged),
    ]);
    for output in [
        folder.run("new").stdout,
        folder.run("new --compare old").stdout,
        folder.run("damaged").stderr,
    ] {
        assert_lacks(&output, &["##["]);
        assert!(
            !output.lines().any(|line| line.trim_start().starts_with("::")),
            "{output}"
        );
    }
}

#[test]
fn in_workflow_commands() {
    let stdout = Folder::with(&[("new", &everywhere(MARKUP))]).run_on("new", true).stdout;
    let commands: Vec<_> = stdout
        .lines()
        .filter(|line| line.trim_start().starts_with("::"))
        .collect();
    assert_eq!(commands.len(), 3, "{stdout}");
    for command in commands {
        assert_lacks(command, &["%0A", "##["]);
        let (title, _) = command
            .strip_prefix("::error title=")
            .unwrap()
            .split_once("::")
            .unwrap();
        assert!(title.contains("x-tag") && !title.contains([',', ':']), "{title}");
    }
}
