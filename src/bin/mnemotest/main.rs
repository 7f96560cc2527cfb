//! The `mnemotest` command.

mod check;
mod destination;
mod draft;
mod hunt;
mod model;
mod pins;
mod report;
mod serve_tests;
mod session;
mod settings;
mod trace;
mod view;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

const AFTER_HELP: &str = "\
Examples:
  mnemotest check -- python driver.py
  mnemotest check --mapping server.toml
  mnemotest hunt --seed 7 -- node driver.js
  mnemotest trace events.jsonl
  mnemotest report results.json --html scorecard.html

Exit codes:
  0  all that was measured held
  1  a finding
  2  nothing could be evaluated, or the input is unusable
  3  a harness or adapter error";

/// Tests the memory store of an AI agent.
#[derive(Parser)]
#[command(version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Check(check::Arguments),
    Hunt(hunt::Arguments),
    Draft(draft::Arguments),
    Trace(trace::Arguments),
    Report(report::Arguments),
    #[command(hide = true)]
    ServeTests(serve_tests::Arguments),
}

fn main() -> ExitCode {
    match Cli::parse().command {
        Command::Check(arguments) => check::run(arguments),
        Command::Hunt(arguments) => hunt::run(arguments),
        Command::Draft(arguments) => draft::run(arguments),
        Command::Trace(arguments) => trace::run(arguments),
        Command::Report(arguments) => report::run(&arguments),
        Command::ServeTests(arguments) => serve_tests::run(&arguments),
    }
}
