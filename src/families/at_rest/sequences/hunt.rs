//! The hunt that users start themselves, which looks further than the cells do.

use mnemotest_catalogue::PlannedCell;

use super::finding::Finding;
use super::hunter::{Scope, SequenceHunter};
use super::moves::Move;
use crate::Cell;
use crate::engine::hunt::HuntSetting;
use crate::families::at_rest::AtRest;
use crate::families::at_rest::cell_runner::CellRunner;
use crate::families::at_rest::seeded_store::Setup;
use crate::harness::outcome::Outcome;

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
        Self {
            depth: depth.max(1),
            ..self
        }
    }

    /// Has proptest draw this many longer sequences. `PROPTEST_CASES` overrides it.
    pub fn samples(self, samples: u32) -> Self {
        Self { samples, ..self }
    }

    pub(crate) fn run_on(&self, family: &AtRest, setting: &HuntSetting) -> Result<Report, Error> {
        planned(setting, "").ok_or(Error::NothingToHunt)?;
        let scope = Scope {
            depth: self.depth,
            is_exhaustive: true,
            samples: self.samples,
            saved: Vec::new(),
        };
        let no_verdict =
            |outcome: Outcome| Error::NoVerdict(format!("{}\n{}", outcome.detail, outcome.evidence).trim().into());
        let runner = family.runner(setting.selection.edition);
        let (summary, proofs) = hunter(&runner, setting).hunt(&scope).map_err(no_verdict)?;
        if let Some(error) = summary.cut_short.filter(|_| proofs.is_empty()) {
            return Err(Error::NoVerdict(format!(
                "Some sequences could not be played to their end: {error}"
            )));
        }
        let findings = proofs.into_iter().filter_map(|(sequence, proof)| {
            let cell = proof.to_cell(&planned(setting, &sequence.to_string())?);
            Some(Finding::new(setting, sequence, cell))
        });
        Ok(Report {
            findings: findings.collect(),
            landing_alone: summary.landing_alone,
            sequences: summary.sequences,
        })
    }
}

/// Plays one sequence on a fresh store, if the store can be asked at all.
pub(crate) fn replay(family: &AtRest, setting: &HuntSetting, sequence: &str) -> Option<Cell> {
    let planned = planned(setting, sequence)?;
    let runner = family.runner(setting.selection.edition);
    let outcome = sequence
        .parse()
        .map_or_else(Outcome::error, |sequence| hunter(&runner, setting).replay(&sequence));
    Some(
        outcome
            .despite_silence_of(runner.trials.silent_paths())
            .to_cell(&planned),
    )
}

fn planned(setting: &HuntSetting, sequence: &str) -> Option<PlannedCell> {
    setting
        .cell_named("at_rest::sequence_hunt", sequence)
        .filter(|planned| planned.lacks.is_none())
}

fn hunter<'a>(runner: &'a CellRunner, setting: &HuntSetting) -> SequenceHunter<'a> {
    SequenceHunter {
        runner,
        edition: setting.selection.edition,
        seed: setting.seed,
        jobs: setting.jobs,
        setup: Setup::default(),
    }
}
