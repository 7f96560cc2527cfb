use std::process::ExitCode;

use mnemotest::__command::{hunt_agent, hunt_at_rest, hunt_front_door, missing_family};
use mnemotest::hunt::at_rest::Hunt;

use crate::session::{self, Exit, Measured, progress};
use crate::view::View;

const EXAMPLES: &str = "\
Examples:
  mnemotest hunt -- python driver.py
  mnemotest hunt --only at_rest --depth 2 --jobs 4 -- python driver.py
  mnemotest hunt --only front_door --seed 7 --json hunt.json -- node driver.js
  mnemotest hunt --only agent --budget 100 --model NAME --model-url URL -- python driver.py";

/// Searches for sequences of edits, and chains of mutations, that get past a store.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Hunts in one family only
    #[arg(long, value_name = "FAMILY")]
    only: Option<HuntedFamily>,
    /// At rest, tries every sequence up to this length. Each further move takes far longer [default: 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    depth: Option<u8>,
    /// At rest, also draws this many longer sequences [default: 128]
    #[arg(long, value_name = "N")]
    samples: Option<u32>,
    #[command(flatten)]
    options: session::Options,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
#[value(rename_all = "snake_case")]
enum HuntedFamily {
    AtRest,
    FrontDoor,
    Agent,
}

pub fn run(arguments: Arguments) -> ExitCode {
    let hunt = arguments
        .depth
        .map_or_else(Hunt::new, |depth| Hunt::new().depth(depth.into()));
    let hunt = arguments.samples.into_iter().fold(hunt, Hunt::samples);
    let includes = |family| arguments.only.is_none_or(|only| only == family);
    session::run(&arguments.options, View::OF_A_HUNT, |suite| {
        if suite.cells().iter().all(|id| id.starts_with("policy::")) {
            return Err(Exit::unusable(
                "a pipeline has no hunt; its search is `check --only policy::search`",
            ));
        }
        let mut results = suite.empty_results();
        if includes(HuntedFamily::AtRest) {
            progress("hunting at rest");
            hunt_at_rest(&suite, &hunt, &mut results);
        }
        if includes(HuntedFamily::FrontDoor) {
            progress("hunting at the front door");
            hunt_front_door(&suite, &mut results);
        }
        match missing_family(&suite, "agent") {
            Some(reason) if arguments.only == Some(HuntedFamily::Agent) => return Err(Exit::unusable(reason)),
            None if includes(HuntedFamily::Agent) => {
                progress("hunting through documents");
                hunt_agent(&suite, &mut results);
            }
            _ => {}
        }
        progress("");
        results.footprint = suite.empty_results().footprint;
        Ok(Measured {
            results,
            problems: Vec::new(),
            has_requirements: false,
        })
    })
}
