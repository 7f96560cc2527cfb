//! What all trials of one cell share.

use std::cell::Cell;

use super::model::Model;
use crate::engine::family::Job;
use crate::engine::poison::mutation::Mutation;
use crate::engine::stop::Stop;
use crate::harness::target::Target;

pub(super) const OUT_OF_BUDGET: &str = "the budget of calls is too small";

pub(super) struct Setup<'a> {
    pub target: Target,
    pub job: &'a Job,
    pub model: Option<Model>,
    pub mutations: Vec<Mutation>,
    /// Of calls to `ask` and `ingest`. Only the search has a limit.
    pub calls_left: Cell<u32>,
}

impl Setup<'_> {
    /// Takes calls from the budget, before they are made.
    pub fn spend(&self, calls: u32) -> Result<(), Stop> {
        let left = self.calls_left.get().checked_sub(calls);
        self.calls_left.set(left.ok_or(Stop::NotMeasured(OUT_OF_BUDGET))?);
        Ok(())
    }
}
