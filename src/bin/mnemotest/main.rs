//! The `mnemotest` command.

mod trace;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Tests the memory store of an AI agent.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Trace(trace::Arguments),
}

fn main() -> ExitCode {
    match Cli::parse().command {
        Command::Trace(arguments) => trace::run(arguments),
    }
}
