use std::env;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{self, Path, PathBuf};
use std::process::ExitCode;

use mnemotest::__command::format::Format;
use mnemotest::__command::github;
use mnemotest::__command::terminal;
use mnemotest::Verdict;
use mnemotest::report::{Comparison, Direction, Report};

use crate::destination::unwritable;
use crate::session::{ERROR, FINDING, UNUSABLE};
use crate::view::View;

const EXAMPLES: &str = "\
Examples:
  mnemotest report results.json --html scorecard.html --badge level.svg
  mnemotest report new.json --compare old.json --fail-on worse

Under GitHub Actions it also writes a step summary and annotations.";

/// Renders results files, or compares them with earlier ones.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Files that each contain one result or a list of them
    #[arg(required = true, value_name = "RESULTS.json")]
    files: Vec<PathBuf>,
    /// Writes a scorecard as one self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Writes a scorecard in Markdown
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Writes the findings as SARIF 2.1.0
    #[arg(long, value_name = "FILE")]
    sarif: Option<PathBuf>,
    /// Writes a check for each cell, in the format of the W3C community group on agent conformance
    #[arg(long, value_name = "FILE")]
    w3c: Option<PathBuf>,
    /// Writes an SVG badge of the level
    #[arg(long, value_name = "FILE")]
    badge: Option<PathBuf>,
    /// Lists what got better and worse since these results. May be repeated
    #[arg(long, value_name = "OLD", required_if_eq("fail_on", "worse"))]
    compare: Vec<PathBuf>,
    /// What gives exit code 1. Errors give 3 either way
    #[arg(long, value_name = "WHAT", value_enum, default_value_t = FailOn::Finding)]
    fail_on: FailOn,
    #[command(flatten)]
    view: View,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FailOn {
    Finding,
    Worse,
    None,
}

pub fn run(arguments: &Arguments) -> ExitCode {
    ExitCode::from(report(arguments).unwrap_or_else(|message| {
        let _ = writeln!(io::stderr(), "error: {}", terminal::plain(&message));
        UNUSABLE
    }))
}

fn report(arguments: &Arguments) -> Result<u8, String> {
    let read = |files: &[PathBuf]| Report::read(files).map_err(|error| error.to_string());
    let report = read(&arguments.files)?;
    let old = read(&arguments.compare)?;
    let comparison = (!arguments.compare.is_empty()).then(|| report.compare(&old));
    let outputs = outputs(arguments)?;
    for (path, format) in &outputs {
        File::create(path)
            .and_then(|file| format.write(&report, file))
            .map_err(|error| unwritable(path, &error))?;
    }
    // A reader that left early, such as `head`, changes neither the files nor the exit code.
    let has_other_output = !outputs.is_empty() || comparison.is_some();
    let view = Some(arguments.view).filter(|view| view.is_asked_for() || !has_other_output);
    let _ = show(&report, comparison.as_ref(), view);

    let any = |test: fn(Verdict) -> bool| {
        report
            .results()
            .iter()
            .flat_map(|one| &one.cells)
            .any(|c| test(c.verdict))
    };
    let fails = match arguments.fail_on {
        FailOn::Finding => report
            .results()
            .iter()
            .flat_map(|one| &one.cells)
            .any(terminal::is_new_finding),
        FailOn::Worse => comparison.as_ref().is_some_and(Comparison::is_worse),
        FailOn::None => false,
    };
    if env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true") {
        tell_github(&report, comparison.as_ref(), if fails { "error" } else { "warning" })?;
    }
    let has_hunted = report.results().iter().any(|results| !results.hunts.is_empty());
    if any(|verdict| verdict == Verdict::Error) {
        Ok(ERROR)
    } else if comparison
        .iter()
        .flat_map(|one| &one.changes)
        .any(|change| change.direction == Direction::Refused)
    {
        Err("cells of different attack versions cannot be compared. Measure both stores with one mnemotest".into())
    } else if !has_hunted && !any(|verdict| verdict != Verdict::NotApplicable) {
        Err("nothing could be evaluated: no cell was measured".into())
    } else {
        Ok(if fails { FINDING } else { 0 })
    }
}

/// The files to write, none of which may replace an input or another output.
fn outputs(arguments: &Arguments) -> Result<Vec<(&Path, Format)>, String> {
    let formats = [
        (&arguments.html, Format::Html),
        (&arguments.markdown, Format::Markdown),
        (&arguments.sarif, Format::Sarif),
        (&arguments.w3c, Format::W3c),
        (&arguments.badge, Format::Badge),
    ];
    let resolve = |path: &Path| {
        fs::canonicalize(path)
            .or_else(|_| path::absolute(path))
            .unwrap_or(path.into())
    };
    let mut taken: Vec<_> = arguments
        .files
        .iter()
        .chain(&arguments.compare)
        .map(|path| resolve(path))
        .collect();
    let outputs: Vec<_> = formats
        .into_iter()
        .filter_map(|(path, format)| Some((path.as_deref()?, format)))
        .collect();
    for (path, _) in &outputs {
        if taken.contains(&resolve(path)) {
            return Err(format!("{} is named twice, and would be overwritten", path.display()));
        }
        taken.push(resolve(path));
    }
    Ok(outputs)
}

fn show(report: &Report, comparison: Option<&Comparison>, view: Option<View>) -> io::Result<()> {
    let mut stdout = BufWriter::new(anstream::stdout().lock());
    for results in report.results().iter().filter(|results| !results.cells.is_empty()) {
        view.map_or(Ok(()), |view| writeln!(stdout, "{}", view.render(results)))?;
    }
    report
        .results()
        .iter()
        .try_for_each(|results| writeln!(stdout, "{}", terminal::standing(results)))?;
    if let Some(comparison) = comparison {
        writeln!(stdout)?;
        terminal::changes(comparison).try_for_each(|line| writeln!(stdout, "{line}"))?;
    }
    stdout.flush()
}

fn tell_github(report: &Report, comparison: Option<&Comparison>, severity: &str) -> Result<(), String> {
    let _ = io::stdout().write_all(github::annotations(report, comparison, severity).as_bytes());
    let Some(path) = env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else {
        return Ok(());
    };
    let file = File::options().create(true).append(true).open(&path);
    let written = file.and_then(|mut file| {
        let used = file.metadata()?.len();
        file.write_all(github::summary(report, comparison, used).as_bytes())
    });
    written.map_err(|error| unwritable(path.as_ref(), &error))
}
