//! How every family runs proptest: seeded and quick, unless proptest's own variables say otherwise.

use std::cell::Cell;

use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};

use crate::adapter::signing;

/// `cases` gives way to `PROPTEST_CASES`.
pub(crate) fn config(cases: u32) -> Config {
    // Findings are saved by name, so that they do not depend on proptest's generator.
    let mut config = Config { failure_persistence: None, ..Config::default() };
    if std::env::var_os("PROPTEST_CASES").is_none() {
        config.cases = cases;
    }
    config
}

/// `seed` gives way to `PROPTEST_RNG_SEED`. Each `purpose` draws a sequence of its own.
pub(crate) fn runner(seed: u64, purpose: &str, cases: u32) -> TestRunner {
    let mut config = config(cases);
    let seed = if let RngSeed::Fixed(chosen) = config.rng_seed { chosen } else { seed };
    let [a, b, c, d, e, f, g, h, ..] = signing::derive(seed, &["proptest", purpose]);
    config.rng_seed = RngSeed::Fixed(u64::from_be_bytes([a, b, c, d, e, f, g, h]));
    TestRunner::new(config)
}

/// Draws cases until one `falls`, and shrinks it. The caller keeps what it needs of the cases.
///
/// proptest takes a panic for a case that falls. Here that is a fault of the harness, and an error.
pub(crate) fn search<S: Strategy>(
    runner: &mut TestRunner,
    strategy: &S,
    falls: impl Fn(S::Value) -> bool,
) -> Result<(), String> {
    let unfinished = Cell::new(0);
    let result = runner.run(strategy, |case| {
        unfinished.set(unfinished.get() + 1);
        let has_fallen = falls(case);
        unfinished.set(unfinished.get() - 1);
        if has_fallen { Err(TestCaseError::fail("one case panicked, and a smaller one fell")) } else { Ok(()) }
    });
    match result {
        Err(TestError::Abort(reason)) => Err(format!("proptest gave up: {reason}")),
        Err(TestError::Fail(reason, _)) if unfinished.get() > 0 => Err(format!("the harness failed: {reason}")),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_neither_a_pass_nor_a_finding() {
        let run = |falls: fn(u8) -> bool| search(&mut TestRunner::deterministic(), &(0..100u8), falls);
        assert_eq!(run(|case| case > 50), Ok(()));
        let problem = run(|case| if case > 50 { panic!("out of range") } else { false }).unwrap_err();
        assert!(problem.contains("out of range"), "{problem}");
    }
}
