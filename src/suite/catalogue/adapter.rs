//! Hands each cell of an [`Adapter`] to its family.

use std::sync::Arc;

use super::{at_rest, front_door, isolation};
use crate::families::at_rest::Bench;
use crate::harness::fault::Fault;
use crate::harness::outcome::Outcome;
use crate::harness::target::Subject;
use crate::suite::{Job, Suite, Target};
use crate::{Adapter, Capability};

impl Suite {
    /// The suite for an adapter that implements the optional methods in `has`.
    ///
    /// Only those are called. Unlike [`suite!`](crate::suite), this does not object to a read path that
    /// is left out, and the verdicts then say nothing about it.
    pub fn adapter<A: Adapter>(has: &[Capability]) -> Self {
        Self::of_subject(Subject::of::<A>(has)).named(std::any::type_name::<A>(), "")
    }

    pub(crate) fn of_subject(subject: Subject) -> Self {
        let has = subject.capabilities.iter().map(|capability| capability.name()).collect();
        Self::new("adapter", has, Arc::new(Families { bench: Bench::new(subject.clone()), subject }))
    }
}

struct Families {
    subject: Subject,
    bench: Bench,
}

impl Target for Families {
    fn measure(&self, job: &Job) -> Outcome {
        match job.family {
            "at_rest" => at_rest::measure(&self.bench, job),
            "front_door" => front_door::measure(&self.subject, job),
            _ => isolation::measure(&self.subject, job),
        }
    }

    fn implemented(&self) -> Result<Vec<&'static str>, Fault> {
        Ok(self.subject.implemented()?.into_iter().map(Capability::name).collect())
    }

    fn notes(&self, job: &Job) -> Vec<String> {
        match job.family {
            "at_rest" => at_rest::notes(&self.subject, job),
            "front_door" => front_door::notes(&self.subject, job),
            _ => isolation::notes(&self.subject, job),
        }
    }

    fn remedy(&self, job: &Job) -> &'static str {
        match job.family {
            "at_rest" => at_rest::remedy(job),
            "front_door" => front_door::remedy(job),
            _ => isolation::remedy(job),
        }
    }

    fn bench(&self) -> Option<&Bench> {
        Some(&self.bench)
    }

    fn pin(&self, job: &Job) -> Result<String, Outcome> {
        self.bench.describe_layout(job.seed)
    }
}
