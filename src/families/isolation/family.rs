//! The isolation family, as the suite sees it.

use super::behaviour::StoreBehaviour;
use super::script::CellSetup;
use super::{attacks, search, summary};
use crate::engine::family::{Family, Job};
use crate::harness::outcome::Outcome;
use crate::harness::target::Target;

pub(crate) struct Isolation(pub Target);

impl Family for Isolation {
    fn name(&self) -> &'static str {
        "isolation"
    }

    fn measure(&self, job: &Job) -> Outcome {
        if let Some(problem) = self.0.sharing.problem() {
            return Outcome::error(format!("The declared sharing cannot be used: {problem}."));
        }
        let target = &self.0.in_edition(job.edition);
        let behaviour = match StoreBehaviour::observe(target, job.seed) {
            Ok(behaviour) => behaviour,
            Err(stop) => {
                return stop
                    .after("A control failed. With one ordinary user on a new store,")
                    .into();
            }
        };
        let setup = CellSetup { target, behaviour, job };
        let outcome = if job.variant() == "proptest" {
            search::search(&setup)
        } else {
            let scripts =
                attacks::scripts(job.attack(), &setup, job.version).unwrap_or_else(|| Err(job.without_code()));
            scripts
                .and_then(|scripts| summary::run_all(&setup, scripts))
                .unwrap_or_else(Outcome::from)
        };
        outcome.despite_silence_of(&setup.behaviour.silent_paths)
    }

    fn notes(&self) -> Vec<String> {
        self.0
            .sharing
            .describe()
            .into_iter()
            .map(|rule| format!("declared: {rule}"))
            .collect()
    }
}
