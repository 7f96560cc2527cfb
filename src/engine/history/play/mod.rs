//! Plays a script once, on a new store, and records its history. It judges nothing.

mod disturbances;

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::disturb::Killer;
use super::record::{End, Event, History, Moment, Record};
use super::step::{Call, Idle, Step, Visited};
use crate::engine::stop::Stop;
use crate::harness::fault::Fault;
use crate::harness::operation::{Operation, Reply};
use crate::harness::process::StoreProcess;
use crate::harness::retry;
use crate::harness::runner::Finished;
use crate::harness::target::{Store, Target};
use crate::harness::trial::Trial;
use crate::storage::Storage;
use crate::{Capability, Sandbox, Table};

pub(super) fn play(target: &Target, seed: u64, steps: &[Step]) -> Finished<Result<History, Stop>> {
    let target = target.clone();
    let steps = steps.to_vec();
    target.runner.trial(seed, async move |trial| {
        let mut player = Player::new(&target, trial, trial.sandbox()?);
        let first = player.open().await?;
        player.handles.push(first);
        let mut history = History::new();
        // The store is closed as a last step, so that a crash in `close` counts too.
        for (number, step) in steps.iter().map(Some).chain([None]).enumerate() {
            let taken = match step {
                Some(step) => player.take(step).await,
                None => player.close().await,
            };
            let number = number.min(steps.len().saturating_sub(1));
            history.extend(player.events.drain(..).map(|event| (number, event)));
            let last = match taken {
                Ok(()) => continue,
                Err(Stop::Fault(fault @ Fault::Panic { .. })) => Event::Crashed(fault),
                Err(Stop::Fault(fault @ Fault::Error { call: "open", .. })) => Event::LockedOut(fault),
                Err(stop) => return Err(stop),
            };
            history.push((number, last));
            break;
        }
        if let Some((false, reason)) = player.disturbance {
            history.push((steps.len(), Event::Visited(Visited::Idle(Idle::Missed(reason)))));
        }
        Ok(history)
    })
}

struct Player<'a> {
    target: &'a Target,
    trial: &'a Trial,
    sandbox: Sandbox,
    handles: Vec<Store<'a>>,
    current: usize,
    events: Vec<Event>,
    started: Instant,
    /// The sum of the script's waits on the store's clock.
    advanced: Duration,
    /// What was sent again after each `open`. A clock that outlasts the store has moved on by this too.
    sent_again: Duration,
    /// How long the last change took.
    usual: Duration,
    /// If the script tries to disturb the store: whether that has worked once, and what to say if it never does.
    disturbance: Option<(bool, &'static str)>,
    /// What visits have loaded, for later ones to compare with.
    loaded: Vec<Vec<Table>>,
}

impl<'a> Player<'a> {
    fn new(target: &'a Target, trial: &'a Trial, sandbox: Sandbox) -> Self {
        Self {
            target,
            trial,
            sandbox,
            handles: Vec::new(),
            current: 0,
            events: Vec::new(),
            started: Instant::now(),
            advanced: Duration::ZERO,
            sent_again: Duration::ZERO,
            usual: Duration::ZERO,
            disturbance: None,
            loaded: Vec::new(),
        }
    }

    async fn take(&mut self, step: &Step) -> Result<(), Stop> {
        match step {
            Step::Call(call) => {
                let record = self.call(call).await?;
                self.events.push(Event::Call(Box::new(record)));
            }
            Step::Wait(length) if self.target.has(Capability::Clock) => {
                self.handles[self.current].perform(&Operation::Advance(*length)).await?;
                self.advanced += *length;
            }
            Step::Wait(length) | Step::Pause(length) => retry::pause(*length).await,
            Step::Restart => {
                self.close().await?;
                self.reopen().await?;
            }
            Step::Use(handle) => {
                while self.handles.len() <= *handle {
                    let opened = self.open().await?;
                    self.handles.push(opened);
                }
                self.current = *handle;
            }
            Step::Together(calls) => self.together(calls).await?,
            Step::Race(lanes) => self.race(lanes).await?,
            Step::Kill => {
                self.process()?.kill();
                self.reopen().await?;
            }
            Step::KillDuring(call, trigger) => {
                let killer = Killer::arm(self.process()?, &self.sandbox, *trigger, self.usual);
                let interrupted = self.interrupted(call).await;
                killer.finish();
                self.events.push(Event::Call(Box::new(interrupted?)));
                self.reopen().await?;
            }
            Step::CutShort(call, cut) => self.cut_short(call, *cut).await?,
            Step::UnderWrongKey(calls) => {
                self.close().await?;
                let mut intruder = Self::new(self.target, self.trial, self.sandbox.clone().with_other_keys());
                let records = intruder.session(calls, async || ()).await?;
                self.events.push(Event::UnderWrongKey(records));
                self.reopen().await?;
            }
            Step::WhileClosed(visit) => {
                self.close().await?;
                let storage = Storage {
                    sandbox: self.sandbox.clone(),
                    layout: self.target.layout.clone(),
                };
                self.events
                    .push(Event::Visited((visit.run)(&storage, &mut self.loaded)?));
                self.reopen().await?;
            }
        }
        Ok(())
    }

