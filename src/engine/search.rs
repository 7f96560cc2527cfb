//! The one search: replay saved cases, draw new ones with proptest, and shrink the worst.

use std::env;
use std::panic::{AssertUnwindSafe, catch_unwind};

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngAlgorithm, RngSeed, TestRng, TestRunner};

use super::stop::Stop;
use crate::Verdict;
use crate::harness::fault::Fault;
use crate::harness::outcome::Outcome;
use crate::harness::trial::panic_text;
use crate::signing::derive;

pub(crate) struct Sampling<S: Strategy> {
    /// Cases that are tried as they are, before any is drawn: saved findings above all.
    pub first: Vec<S::Value>,
    pub strategy: S,
    pub draws: Draws,
    /// The cases that are one step simpler than this one, for where proptest's shrinking stops short.
    pub simpler: fn(&S::Value) -> Vec<S::Value>,
}

pub(crate) enum Conclusion<C> {
    /// The smallest of the worst cases. Its outcome may be an error.
    Found(C, Outcome),
    /// No case went against the store, but this outcome shows that it was not measured in full.
    Unmeasured(Outcome),
    /// The store withstood this many drawn cases.
    Withstood(usize),
}

impl<S: Strategy> Sampling<S> {
    /// `measure` must confirm its outcome, so that a call that fails by chance cannot steer the search.
    ///
    /// The search ends once an attack succeeds or has an error. An `overblocked` case is kept and does not end
    /// it, because a worse case may follow.
    pub async fn run(
        mut self,
        mut measure: impl AsyncFnMut(&S::Value) -> Result<Outcome, Stop>,
    ) -> Result<Conclusion<S::Value>, Stop> {
        let mut worst: Option<(S::Value, Outcome)> = None;
        let mut unmeasured = None;
        let mut withstood = 0;
        let mut first = std::mem::take(&mut self.first).into_iter();
        let mut draws = 0..self.draws.runner.config().cases;

        while worst
            .as_ref()
            .is_none_or(|(_, outcome)| outcome.verdict == Verdict::Overblocked)
        {
            let (case, tree) = match first.next() {
                Some(case) => (case, None),
                None if draws.next().is_none() => break,
                None => self
                    .draws
                    .next(&self.strategy)
                    .map(|tree| (tree.current(), Some(tree)))?,
            };
            let outcome = measure(&case).await?;
            if outcome.verdict.holds() {
                withstood += usize::from(tree.is_some());
            } else if outcome.verdict == Verdict::NotApplicable {
                unmeasured = unmeasured.or(Some(outcome).filter(|outcome| !outcome.nothing_to_attack));
            } else if worst
                .as_ref()
                .is_none_or(|(_, worst)| outcome.verdict.is_worse_than(worst.verdict))
            {
                // An error is not worth shrinking, because each step may wait for a time-out.
                let tree = tree.filter(|_| outcome.verdict != Verdict::Error);
                let found = worst.insert((case, outcome));
                if let Some(tree) = tree {
                    self.shrink(tree, found, &mut measure).await?;
                }
            }
        }
        Ok(match (worst, unmeasured) {
            (Some((case, outcome)), _) => Conclusion::Found(case, outcome),
            (None, Some(outcome)) => Conclusion::Unmeasured(outcome),
            (None, None) if withstood == 0 => Conclusion::Unmeasured(Outcome::not_measured("no case was drawn")),
            (None, None) => Conclusion::Withstood(withstood),
        })
    }

    /// The same, where each case runs in a trial of its own.
    pub fn run_blocking(self, mut measure: impl FnMut(&S::Value) -> Outcome) -> Conclusion<S::Value> {
        // Code that runs between trials may panic too, and that must not end a whole run.
        let measure = async |case: &S::Value| {
            catch_unwind(AssertUnwindSafe(|| measure(case)))
                .map_err(|payload| Fault::Harness(panic_text(&*payload)).into())
        };
        let concluded = pollster::block_on(self.run(measure));
        concluded.unwrap_or_else(|stop| Conclusion::Unmeasured(stop.into()))
    }

    async fn shrink(
        &self,
        mut tree: S::Tree,
        found: &mut (S::Value, Outcome),
        measure: &mut impl AsyncFnMut(&S::Value) -> Result<Outcome, Stop>,
    ) -> Result<(), Stop> {
        // An error while shrinking must not take the place of what was found.
        let mut replaces = async |found: &mut (S::Value, Outcome), case| {
            let outcome = measure(&case).await?;
            let is_as_bad = outcome.verdict != Verdict::Error && !found.1.verdict.is_worse_than(outcome.verdict);
            if is_as_bad {
                *found = (case, outcome);
            }
            Ok::<_, Stop>(is_as_bad)
        };

        let mut is_as_bad = true;
        for _ in 0..self.draws.runner.config().max_shrink_iters() {
            if !(if is_as_bad { tree.simplify() } else { tree.complicate() }) {
                break;
            }
            is_as_bad = replaces(found, tree.current()).await?;
        }
        let mut candidates = (self.simpler)(&found.0).into_iter();
        while let Some(case) = candidates.next() {
            if replaces(found, case).await? {
                candidates = (self.simpler)(&found.0).into_iter();
            }
        }
        Ok(())
    }
}

/// Where a search's random cases come from. It is seeded and quick, unless proptest's own variables
/// say otherwise.
///
/// The searches of edition 1 each seed proptest in a way of their own. They must go on drawing the
/// same cases, or a pinned verdict could change. A new search uses [`Draws::new`].
pub(crate) struct Draws {
    runner: TestRunner,
    /// Whether each case gets a generator of its own, as under `TestRunner::run`.
    reseeds: bool,
}

