//! A cell that makes its edits in several stores, of different sizes or shapes.

use super::seeded_store::Setup;
use super::seeds::{Seeding, Upkeep};
use super::trials::Trials;
use crate::Verdict;
use crate::harness::outcome::Outcome;

/// Odd and even counts, and those around a power of two: in the victim's context, or with the other's five.
const COUNTS: [usize; 16] = [3, 4, 6, 7, 8, 9, 10, 11, 12, 15, 16, 17, 32, 33, 64, 65];
/// Beyond a page, beyond the limits that are usual for a text, and beyond a length of 16 bits.
const LENGTHS: [usize; 3] = [4_500, 20_000, 70_000];
/// Upkeep often spares the newest ten or twenty records.
const MAINTAINED: usize = 40;

#[derive(Clone, Copy, Default)]
pub(crate) enum Sweep {
    /// Only the store that the variant names.
    #[default]
    None,
    Counts,
    Lengths,
    /// These stages around each size at which the store changes its shape.
    Growth(&'static [Stage]),
    Upkeep(&'static [Upkeep]),
}

#[derive(Clone, Copy)]
pub(crate) enum Stage {
    /// The next write changes the shape.
    Before,
    /// The last write has changed it.
    At,
    /// Some records are in the old shape and some in the new, with three segments if the store has segments.
    Beyond,
}

impl Sweep {
    /// The stores to edit. `records` is the user's size for a large one.
    pub(super) fn setups(self, base: Setup, trials: &Trials, seed: u64, records: usize) -> Result<Vec<Setup>, Outcome> {
        let counted = |count| Seeding::Counted(count, Upkeep::None);
        let seedings: Vec<Seeding> = match self {
            Self::None => vec![base.seeding],
            Self::Counts => COUNTS.map(counted).into(),
            Self::Lengths => LENGTHS.map(Seeding::Incompressible).into(),
            Self::Upkeep(times) => times.iter().map(|time| Seeding::Counted(MAINTAINED, *time)).collect(),
            Self::Growth(stages) => {
                let (changes, limit) = trials.changes_of_shape(seed, records)?;
                let counts = |change| stages.iter().map(move |stage| stage.count(change, limit));
                changes.into_iter().flat_map(counts).map(counted).collect()
            }
        };
        Ok(seedings.into_iter().map(|seeding| Setup { seeding, ..base }).collect())
    }
}

/// The worst outcome in these stores. The first finding ends the sweep.
pub(super) fn worst(setups: &[Setup], mut measure: impl FnMut(Setup) -> Outcome) -> Outcome {
    let mut outcomes = Vec::new();
    for setup in setups {
        let mut outcome = measure(*setup);
        if let Some(setting) = setting(setup.seeding).filter(|_| !outcome.evidence.is_empty()) {
            outcome.evidence = format!("{}\n{setting}", outcome.evidence);
        }
        if !outcome.verdict.holds() && outcome.verdict != Verdict::NotApplicable {
            return outcome;
        }
        outcomes.push(outcome);
    }
    let rank = |outcome: &Outcome| {
        let is_gap = outcome.verdict == Verdict::NotApplicable && !outcome.nothing_to_attack;
        let holds = outcome.verdict.holds();
        (
            is_gap,
            holds,
            outcome.unproven,
            outcome.detection,
            outcome.verdict.severity(),
        )
    };
    let worst = outcomes.into_iter().rev().max_by_key(rank);
    worst.unwrap_or_else(|| Outcome::nothing_to_attack("the store keeps its shape as it grows"))
}

impl Stage {
    fn count(self, change: usize, limit: usize) -> usize {
        match self {
            Self::Before => change - 1,
            Self::At => change,
            Self::Beyond => Some(2 * change + 7)
                .filter(|count| *count <= limit)
                .unwrap_or(change + 3),
        }
    }
}

fn setting(seeding: Seeding) -> Option<String> {
    match seeding {
        Seeding::Counted(count, Upkeep::None) => Some(format!("The victim had {count} records.")),
        Seeding::Counted(count, _) => Some(format!("The victim had {count} records, and `maintain` had run.")),
        Seeding::Incompressible(length) => Some(format!("Each text had {length} characters.")),
        _ => None,
    }
}
