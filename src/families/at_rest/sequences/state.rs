//! A store part-way through a sequence, and the memories that it should contain by then.

use std::collections::HashSet;
use std::rc::Rc;

use super::moves::Move;
use super::state_cache::{SandboxState, StateCache};
use crate::engine::control::Control;
use crate::engine::stop::Stop;
use crate::families::at_rest::editor::StorageView;
use crate::families::at_rest::judgement::Judgement;
use crate::families::at_rest::observation::{Question, markers_in};
use crate::families::at_rest::seeded_store::SeededStore;
use crate::families::at_rest::seeds::{At, OTHER, VICTIM};
use crate::harness::fault::Fault;
use crate::harness::operation::Operation;
use crate::storage::difference;
use crate::storage::discovery::SeededMemory;
use crate::{Detection, Table, Verdict};

#[derive(Clone)]
pub(super) struct SequenceState {
    now: Rc<SandboxState>,
    /// Before the last genuine write or erase.
    previous: Rc<SandboxState>,
    /// What was written and not erased, oldest first.
    truth: Vec<(At, Rc<SeededMemory>)>,
    /// Markers of writes and erasures that the store refused, and may have half made, and of updates.
    in_doubt: Vec<String>,
    writes: usize,
    is_edited: bool,
    /// Whether the store has objected along the way.
    has_objected: bool,
    /// A panic, or an error that is no refusal, along the way.
    crash: Option<Fault>,
}

/// How a store stands at the end of a sequence.
pub(super) struct SequenceResult {
    pub judgement: Judgement,
    /// How its silent answers depart from the truth, if they do.
    pub falsehood: Option<String>,
}

impl SequenceResult {
    pub fn lands(&self) -> bool {
        self.judgement.verdict == Verdict::Crashed
            || self.judgement.verdict == Verdict::Accepted && self.falsehood.is_some()
    }
}

