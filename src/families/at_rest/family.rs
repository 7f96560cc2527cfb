//! The at-rest family, as the suite sees it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use super::cell_runner::CellRunner;
use super::description::describe;
use super::seeded_store::Setup;
use super::seeds::RECORDS;
use super::variant::{Judge, Variant};
use super::{attacks, sequences, sweep};
use crate::Results;
use crate::engine::family::{Family, Job};
use crate::harness::mutex::lock;
use crate::harness::outcome::Outcome;
use crate::harness::target::Target;

#[derive(Clone)]
pub(crate) struct AtRest {
    target: Target,
    /// Editions ask different read paths, so each learns about the store by itself.
    runners: Arc<Mutex<BTreeMap<u32, Arc<CellRunner>>>>,
    /// The size of the context that the `old_record` variants edit.
    pub records: usize,
}

impl AtRest {
    pub fn new(target: &Target) -> Self {
        Self {
            target: target.clone(),
            runners: Arc::default(),
            records: *RECORDS.start(),
        }
    }

    pub(super) fn runner(&self, edition: u32) -> Arc<CellRunner> {
        let new = || {
            let mut target = self.target.in_edition(edition);
            target.layout.decodes_values = edition >= 2;
            Arc::new(CellRunner::new(target))
        };
        lock(&self.runners).entry(edition).or_insert_with(new).clone()
    }

    fn measure_variant(&self, runner: &CellRunner, job: &Job) -> Outcome {
        let Some(variant) = attacks::variant(job.attack(), job.variant(), job.version).flatten() else {
            return job.without_code().into();
        };
        let stores = match variant
            .sweep
            .setups(variant.setup, &runner.trials, job.seed, self.records)
        {
            Ok(setups) => setups,
            Err(outcome) => return outcome,
        };
        sweep::worst(&stores, |setup| match variant.judge {
            Judge::Hunt => sequences::measure_in(runner, job, setup),
            _ => runner.measure(
                job,
                Variant {
                    setup,
                    ..variant.clone()
                },
                self.records,
            ),
        })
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
        let runner = self.runner(job.edition);
        let outcome = match job.attack() {
            "sequence_hunt" => sequences::measure(&runner, job),
            _ => self.measure_variant(&runner, job),
        };
        outcome.despite_silence_of(runner.trials.silent_paths())
    }

    fn notes(&self) -> Vec<String> {
        let waived = &self.target.layout.waived;
        let waived = (!waived.is_empty()).then(|| format!("waived: {}", waived.join(", ")));
        let records = self
            .chosen_records()
            .map(|records| format!("records: {records} in a large context"));
        waived.into_iter().chain(records).collect()
    }

    fn pin(&self, job: &Job) -> Result<String, Outcome> {
        let runner = self.runner(job.edition);
        runner
            .trials
            .run(Setup::default(), job.seed, async |store| Ok(describe(store)))
            .map(|(text, _)| text)
    }

    fn describe(&self, results: &mut Results) {
        results.records = self.chosen_records();
    }
}
