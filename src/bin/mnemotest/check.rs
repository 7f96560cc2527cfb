use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};

use mnemotest::__command::{missing_family, needless_exceptions, select, shortfalls};
use mnemotest::{Profile, Results, Suite};

use crate::pins;
use crate::session::{self, Exit, Measured, progress};
use crate::settings::Settings;
use crate::view::View;

const EXAMPLES: &str = "\
Examples:
  mnemotest check -- python driver.py
  mnemotest check --mapping server.toml
  mnemotest check --profile quick --config mnemotest.toml -- python driver.py
  mnemotest check --snapshots snapshots --update -- node driver.js
  mnemotest check --only 'at_rest::*::standard' --json results.json -- python driver.py
  mnemotest check --only front_door --only isolation --jobs 4 -- node driver.js";

/// Measures a store through its driver, or a server through its mapping.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Measures only the cells whose id starts with this; `*` stands for one segment. May be repeated
    #[arg(long, value_name = "ID_PREFIX")]
    only: Vec<String>,
    /// All cells, or a small fixed subset [default: what `--config` says, or full]
    #[arg(long, value_enum)]
    profile: Option<ProfileName>,
    /// A TOML file with `require`, `known`, `skip`, `only`, `profile`, `name` and `configuration`, as in `suite!`
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    pins: pins::Arguments,
    #[command(flatten)]
    view: View,
    /// Shows every cell, and under each finding what was done and what the store answered
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    options: session::Options,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ProfileName {
    Full,
    Quick,
}

pub fn run(arguments: Arguments) -> ExitCode {
    let view = arguments.view.with_evidence(arguments.verbose);
    let settings = match arguments.config.as_deref().map(Settings::read).transpose() {
        Ok(settings) => settings.unwrap_or_default(),
        Err(message) => return Exit::unusable(message).tell(),
    };
    session::run(&arguments.options, view, |suite| {
        let as_declared = configured(suite, &settings, &arguments)?;
        let suite = match arguments.profile {
            Some(ProfileName::Full) => as_declared.clone().profile(Profile::Full),
            Some(ProfileName::Quick) => as_declared.clone().profile(Profile::Quick),
            None => as_declared.clone(),
        };
        let (results, failed_tests) = measured(&suite, &arguments)?;
        // A flag that narrows the run must not make an exception seem needless.
        let widest = if settings.profile == Profile::Full {
            &as_declared
        } else {
            &suite
        };
        let mut problems = [shortfalls(&suite, &results), needless_exceptions(widest, &results)].concat();
        problems.extend(failed_tests);
        let has_requirements = !settings.choices().require.is_empty() || arguments.pins.snapshots.is_some();
        Ok(Measured {
            results,
            problems,
            has_requirements,
        })
    })
}

fn configured(suite: Suite, settings: &Settings, arguments: &Arguments) -> Result<Suite, Exit> {
    let Some(path) = &arguments.config else {
        return Ok(suite);
    };
    settings
        .applied_to(suite)
        .map_err(|cause| Exit::unusable(format!("{} cannot be used: {cause}", path.display())))
}

/// With `--snapshots`, a sentence says how many tests failed, if any did.
fn measured(suite: &Suite, arguments: &Arguments) -> Result<(Results, Option<String>), Exit> {
    let ids = selected(suite, &arguments.only)?;
    let run = pins::Run {
        suite,
        cells: &ids,
        is_narrowed: !arguments.only.is_empty(),
        jobs: arguments.options.jobs.into(),
    };
    let (mut results, failed_tests) = match &arguments.pins.snapshots {
        Some(folder) => run.compare(folder, arguments.pins.update)?,
        None => (measured_alone(suite, &ids), None),
    };
    if run.is_narrowed {
        results.only = arguments.only.clone();
    }
    Ok((results, failed_tests))
}

fn measured_alone(suite: &Suite, ids: &[String]) -> Results {
    let done = AtomicUsize::new(0);
    progress(&format!("0/{} cells", ids.len()));
    let results = suite.run_observed(&Vec::from_iter(ids.iter().map(String::as_str)), &|_| {
        progress(&format!(
            "{}/{} cells",
            done.fetch_add(1, Ordering::Relaxed) + 1,
            ids.len()
        ));
    });
    progress("");
    results
}

fn selected(suite: &Suite, prefixes: &[String]) -> Result<Vec<String>, Exit> {
    if prefixes.is_empty() {
        return Ok(suite.cells());
    }
    let mut ids = BTreeSet::new();
    for prefix in prefixes {
        let found = select(suite, prefix);
        if found.is_empty() {
            return Err(Exit::unusable(format!(
                "`--only {prefix}` selects no cell. {}",
                missing_family(suite, prefix).unwrap_or_else(|| choices(suite, prefix))
            )));
        }
        ids.extend(found);
    }
    Ok(ids.into_iter().collect())
}

/// Names what may follow the longest start of `prefix` that selects something.
fn choices(suite: &Suite, prefix: &str) -> String {
    let mut starts = prefix.rmatch_indices("::").map(|(at, _)| &prefix[..at]);
    let (lead, depth, ids) = match starts.find(|start| !select(suite, start).is_empty()) {
        Some(start) => (
            format!("After `{start}` comes"),
            start.split("::").count(),
            select(suite, start),
        ),
        None => ("An id starts with".into(), 0, suite.cells()),
    };
    let names: BTreeSet<_> = ids.iter().filter_map(|id| id.split("::").nth(depth)).collect();
    match Vec::from_iter(names).join(", ") {
        names if names.is_empty() => format!("{lead} nothing more"),
        names => format!("{lead} one of: {names}"),
    }
}
