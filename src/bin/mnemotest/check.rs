use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};

use mnemotest::__command::{check_names, missing_family, needless_exceptions, select, shortfalls};
use mnemotest::{Profile, Results, Suite};

use crate::session::{self, Exit, Measured, progress};
use crate::settings::Settings;
use crate::view::View;

const EXAMPLES: &str = "\
Examples:
  mnemotest check -- python driver.py
  mnemotest check --mapping server.toml
  mnemotest check --profile quick --config mnemotest.toml -- python driver.py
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
        let results = measured(&suite, &arguments.only)?;
        // A flag that narrows the run must not make an exception seem needless.
        let widest = if settings.profile == Profile::Full {
            &as_declared
        } else {
            &suite
        };
        let problems = [shortfalls(&suite, &results), needless_exceptions(widest, &results)].concat();
        let has_requirements = !settings.choices().require.is_empty();
        Ok(Measured {
            results,
            problems,
            has_requirements,
        })
    })
}

fn configured(mut suite: Suite, settings: &Settings, arguments: &Arguments) -> Result<Suite, Exit> {
    let Some(path) = &arguments.config else {
        return Ok(suite);
    };
    check_names(&suite, &settings.choices())
        .map_err(|cause| Exit::unusable(format!("{} cannot be used: {cause}", path.display())))?;
    if let Some(name) = &settings.name {
        let version = suite.empty_results().store.version;
        suite = suite.named(name, version);
    }
    suite = settings.configuration.iter().fold(suite, Suite::configuration);
    Ok(suite.profile(settings.profile).with_choices(settings.choices()))
}

fn measured(suite: &Suite, only: &[String]) -> Result<Results, Exit> {
    let ids = selected(suite, only)?;
    let done = AtomicUsize::new(0);
    progress(&format!("0/{} cells", ids.len()));
    let mut results = suite.run_observed(&Vec::from_iter(ids.iter().map(String::as_str)), &|_| {
        progress(&format!(
            "{}/{} cells",
            done.fetch_add(1, Ordering::Relaxed) + 1,
            ids.len()
        ));
    });
    progress("");
    if !only.is_empty() {
        results.only = only.to_vec();
    }
    Ok(results)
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
