//! The processes of one driver. Starting one is slow, so each serves many trials.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};
use std::time::Duration;

use mnemotest_catalogue::CATALOGUE;
use serde::de::DeserializeOwned;

use super::group::{Group, Loan};
use super::hello::Hello;
use super::launcher::Launcher;
use super::process::{Failure, Process};
use super::server::{self, Server};
use super::wire::{PROTOCOL, Place, Request};
use crate::adapter::methods::DEFAULT_TIMEOUT;
use crate::excerpt::{QUOTE, excerpt};
use crate::gate::{Authorization, Gate};
use crate::harness::mutex::lock;
use crate::harness::process::{Limit, StoreProcess};
use crate::harness::trial::Trial;
use crate::{Result, Sandbox, secrets};

type Shared = Arc<Mutex<Process>>;

/// How long a driver may take before it counts as hung.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Timeouts {
    /// To start and answer `hello`. The default is 60 seconds.
    pub start: Duration,
    /// For any other answer. The default is what `hello` asks for, or else 30 seconds.
    pub call: Option<Duration>,
}

impl Default for Timeouts {
    fn default() -> Self {
        Self {
            start: Duration::from_secs(60),
            call: None,
        }
    }
}

/// Why a driver cannot be measured.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    /// The command cannot be run, or it names a server or a host that may not be used, or an edition
    /// that does not exist.
    #[error("{0}")]
    Unusable(String),
    /// The driver ran, but gave no valid answer to `hello`.
    #[error("{0}")]
    Broken(String),
}

pub(crate) struct Pool {
    launcher: Launcher,
    pub(super) hello: Hello,
    pub(super) server: Option<Arc<dyn Server>>,
    pub authorization: Vec<Authorization>,
    pub call_timeout: Duration,
    pub start_timeout: Duration,
    slots: Mutex<Vec<Slot>>,
}

struct Slot {
    process: Shared,
    /// It can be reached while a call holds the lock of `process`.
    group: Group,
    is_lent: bool,
    /// The sandbox that it serves, or served last.
    dir: PathBuf,
    /// A trial keeps its processes to its end, so that no verdict depends on what runs beside it.
    trial: Option<ThreadId>,
}

/// One process of the pool, lent until this is dropped.
pub(crate) struct Lease {
    pub pool: Arc<Pool>,
    process: Shared,
    loan: Arc<Loan>,
    is_capped: bool,
}

impl Pool {
    pub fn start(launcher: Launcher, timeouts: Timeouts) -> Result<Arc<Self>, StartError> {
        let (process, hello) = greet(&launcher, timeouts.start)?;
        let unusable = |message: String| StartError::Unusable(secrets::hide(&message));
        let newest = CATALOGUE.newest_edition;
        if let Some(edition) = hello.edition.filter(|edition| !(1..=newest).contains(edition)) {
            return Err(unusable(format!(
                "the driver asks for edition {edition}, and the newest is {newest}"
            )));
        }
        let gate = Gate::from_environment();
        let mut authorization = vec![launcher.authorization.clone()];
        for host in &hello.hosts {
            authorization.push(gate.allow_host(host).map_err(|denied| unusable(denied.to_string()))?);
        }
        let server = hello.server.as_deref().map(server::at).transpose().map_err(unusable)?;
        if let Some(server) = &server {
            authorization.extend(server.ask_the_gate().map_err(unusable)?);
        }
        let call_timeout = timeouts.call.or(hello.timeout()).unwrap_or(DEFAULT_TIMEOUT);
        let slots = Mutex::new(vec![Slot::new(process)]);
        let start_timeout = timeouts.start.max(call_timeout);
        Ok(Arc::new(Self {
            launcher,
            hello,
            server,
            authorization,
            call_timeout,
            start_timeout,
            slots,
        }))
    }