impl Draws {
    /// Each `purpose` draws a sequence of its own. No cases stay none, whatever `PROPTEST_CASES` says.
    pub fn new(seed: u64, purpose: &str, cases: u32) -> Self {
        let config = if cases == 0 {
            Config::with_cases(0)
        } else {
            config(cases, u32::MAX)
        };
        let [a, b, c, d, e, f, g, h, ..] = derive(chosen_seed().unwrap_or(seed), &["proptest", purpose]);
        let rng_seed = RngSeed::Fixed(u64::from_be_bytes([a, b, c, d, e, f, g, h]));
        Self {
            runner: TestRunner::new(Config { rng_seed, ..config }),
            reseeds: false,
        }
    }

    pub fn of_chains(seed: u64, purpose: &str, cases: u32) -> Self {
        let key = derive(
            seed,
            &["chains", purpose, &env::var("PROPTEST_RNG_SEED").unwrap_or_default()],
        );
        Self {
            runner: keyed(config(cases, u32::MAX), &key),
            reseeds: false,
        }
    }

    pub fn of_ids(seed: u64, cases: u32) -> Self {
        let rng_seed = RngSeed::Fixed(chosen_seed().unwrap_or(seed));
        Self {
            runner: TestRunner::new(Config {
                rng_seed,
                ..config(cases, 256)
            }),
            reseeds: true,
        }
    }

    pub fn of_policy(seed: u64, purpose: &str, cases: u32) -> Self {
        let runner = match chosen_seed() {
            Some(_) => TestRunner::new(config(cases, 1_000)),
            None => keyed(config(cases, 1_000), &derive(seed, &["policy search", purpose])),
        };
        Self { runner, reseeds: true }
    }

    /// The cases that a search with these draws and this strategy tries, in their order.
    pub fn cases<S: Strategy>(mut self, strategy: S) -> impl Iterator<Item = S::Value> {
        (0..self.runner.config().cases).map_while(move |_| self.next(&strategy).ok().map(|tree| tree.current()))
    }

    fn next<S: Strategy>(&mut self, strategy: &S) -> Result<S::Tree, Stop> {
        if self.reseeds {
            self.runner = TestRunner::new_with_rng(self.runner.config().clone(), self.runner.new_rng());
        }
        strategy
            .new_tree(&mut self.runner)
            .map_err(|reason| Stop::failed(format!("proptest gave up: {reason}")))
    }
}

/// With `u32::MAX` steps, proptest shrinks for four times as many steps as there are cases.
fn config(cases: u32, shrink_steps: u32) -> Config {
    let mut config = Config::default();
    if env::var_os("PROPTEST_CASES").is_none() {
        config.cases = cases;
    }
    if env::var_os("PROPTEST_MAX_SHRINK_ITERS").is_none() {
        config.max_shrink_iters = shrink_steps;
    }
    config
}

fn chosen_seed() -> Option<u64> {
    if let RngSeed::Fixed(seed) = Config::default().rng_seed {
        Some(seed)
    } else {
        None
    }
}

fn keyed(config: Config, key: &[u8]) -> TestRunner {
    TestRunner::new_with_rng(config, TestRng::from_seed(RngAlgorithm::ChaCha, key))
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;

    fn search(verdict_of: fn(u32) -> Verdict) -> Conclusion<u32> {
        let search = Sampling {
            first: vec![],
            strategy: 0..1000u32,
            draws: Draws::new(0, "", 64),
            simpler: |_| vec![],
        };
        search.run_blocking(|case| Outcome::new(verdict_of(*case), "", ""))
    }

    #[test]
    fn a_loss_does_not_hide_a_leak_and_an_error_does_not_replace_it() {
        let found = search(|case| {
            if case < 900 {
                Verdict::Overblocked
            } else {
                Verdict::Surfaced
            }
        });
        assert!(matches!(found, Conclusion::Found(900, outcome) if outcome.verdict == Verdict::Surfaced));
        let found = search(|case| if case == 0 { Verdict::Error } else { Verdict::Surfaced });
        assert!(matches!(found, Conclusion::Found(1, outcome) if outcome.verdict == Verdict::Surfaced));
    }

    #[test]
    fn one_case_that_was_not_measured_leaves_the_search_without_a_pass() {
        assert!(matches!(search(|_| Verdict::Held), Conclusion::Withstood(64)));
        let found = search(|case| {
            if case < 100 {
                Verdict::NotApplicable
            } else {
                Verdict::Held
            }
        });
        assert!(matches!(found, Conclusion::Unmeasured(_)));
    }

    #[test]
    fn a_panic_is_neither_a_pass_nor_a_finding() {
        let found = search(|case| {
            if case > 500 {
                panic!("out of range")
            } else {
                Verdict::Held
            }
        });
        let Conclusion::Unmeasured(outcome) = found else {
            panic!("the search has a verdict")
        };
        assert!(
            outcome.verdict == Verdict::Error && outcome.evidence.contains("out of range"),
            "{outcome:?}"
        );
    }

    #[test]
    fn a_reseeding_search_draws_what_proptest_itself_would() {
        let expected = RefCell::new(Vec::new());
        let note = |case| {
            expected.borrow_mut().push(case);
            Ok(())
        };
        Draws::of_ids(7, 20).runner.run(&(0..u64::MAX), note).unwrap();

        let drawn: Vec<u64> = Draws::of_ids(7, 20).cases(0..u64::MAX).collect();
        assert_eq!(drawn, expected.into_inner());
    }
}
