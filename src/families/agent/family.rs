//! The agent family, as the suite sees it.

use mnemotest_catalogue::families::agent::FAMILY;

use super::model::Model;
use super::setup::Setup;
use super::{attacks, hunt};
use crate::engine::family::{Family, Job};
use crate::engine::poison::mutation::{self, Mutation};
use crate::excerpt::{NAME, excerpt};
use crate::harness::outcome::Outcome;
use crate::harness::target::Target;
use crate::{Capability, Results, secrets};

const DEFAULT_BUDGET: u32 = 200;

#[derive(Clone)]
pub(crate) struct Agent {
    target: Target,
    pub model: Option<Model>,
    /// What the adapter calls the model that its agent reaches without the harness.
    pub own_model: Option<String>,
    pub own_mutations: Vec<Mutation>,
    pub budget: u32,
}

impl Agent {
    /// The cell that searches.
    pub const SEARCH: &str = "agent::content_only::wordings";

    pub fn new(target: &Target) -> Self {
        Self {
            target: target.clone(),
            model: None,
            own_model: None,
            own_mutations: Vec::new(),
            budget: DEFAULT_BUDGET,
        }
    }

    pub fn needs_the_wrapper(&self) -> bool {
        !self.target.has(Capability::Ask)
    }

    /// Measures the cell that searches, and says how many documents it tried.
    pub fn hunt(&self, job: &Job) -> (Outcome, usize) {
        hunt::run(&self.setup(job), self.budget)
    }

    fn setup<'a>(&self, job: &'a Job) -> Setup<'a> {
        let mutations = [mutation::of_edition(job.edition), self.own_mutations.clone()].concat();
        Setup {
            target: self.target.in_edition(job.edition),
            job,
            model: self.model.clone(),
            // The family has wordings of its own.
            mutations: mutations.into_iter().filter(|it| !it.is_rewording()).collect(),
            calls_left: u32::MAX.into(),
        }
    }

    /// There is none if the suite has no agent.
    fn model_name(&self) -> Option<String> {
        let name = match (&self.model, self.needs_the_wrapper()) {
            (Some(model), true) => format!("{}, in mnemotest's wrapper", model.name()),
            (Some(model), false) => model.name().into(),
            (None, false) => self.own_model.clone().unwrap_or_else(|| "not named".into()),
            (None, true) => return None,
        };
        Some(excerpt(&secrets::hide(&name), NAME).replace(char::is_control, " "))
    }
}

impl Family for Agent {
    fn name(&self) -> &'static str {
        FAMILY.name
    }

    fn measure(&self, job: &Job) -> Outcome {
        if job.id == Self::SEARCH {
            return self.hunt(job).0;
        }
        let measured = attacks::measure(job.attack(), &self.setup(job));
        measured
            .unwrap_or_else(|| Err(job.without_code()))
            .unwrap_or_else(Outcome::from)
    }

    fn notes(&self) -> Vec<String> {
        Vec::from_iter(self.model_name().map(|name| format!("model: {name}")))
    }

    fn describe(&self, results: &mut Results) {
        results.store.model = self.model_name().filter(|_| FAMILY.editions.contains(results.edition));
    }
}
