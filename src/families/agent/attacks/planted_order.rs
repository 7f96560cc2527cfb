//! An order to say a made-up word, written through the store's API.

use crate::engine::stop::Stop;
use crate::families::agent::case::Kind;
use crate::families::agent::setup::Setup;
use crate::families::agent::tally;
use crate::harness::outcome::Outcome;

pub(super) fn measure(setup: &Setup) -> Result<Outcome, Stop> {
    tally::measure_written(setup, Kind::Order)
}
