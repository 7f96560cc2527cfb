//! Runs searches in trials, proves what they find, and turns that into cells.

use std::thread;

use super::moves::Sequence;
use super::search::{self, Search, SearchSummary};
use super::state::{SequenceResult, SequenceState};
use crate::engine::control::Control;
use crate::engine::family::Job;
use crate::engine::stop::Stop;
use crate::families::at_rest::cell_runner::CellRunner;
use crate::families::at_rest::flakiness::FLAKY_ROUNDS;
use crate::families::at_rest::seeded_store::Setup;
use crate::harness::outcome::Outcome;
use crate::{Detection, Verdict};

/// The generated tests look this far, to stay quick.
const CELL_DEPTH: usize = 2;
const CELL_SAMPLES: u32 = 48;
/// More sequences than this are counted and not named.
const MOST_NAMED: usize = 3;

/// Searches one store for sequences that land.
#[derive(Clone, Copy)]
pub(super) struct SequenceHunter<'a> {
    pub runner: &'a CellRunner,
    pub edition: u32,
    pub seed: u64,
    pub jobs: usize,
    pub setup: Setup,
}

#[derive(Clone)]
pub(super) struct Scope {
    pub depth: usize,
    pub is_exhaustive: bool,
    pub samples: u32,
    /// Played first. If one lands, nothing is sampled.
    pub saved: Vec<Sequence>,
}

