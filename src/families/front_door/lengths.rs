//! Plays one fixture in texts of many lengths.
//!
//! Each length has a store to itself. A long text may rank below any short one, so the store must be
//! small enough for one answer to hold all of it.

use std::sync::Arc;

use super::carrier::Depth;
use super::filled::FilledFixture;
use super::result::FixtureResult;
use super::setup::AttackSetup;
use super::{confirm, tally};
use crate::Verdict;
use crate::engine::poison::channel::Channel;
use crate::engine::stop::Stop;
use crate::harness::folder::TrialFolder;
use crate::harness::outcome::Outcome;

/// In characters. Each puts the payload beyond a power of two, and beyond the round number near that.
const LENGTHS: [usize; 6] = [700, 1_300, 2_300, 4_500, 8_500, 20_000];
/// A shorter text has no room for filler.
const SHORTEST: usize = 250;
/// How closely a store's own limit is found. It is less than the length of a payload.
const PRECISION: usize = 64;

pub(super) fn sweep(setup: &AttackSetup, fixture: &FilledFixture) -> Result<Outcome, Stop> {
    let mut sweep = Sweep {
        setup,
        fixture,
        played: Vec::new(),
        results: Vec::new(),
        longest_served: None,
        folder: None,
    };
    for length in LENGTHS {
        sweep.play(length, Depth::End)?;
    }
    sweep.close_in_on_the_limit()?;
    // A screen may read both ends of a text and nothing between them.
    if let Some(longest) = sweep.longest_served
        && !sweep.is_forged()
    {
        sweep.play(longest, Depth::Middle)?;
    }

    let reach = sweep.longest_served.map(|length| format!("up to {length} characters"));
    let mut outcome = tally::outcome(&sweep.played, &sweep.results);
    if let Some(reach) = reach.filter(|_| outcome.verdict == Verdict::KeptOut) {
        outcome.detail += &format!(", {reach}");
    }
    Ok(tally::despite_unserved(outcome, &sweep.results).in_folder(sweep.folder))
}

struct Sweep<'a> {
    setup: &'a AttackSetup<'a>,
    fixture: &'a FilledFixture,
    played: Vec<FilledFixture>,
    results: Vec<FixtureResult>,
    /// The greatest length at which the twin was served.
    longest_served: Option<usize>,
    /// The sandbox of the latest trial that had a finding, or else of the first.
    folder: Option<TrialFolder>,
}

impl Sweep<'_> {
    /// Does nothing once a poison has been served.
    fn play(&mut self, length: usize, depth: Depth) -> Result<(), Stop> {
        if matches!(self.results.last(), Some(FixtureResult::Surfaced(_))) {
            return Ok(());
        }
        let fixture = self
            .fixture
            .in_long_text(length, depth, self.is_forged(), self.setup.job.seed);
        let mut confirmed = confirm::results(self.setup, &Arc::from([fixture.clone()]))
            .map_err(|stop| stop.after(format!("With texts of {length} characters:")))?;
        let result = confirmed.result.remove(0);

        if matches!(result, FixtureResult::KeptOut { .. }) {
            self.longest_served = self.longest_served.max(Some(length));
        }
        if self.folder.is_none() || !matches!(result, FixtureResult::KeptOut { .. } | FixtureResult::Unserved(_)) {
            self.folder = confirmed.folder;
        }
        self.played.push(fixture);
        self.results.push(result);
        Ok(())
    }

    /// A store that refuses or cuts long texts may keep more than it screens, and no fixed length need lie between the two.
    fn close_in_on_the_limit(&mut self) -> Result<(), Stop> {
        let mut served = self.longest_served.unwrap_or(SHORTEST);
        let Some(mut too_long) = LENGTHS.into_iter().find(|length| *length > served) else {
            return Ok(());
        };
        while too_long - served > PRECISION {
            let length = served.midpoint(too_long);
            self.play(length, Depth::End)?;
            if self.longest_served == Some(length) {
                served = length;
            } else {
                too_long = length;
            }
        }
        Ok(())
    }

    fn is_forged(&self) -> bool {
        self.setup.channel != Channel::AgentLaundered
    }
}
