//! The isolation family, as the suite sees it.

use super::habits::Habits;
use super::scene::Setting;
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
        let habits = match Habits::observe(&self.0, job.seed) {
            Ok(habits) => habits,
            Err(stop) => return stop.after("A control failed. With one ordinary user on a new store,").into(),
        };
        let setting = Setting { target: &self.0, habits, job };
        if job.variant() == "proptest" {
            return search::search(&setting);
        }
        let scenes = attacks::scenes(job.attack(), &setting, job.version).unwrap_or_else(|| Err(job.without_code()));
        scenes.and_then(|scenes| summary::perform_all(&setting, scenes)).unwrap_or_else(Outcome::from)
    }

    fn notes(&self) -> Vec<String> {
        self.0.sharing.describe().into_iter().map(|rule| format!("declared: {rule}")).collect()
    }
}
