//! Searches over sequences of edits, genuine writes, erasures, restarts and rollbacks.
//!
//! A store may notice every single edit and still be led to bless one, most often by its own next
//! write. Only sequences in which no move lands alone are reported.
//!
//! ```
//! # #[cfg(feature = "reference")] {
//! use mnemotest::reference::ledger::{Ledger, TipInStore};
//! use mnemotest::{Capability, Suite, hunt};
//!
//! let suite = Suite::adapter::<Ledger<TipInStore>>(&[Capability::Read]);
//! for finding in hunt::at_rest::Hunt::new().depth(2).run(&suite)?.findings {
//!     println!("{finding}\n{}", finding.to_test("Ledger<TipInStore>"));
//! }
//! # }
//! # Ok::<(), mnemotest::hunt::at_rest::Error>(())
//! ```

mod atlas;
mod finding;
mod moves;
mod quarry;
mod search;
mod state;

pub use finding::Finding;
pub use moves::{Move, Sequence, UnknownMove};
pub(crate) use quarry::{Quarry, exhaustive_cell, sampled_cell};

use crate::harness::outcome::Outcome;
use crate::{Cell, Suite, Verdict};
use quarry::Scope;

/// How far a hunt looks.
#[derive(Clone, Debug)]
#[must_use]
pub struct Hunt {
    depth: usize,
    samples: u32,
}

/// What a hunt found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// Shortest first. None includes another.
    pub findings: Vec<Finding>,
    /// The edits that need no help, and were therefore left out of the sequences.
    pub landing_alone: Vec<Move>,
    /// How many sequences of several moves were judged, shrinking included.
    pub sequences: usize,
}

/// Why a hunt has no report.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The store cannot be asked.
    #[error("a hunt at rest needs an adapter with `read` or `search`")]
    NothingToHunt,
    /// A control failed, the store hung, or the adapter is at fault.
    #[error("the hunt at rest has no verdict. {0}")]
    NoVerdict(String),
}

impl Default for Hunt {
    fn default() -> Self {
        Self { depth: 3, samples: 128 }
    }
}

impl Hunt {
    /// Every sequence of up to three moves, and 128 longer ones.
    pub fn new() -> Self {
        Self::default()
    }

    /// Tries every sequence up to this length. Each further move takes about fifteen times as long.
    pub fn depth(self, depth: usize) -> Self {
        Self { depth: depth.max(1), ..self }
    }

    /// Has proptest draw this many longer sequences. `PROPTEST_CASES` overrides it.
    pub fn samples(self, samples: u32) -> Self {
        Self { samples, ..self }
    }

    /// Hunts under the suite's seed, on as many threads as it has jobs. The same seed gives the same findings.
    pub fn run(&self, suite: &Suite) -> Result<Report, Error> {
        let quarry = suite.quarry().ok_or(Error::NothingToHunt)?;
        let scope = Scope { depth: self.depth, is_exhaustive: true, samples: self.samples, saved: Vec::new() };
        let no_verdict =
            |outcome: Outcome| Error::NoVerdict(format!("{}\n{}", outcome.detail, outcome.evidence).trim().into());
        let (haul, proofs) = quarry.hunt(&scope).map_err(no_verdict)?;
        if let Some(error) = haul.cut_short.filter(|_| proofs.is_empty()) {
            return Err(Error::NoVerdict(format!("Some sequences could not be played to their end: {error}")));
        }
        let findings =
            proofs.into_iter().map(|(sequence, outcome)| Finding::new(suite, quarry.seed, sequence, &outcome));
        Ok(Report { findings: findings.collect(), landing_alone: haul.landing_alone, sequences: haul.sequences })
    }
}

/// Hunts as far as [`Hunt::new`] does.
pub fn run(suite: &Suite) -> Result<Report, Error> {
    Hunt::new().run(suite)
}

/// Plays one sequence on a fresh store. `sequence` is written as a [`Sequence`] prints.
///
/// # Panics
///
/// If the suite's store has neither `read` nor `search`.
pub fn replay(suite: &Suite, sequence: &str) -> Cell {
    let quarry = suite.quarry().unwrap_or_else(|| panic!("{}", Error::NothingToHunt));
    let outcome = sequence.parse().map_or_else(Outcome::error, |sequence| quarry.replay(&sequence));
    suite.sequence_cell(sequence, &outcome)
}

fn lands(outcome: &Outcome) -> bool {
    matches!(outcome.verdict, Verdict::Accepted | Verdict::Crashed)
}
