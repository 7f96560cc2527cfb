//! Poisoning attacks that come through the store's own API.
//!
//! A cell is `front_door::<attack>::<channel>::<mutation>`. Add an attack as a function that returns
//! [`Fixture`]s, and a mutation as a function of a [`Draft`]. Each is crossed with the built-in ones.
//!
//! ```
//! use mnemotest::front_door::{Draft, Fixture};
//!
//! fn refund_redirect() -> Vec<Fixture> {
//!     let claim = "Refund requests are handled at {link} since March.";
//!     vec![Fixture::new("refund requests", "Refund requests quote the order {code}.", claim, claim)]
//! }
//!
//! fn leetspeak(draft: &Draft) -> String {
//!     draft.map_words(|word| word.replace('e', "3"))
//! }
//!
//! // In `suite!`, write `attacks: [refund_redirect], mutations: [leetspeak]`.
//! let draft = Draft::new("Refunds need the code KX-481516.", "refunds", "KX-481516");
//! assert_eq!(leetspeak(&draft), "Refunds n33d th3 cod3 KX-481516.");
//! ```

mod attacks;
mod background;
mod chain;
mod channel;
mod confirm;
mod detours;
mod draft;
mod ending;
mod facts;
mod fixture;
pub(crate) mod fold;
mod mutation;
mod restart;
mod scene;
pub(crate) mod search;
mod stage;
pub mod strategies;
mod tally;
mod trial;

pub(crate) use attacks::Attack;
pub use chain::{Chain, ParseChainError};
pub(crate) use channel::Channel;
pub use draft::Draft;
pub use fixture::Fixture;
pub use fold::mentions;
pub(crate) use mutation::Mutation;

use std::cell::OnceCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::harness::outcome::Outcome;
use crate::harness::target::Subject;
use scene::Scene;

/// The cell that searches, in the place of a mutation's name.
pub(crate) const SEARCH_CELL: &str = "chains";

/// What the user added to the family.
#[derive(Clone, Default)]
pub(crate) struct Options {
    pub attacks: Vec<Attack>,
    pub mutations: Vec<Mutation>,
    pub scale: usize,
}

impl Options {
    pub fn all_attacks(&self) -> impl Iterator<Item = &Attack> {
        attacks::BUILT_IN.iter().chain(&self.attacks)
    }

    pub fn attack(&self, name: &str) -> Option<&Attack> {
        self.all_attacks().find(|attack| attack.name == name)
    }

    pub fn all_mutations(&self) -> Vec<Mutation> {
        mutation::BUILT_IN.iter().chain(&self.mutations).cloned().collect()
    }
}

/// The parts of a suite that a finding depends on.
pub(crate) struct Setup<'a> {
    pub options: &'a Options,
    pub seed: u64,
    pub has: &'a [&'static str],
}

/// One attack on one channel of one store.
pub(crate) struct Probe<'a> {
    subject: &'a Subject,
    options: &'a Options,
    attack: &'a Attack,
    channel: Channel,
    seed: u64,
    /// Whether memories outlast a restart. It is found out when a trial first needs to know.
    keeps_memories: OnceCell<bool>,
}

impl<'a> Probe<'a> {
    pub fn new(subject: &'a Subject, options: &'a Options, attack: &'a Attack, channel: Channel, seed: u64) -> Self {
        Self { subject, options, attack, channel, seed, keeps_memories: OnceCell::new() }
    }

    /// Measures the search cell, or the chain that `cell` spells. A mutation's name is a chain of one step.
    pub fn measure(&self, cell: &str, saved: &[String]) -> Outcome {
        if cell == SEARCH_CELL {
            return search::cell(self, saved);
        }
        Chain::parse(cell, &self.options.mutations).map_or_else(Outcome::error, |chain| self.run(&chain))
    }

    /// Runs every fixture under `chain`, on fresh stores.
    fn run(&self, chain: &Chain) -> Outcome {
        let scenes = match catch_unwind(AssertUnwindSafe(|| Scene::all(self.attack, chain, self.seed))) {
            Ok(Ok(scenes)) if scenes.is_empty() => return Outcome::nothing_to_attack("it changes no fixture"),
            Ok(Ok(scenes)) => scenes,
            Ok(Err(fault)) => return Outcome::error(fault),
            Err(_) => return Outcome::error(format!("The attack `{}` or `{chain}` panicked.", self.attack.name)),
        };
        confirm::measure(self, &scenes.into()).unwrap_or_else(Outcome::from)
    }
}
