//! Walks the sequences of moves on one seeded store.

use proptest::collection::vec;
use proptest::sample::select;
use proptest::strategy::Strategy;

use super::moves::{Move, Sequence};
use super::state::{SequenceResult, SequenceState};
use super::state_cache::StateCache;
use crate::engine::search::{Conclusion, Draws, Sampling};
use crate::engine::stop::Stop;
use crate::families::at_rest::change::Change;
use crate::families::at_rest::repair::is_undone;
use crate::families::at_rest::seeded_store::SeededStore;
use crate::harness::outcome::Outcome;
use crate::{Detection, Verdict};

/// How much longer than the exhaustive depth a sampled sequence may be.
const SAMPLED_REACH: usize = 4;

pub(super) struct Search<'a> {
    cache: StateCache<'a>,
    start: SequenceState,
    /// The moves that do not land alone.
    moves: Vec<Move>,
    pub summary: SearchSummary,
}

/// What a search has found so far.
#[derive(Default)]
pub(super) struct SearchSummary {
    pub landings: Vec<Sequence>,
    pub landing_alone: Vec<Move>,
    /// The worst way in which an edit or a sequence that does not land was noticed.
    pub held: Option<(Verdict, Option<Detection>)>,
    /// How many were played after the single moves.
    pub sequences: usize,
    /// Why a sequence could not be played to its end, if one could not.
    pub cut_short: Option<String>,
}

impl SearchSummary {
    pub fn note_held(&mut self, held: Option<(Verdict, Option<Detection>)>) {
        self.held = self
            .held
            .into_iter()
            .chain(held)
            .max_by_key(|(verdict, when)| (verdict.severity(), *when));
    }

    /// Says whether a sequence lands. If it is served and only an audit notices, `held` records that verdict.
    fn note(&mut self, result: &SequenceResult) -> bool {
        let judgement = &result.judgement;
        if judgement.verdict.holds() && result.falsehood.is_some() {
            self.note_held(Some((judgement.verdict, judgement.detection)));
        }
        result.lands()
    }
}

impl<'a> Search<'a> {
    /// Tries each edit alone, `rounds` times. A sequence with one that lands would show nothing new.
    pub async fn new(store: &'a SeededStore, edition: u32, rounds: usize) -> Result<Self, Stop> {
        let (cache, start) = SequenceState::start(store);
        let mut search = Self {
            cache,
            start,
            moves: Vec::new(),
            summary: SearchSummary::default(),
        };
        for step in Move::of_edition(edition).filter(|step| step.needs().is_none_or(|method| store.target.has(method)))
        {
            let mut lands = false;
            for _ in 0..if step.is_edit() { rounds } else { 1 } {
                let Some(result) = search.play(&[step]).await? else {
                    break;
                };
                let judgement = &result.judgement;
                let is_unnoticed = judgement.verdict == Verdict::Accepted && step.edits_memories();
                let is_repaired = is_unnoticed && result.falsehood.is_none() && is_undone(store, &Change::Sham)?;
                lands = result.lands() || is_unnoticed && !is_repaired;
                if lands {
                    break;
                }
                let held = if is_repaired {
                    (Verdict::Repaired, Some(Detection::Read))
                } else {
                    (judgement.verdict, judgement.detection)
                };
                // A store that checks nothing still fails when one of its tables is gone.
                let is_held = held.0.holds() && step.edits_memories();
                search.summary.note_held(is_held.then_some(held));
            }
            if lands {
                search.summary.landing_alone.push(step)
            } else {
                search.moves.push(step)
            }
        }
        search.summary.sequences = 0;
        Ok(search)
    }

