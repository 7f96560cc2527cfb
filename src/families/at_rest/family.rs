//! The at-rest family, as the suite sees it.

use std::sync::Arc;

use super::cell_runner::CellRunner;
use super::description::describe;
use super::seeded_store::Setup;
use super::seeds::RECORDS;
use super::sequences;
use crate::Results;
use crate::engine::family::{Family, Job};
use crate::harness::outcome::Outcome;
use crate::harness::target::Target;

#[derive(Clone)]
pub(crate) struct AtRest {
    pub(super) runner: Arc<CellRunner>,
    /// The size of the context that the `old_record` variants edit.
    pub records: usize,
}

impl AtRest {
    pub fn new(target: &Target) -> Self {
        Self { runner: Arc::new(CellRunner::new(target.clone())), records: *RECORDS.start() }
    }

    fn chosen_records(&self) -> Option<usize> {
        Some(self.records).filter(|records| records != RECORDS.start())
    }
}

impl Family for AtRest {
    fn name(&self) -> &'static str {
        "at_rest"
    }

    fn measure(&self, job: &Job) -> Outcome {
        match job.attack() {
            "sequence_hunt" => sequences::measure(&self.runner, job),
            _ => self.runner.measure(job, self.records),
        }
    }

    fn notes(&self) -> Vec<String> {
        let waived = &self.runner.trials.target.layout.waived;
        let waived = (!waived.is_empty()).then(|| format!("waived: {}", waived.join(", ")));
        let records = self.chosen_records().map(|records| format!("records: {records} in a large context"));
        waived.into_iter().chain(records).collect()
    }

    fn pin(&self, job: &Job) -> Result<String, Outcome> {
        self.runner.trials.run(Setup::default(), job.seed, async |store| Ok(describe(store))).map(|(text, _)| text)
    }

    fn describe(&self, results: &mut Results) {
        results.records = self.chosen_records();
    }
}
