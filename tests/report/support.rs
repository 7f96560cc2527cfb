use std::fs;
use std::path::Path;
use std::process::Command;

use mnemotest::report::Report;
use serde_json::{Value, json};

pub const REORDER: &str = "at_rest::reorder::standard";

/// A result with only the fields that every result has.
pub fn result(cells: &[(&str, &str)]) -> Value {
    let cells: Vec<_> = cells
        .iter()
        .map(|(id, verdict)| json!({"id": id, "verdict": verdict}))
        .collect();
    json!({"format": 1, "store": {"name": "notes", "version": "1.0"}, "cells": cells})
}

pub fn report(json: &Value) -> Report {
    json.to_string().parse().unwrap()
}

pub struct Folder(tempfile::TempDir);

pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn with(files: &[(&str, &Value)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        files
            .iter()
            .for_each(|(name, json)| fs::write(folder.path().join(name), json.to_string()).unwrap());
        Self(folder)
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    pub fn run(&self, arguments: &str) -> Run {
        self.run_on(arguments, false)
    }

    /// The step summary goes to `summary.md`.
    pub fn run_on(&self, arguments: &str, github: bool) -> Run {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mnemotest"));
        command
            .arg("report")
            .args(arguments.split(' '))
            .current_dir(self.0.path())
            .env("NO_COLOR", "1");
        command
            .env("GITHUB_ACTIONS", github.to_string())
            .env("GITHUB_STEP_SUMMARY", "summary.md");
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run {
            code: output.status.code().unwrap(),
            stdout,
            stderr,
        }
    }
}