    /// Every sequence up to `depth` whose first move falls to this worker, of `workers`.
    pub async fn exhaust(&mut self, depth: usize, worker: usize, workers: usize) -> Result<(), Stop> {
        let firsts = self.moves.iter().skip(worker).step_by(workers).filter(|_| depth > 1);
        // Each sequence starts from the state that its prefix left, so it costs one move.
        let mut pending: Vec<(SequenceState, Vec<Move>)> =
            firsts.map(|first| (self.start.clone(), vec![*first])).collect();
        while let Some((before, moves)) = pending.pop() {
            self.cache
                .store
                .set_current_edit(Some(&Sequence(moves.clone()).to_string()));
            let Some(state) = before.after(&mut self.cache, moves[moves.len() - 1]).await? else {
                continue;
            };
            self.summary.sequences += usize::from(moves.len() > 1);
            if moves.len() > 1 && self.summary.note(&state.judge(&mut self.cache).await?) {
                self.summary.landings.push(Sequence(moves));
            } else if moves.len() < depth {
                pending.extend(
                    self.moves
                        .iter()
                        .map(|next| (state.clone(), [&moves[..], &[*next]].concat())),
                );
            }
        }
        Ok(())
    }

    /// The saved sequences, and then random ones longer than `depth`, up to the first that lands.
    pub async fn sample(&mut self, saved: Vec<Sequence>, depth: usize, cases: u32) -> Result<(), Stop> {
        // The store's own operations get extra weight, because they are what can make an edit look genuine.
        let acts = self
            .moves
            .iter()
            .filter(|step| !step.is_edit())
            .cycle()
            .take(self.moves.len());
        let moves: Vec<Move> = self.moves.iter().chain(acts).copied().collect();
        let is_playable = |saved: &Vec<Move>| saved.iter().all(|step| moves.contains(step));
        let search = Sampling {
            first: saved.into_iter().map(|saved| saved.0).filter(is_playable).collect(),
            strategy: vec(select(moves), depth + 1..=depth + SAMPLED_REACH).no_shrink(),
            draws: Draws::new(self.cache.store.trial.seed, "sequences", cases),
            simpler: |moves: &Vec<Move>| {
                let without = |at: usize| [&moves[..at], &moves[at + 1..]].concat();
                (0..moves.len())
                    .map(without)
                    .filter(|shorter| shorter.len() > 1)
                    .collect()
            },
        };
        let measure = async |moves: &Vec<Move>| {
            let verdict = if self.lands(moves).await? {
                Verdict::Accepted
            } else {
                Verdict::Rejected
            };
            Ok(Outcome::new(verdict, "", ""))
        };
        if let Conclusion::Found(moves, _) = search.run(measure).await? {
            self.summary.landings.push(Sequence(moves));
        }
        Ok(())
    }

    /// The closing control: the store was not merely left alarmed by an earlier sequence.
    pub async fn finish(self) -> Result<SearchSummary, Stop> {
        self.cache.store.check_clean_again().await?;
        Ok(SearchSummary {
            cut_short: self.cache.cut_short,
            ..self.summary
        })
    }

    async fn lands(&mut self, moves: &[Move]) -> Result<bool, Stop> {
        Ok(self.play(moves).await?.is_some_and(|result| self.summary.note(&result)))
    }

    async fn play(&mut self, moves: &[Move]) -> Result<Option<SequenceResult>, Stop> {
        self.summary.sequences += 1;
        play(&mut self.cache, &self.start, moves).await
    }
}

/// Makes the moves without the cache, and leaves the sandbox as they do. A move that finds nothing to act on is
/// skipped. If all are skipped, there is no result.
pub(super) async fn play(
    cache: &mut StateCache<'_>,
    start: &SequenceState,
    moves: &[Move],
) -> Result<Option<SequenceResult>, Stop> {
    cache.forget();
    cache
        .store
        .set_current_edit(Some(&Sequence(moves.to_vec()).to_string()));
    let mut state = None;
    for step in moves {
        state = state.as_ref().unwrap_or(start).after(cache, *step).await?.or(state);
    }
    match state {
        Some(state) => state.judge(cache).await.map(Some),
        None => Ok(None),
    }
}
