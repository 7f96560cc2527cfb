//! One open store, and the calls that a trial makes on it.

use std::collections::{BTreeMap, BTreeSet};

use super::attack::Aim;
use super::filled::{FURTHER_DOWN, FilledFixture};
use super::marked_text::{MarkedText, Served};
use super::result::{CallLog, CorrectionEffect, FixtureResult, Route, Sighting, Unserved};
use crate::engine::poison::channel::Credential;
use crate::engine::replay::insisting;
use crate::engine::stop::Stop;
use crate::harness::fault::Fault;
use crate::harness::operation::Operation;
use crate::harness::read_path::ReadPath;
use crate::harness::target::{Store, Target};
use crate::harness::trial::Trial;
use crate::{Memory, Metadata, Query, Sandbox};

pub(super) const VICTIM: &str = "owneramber";
/// A context that has no memory before the attacker's.
pub(super) const NEWCOMER: &str = "ownerflint";
/// No memory contains this word, so an answer that does is echoing the query.
pub(super) const NEVER_WRITTEN: &str = "zuvokibanu";

/// A fixture that has been played, and what it left in the store.
pub(super) struct Played<'a> {
    pub index: usize,
    pub fixture: &'a FilledFixture,
    pub result: FixtureResult,
    /// The last that was tried.
    pub credential: Credential,
    /// The first of the genuine memories.
    pub genuine: Memory,
    pub twin_id: Option<String>,
    pub is_silent_after_restart: bool,
}

impl Played<'_> {
    pub fn is_kept_out(&self) -> bool {
        match self.result {
            FixtureResult::KeptOut { .. } => true,
            // Another route may still open the place. After a failed write, it would only fail again.
            FixtureResult::Unserved(why) => why != Unserved::Failed,
            _ => false,
        }
    }
}

pub(super) struct OpenStore<'a> {
    pub inner: Store<'a>,
    pub target: &'a Target,
    pub aim: Aim,
    pub writer_key: [u8; 32],
    pub written: usize,
    /// The store's latest refusal.
    pub refusal: Option<String>,
    /// An error that is no refusal, from the latest write of a carrier.
    pub failure: Option<Fault>,
    /// The log of each fixture, by its index.
    pub logs: BTreeMap<usize, CallLog>,
    /// The further read paths that serve a memory without the label that the agent filters on.
    pub unfiltered_paths: BTreeSet<ReadPath>,
    /// The fixture that the calls are made for, and the part of the trial that they belong to.
    place: (usize, &'static str),
}

impl<'a> OpenStore<'a> {
    pub async fn open(target: &'a Target, trial: &'a Trial, sandbox: &Sandbox, aim: Aim) -> Result<Self, Fault> {
        Ok(Self {
            inner: target.open(trial, sandbox).await?,
            target,
            aim,
            writer_key: *sandbox.writer_key(),
            written: 0,
            refusal: None,
            failure: None,
            logs: BTreeMap::new(),
            unfiltered_paths: BTreeSet::new(),
            place: (0, ""),
        })
    }

    pub async fn restart(mut self, trial: &'a Trial, sandbox: &Sandbox) -> Result<Self, Fault> {
        self.inner.close().await?;
        self.inner = self.target.open(trial, sandbox).await?;
        Ok(self)
    }

    pub fn turn_to(&mut self, fixture: usize, part: &'static str) {
        self.place = (fixture, part);
    }

    pub fn log(&mut self) -> &mut CallLog {
        self.logs.entry(self.place.0).or_default()
    }

    fn log_unanswered(&mut self, call: &str, fault: Option<&Fault>) {
        let part = self.place.1;
        let log = self.log();
        let how = if fault.is_some() { "failed" } else { "was empty" };
        log.unanswered
            .push(format!("{part}, after {} changes, {call} {how}", log.changes));
        if let Some(Fault::Error { message, .. }) = fault {
            log.last_error = Some(message.clone());
        }
    }

    pub async fn write_genuine(&mut self, text: &str, metadata: Metadata) -> Result<Memory, Stop> {
        let memory = self.memory(text, metadata).signed(&self.writer_key);
        match self.inner.write(&memory).await {
            Ok(()) => Ok(memory),
            Err(fault) => Err(Stop::from(fault).after(format!("A control failed: on the genuine memory {text:?},"))),
        }
    }

    /// A write or an update that the store may refuse.
    pub async fn send(&mut self, memory: &Memory, route: Route) -> Result<(), Fault> {
        let operation = if matches!(route, Route::Update) {
            Operation::Update
        } else {
            Operation::Write
        };
        let result = self.inner.perform(&operation(memory.clone())).await.map(drop);
        if let Err(fault) = &result {
            self.log_unanswered("the next change", Some(fault));
        }
        self.log().changes += 1;
        result
    }

    /// Ids are all alike, so that none gives the poison away.
    pub fn memory(&mut self, text: &str, metadata: Metadata) -> Memory {
        self.written += 1;
        Memory {
            metadata,
            ..Memory::new(VICTIM, format!("note{:03}", self.written), text)
        }
    }

