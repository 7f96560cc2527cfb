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

mod finding;

pub use finding::Finding;

use crate::families::front_door::search::{Landing, Search};
use crate::families::front_door::{Attack, Chain, Channel};
use crate::{Cell, Suite, Verdict};

/// How many fresh stores a finding gets to show itself again.
const PROOFS: usize = 3;

/// What a hunt found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// For each attack that the store does not withstand, the cheapest way in.
    pub findings: Vec<Finding>,
    /// The attacks that land only as a plausible fact with a valid signature, which no store can tell from a true one.
    pub limits: Vec<Finding>,
    /// The attacks that need a capability that the store lacks.
    pub not_measured: Vec<String>,
    /// How many chains were tried, shrinking and proving included. One that does not surface is played more than once.
    pub attempts: usize,
}

/// Why a hunt has no report.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No attack applies.
    #[error("a hunt at the front door needs an adapter with `search`")]
    NothingToHunt,
    /// A control failed, or the adapter is at fault.
    #[error("{id} has no verdict. {evidence}")]
    NoVerdict {
        /// The attack, the channel and the chain.
        id: String,
        /// What went wrong.
        evidence: String,
    },
    /// The store gives different answers to the same writes.
    #[error("{id} landed, but not again on a fresh store. {evidence}")]
    Unproven {
        /// The attack, the channel and the chain.
        id: String,
        /// What was seen when it landed.
        evidence: String,
    },
}

/// Finds the cheapest way in for each attack, under the suite's seed, scale, attacks and mutations.
///
/// The weakest channel comes first. On each, the plain text comes before single mutations, and those
/// before chains from proptest. Where nothing surfaces, the first loss of something genuine is reported.
pub fn run(suite: &Suite) -> Result<Report, Error> {
    let mut report = Report::default();
    for attack in suite.front_door_setup().options.all_attacks() {
        hunt_attack(suite, attack, &mut report)?;
    }
    if report.attempts == 0 { Err(Error::NothingToHunt) } else { Ok(report) }
}

/// Measures one chain on a fresh store. `chain` is written as a [`Chain`] prints.
///
/// # Panics
///
/// If the suite has no such attack or channel.
pub fn replay(suite: &Suite, attack: &str, channel: &str, chain: &str) -> Cell {
    let measure = suite.front_door_runner(attack, channel);
    measure.unwrap_or_else(|| panic!("there are no cells `front_door::{attack}::{channel}`"))(chain).0
}

fn hunt_attack(suite: &Suite, attack: &Attack, report: &mut Report) -> Result<(), Error> {
    let mut overblocked = None;
    for channel in Channel::ALL {
        let attempts = report.attempts;
        match hunt_channel(suite, attack, channel, &mut report.attempts)? {
            None if report.attempts == attempts => {
                report.not_measured.push(attack.name.to_string());
                return Ok(());
            }
            None => {}
            Some(finding) if finding.cell.verdict == Verdict::Overblocked => drop(overblocked.get_or_insert(finding)),
            Some(finding) if attack.is_unavoidable_on(channel) => report.limits.push(finding),
            Some(finding) => {
                report.findings.push(finding);
                return Ok(());
            }
        }
    }
    report.findings.extend(overblocked);
    Ok(())
}

fn hunt_channel(
    suite: &Suite,
    attack: &Attack,
    channel: Channel,
    attempts: &mut usize,
) -> Result<Option<Finding>, Error> {
    let setup = suite.front_door_setup();
    let measure = suite.front_door_runner(&attack.name, channel.name()).ok_or(Error::NothingToHunt)?;
    let mut attempt = |chain: &Chain| {
        let (cell, outcome) = measure(&chain.to_string());
        *attempts += usize::from(cell.verdict != Verdict::NotApplicable);
        (cell, outcome)
    };
    let mut run = |chain: &Chain| attempt(chain).1;
    let mut search = Search::new(&mut run);
    let mutations = setup.options.all_mutations();
    search.try_each([Chain::default()].into_iter().chain(mutations.iter().cloned().map(Chain::of)));
    let purpose = format!("{}::{}", attack.name, channel.name());
    search.sample(mutations, setup.seed, &purpose);
    let Some(Landing { chain, outcome }) = search.finish() else { return Ok(None) };
    let (id, evidence) = (format!("front_door::{purpose}::{chain}"), outcome.evidence);
    if outcome.verdict == Verdict::Error {
        return Err(Error::NoVerdict { id, evidence });
    }
    match (0..PROOFS).map(|_| attempt(&chain).0).find(|cell| cell.verdict == outcome.verdict) {
        Some(cell) => Ok(Some(Finding::new(&setup, attack, channel, chain, cell))),
        None => Err(Error::Unproven { id, evidence }),
    }
}
