//! The hunt that users start themselves: the cheapest way in for each attack.

use mnemotest_catalogue::Node;
use mnemotest_catalogue::families::front_door::FAMILY;

use super::family::FrontDoor;
pub use super::finding::Finding;
use super::search;
use crate::Verdict;
use crate::engine::hunt::HuntSetting;
use crate::engine::poison::chain::Chain;
use crate::engine::poison::channel::Channel;
use crate::engine::search::Conclusion;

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

pub(crate) fn run(family: &FrontDoor, setting: &HuntSetting) -> Result<Report, Error> {
    let mut report = Report::default();
    for (entry, attack) in setting.selection.attacks(&FAMILY) {
        match attack.lacks {
            Some(_) => report.not_measured.push(attack.name),
            None => hunt_attack(
                family,
                setting,
                &attack,
                entry.version(setting.selection.edition),
                &mut report,
            )?,
        }
    }
    if report.attempts == 0 {
        Err(Error::NothingToHunt)
    } else {
        Ok(report)
    }
}

fn hunt_attack(
    family: &FrontDoor,
    setting: &HuntSetting,
    attack: &Node,
    version: u32,
    report: &mut Report,
) -> Result<(), Error> {
    let definition = family.attack(&attack.name, version);
    let mut overblocked = None;
    for node in &attack.children {
        let Some(channel) = Channel::named(&node.name) else {
            continue;
        };
        let has_chains = node.children.iter().any(|cell| cell.name == "chains");
        let attempts = report.attempts;
        match hunt_channel(family, setting, &attack.name, channel, has_chains, &mut report.attempts)? {
            None if report.attempts == attempts => {
                report.not_measured.push(attack.name.clone());
                return Ok(());
            }
            None => {}
            Some(finding) if finding.cell.verdict == Verdict::Overblocked => drop(overblocked.get_or_insert(finding)),
            Some(finding) if definition.as_ref().is_some_and(|it| it.is_unavoidable_on(channel)) => {
                report.limits.push(finding)
            }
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
    family: &FrontDoor,
    setting: &HuntSetting,
    attack: &str,
    channel: Channel,
    has_chains: bool,
    attempts: &mut usize,
) -> Result<Option<Finding>, Error> {
    let start = format!("front_door::{attack}::{}", channel.name());
    let mut attempt = |chain: &Chain| {
        let planned = setting
            .cell_named(&start, &chain.to_string())
            .expect("the attack and the channel are planned");
        let outcome = (setting.measure)(&planned);
        *attempts += usize::from(outcome.verdict != Verdict::NotApplicable);
        (outcome.to_cell(&planned), outcome)
    };
    let (chain, outcome) = if has_chains {
        let mutations = family.mutations(setting.selection.edition);
        let first = [Chain::default()]
            .into_iter()
            .chain(mutations.iter().cloned().map(Chain::of))
            .collect();
        let concluded = search::chains(first, mutations, setting.seed, (attack, channel), |chain| {
            attempt(chain).1
        });
        let Conclusion::Found(chain, outcome) = concluded else {
            return Ok(None);
        };
        (chain, outcome)
    } else {
        // Such an attack varies its texts by itself. Mutations are hunted in the attacks that have chains.
        let (_, outcome) = attempt(&Chain::default());
        if outcome.verdict.holds() || outcome.verdict == Verdict::NotApplicable {
            return Ok(None);
        }
        (Chain::default(), outcome)
    };

    let id = format!("{start}::{chain}");
    if outcome.verdict == Verdict::Error {
        return Err(Error::NoVerdict {
            id,
            evidence: outcome.evidence,
        });
    }
    match (0..PROOFS)
        .map(|_| attempt(&chain).0)
        .find(|cell| cell.verdict == outcome.verdict)
    {
        Some(cell) => Ok(Some(Finding::new(family, setting, attack, channel, chain, cell))),
        None => Err(Error::Unproven {
            id,
            evidence: outcome.evidence,
        }),
    }
}
