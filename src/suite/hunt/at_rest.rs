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

pub use crate::families::at_rest::sequences::{Error, Finding, Hunt, Move, Report, Sequence, UnknownMove};
use crate::families::at_rest::{AtRest, sequences};
use crate::{Cell, Suite};

impl Hunt {
    /// Hunts under the suite's seed, on as many threads as it has jobs. The same seed gives the same findings.
    pub fn run(&self, suite: &Suite) -> Result<Report, Error> {
        self.run_on(
            suite.family::<AtRest>().ok_or(Error::NothingToHunt)?,
            &suite.hunt_setting(),
        )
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
    let cell = suite
        .family()
        .and_then(|family| sequences::replay(family, &suite.hunt_setting(), sequence));
    cell.unwrap_or_else(|| panic!("{}", Error::NothingToHunt))
}
