//! What the suite asks of a family.

use std::any::Any;
use std::fmt::Display;

use mnemotest_catalogue::CellId;

use super::stop::Stop;
use crate::Results;
use crate::harness::outcome::Outcome;

/// One family's engine, set up for the type under test.
pub(crate) trait Family: Any + Send + Sync {
    /// Its name in the catalogue.
    fn name(&self) -> &'static str;

    fn measure(&self, job: &Job) -> Outcome;

    /// What the user declared that bears on the verdicts, for the head of each table.
    fn notes(&self) -> Vec<String>;

    /// The text of a snapshot that is not a table of verdicts, such as the layout.
    fn pin(&self, job: &Job) -> Result<String, Outcome> {
        Err(Outcome::error(format!("`{}` is no snapshot of its own", job.id)))
    }

    /// Enters the family's settings in the results.
    fn describe(&self, _results: &mut Results) {}
}

/// One cell to measure.
#[derive(Clone)]
pub(crate) struct Job {
    pub id: String,
    pub edition: u32,
    /// The version of the attack in that edition.
    pub version: u32,
    pub seed: u64,
    /// Findings of earlier runs, to be replayed before any search.
    pub saved: Vec<String>,
}

impl Job {
    pub fn attack(&self) -> &str {
        CellId::new(&self.id).attack
    }

    /// Reads the saved findings. One that cannot be read must not be passed over.
    pub fn saved_findings<C, E: Display>(&self, parse: impl Fn(&str) -> Result<C, E>) -> Result<Vec<C>, Stop> {
        let advice = |line, error| {
            format!("The saved finding `{line}` cannot be used: {error}. Fix or delete it in snapshots/findings.")
        };
        self.saved
            .iter()
            .map(|line| parse(line).map_err(|error| Stop::failed(advice(line, error))))
            .collect()
    }

    /// The error for a cell that the catalogue lists and its family does not know.
    pub fn without_code(&self) -> Stop {
        Stop::failed(format!(
            "The catalogue lists `{}`, but its family has no code for it.",
            self.id
        ))
    }

    /// The rest of the id: a variant, or a channel and a mutation.
    pub fn variant(&self) -> &str {
        CellId::new(&self.id).row
    }
}
