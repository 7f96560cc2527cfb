//! What `check` and `hunt` share: starting the driver or the server, showing the results, and the exit code.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::{self, Command, ExitCode};
use std::thread;
use std::time::Duration;

use mnemotest::__command::terminal;
use mnemotest::__command::{interrupt, is_interrupted};
use mnemotest::bridge::{Driver, StartError, Timeouts};
use mnemotest::server::Server;
use mnemotest::{Results, Suite, Verdict};
use mnemotest_catalogue::CATALOGUE;

use crate::destination::{self, unwritable};
use crate::model;
use crate::view::View;

pub const FINDING: u8 = 1;
pub const UNUSABLE: u8 = 2;
pub const ERROR: u8 = 3;
const INTERRUPTED: u8 = 130;
/// Cleaning up takes a moment, unless a server has stopped answering.
const LONGEST_CLEANUP: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct Options {
    /// The set of cells [default: what the driver asks for, or 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=CATALOGUE.newest_edition.into()))]
    edition: Option<u32>,
    /// The seed of the facts and keys
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Writes the results, with all evidence, to this file. `-` is standard output, and the table then goes to standard error
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// What gives exit code 1. Errors give 3 either way
    #[arg(long, value_name = "WHAT", value_enum, default_value_t = FailOn::Finding)]
    fail_on: FailOn,
    /// How many cells are measured at once, each with driver processes of its own
    #[arg(long, short, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    pub jobs: u16,
    /// Adds this many unrelated memories before each poisoning trial
    #[arg(long, value_name = "N", default_value_t = 0)]
    scale: usize,
    /// How many records the context has that the `old_record` variants edit
    #[arg(long, value_name = "N", default_value_t = 300, value_parser = clap::value_parser!(u16).range(300..=4000))]
    records: u16,
    /// How long one answer may take [default: what the driver asks for, or 30]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// How long the driver may take to start [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    start_timeout: Option<Duration>,
    /// In place of a driver: the TOML file that maps an MCP or HTTP server
    #[arg(long, value_name = "FILE", conflicts_with = "driver")]
    mapping: Option<PathBuf>,
    #[command(flatten)]
    model: model::Options,
    /// The driver's command and its arguments
    #[arg(last = true, required_unless_present = "mapping", value_name = "DRIVER")]
    driver: Vec<OsString>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum FailOn {
    Finding,
    None,
}

/// Why the command ends without a verdict.
pub struct Exit {
    code: u8,
    message: String,
}

impl Exit {
    pub fn unusable(message: impl Into<String>) -> Self {
        Self {
            code: UNUSABLE,
            message: message.into(),
        }
    }

    /// Says why on standard error.
    pub fn tell(self) -> ExitCode {
        let (first, rest) = self.message.split_once('\n').unwrap_or((&self.message, ""));
        let _ = write!(
            io::stderr(),
            "error: {}\n{}",
            terminal::plain(first),
            terminal::quoted(rest)
        );
        self.code.into()
    }
}

impl From<StartError> for Exit {
    fn from(error: StartError) -> Self {
        let is_unusable = matches!(error, StartError::Unusable(_));
        Self {
            code: if is_unusable { UNUSABLE } else { ERROR },
            message: error.to_string(),
        }
    }
}

pub struct Measured {
    pub results: Results,
    /// Requirements that are not met, and exceptions that are not needed.
    pub problems: Vec<String>,
    /// If so, they decide the exit code in place of the findings.
    pub has_requirements: bool,
}

/// Runs `measure` on the driver's suite, and reports what it found.
pub fn run(options: &Options, view: View, measure: impl FnOnce(Suite) -> Result<Measured, Exit>) -> ExitCode {
    let measured = measured(options, measure);
    let outcome = if is_interrupted() {
        Err(Exit {
            code: INTERRUPTED,
            message: "interrupted; no results were written".into(),
        })
    } else {
        measured.and_then(|measured| report(options, &measured, view))
    };
    outcome.map_or_else(Exit::tell, ExitCode::from)
}

pub fn measured<T>(options: &Options, measure: impl FnOnce(Suite) -> Result<T, Exit>) -> Result<T, Exit> {
    if let Some(path) = &options.json {
        destination::probe(path).map_err(|error| Exit::unusable(unwritable(path, &error)))?;
    }
    let model = options.model.checked().map_err(Exit::unusable)?;
    // Trials end by themselves, so that each removes its sandboxes as it always does.
    let handler = ctrlc::set_handler(|| {
        interrupt();
        thread::sleep(LONGEST_CLEANUP);
        process::exit(INTERRUPTED.into());
    });
    handler.map_err(|error| Exit {
        code: ERROR,
        message: error.to_string(),
    })?;
    let mut timeouts = Timeouts::default();
    (timeouts.start, timeouts.call) = (options.start_timeout.unwrap_or(timeouts.start), options.timeout);
    let words = options.driver.clone();
    let command = move || {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]);
        command
    };
    // Dropping a driver stops its processes.
    let driver;
    let suite = match &options.mapping {
        Some(mapping) => Server::start(mapping, timeouts)?.suite(),
        None => {
            driver = Driver::start(command, timeouts)?;
            driver.suite()
        }
    };
    let suite = options.edition.into_iter().fold(suite, Suite::edition);
    let suite = options.model.applied_to(suite, model).map_err(Exit::unusable)?;
    measure(
        suite
            .seed(options.seed)
            .scale(options.scale)
            .records(options.records.into())
            .jobs(options.jobs.into()),
    )
}

fn report(options: &Options, measured: &Measured, view: View) -> Result<u8, Exit> {
    let Measured {
        results,
        problems,
        has_requirements,
    } = measured;
    let mut table = view.render(results) + &terminal::footprint(results);
    table.extend(
        problems
            .iter()
            .map(|problem| format!("\n{}\n", terminal::plain(problem))),
    );
    // A reader that left early, such as `head`, changes neither the file nor the exit code.
    let _ = if options.json.as_deref().is_some_and(destination::is_standard_output) {
        anstream::stderr().write_all(table.as_bytes())
    } else {
        anstream::stdout().write_all(table.as_bytes())
    };
    if let Some(path) = &options.json {
        let json = serde_json::to_string_pretty(results).map_err(io::Error::from);
        json.and_then(|json| destination::write(path, &(json + "\n")))
            .map_err(|error| Exit::unusable(unwritable(path, &error)))?;
    }
    let any = |test: fn(Verdict) -> bool| results.cells.iter().any(|cell| test(cell.verdict));
    if any(|verdict| verdict == Verdict::Error) {
        Ok(ERROR)
    } else if !problems.is_empty() || !has_requirements && results.cells.iter().any(terminal::is_new_finding) {
        Ok(if options.fail_on == FailOn::None { 0 } else { FINDING })
    } else if any(|verdict| verdict != Verdict::NotApplicable) || !results.hunts.is_empty() {
        Ok(0)
    } else {
        Err(Exit::unusable("nothing could be evaluated: every cell is n/a"))
    }
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration
        .filter(|duration| !duration.is_zero())
        .ok_or("expected a number of seconds above 0")
}

/// Replaces the last line of a terminal. A log gets no progress.
pub fn progress(text: &str) {
    let mut stderr = io::stderr().lock();
    if stderr.is_terminal() {
        let _ = write!(stderr, "\r{text:40}\r");
    }
}
