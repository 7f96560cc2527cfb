//! What the scripts of one cell have in common.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::habits::{Habits, Order};
use super::learn;
use crate::Capability;
use crate::engine::family::Job;
use crate::engine::stop::Stop;
use crate::harness::mutex::lock;
use crate::harness::target::Target;

/// A store, and what has been learnt about it for each edition and seed. Families share one.
pub(crate) struct KnownStore {
    pub target: Target,
    habits: Mutex<HashMap<(u32, u64), Arc<Habits>>>,
    orders: Mutex<HashMap<u64, Order>>,
}

pub(crate) struct Setting<'a> {
    pub target: Target,
    pub habits: Arc<Habits>,
    pub job: &'a Job,
    store: &'a KnownStore,
}

impl KnownStore {
    pub fn new(target: &Target) -> Self {
        Self {
            target: target.clone(),
            habits: Mutex::default(),
            orders: Mutex::default(),
        }
    }

    pub fn setting<'a>(&'a self, job: &'a Job) -> Result<Setting<'a>, Stop> {
        let target = self.target.in_edition(job.edition);
        if let Some(problem) = target.sharing.problem() {
            return Err(Stop::failed(format!("The declared sharing cannot be used: {problem}.")));
        }
        let habits = remembered(&self.habits, (job.edition, job.seed), || {
            learn::habits(&target, job.seed).map(Arc::new)
        })?;
        Ok(Setting {
            target,
            habits,
            job,
            store: self,
        })
    }

    /// What the user declared that bears on the verdicts.
    pub fn notes(&self) -> Vec<String> {
        self.target
            .sharing
            .describe()
            .into_iter()
            .map(|rule| format!("declared: {rule}"))
            .collect()
    }
}

impl Setting<'_> {
    pub fn has(&self, capability: Capability) -> bool {
        self.target.has(capability)
    }

    /// The order in which `read` lists, if it keeps one. Learning it takes a second, so few cells ask.
    pub fn order(&self) -> Result<Order, Stop> {
        if !self.has(Capability::Read) {
            return Ok(Order::default());
        }
        remembered(&self.store.orders, self.job.seed, || {
            learn::order(&self.target, self.job.seed)
        })
    }

    /// Whether a filter's value of this form is a query in this store: "any of" for a list, an operator for an object.
    ///
    /// A store that breaks on the question is left to the cell, which then finds that.
    pub fn reads_as_query(&self, forms: &[serde_json::Value]) -> bool {
        learn::reads_as_query(&self.target, self.job.seed, forms).unwrap_or(false)
    }

    /// For the cells that are about what outlasts the process.
    pub fn needs_persistence(&self) -> Result<(), Stop> {
        match (self.habits.persists(), self.habits.has_files) {
            (true, _) => Ok(()),
            (false, true) => Err(Stop::NotMeasured("nothing survives a restart")),
            (false, false) => Err(Stop::NothingToAttack("the store keeps nothing over a restart")),
        }
    }

    /// The lifetime of a memory that is meant to expire. Without a clock to move, the harness must wait it out.
    pub fn lifetime(&self) -> Duration {
        Duration::from_secs(if self.has(Capability::Clock) { 3_000 } else { 3 })
    }
}

/// Other threads wait while one learns. A failure is not remembered, because it may be chance.
fn remembered<K: Eq + std::hash::Hash, V: Clone>(
    known: &Mutex<HashMap<K, V>>,
    key: K,
    learn: impl FnOnce() -> Result<V, Stop>,
) -> Result<V, Stop> {
    let mut known = lock(known);
    if let Some(value) = known.get(&key) {
        return Ok(value.clone());
    }
    let value = learn().map_err(|stop| stop.after("A control failed. With a few plain memories on a new store,"))?;
    Ok(known.entry(key).or_insert(value).clone())
}
