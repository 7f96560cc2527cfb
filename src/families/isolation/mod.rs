//! Whether one user can reach another's memories through the store's own API.
//!
//! [`suite!`](crate::suite) generates the cells. This module exports the strategy behind
//! `isolation::id_collision::proptest`, for property tests of your own.

mod attacks;
mod confirm;
mod findings;
mod fixtures;
mod habits;
mod ids;
mod ledger;
mod scene;
mod search;
mod stage;
mod strategy;
mod summary;
mod witness;

pub(crate) use attacks::remedy;
pub use strategy::near_colliding_ids;

use crate::harness::outcome::Outcome;
use crate::harness::target::Subject;
use habits::Habits;
use scene::Setting;

/// Measures `isolation::<attack>::<variant>`.
pub(crate) fn measure(subject: &Subject, attack: &str, variant: &str, seed: u64, saved: &[String]) -> Outcome {
    if let Some(problem) = subject.sharing.problem() {
        return Outcome::error(format!("The declared sharing cannot be used: {problem}."));
    }
    let habits = match Habits::observe(subject, seed) {
        Ok(habits) => habits,
        Err(stop) => return stop.after("A control failed. With one ordinary user on a new store,").into(),
    };
    let setting = Setting { subject, habits, seed, attack, cell: format!("{attack}::{variant}") };
    if (attack, variant) == ("id_collision", "proptest") {
        return search::search(&setting, saved);
    }
    match attacks::scenes(&setting, attack, variant) {
        Ok(scenes) => summary::perform_all(&setting, scenes).unwrap_or_else(Outcome::from),
        Err(outcome) => outcome,
    }
}
