//! Runs a driver's tests one at a time, for the pytest plugin. Both ship in one wheel, so these lines may change.
//!
//! The first line of standard input is a [`Setup`], and is answered with the list of tests. Each further line
//! is the name of a test, and is answered once that test has ended. Each answer is one line of JSON.

use std::io::{self, Write};
use std::process::ExitCode;

use mnemotest::__command::{Folder, ListedTests, is_interrupted, terminal};
use mnemotest::Suite;
use serde_json::{Value, json};

use crate::session::{self, Exit};
use crate::settings::Settings;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    options: session::Options,
}

#[derive(serde::Deserialize)]
struct Setup {
    settings: Settings,
    folder: Folder,
}

pub fn run(arguments: &Arguments) -> ExitCode {
    session::measured(&arguments.options, serve).map_or_else(Exit::tell, |()| ExitCode::SUCCESS)
}

fn serve(suite: Suite) -> Result<(), Exit> {
    let mut lines = io::stdin().lines().map_while(Result::ok);
    let unusable = |cause: &dyn std::fmt::Display| Exit::unusable(format!("the suite cannot be used: {cause}"));
    let setup: Setup = serde_json::from_str(&lines.next().unwrap_or_default()).map_err(|error| unusable(&error))?;
    let suite = setup.settings.applied_to(suite).map_err(|cause| unusable(&cause))?;
    let tests = ListedTests::new(&suite, setup.folder);
    answer(&json!({ "tests": tests.all }))?;

    for name in lines {
        let Some(test) = tests.all.iter().find(|test| test.name == name) else {
            return Err(Exit::unusable(format!("the suite has no test `{name}`")));
        };
        let ending = tests.run(test);
        if is_interrupted() {
            return Err(Exit::unusable("interrupted"));
        }
        answer(&json!({
            "name": name,
            "passed": ending.failure.is_none(),
            "failure": harmless(&ending.failure.unwrap_or_default()),
            "output": harmless(&ending.output),
        }))?;
    }
    Ok(())
}

fn answer(line: &Value) -> Result<(), Exit> {
    writeln!(io::stdout(), "{line}").map_err(|error| Exit::unusable(format!("an answer cannot be sent: {error}")))
}

/// A message quotes the store, and ends up in a terminal or in the log of a CI runner.
fn harmless(text: &str) -> String {
    text.lines().map(terminal::plain).collect::<Vec<_>>().join("\n")
}
