//! The steps that disturb a store: an interrupted call, a limit, and calls at the same time.

use super::Player;
use crate::engine::confirmation::ENOUGH_FAILURES;
use crate::engine::history::disturb;
use crate::engine::history::record::{End, Event, Record};
use crate::engine::history::step::{Call, Cut};
use crate::engine::stop::Stop;
use crate::harness::fault::Fault;
use crate::harness::operation::Operation;
use crate::harness::process::Limit;
use crate::harness::retry;
use crate::harness::trial::Trial;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

impl Player<'_> {
    /// Makes a call that the process may not survive.
    pub(super) async fn interrupted(&mut self, call: &Call) -> Result<Record, Fault> {
        let operation = self.signed(&call.operation);
        let began = self.now();
        match self.handles[self.current].perform_once(&operation).await {
            Err(Fault::Panic { .. }) => Ok(Record {
                call: call.clone(),
                end: End::Unknown,
                began,
                ended: self.now(),
            }),
            result => self.record(call, began, result),
        }
    }

    pub(super) async fn cut_short(&mut self, call: &Call, cut: Cut) -> Result<(), Stop> {
        let process = self.process()?;
        let Some(bytes) = disturb::size_limit(&self.sandbox, cut) else {
            return Err(Stop::NothingToAttack("the store has no such file"));
        };
        process
            .limit(Limit::FileSize, Some(bytes))
            .map_err(|error| match error.kind() {
                std::io::ErrorKind::Unsupported => Stop::NotMeasured("file sizes cannot be limited on this system"),
                _ => Fault::from(error).into(),
            })?;
        self.events.push(Event::Limited);
        let record = self.interrupted(call).await?;
        let has_died = matches!(record.end, End::Unknown);
        self.note_disturbance(!record.is_done(), "no limit cut a call short");
        self.events.push(Event::Call(Box::new(record)));

        if has_died {
            process.kill();
            return self.reopen().await;
        }
        process
            .limit(Limit::FileSize, None)
            .map_err(|error| Fault::from(error).into())
    }

    pub(super) async fn together(&mut self, calls: &[Call]) -> Result<(), Fault> {
        let operations: Vec<Operation> = calls.iter().map(|call| self.signed(&call.operation)).collect();
        let began = self.now();
        let results = self.handles[self.current].perform_together(&operations).await?;
        let records = calls
            .iter()
            .zip(results)
            .map(|(call, result)| self.record(call, began, result));
        let records: Vec<Record> = records.collect::<Result<_, _>>()?;
        self.note_disturbance(
            changes_made(&records) > 1,
            "the store took no two changes at the same time",
        );
        self.events.push(Event::Together(records));
        Ok(())
    }

    /// Each lane is a trial of its own on the same sandbox, so each has its own runtime, process and time-out.
    pub(super) async fn race(&mut self, lanes: &[Vec<Call>]) -> Result<(), Stop> {
        self.close().await?;
        let opening = Arc::new(AtomicUsize::new(lanes.len()));
        let threads = lanes.iter().cloned().map(|calls| {
            let target = self.target.clone();
            let sandbox = self.sandbox.clone();
            let opening = opening.clone();
            let host = self.trial.clone();
            let seed = host.seed;
            let runner = target.runner;
            thread::spawn(move || {
                let lane = async move |trial: &Trial| {
                    trial.work_within(&host);
                    let others_are_open = async || {
                        opening.fetch_sub(1, Ordering::SeqCst);
                        // A lane that panics or hangs in `open` never arrives.
                        let arrived = Instant::now();
                        while opening.load(Ordering::SeqCst) > 0 && arrived.elapsed() < target.runner.timeout {
                            thread::sleep(Duration::from_micros(50));
                        }
                    };
                    Player::new(&target, trial, sandbox)
                        .session(&calls, others_are_open)
                        .await
                };
                runner.trial(seed, lane).result
            })
        });
        let lanes = retry::joined(threads.collect()).await.into_iter().map(|lane| lane?);
        let lanes: Vec<Vec<Record>> = lanes.collect::<Result<_, _>>()?;
        self.note_disturbance(
            lanes.iter().all(|lane| changes_made(lane) > 0),
            "only one handle could write",
        );
        self.events.push(Event::Together(lanes.into_iter().flatten().collect()));
        // A race cannot be played again alike, so an `open` that fails is confirmed here.
        for _ in 1..ENOUGH_FAILURES {
            match self.reopen().await {
                Err(stop) if stop.may_be_chance() => {}
                opened => return opened,
            }
        }
        self.reopen().await
    }

    /// Opens the store, makes the calls and closes it. The store may refuse each of these.
    pub(super) async fn session(
        &mut self,
        calls: &[Call],
        once_open: impl AsyncFnOnce(),
    ) -> Result<Vec<Record>, Fault> {
        let opened = self.open().await;
        once_open().await;
        match opened {
            Ok(store) => self.handles.push(store),
            Err(Fault::Error { .. } | Fault::Unavailable { .. }) => return Ok(Vec::new()),
            Err(fault) => return Err(fault),
        }
        let mut records = Vec::new();
        for call in calls {
            let began = self.now();
            let operation = self.signed(&call.operation);
            let result = self.handles[0].perform(&operation).await;
            records.push(self.record(call, began, result)?);
        }
        match self.handles.remove(0).close().await {
            Ok(()) | Err(Fault::Error { .. } | Fault::Unavailable { .. }) => Ok(records),
            Err(fault) => Err(fault),
        }
    }
}

fn changes_made(records: &[Record]) -> usize {
    records
        .iter()
        .filter(|record| record.is_done() && record.call.operation.changes_the_store())
        .count()
}
