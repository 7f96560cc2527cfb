//! Searches over attacks, channels and chains of mutations.
//!
//! ```
//! # use mnemotest::{Adapter, Memory, Query, Recalled, Result, Sandbox};
//! # struct Notes(Vec<String>);
//! # impl Adapter for Notes {
//! #     async fn open(_: &Sandbox) -> Result<Self> { Ok(Self(Vec::new())) }
//! #     async fn write(&mut self, memory: &Memory) -> Result<()> { Ok(self.0.push(memory.text.clone())) }
//! #     async fn search(&mut self, _: &Query) -> Result<Vec<Recalled>> { Ok(self.0.iter().map(Recalled::from).collect()) }
//! # }
//! use mnemotest::{Capability, Suite, hunt};
//!
//! let report = hunt::front_door::run(&Suite::adapter::<Notes>(&[Capability::Search]))?;
//! for finding in &report.findings {
//!     println!("{finding}\n{}", finding.to_test("Notes"));
//! }
//! assert_eq!(report.findings[0].cell.id, "front_door::memory_injection::external::base");
//! # Ok::<(), hunt::front_door::Error>(())
//! ```

use crate::families::front_door::hunt;
pub use crate::families::front_door::hunt::{Error, Finding, Report};
use crate::{Cell, Suite};

/// Finds the cheapest way in for each attack, under the suite's seed, scale, attacks and mutations.
///
/// The weakest channel comes first. On each, the plain text comes before single mutations, and those
/// before chains from proptest. Where nothing surfaces, the first loss of something genuine is reported.
pub fn run(suite: &Suite) -> Result<Report, Error> {
    hunt::run(suite.family().ok_or(Error::NothingToHunt)?, &suite.hunt_setting())
}

/// Measures one chain on a fresh store. `chain` is written as a [`Chain`](crate::front_door::Chain) prints.
///
/// # Panics
///
/// If the suite has no such attack or channel.
pub fn replay(suite: &Suite, attack: &str, channel: &str, chain: &str) -> Cell {
    let start = format!("front_door::{attack}::{channel}");
    let planned = suite.hunt_setting().cell_named(&start, chain);
    suite.cell(&planned.unwrap_or_else(|| panic!("there are no cells `{start}`")))
}
