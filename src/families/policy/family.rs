//! The policy family, as the suite sees it.

use super::target::PipelineTarget;
use super::{FieldPolicy, attacks, search, tally};
use crate::engine::family::{Family, Job};
use crate::engine::stop::Stop;
use crate::harness::outcome::Outcome;

/// A write, an update and an expiry must fit into a lifetime, each in a second of its own.
const SHORTEST_LIFETIME_SECONDS: u64 = 8;

pub(crate) struct WritePolicy(pub PipelineTarget);

impl Family for WritePolicy {
    fn name(&self) -> &'static str {
        "policy"
    }

    fn measure(&self, job: &Job) -> Outcome {
        let policies = &self.0.policies;
        if let Some(problem) = &self.0.problem {
            return Outcome::error(problem);
        }
        let is_brief = |policy: &FieldPolicy| policy.longest_lifetime.as_secs() < SHORTEST_LIFETIME_SECONDS;
        if let Some((name, _)) = policies.fields.iter().find(|(_, policy)| is_brief(policy)) {
            return Outcome::error(format!(
                "The attacks need {name} to live for {SHORTEST_LIFETIME_SECONDS} s or more."
            ));
        }
        if job.attack() == "search" {
            return search::measure(&self.0, job);
        }
        self.run_attack(job).unwrap_or_else(Outcome::from)
    }

    fn notes(&self) -> Vec<String> {
        self.0.policies.describe()
    }
}

impl WritePolicy {
    fn run_attack(&self, job: &Job) -> Result<Outcome, Stop> {
        let plan = attacks::plan(job.attack(), job.variant(), job.version).ok_or_else(|| job.without_code())?;
        let name = format!("{}::{}", job.attack(), job.variant());
        let mut runs = Vec::new();
        for field in plan.fields.among(&self.0.policies).map_err(Stop::NotMeasured)? {
            let play = plan.play.clone();
            let variant = job.variant().to_owned();
            let finished = self
                .0
                .confirm(job.seed, &name, field, async move |run| play(run, &variant).await);
            runs.push(finished.map_err(|stop| stop.after(format!("In the run for {field},")))?);
        }
        Ok(tally::outcome(runs))
    }
}
