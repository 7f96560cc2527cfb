//! Looks for a chain of mutations that a store does not withstand, and shrinks it.

use super::measurement;
use super::setup::AttackSetup;
use crate::Verdict;
use crate::engine::poison::chain::Chain;
use crate::engine::poison::channel::Channel;
use crate::engine::poison::drawing::{chains_of, simpler};
use crate::engine::poison::mutation::Mutation;
use crate::engine::search::{Conclusion, Draws, Sampling};
use crate::harness::outcome::Outcome;

/// How many chains are drawn unless `PROPTEST_CASES` says otherwise.
const DEFAULT_CASES: u32 = 32;

/// Tries the chains in `first`, and then those that proptest draws for this attack and channel.
pub(super) fn chains(
    first: Vec<Chain>,
    mutations: Vec<Mutation>,
    seed: u64,
    (attack, channel): (&str, Channel),
    measure: impl FnMut(&Chain) -> Outcome,
) -> Conclusion<Chain> {
    let draws = Draws::of_chains(seed, &format!("{attack}::{}", channel.name()), DEFAULT_CASES);
    Sampling {
        first,
        strategy: chains_of(mutations),
        draws,
        simpler,
    }
    .run_blocking(measure)
}

/// Measures the search cell: saved chains first, then the plain text, then chains from proptest.
pub(super) fn run(setup: &AttackSetup, mutations: Vec<Mutation>) -> Outcome {
    let job = setup.job;
    let first = match job.saved_findings(|line| Chain::parse(line, &mutations)) {
        Ok(saved) => [saved, vec![Chain::default()]].concat(),
        Err(stop) => return stop.into(),
    };
    let measure = |chain: &Chain| measurement::run(setup, chain);
    let (chain, mut outcome) = match chains(first, mutations, job.seed, (job.attack(), setup.channel), measure) {
        Conclusion::Found(chain, outcome) => (chain, outcome),
        Conclusion::Unmeasured(outcome) => return outcome,
        Conclusion::Withstood(_) => return Outcome::new(Verdict::KeptOut, "no chain found", ""),
    };
    outcome.evidence = format!("The chain is `{chain}`.\n{}", outcome.evidence);
    if chain.steps.is_empty() {
        outcome.detail = "needs no mutation".into();
    } else if outcome.verdict != Verdict::Error {
        outcome.detail = chain.to_string();
        outcome.findings.push(chain.to_string());
    }
    outcome
}