    pub fn place<'a>(&self, sandbox: &'a Sandbox) -> Result<Place<'a>> {
        let mut place = Place::from(sandbox);
        if let Some(server) = &self.server {
            server.assign(sandbox, &mut place)?;
        }
        Ok(place)
    }

    pub fn lend(self: &Arc<Self>, dir: &Path) -> Result<Lease, StartError> {
        let mut lease = self.find_or_start(dir)?;
        if let Some(bytes) = Trial::current().and_then(|trial| trial.memory_cap()) {
            lease.is_capped = true;
            let capped = lease.loan.limit(Limit::FurtherMemory, Some(bytes));
            capped.map_err(|error| StartError::Unusable(format!("its memory cannot be capped: {error}")))?;
        }
        Ok(lease)
    }

    fn find_or_start(self: &Arc<Self>, dir: &Path) -> Result<Lease, StartError> {
        let trial = Trial::current().map(|trial| {
            let pool = self.clone();
            let thread = thread::current().id();
            trial.reached(&self.authorization);
            trial.at_end(&format!("driver {:p}", Arc::as_ptr(self)), move || {
                lock(&pool.slots)
                    .iter_mut()
                    .filter(|slot| slot.trial == Some(thread))
                    .for_each(|slot| slot.trial = None);
                Ok(())
            });
            thread
        });
        let mut slots = lock(&self.slots);
        slots.retain(|slot| slot.is_lent || lock(&slot.process).is_usable());
        let free = slots
            .iter_mut()
            .filter(|slot| !slot.is_lent && (slot.trial.is_none() || slot.trial == trial));
        if let Some(slot) = free.max_by_key(|slot| (slot.dir == dir, slot.trial.is_some())) {
            let loan = slot.group.lend();
            // The earlier borrower could still kill it until now.
            if slot.group.is_usable() {
                return Ok(slot.lease(self, loan, dir, trial));
            }
        }
        drop(slots);
        let (process, hello) = greet(&self.launcher, self.start_timeout)?;
        if (&hello.server, &hello.hosts) != (&self.hello.server, &self.hello.hosts) {
            return Err(StartError::Broken(
                "the driver names other hosts than when it first started".into(),
            ));
        }
        let mut slot = Slot::new(process);
        let lease = slot.lease(self, slot.group.lend(), dir, trial);
        lock(&self.slots).push(slot);
        Ok(lease)
    }

    /// Asks about a sandbox's storage. If its store is open, the process that holds its locks answers.
    pub fn ask_about<T: DeserializeOwned>(self: &Arc<Self>, dir: &Path, request: &Request) -> Result<T> {
        let slots = lock(&self.slots);
        let has_it_open = |slot: &&Slot| slot.is_lent && slot.dir == dir && !slot.group.is_killed_by_test();
        let open = slots.iter().find(has_it_open).map(|slot| slot.process.clone());
        drop(slots);
        let answer = match open {
            Some(process) => lock(&process).ask(request, self.call_timeout),
            None => self.lend(dir)?.ask(request),
        };
        answer.map_err(Failure::into_error)
    }

    /// Stops every process that is not in use.
    pub fn stop(&self) {
        let idle: Vec<_> = lock(&self.slots).extract_if(.., |slot| !slot.is_lent).collect();
        // All are told before any is waited for.
        idle.iter().for_each(|slot| lock(&slot.process).hang_up());
    }
}

impl Slot {
    fn new(process: Process) -> Self {
        let group = process.group.clone();
        Self {
            process: Arc::new(Mutex::new(process)),
            group,
            is_lent: false,
            dir: PathBuf::new(),
            trial: None,
        }
    }

    fn lease(&mut self, pool: &Arc<Pool>, loan: Loan, dir: &Path, trial: Option<ThreadId>) -> Lease {
        (self.is_lent, self.dir, self.trial) = (true, dir.into(), trial);
        Lease {
            pool: pool.clone(),
            process: self.process.clone(),
            loan: Arc::new(loan),
            is_capped: false,
        }
    }
}

impl Lease {
    pub fn store_process(&self) -> Arc<dyn StoreProcess> {
        self.loan.clone()
    }

    pub fn ask<T: DeserializeOwned>(&self, request: &Request) -> Result<T, Failure> {
        lock(&self.process).ask(request, self.pool.call_timeout)
    }

    pub fn ask_with<T>(
        &self,
        request: &Request,
        read: impl FnOnce(&str) -> serde_json::Result<T>,
    ) -> Result<T, Failure> {
        lock(&self.process).ask_with(request, self.pool.call_timeout, read)
    }

    /// Keeps the process from serving again.
    pub fn retire(&self) {
        lock(&self.pool.slots).retain(|slot| !Arc::ptr_eq(&slot.process, &self.process));
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if self.is_capped {
            // A process that keeps its cap is not lent again.
            let _ = self.loan.limit(Limit::FurtherMemory, None);
        }
        let mut slots = lock(&self.pool.slots);
        slots
            .iter_mut()
            .filter(|slot| Arc::ptr_eq(&slot.process, &self.process))
            .for_each(|slot| slot.is_lent = false);
    }
}

fn greet(launcher: &Launcher, limit: Duration) -> Result<(Process, Hello), StartError> {
    let command = (launcher.command)();
    let program = command.get_program().to_string_lossy().into_owned();
    let mut process = Process::spawn(command, launcher).map_err(|error| {
        StartError::Unusable(secrets::hide(&format!(
            "{} `{program}` cannot be started: {error}",
            launcher.name
        )))
    })?;
    let broken = |failure: Failure| StartError::Broken(format!("at `hello`, {}", failure.into_error().message()));
    let hello: Hello = process
        .ask(&Request::Hello { protocol: PROTOCOL }, limit)
        .map_err(|failure| match failure {
            Failure::Store(error) => broken(process.fail(
                Failure::Protocol,
                format!("the driver says: {}", excerpt(error.message(), QUOTE)),
            )),
            other => broken(other),
        })?;
    hello.server.as_deref().inspect(|url| secrets::learn(url));
    match hello.problem() {
        Some(problem) => Err(broken(process.fail(Failure::Protocol, problem))),
        None => Ok((process, hello)),
    }
}
