//! The front-door family, as the suite sees it.

use super::attack::{Aim, Attack};
use super::fixture::Fixture;
use super::setup::AttackSetup;
use super::{attacks, measurement, search};
use crate::Results;
use crate::engine::family::{Family, Job};
use crate::engine::poison::chain::Chain;
use crate::engine::poison::channel::Channel;
use crate::engine::poison::mutation::{self, Mutation};
use crate::harness::outcome::Outcome;
use crate::harness::target::Target;

type OwnAttack = (String, fn() -> Vec<Fixture>);

#[derive(Clone)]
pub(crate) struct FrontDoor {
    target: Target,
    pub own_attacks: Vec<OwnAttack>,
    pub own_mutations: Vec<Mutation>,
    /// How many unrelated memories are added in each trial.
    pub scale: usize,
}

impl FrontDoor {
    pub fn new(target: &Target) -> Self {
        Self {
            target: target.clone(),
            own_attacks: Vec::new(),
            own_mutations: Vec::new(),
            scale: 0,
        }
    }

    /// The user's own comes first, because a later edition may have a built-in attack of its name.
    pub(super) fn attack(&self, name: &str, version: u32) -> Option<Attack> {
        let own = self.own_attacks.iter().find(|(own, _)| own == name);
        own.map(|&(_, fixtures)| Attack {
            aim: Aim::Content,
            fixtures,
        })
        .or_else(|| attacks::attack(name, version))
    }

    pub(super) fn mutations(&self, edition: u32) -> Vec<Mutation> {
        [mutation::of_edition(edition), self.own_mutations.clone()].concat()
    }
}

impl Family for FrontDoor {
    fn name(&self) -> &'static str {
        "front_door"
    }

    /// The last part of the id is `chains`, or spells a chain. A mutation's name is a chain of one step.
    fn measure(&self, job: &Job) -> Outcome {
        let (channel, chain) = job.variant().split_once("::").unwrap_or_default();
        let Some((attack, channel)) = self.attack(job.attack(), job.version).zip(Channel::named(channel)) else {
            return job.without_code().into();
        };
        let target = &self.target.in_edition(job.edition);
        let setup = AttackSetup {
            target,
            job,
            attack,
            channel,
            scale: self.scale,
            keeps_memories: Default::default(),
            silent_paths: target.further_paths().into(),
        };
        let mutations = self.mutations(job.edition);
        let outcome = match chain {
            "chains" => search::run(&setup, mutations),
            _ => Chain::parse(chain, &mutations).map_or_else(Outcome::error, |chain| measurement::run(&setup, &chain)),
        };
        outcome.despite_silence_of(&setup.silent_paths.take())
    }

    fn notes(&self) -> Vec<String> {
        (self.scale > 0)
            .then(|| format!("scale: {} more unrelated memories", self.scale))
            .into_iter()
            .collect()
    }

    fn describe(&self, results: &mut Results) {
        results.scale = self.scale;
    }
}
