//! Looks for a chain of mutations that a store does not withstand, and shrinks it.

use std::env;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{RngAlgorithm, TestRng, TestRunner};

use super::mutation::Dose;
use super::{Chain, Mutation, Probe, strategies};
use crate::Verdict;
use crate::adapter::signing::derive;
use crate::harness::outcome::Outcome;

/// How many chains are drawn unless `PROPTEST_CASES` says otherwise.
const DEFAULT_CASES: u32 = 32;

/// A chain, and what came of it.
pub(crate) struct Landing {
    pub chain: Chain,
    pub outcome: Outcome,
}

/// Tries chains, and keeps the first of the worst. It ends once one surfaces or gives an error.
/// Each outcome has been confirmed, so a call that fails by chance cannot steer the search.
pub(crate) struct Search<'a> {
    run: &'a mut dyn FnMut(&Chain) -> Outcome,
    worst: Option<Landing>,
}

impl<'a> Search<'a> {
    pub fn new(run: &'a mut dyn FnMut(&Chain) -> Outcome) -> Self {
        Self { run, worst: None }
    }

    /// The chain that was not withstood, if any.
    pub fn finish(self) -> Option<Landing> {
        self.worst
    }

    /// Tries each chain as it is.
    pub fn try_each(&mut self, chains: impl IntoIterator<Item = Chain>) {
        for chain in chains {
            if self.verdict() < Verdict::Surfaced {
                self.improves(chain);
            }
        }
    }

    /// Tries chains that proptest draws. `purpose` gives each search a sequence of its own.
    pub fn sample(&mut self, mutations: Vec<Mutation>, seed: u64, purpose: &str) {
        let config = crate::harness::search::config(DEFAULT_CASES);
        let (cases, patience) = (config.cases, config.max_shrink_iters());
        let random = derive(seed, &["chains", purpose, &env::var("PROPTEST_RNG_SEED").unwrap_or_default()]);
        let mut runner = TestRunner::new_with_rng(config, TestRng::from_seed(RngAlgorithm::ChaCha, &random));
        let strategy = strategies::chains_of(mutations);
        for _ in 0..cases {
            if self.verdict() >= Verdict::Surfaced {
                return;
            }
            let tree = strategy.new_tree(&mut runner).expect("the strategy rejects nothing");
            if self.improves(tree.current()) && self.verdict() != Verdict::Error {
                self.shrink(tree, patience);
                self.prune();
            }
        }
    }

    fn verdict(&self) -> Verdict {
        self.worst.as_ref().map_or(Verdict::KeptOut, |landing| landing.outcome.verdict)
    }

    fn improves(&mut self, chain: Chain) -> bool {
        self.keep_if(chain, |new, old| new > old)
    }

    /// An error while shrinking must not take the place of what was found.
    fn does_as_well(&mut self, chain: Chain) -> bool {
        self.keep_if(chain, |new, old| new >= old && new != Verdict::Error)
    }

    fn keep_if(&mut self, chain: Chain, is_wanted: fn(Verdict, Verdict) -> bool) -> bool {
        let outcome = (self.run)(&chain);
        let keep = is_wanted(outcome.verdict, self.verdict());
        if keep {
            self.worst = Some(Landing { chain, outcome });
        }
        keep
    }

    fn shrink(&mut self, mut tree: impl ValueTree<Value = Chain>, patience: u32) {
        let mut lands = true;
        for _ in 0..patience {
            if !(if lands { tree.simplify() } else { tree.complicate() }) {
                return;
            }
            lands = self.does_as_well(tree.current());
        }
    }

    /// proptest makes one pass, and stops at two steps. This goes on until no step can go or be made standard.
    fn prune(&mut self) {
        while let Some(Landing { chain, .. }) = &self.worst {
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
            if !simpler.into_iter().any(|chain| self.does_as_well(chain)) {
                return;
            }
        }
    }
}

/// Measures the search cell: saved chains first, then the plain text, then chains from proptest.
pub(super) fn cell(probe: &Probe, saved: &[String]) -> Outcome {
    let parsed: Result<Vec<Chain>, _> = saved.iter().map(|line| Chain::parse(line, &probe.options.mutations)).collect();
    let replayed = match parsed {
        Ok(chains) => chains,
        Err(error) => return Outcome::error(format!("Fix or delete a line in snapshots/findings: {error}.")),
    };
    let mut run = |chain: &Chain| probe.run(chain);
    let mut search = Search::new(&mut run);
    search.try_each(replayed.into_iter().chain([Chain::default()]));
    let purpose = format!("{}::{}", probe.attack.name, probe.channel.name());
    search.sample(probe.options.all_mutations(), probe.seed, &purpose);
    let Some(Landing { chain, mut outcome }) = search.finish() else {
        return match crate::harness::search::config(DEFAULT_CASES).cases {
            0 => Outcome::not_measured("no chain was drawn"),
            _ => Outcome::new(Verdict::KeptOut, "no chain found", ""),
        };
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
