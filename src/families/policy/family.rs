//! The policy family, as the suite sees it.

use super::cases;
use super::target::PipelineTarget;
use crate::engine::family::{Family, Job};
use crate::harness::outcome::Outcome;

pub(crate) struct WritePolicy(pub PipelineTarget);

impl Family for WritePolicy {
    fn name(&self) -> &'static str {
        "policy"
    }

    fn measure(&self, job: &Job) -> Outcome {
        cases::measure(&self.0, job)
    }

    fn notes(&self) -> Vec<String> {
        self.0.policies.describe()
    }
}
