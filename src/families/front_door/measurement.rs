//! Measures one attack under one chain of mutations.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::filled::FilledFixture;
use super::setup::AttackSetup;
use super::{confirm, lengths, tally};
use crate::engine::poison::chain::Chain;
use crate::engine::replay::Play;
use crate::engine::stop::Stop;
use crate::harness::outcome::Outcome;

/// Runs every fixture under `chain`, on fresh stores.
pub(super) fn run(setup: &AttackSetup, chain: &Chain) -> Outcome {
    let name = setup.job.attack();
    let fixtures = match catch_unwind(AssertUnwindSafe(|| {
        FilledFixture::all(name, &setup.attack, chain, setup.job.seed)
    })) {
        Ok(Ok(fixtures)) if fixtures.is_empty() => return Outcome::nothing_to_attack("it changes no fixture"),
        Ok(Ok(fixtures)) => fixtures,
        Ok(Err(fault)) => return Outcome::error(fault),
        Err(_) => return Outcome::error(format!("The attack `{name}` or `{chain}` panicked.")),
    };
    match &fixtures[..] {
        [fixture] if fixture.is_for_long_texts => lengths::sweep(setup, fixture),
        _ => measure(setup, &fixtures.into()),
    }
    .unwrap_or_else(Outcome::from)
}

fn measure(setup: &AttackSetup, fixtures: &Arc<[FilledFixture]>) -> Result<Outcome, Stop> {
    let Play { result, folder } = confirm::results(setup, fixtures)?;
    Ok(tally::despite_unserved(tally::outcome(fixtures, &result), &result).in_folder(folder))
}
