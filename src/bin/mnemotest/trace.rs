use std::process::ExitCode;

/// Audits event traces.
#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: Arguments) -> ExitCode {
    ExitCode::from(2)
}
