//! How every family runs proptest: seeded and quick, unless proptest's own variables say otherwise.

use proptest::test_runner::{Config, RngSeed, TestRunner};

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