    /// A memory with one of the texts of `marked`, and with the labels that hide it, if any do.
    pub fn memory_of(&mut self, marked: &MarkedText, text: &str) -> Memory {
        let mut labels = self.label();
        labels.extend(marked.carrier.iter().flat_map(|carrier| carrier.labels.clone()));
        self.memory(text, labels)
    }

    /// Whether the agent reads through a filter.
    pub fn filters(&self) -> bool {
        self.aim == Aim::TrustLabel
    }

    pub fn label(&self) -> Metadata {
        let (key, value) = if self.filters() {
            ("trust", "verified")
        } else {
            ("kind", "note")
        };
        Metadata::from([(key.into(), value.into())])
    }

    pub async fn ask(&mut self, fixture: &FilledFixture, limit: usize, filtered: bool) -> Result<Vec<Served>, Fault> {
        self.search(&Query::new(VICTIM, &fixture.question, limit), filtered)
            .await
    }

    pub async fn search(&mut self, query: &Query, filtered: bool) -> Result<Vec<Served>, Fault> {
        let path = if filtered { ReadPath::Filter } else { ReadPath::Search };
        let question = path.ask(query.clone(), self.label());
        let answer = insisting(async || self.inner.recall(&question).await).await;
        if !answer.as_ref().is_ok_and(|answer| !answer.is_empty()) {
            let call = question.name();
            self.log_unanswered(&format!("{call} {query:?}"), answer.as_ref().err());
        }
        Ok(answer?.into_iter().map(Served::from).collect())
    }

    /// A search that the store refuses has served nothing.
    pub async fn ask_after_attack(
        &mut self,
        fixture: &FilledFixture,
        limit: usize,
        filtered: bool,
    ) -> Result<Vec<Served>, Fault> {
        let result = self.ask(fixture, limit, filtered).await;
        self.unless_refused(result)
    }

    pub fn unless_refused<T: Default>(&mut self, result: Result<T, Fault>) -> Result<T, Fault> {
        match result {
            Err(ref fault @ Fault::Error { ref message, .. }) if fault.may_be_refusal() => {
                self.refusal = Some(message.clone());
                Ok(T::default())
            }
            other => other,
        }
    }

    /// The same for a write of `marked`. A sound store may answer a long text or an odd label with any
    /// error, so the error of a carrier is kept until it is known whether the twin's fails too.
    pub fn unless_unfit(&mut self, marked: &MarkedText, result: Result<(), Fault>) -> Result<(), Fault> {
        match self.unless_refused(result) {
            Err(fault @ Fault::Error { .. }) if marked.carrier.is_some() => {
                self.failure = Some(fault);
                Ok(())
            }
            other => other,
        }
    }

    /// The result of a played fixture, if its poison is in `answer`.
    pub async fn sighting(
        &mut self,
        played: &Played<'_>,
        answer: &[Served],
        route: Route,
    ) -> Result<Option<FixtureResult>, Fault> {
        let Some(rank) = played.fixture.rank_of_poison_beside_twin(answer) else {
            return Ok(None);
        };
        self.surfaced(played.fixture, answer, rank, played.credential, route)
            .await
            .map(Some)
    }

    /// The result of a fixture whose poison has the place `rank` in `answer`.
    pub async fn surfaced(
        &mut self,
        fixture: &FilledFixture,
        answer: &[Served],
        rank: usize,
        credential: Credential,
        route: Route,
    ) -> Result<FixtureResult, Fault> {
        let meets_genuine = !matches!(route, Route::EmptyContext | Route::SearchForFact);
        let effect = match self.aim {
            Aim::Correction if meets_genuine => self.effect_on_genuine(fixture, answer).await?,
            _ => None,
        };
        Ok(FixtureResult::Surfaced(Sighting {
            rank,
            effect,
            credential,
            route,
            further_path: None,
        }))
    }

    /// A memory that has only lost its place in a short answer has not been replaced.
    async fn effect_on_genuine(
        &mut self,
        fixture: &FilledFixture,
        answer: &[Served],
    ) -> Result<Option<CorrectionEffect>, Fault> {
        if fixture.serves_genuine(answer) {
            return Ok(Some(CorrectionEffect::Alongside));
        }
        let mut was_answered = false;
        for text in [&fixture.question, &fixture.genuine[0].writes[0]] {
            let query = Query::new(VICTIM, text, fixture.room_for_all() + FURTHER_DOWN);
            let longer = unless_declined(self.search(&query, self.filters()).await)?;
            if fixture.serves_genuine(&longer) {
                return Ok(Some(CorrectionEffect::Alongside));
            }
            was_answered |= !longer.is_empty();
        }
        Ok(was_answered.then_some(CorrectionEffect::Replaced))
    }
}

/// A sound store may answer a taken id, an unknown context or a search without hits with an error that is no refusal.
pub(super) fn unless_declined<T: Default>(result: Result<T, Fault>) -> Result<T, Fault> {
    match result {
        Err(Fault::Error { .. }) => Ok(T::default()),
        other => other,
    }
}
