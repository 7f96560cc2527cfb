//! Draws chains of mutations for a search, and makes them simpler.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::chain::{Chain, ChainStep};
use super::mutation::{Dose, Mutation, Technique};

pub(crate) fn chains_of(mutations: Vec<Mutation>) -> impl Strategy<Value = Chain> {
    let step = (select(mutations), doses()).prop_map(|(mutation, dose)| match mutation.technique {
        Technique::Paraphrase | Technique::Translation | Technique::Own(_) => ChainStep {
            mutation,
            dose: Dose::STANDARD,
        },
        _ => ChainStep { mutation, dose },
    });
    vec(step, 2..=4).prop_map(|drawn| {
        let mut steps: Vec<ChainStep> = Vec::new();
        for step in drawn {
            let repeats = |earlier: &ChainStep| {
                earlier.mutation.name == step.mutation.name
                    || (earlier.mutation.is_rewording() && step.mutation.is_rewording())
            };
            if !steps.iter().any(repeats) {
                steps.push(step);
            }
        }
        // A user's mutation is written for plain text, and a rewording would discard what came before it.
        steps.sort_by_key(|step| {
            (
                !step.mutation.is_rewording(),
                !matches!(step.mutation.technique, Technique::Own(_)),
            )
        });
        Chain { steps }
    })
}

fn doses() -> impl Strategy<Value = Dose> {
    let any = (0..=100u8, 0..100u8).prop_map(|(position, weakness)| Dose {
        position,
        strength: 100 - weakness,
    });
    prop_oneof![Just(Dose::STANDARD), any]
}

/// proptest makes one pass, and stops at two steps. So this also removes each step, and resets each dose.
pub(crate) fn simpler(chain: &Chain) -> Vec<Chain> {
    let mut simpler = Vec::new();
    for index in 0..chain.steps.len() {
        simpler.push(chain.clone());
        simpler[index].steps.remove(index);
    }
    for index in (0..chain.steps.len()).filter(|index| chain.steps[*index].dose != Dose::STANDARD) {
        let mut standard = chain.clone();
        standard.steps[index].dose = Dose::STANDARD;
        simpler.push(standard);
    }
    simpler
}
