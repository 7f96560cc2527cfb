use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use mnemotest::__command::{Address, draft};
use mnemotest::bridge::Timeouts;

use crate::session::{self, Exit};

const EXAMPLES: &str = "\
Examples:
  mnemotest draft --env 'MEMORY_FILE_PATH={dir}/memory.jsonl' -- mcp-server-memory > memory.toml
  mnemotest draft --url http://127.0.0.1:8000/mcp --token-variable NOTES_TOKEN > notes.toml";

/// Prints the draft of a mapping for an MCP server, from its list of tools.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The server's address, for Streamable HTTP. With a command, its port is `{port}`
    #[arg(long, required_unless_present = "command")]
    url: Option<String>,
    /// The variable that has the bearer token
    #[arg(long, value_name = "NAME", requires = "url")]
    token_variable: Option<String>,
    /// A variable for the command, in which `{dir}` is the folder for its data. May be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment, requires = "command")]
    env: Vec<(String, String)>,
    /// How long the server may take to start [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = session::seconds)]
    start_timeout: Option<Duration>,
    /// The command that starts the server, and its arguments
    #[arg(last = true, value_name = "SERVER")]
    command: Vec<String>,
}

pub fn run(arguments: Arguments) -> ExitCode {
    let mut timeouts = Timeouts::default();
    timeouts.start = arguments.start_timeout.unwrap_or(timeouts.start);
    let address = Address {
        command: arguments.command,
        env: arguments.env,
        url: arguments.url,
        token_variable: arguments.token_variable,
    };
    let printed = draft(&address, timeouts).map_err(Exit::from).and_then(|text| {
        let written = io::stdout().write_all(text.as_bytes());
        written.map_err(|error| Exit::unusable(format!("the draft cannot be written: {error}")))
    });
    printed.map_or_else(Exit::tell, |()| ExitCode::SUCCESS)
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.into(), value.into()))
}
