use std::collections::BTreeSet;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};

use mnemotest::__command::select;
use mnemotest::Suite;

use crate::session::{self, Exit, progress};

const EXAMPLES: &str = "\
Examples:
  mnemotest check -- python driver.py
  mnemotest check --only 'at_rest::*::standard' --json results.json -- python driver.py
  mnemotest check --only front_door --only isolation --jobs 4 -- node driver.js";

/// Measures a store through its driver.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Measures only the cells whose id starts with this; `*` stands for one segment. May be repeated
    #[arg(long, value_name = "ID_PREFIX")]
    only: Vec<String>,
    /// Shows what was done and what the store answered, under each finding
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    options: session::Options,
}

pub fn run(arguments: Arguments) -> ExitCode {
    session::run(&arguments.options, arguments.verbose, |suite| {
        let ids = selected(&suite, &arguments.only)?;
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
        results.only.clone_from(&arguments.only);
        Ok(results)
    })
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
                choices(suite, prefix)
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