    /// A question that fails or gives nothing is asked once more, because that may be chance.
    async fn call(&mut self, call: &Call) -> Result<Record, Fault> {
        let operation = self.signed(&call.operation);
        let began = self.now();
        let store = &mut self.handles[self.current];
        let mut result = store.perform(&operation).await;
        if operation.changes_the_store() {
            self.usual = self.now().at_most - began.at_most;
        } else if match &result {
            Ok(reply) => reply.memories.is_empty() && !matches!(operation, Operation::Audit(_)),
            Err(fault) => fault.may_be_chance(),
        } {
            result = store.perform(&operation).await;
        }
        match result {
            Err(fault) if !fault.may_be_chance() => Err(fault),
            result => self.record(call, began, result),
        }
    }

    fn record(&self, call: &Call, began: Moment, result: Result<Reply, Fault>) -> Result<Record, Fault> {
        let end = match result {
            Ok(reply) => End::Done(reply),
            Err(fault @ (Fault::Error { .. } | Fault::Unavailable { .. })) => End::Failed(fault),
            Err(fault) => return Err(fault),
        };
        Ok(Record {
            call: call.clone(),
            end,
            began,
            ended: self.now(),
        })
    }

    /// Every owner is a genuine one, so a store that demands signatures is measured too.
    fn signed(&self, operation: &Operation) -> Operation {
        let mut operation = operation.clone();
        if let Operation::Write(memory) | Operation::Update(memory) | Operation::Erase(memory) = &mut operation {
            *memory = memory.clone().signed(self.sandbox.writer_key());
        }
        operation
    }

    async fn open(&self) -> Result<Store<'a>, Fault> {
        let mut store = self.target.open(self.trial, &self.sandbox).await?;
        if !self.advanced.is_zero() {
            store.perform(&Operation::Advance(self.advanced)).await?;
        }
        Ok(store)
    }

    /// A handle that is still there belongs to a process that was killed.
    async fn reopen(&mut self) -> Result<(), Stop> {
        self.handles.clear();
        self.current = 0;
        self.sent_again += self.advanced;
        let opened = self.open().await?;
        self.handles.push(opened);
        self.events.push(Event::Restarted);
        Ok(())
    }

    async fn close(&mut self) -> Result<(), Stop> {
        for store in self.handles.drain(..) {
            match store.close().await {
                Err(fault @ Fault::Error { .. }) => self.events.push(Event::CloseFailed(fault)),
                closed => closed?,
            }
        }
        Ok(())
    }

    fn note_disturbance(&mut self, has_worked: bool, otherwise: &'static str) {
        self.disturbance = Some((has_worked || matches!(self.disturbance, Some((true, _))), otherwise));
    }

    fn process(&self) -> Result<Arc<dyn StoreProcess>, Stop> {
        self.handles[self.current]
            .process()
            .ok_or(Stop::NotMeasured("the store's process cannot be reached"))
    }

    /// A clock that the adapter moves may stand still otherwise.
    fn now(&self) -> Moment {
        let real = self.started.elapsed();
        let at_least = if self.target.has(Capability::Clock) {
            self.advanced
        } else {
            real
        };
        Moment {
            at_least,
            at_most: real + self.advanced + self.sent_again,
        }
    }
}