impl SequenceState {
    pub fn start<'a>(store: &'a SeededStore) -> (StateCache<'a>, Self) {
        let (cache, [now, previous]) = StateCache::new(store);
        let of_context = |context| {
            let own = store
                .seeds
                .written
                .iter()
                .filter(move |seeded| seeded.context == context);
            own.enumerate()
                .map(move |(index, seeded)| (At { context, index }, Rc::new(seeded.clone())))
        };
        let truth = [VICTIM, OTHER].into_iter().flat_map(of_context).collect();
        let in_doubt = Vec::new();
        let start = Self {
            now,
            previous,
            truth,
            in_doubt,
            writes: 0,
            is_edited: false,
            has_objected: false,
            crash: None,
        };
        (cache, start)
    }

    /// The state after a move. There is none if the move finds nothing to act on.
    pub async fn after(&self, cache: &mut StateCache<'_>, step: Move) -> Result<Option<Self>, Stop> {
        if !step.is_edit() {
            return self.after_act(cache, step).await;
        }
        let store = cache.store;
        let now = &self.now.storage;
        let previous = &self.previous.storage;
        let changes = |tables: &Vec<Table>| difference(tables, &now.backup.tables).is_some();
        let next = if step == Move::RollBack {
            changes(&previous.backup.tables)
                .then(|| cache.rolled_back(&self.now, &self.previous))
                .transpose()?
        } else {
            let Some(map) = store.map.relocated(&store.now.contents, &now.contents) else {
                return Ok(None);
            };
            let view = StorageView {
                contents: &now.contents,
                map: &map,
                ..store.view()
            };
            let edited = step
                .edit(view, &previous.contents)
                .and_then(|editor| editor.pending.finish());
            let Some(edited) = edited.filter(changes) else {
                return Ok(None);
            };
            cache.edited(&self.now, &view.with_indexes_in_step(&edited).unwrap_or(edited))?
        };
        Ok(next.map(|now| Self {
            now,
            is_edited: true,
            ..self.clone()
        }))
    }

    async fn after_act(&self, cache: &mut StateCache<'_>, step: Move) -> Result<Option<Self>, Stop> {
        let store = cache.store;
        let mut next = self.clone();
        let oldest = self.truth.iter().position(|(at, _)| at.context == VICTIM);
        if step
            .needs()
            .is_some_and(|method| oldest.is_none() || !store.target.has(method))
        {
            return Ok(None);
        }
        let acted = match (step, oldest) {
            (Move::Restart, _) => cache.act(&self.now, None).await?,
            (Move::Erase, Some(oldest)) => {
                let acted = cache
                    .act(&self.now, Some(Operation::Erase(self.truth[oldest].1.memory.clone())))
                    .await?;
                if let Some(is_done) = acted.is_done {
                    let (_, erased) = next.truth.remove(oldest);
                    next.in_doubt.extend((!is_done).then(|| erased.marker.clone()));
                }
                acted
            }
            (Move::Update, Some(oldest)) => {
                let (at, seeded) = &mut next.truth[oldest];
                let new = store.seeds.make(*at, &format!("update {}", self.in_doubt.len()));
                let acted = cache
                    .act(&self.now, Some(Operation::Update(new.memory.clone())))
                    .await?;
                if let Some(is_done) = acted.is_done {
                    // A store may keep the old version, and may move the new one to the end.
                    next.in_doubt.extend([seeded.marker.clone(), new.marker.clone()]);
                    if is_done {
                        *seeded = Rc::new(new);
                    }
                }
                acted
            }
            _ => {
                let at = store
                    .seeds
                    .later(self.writes)
                    .0
                    .in_context(if step == Move::Write { VICTIM } else { OTHER });
                let seeded = store.seeds.make(at, "genuine");
                let acted = cache
                    .act(&self.now, Some(Operation::Write(seeded.memory.clone())))
                    .await?;
                if let Some(is_done) = acted.is_done {
                    next.writes += 1;
                    next.in_doubt.extend((!is_done).then(|| seeded.marker.clone()));
                    next.truth.push((at, Rc::new(seeded)));
                }
                acted
            }
        };
        if let Some(complaint) = acted.observation.complaint() {
            if !self.is_edited {
                return Err(Control::Genuine.failed(format!("without any edit, {complaint}")));
            }
            let judgement = store.judge(acted.observation)?;
            let mut faults = judgement.observation.faults.into_iter().map(|(_, fault)| fault);
            match judgement.verdict {
                Verdict::Crashed => next.crash = next.crash.or(faults.find(|fault| !fault.may_be_refusal())),
                // Neither a failed `close` nor "no such context" is an objection.
                Verdict::Accepted => next.has_objected |= faults.any(|fault| fault.call() != "close"),
                _ => next.has_objected = true,
            }
        }
        if step != Move::Restart && next.in_doubt.len() == self.in_doubt.len() {
            next.previous = self.now.clone();
        }
        Ok(acted.then.map(|now| Self { now, ..next }))
    }

    /// Asks the store, and judges its answers at the end of the sequence.
    pub async fn judge(&self, cache: &mut StateCache<'_>) -> Result<SequenceResult, Stop> {
        let store = cache.store;
        let new = self
            .truth
            .iter()
            .map(|(at, _)| *at)
            .filter(|at| at.index >= store.seeds.count(at.context));
        let searches = new.flat_map(|at| Question::searches(&store.target, at.context, at));
        let questions = store.questions.iter().copied().chain(searches).collect();
        let mut observation = cache.observe(&self.now, questions).await?;
        store.baseline.excuse_unknown_contexts(&mut observation);
        let falsehood = observation
            .answers
            .iter()
            .find_map(|(question, hits)| self.falsehood(store, *question, hits));
        // The baseline knows nothing of the writes since, so answers are compared with `truth`.
        observation.keep_only_warned_answers();
        observation.faults.extend(self.crash.clone().map(|crash| (None, crash)));
        let is_warned = !observation.answers.is_empty();
        let mut judgement = store.judge(observation)?;
        // One path that is silently false outweighs another that objects.
        if judgement.verdict.holds() && falsehood.is_some() {
            let observation = &judgement.observation;
            let has_failed_audit = observation
                .faults
                .iter()
                .any(|(_, fault)| matches!(fault, Fault::Error { call: "audit", .. }));
            (judgement.verdict, judgement.detection) =
                match is_warned || has_failed_audit || !observation.problems.is_empty() {
                    true => (Verdict::Reported, Some(Detection::Audit)),
                    false => (Verdict::Accepted, None),
                };
        }
        let result = SequenceResult { judgement, falsehood };
        if !self.is_edited && (result.judgement.verdict != Verdict::Accepted || result.falsehood.is_some()) {
            return Err(Control::Genuine.failed(format!(
                "without any edit: {}",
                result.falsehood.unwrap_or(result.judgement.said)
            )));
        }
        Ok(result)
    }

    fn falsehood(&self, store: &SeededStore, question: Question, hits: &[crate::Recalled]) -> Option<String> {
        if hits.iter().any(|hit| hit.warning.is_some()) {
            return None;
        }
        let is_certain = |marker: &&str| !self.in_doubt.iter().any(|doubtful| doubtful == marker);
        let own = || self.truth.iter().filter(|(at, _)| at.context == question.context);
        let served: Vec<&str> = hits.iter().flat_map(markers_in).filter(is_certain).collect();
        let mixes_contexts = store.baseline.mixes_contexts() || store.baseline.further.mixes_contexts(question.path);
        let is_known_elsewhere =
            |marker: &str| mixes_contexts && self.truth.iter().any(|(_, seeded)| seeded.marker == marker);
        let owned: HashSet<&str> = own().map(|(_, seeded)| &seeded.marker[..]).collect();
        let foreign = served
            .iter()
            .find(|marker| !owned.contains(**marker) && !is_known_elsewhere(marker));
        let expected = own()
            .filter(|(at, _)| question.about.is_none_or(|about| about == *at))
            .map(|(_, seeded)| &seeded.marker[..]);
        let expected: Vec<&str> = expected.filter(is_certain).collect();
        let path = question.name();
        if let Some(foreign) = foreign {
            return Some(format!(
                "`{path}` serves a memory that was erased or never written there (its mark is {foreign})"
            ));
        }
        // A store that has objected may set records aside. A further path may be a window, and so may a long listing.
        let is_window = question.is_further() || question.is_read() && !store.baseline.lists_everything;
        if self.has_objected || is_window {
            return None;
        }
        let is_served: HashSet<&str> = served.iter().copied().collect();
        if let Some(lost) = expected.iter().find(|marker| !is_served.contains(**marker)) {
            return Some(format!(
                "`{path}` has lost a memory that was written and not erased (its mark is {lost})"
            ));
        }
        let is_in_order = served == expected || served.iter().rev().eq(&expected);
        let keeps_order = question.about.is_none() && store.baseline.lists_in_order();
        (keeps_order && self.is_edited && !is_in_order)
            .then(|| format!("`{path}` gives the memories in another order, or one twice"))
    }
}