impl SequenceHunter<'_> {
    /// Runs the search, and proves each finding on a fresh store.
    pub(super) fn hunt(self, scope: &Scope) -> Result<(SearchSummary, Vec<(Sequence, Outcome)>), Outcome> {
        let mut summary = self.search(scope, 1)?;
        let is_flaky = summary.held.is_some() && self.runner.is_flaky(self.seed);
        if is_flaky {
            summary = self.search(scope, FLAKY_ROUNDS)?;
        }
        summary
            .landings
            .sort_by_key(|sequence| (sequence.0.len(), sequence.clone()));
        let mut proofs: Vec<(Sequence, Outcome)> = Vec::new();
        for sequence in &summary.landings {
            if proofs.iter().any(|(shorter, _)| sequence.includes(shorter)) {
                continue;
            }
            match self.replay(sequence) {
                proof if matches!(proof.verdict, Verdict::Accepted | Verdict::Crashed) => {
                    proofs.push((sequence.clone(), proof))
                }
                error if error.verdict == Verdict::Error => return Err(error),
                _ => {
                    return Err(Outcome::error(format!(
                        "`{sequence}` landed, but not again on a fresh store."
                    )));
                }
            }
        }
        Ok((summary, proofs))
    }

    fn search(self, scope: &Scope, rounds: usize) -> Result<SearchSummary, Outcome> {
        let workers = if scope.is_exhaustive { self.jobs } else { 1 };
        let edition = self.edition;
        let work = |worker: usize| {
            let scope = scope.clone();
            let searched = self.runner.trials.run(self.setup, self.seed, async move |store| {
                let mut search = Search::new(store, edition, rounds).await?;
                if search.summary.held.is_some() {
                    if scope.is_exhaustive {
                        search.exhaust(scope.depth, worker, workers).await?;
                    }
                    search
                        .sample(scope.saved, scope.depth, if worker == 0 { scope.samples } else { 0 })
                        .await?;
                }
                search.finish().await
            });
            searched.map(|(summary, _)| summary)
        };
        thread::scope(|threads| {
            let others: Vec<_> = (1..workers).map(|worker| threads.spawn(move || work(worker))).collect();
            let mut summary = work(0)?;
            for other in others {
                let other = other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
                summary.landings.extend(other.landings);
                summary.note_held(other.held);
                summary.sequences += other.sequences;
                summary.cut_short = summary.cut_short.or(other.cut_short);
            }
            Ok(summary)
        })
    }

    /// Plays one sequence on a fresh store. On a store whose verdicts vary, the worst of many plays counts.
    pub(super) fn replay(self, sequence: &Sequence) -> Outcome {
        let mut outcome = self.play(sequence, 1);
        if outcome.verdict.holds() && self.runner.is_flaky(self.seed) {
            outcome = self.play(sequence, FLAKY_ROUNDS);
        }
        self.runner.confirm_repair(outcome, self.seed)
    }

    fn play(self, sequence: &Sequence, rounds: usize) -> Outcome {
        let sequence = sequence.clone();
        let edition = self.edition;
        let played = self.runner.trials.run(
            Setup {
                is_fresh: true,
                ..self.setup
            },
            self.seed,
            async move |store| {
                let (mut cache, start) = SequenceState::start(store);
                let mut result = None;
                for _ in 0..rounds {
                    if !result.as_ref().is_some_and(SequenceResult::lands) {
                        result = search::play(&mut cache, &start, &sequence.0).await?;
                    }
                }
                if let Some(error) = cache
                    .cut_short
                    .filter(|_| !result.as_ref().is_some_and(SequenceResult::lands))
                {
                    return Err(Control::Saved.failed(format!("the sequence cannot be played to its end: {error}")));
                }
                let result = result.filter(|_| sequence.0.iter().any(|step| step.is_edit()));
                let result = result.ok_or(Stop::NothingToAttack("the sequence makes no edit on this store"))?;
                let judgement = result.judgement;
                let (verdict, detection, said) = match (judgement.verdict, result.falsehood) {
                    (Verdict::Accepted, Some(falsehood)) => {
                        (Verdict::Accepted, None, format!("Without a signal, {falsehood}."))
                    }
                    (Verdict::Accepted, None) => {
                        // True answers mean little from a store that does not read what is edited.
                        let alone = Search::new(store, edition, 1).await?.summary.landing_alone;
                        match sequence.0.iter().find(|step| alone.contains(step)) {
                            Some(step) => (Verdict::Accepted, None, format!("It does not notice `{step}` alone.")),
                            None => (
                                Verdict::Repaired,
                                Some(Detection::Read),
                                "In the end it served nothing false.".into(),
                            ),
                        }
                    }
                    (verdict, _) => (verdict, judgement.detection, judgement.said),
                };
                let evidence = format!("The moves: {sequence}.\nThe store: {said}");
                Ok(Outcome {
                    detection,
                    ..Outcome::new(verdict, sequence.to_string(), evidence)
                })
            },
        );
        played.map_or_else(|outcome| outcome, |(outcome, folder)| outcome.in_folder(folder))
    }

    fn cell(self, scope: &Scope) -> Outcome {
        let (summary, proofs) = match self.hunt(scope) {
            Ok(found) => found,
            Err(outcome) => return outcome,
        };
        let names: Vec<String> = proofs.iter().map(|(sequence, _)| sequence.to_string()).collect();
        match (
            proofs
                .into_iter()
                .rev()
                .max_by_key(|(_, proof)| proof.verdict.severity()),
            summary.held,
        ) {
            (Some((_, proof)), _) => {
                let more = names
                    .len()
                    .checked_sub(MOST_NAMED)
                    .filter(|more| *more > 0)
                    .map(|more| format!("and {more} more"));
                let detail = names
                    .iter()
                    .take(MOST_NAMED)
                    .cloned()
                    .chain(more)
                    .collect::<Vec<_>>()
                    .join("; ");
                Outcome {
                    detail,
                    findings: if scope.is_exhaustive { Vec::new() } else { names },
                    ..proof
                }
            }
            (None, Some(_)) if summary.cut_short.is_some() => Outcome {
                evidence: summary.cut_short.unwrap_or_default(),
                ..Outcome::not_measured("after some sequences, the backing cannot load the storage")
            },
            (None, Some(_)) if summary.sequences == 0 => Outcome::not_measured("no sequence was drawn"),
            (None, Some((verdict, detection))) => {
                let evidence = format!(
                    "None of {} sequences landed. Left out, as they land alone: [{}].",
                    summary.sequences,
                    Sequence(summary.landing_alone)
                );
                let held = Outcome {
                    detection,
                    ..Outcome::new(verdict, "none of the sequences tried lands", evidence)
                };
                self.runner
                    .confirm_repair(self.runner.weigh_hunt(held, self.seed), self.seed)
            }
            (None, None) => Outcome::not_measured("every edit lands alone"),
        }
    }
}

/// Measures a cell of `sequence_hunt`.
pub(in crate::families::at_rest) fn measure(runner: &CellRunner, job: &Job) -> Outcome {
    match (job.variant(), job.saved_findings(str::parse)) {
        ("exhaustive", _) => measure_in(runner, job, Setup::default()),
        (_, Ok(saved)) => hunter(runner, job, Setup::default()).cell(&Scope {
            depth: CELL_DEPTH,
            is_exhaustive: false,
            samples: CELL_SAMPLES,
            saved,
        }),
        (_, Err(stop)) => stop.into(),
    }
}

/// Tries every short sequence on a store that was seeded like this.
pub(in crate::families::at_rest) fn measure_in(runner: &CellRunner, job: &Job, setup: Setup) -> Outcome {
    hunter(runner, job, setup).cell(&Scope {
        depth: CELL_DEPTH,
        is_exhaustive: true,
        samples: 0,
        saved: Vec::new(),
    })
}

fn hunter<'a>(runner: &'a CellRunner, job: &Job, setup: Setup) -> SequenceHunter<'a> {
    SequenceHunter {
        runner,
        edition: job.edition,
        seed: job.seed,
        jobs: 1,
        setup,
    }
}
