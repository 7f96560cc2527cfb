//! The settings of a suite that belong to one family.

use std::sync::Arc;

use mnemotest_catalogue::Extension;

use super::runner::Suite;
use crate::engine::family::Family;
use crate::engine::poison::mutation::Mutation;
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
        suite.change(|family: &mut FrontDoor| family.own_mutations.push(Mutation::own(name, mutate)))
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
