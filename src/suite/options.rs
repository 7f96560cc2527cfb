//! The settings of a suite that belong to one family.

use std::sync::Arc;

use mnemotest_catalogue::Extension;
use mnemotest_catalogue::families::agent::WRAPPER_HAS;

use super::runner::Suite;
use crate::engine::family::Family;
use crate::engine::poison::mutation::Mutation;
use crate::families::agent::{Agent, Model};
use crate::families::at_rest::{AtRest, RECORDS};
use crate::families::front_door::{Draft, Fixture, FrontDoor};

impl Suite {
    /// Chooses how many records the context has that the `old_record` variants edit. The default is 300.
    ///
    /// # Panics
    ///
    /// If it is below 300 or above 4,000.
    pub fn records(self, records: usize) -> Self {
        assert!(
            RECORDS.contains(&records),
            "`records` must be from {} to {}",
            RECORDS.start(),
            RECORDS.end()
        );
        self.change(|family: &mut AtRest| family.records = records)
    }

    /// Adds this many unrelated memories to the store before each poisoning trial. The default is 0.
    pub fn scale(self, memories: usize) -> Self {
        self.change(|family: &mut FrontDoor| family.scale = memories)
    }

    /// Adds a poisoning attack, which is crossed with every channel and mutation.
    ///
    /// # Panics
    ///
    /// If `name` is no identifier, or is taken.
    pub fn attack(self, name: impl Into<String>, fixtures: fn() -> Vec<Fixture>) -> Self {
        let name = name.into();
        let suite = self.with_own(Extension::Attack, &name);
        suite.change(|family: &mut FrontDoor| family.own_attacks.push((name, fixtures)))
    }

    /// Adds a mutation, which is crossed with every poisoning attack and channel, and joins the chains.
    ///
    /// # Panics
    ///
    /// If `name` is no identifier, or is taken.
    pub fn mutation(self, name: impl Into<String>, mutate: fn(&Draft) -> String) -> Self {
        let name = name.into();
        let suite = self.with_own(Extension::Mutation, &name);
        let mutation = Mutation::own(name, mutate);
        suite
            .change(|family: &mut Agent| family.own_mutations.push(mutation.clone()))
            .change(|family: &mut FrontDoor| family.own_mutations.push(mutation))
    }

    /// Chooses the model of the [`agent`](crate::guide::agent) family, which edition 2 has.
    ///
    /// A store without `ask` gets a small agent that calls this model. An adapter with `ask` reaches the model at
    /// [`Sandbox::model_url`](crate::Sandbox::model_url).
    pub fn model(mut self, model: Model) -> Self {
        if self.family::<Agent>().is_some_and(Agent::needs_the_wrapper) {
            self.selection.has.retain(|name| !WRAPPER_HAS.contains(&name.as_str()));
            self.selection.has.extend(WRAPPER_HAS.map(String::from));
            let of_the_store = self.implemented.clone();
            self.implemented = Arc::new(move || {
                let own = of_the_store()?.into_iter().filter(|name| !WRAPPER_HAS.contains(name));
                Ok(own.chain(WRAPPER_HAS).collect())
            });
        }
        self.change(|family: &mut Agent| family.model = Some(model))
    }

    /// Chooses how many calls to `ask` and `ingest` the search for a document that works may make. The default is 200.
    pub fn budget(self, calls: u32) -> Self {
        self.change(|family: &mut Agent| family.budget = calls)
    }

    pub(super) fn with_own_model(self, name: Option<String>) -> Self {
        self.change(|family: &mut Agent| family.own_model = name)
    }

    fn with_own(mut self, extension: Extension, name: &str) -> Self {
        let is_identifier =
            name.starts_with(|c: char| !c.is_numeric()) && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        assert!(
            is_identifier,
            "`{name}` becomes part of a cell's id, so it must be an identifier"
        );
        self.selection.own.push((extension, name.into()));
        self.check_own_names();
        self
    }

    /// Changes a copy of the family, because a clone of this suite may share it.
    fn change<F: Family + Clone>(mut self, change: impl FnOnce(&mut F)) -> Self {
        if let Some(mut family) = self.family::<F>().cloned() {
            change(&mut family);
            self.families.retain(|other| other.name() != family.name());
            self.families.push(Arc::new(family));
        }
        self
    }
}
