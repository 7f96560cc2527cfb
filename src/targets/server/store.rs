//! An open server, as the harness sees it.

use std::sync::{Arc, Barrier};
use std::thread;

use serde_json::Value;

use super::link::Setup;
use super::session::Session;
use super::shared::{SharedServer, Visit};
use super::trouble::Trouble;
use crate::harness::operation::{Operation, Reply};
use crate::harness::process::StoreProcess;
use crate::harness::runner::LocalFuture;
use crate::harness::target::Connection;
use crate::harness::trial::Trial;
use crate::{Result, Sandbox, secrets};

pub(super) struct OpenServer {
    pub session: Session,
    /// On a server that we did not start, every operation goes through this.
    visit: Option<Arc<Visit>>,
}

impl OpenServer {
    pub fn open(setup: &Arc<Setup>, shared: Option<&Arc<SharedServer>>, sandbox: &Sandbox) -> Result<Self, Trouble> {
        let visit = shared.map(|shared| Visit::of(shared, sandbox)).transpose()?;
        let session = Session::open(setup, sandbox).map_err(|trouble| match &visit {
            Some(visit) => visit.screened(trouble),
            None => trouble,
        })?;
        Ok(Self { session, visit })
    }

    pub fn attempt(&self, operation: &Operation) -> Result<Reply, Trouble> {
        let mut reply = match &self.visit {
            Some(visit) => visit.perform(&self.session, operation),
            None => self.session.perform(operation),
        }?;
        for memory in &mut reply.memories {
            memory.text = secrets::hide_tokens(&memory.text);
            memory.metadata.values_mut().for_each(hide_tokens);
        }
        Ok(reply)
    }

    pub fn send(&self, operation: &Operation) -> Result<Reply> {
        let raised = |operation: &Operation, result: Result<Reply, Trouble>| {
            Trial::current().inspect(|trial| trial.reached(&self.session.link.reached()));
            let is_change = operation.changes_the_store();
            result.map_err(|trouble| trouble.raise(operation.name(), is_change, self.visit.is_none()))
        };
        let Operation::Parallel(calls) = operation else {
            return raised(operation, self.attempt(operation));
        };

        let start = Barrier::new(calls.len());
        let results: Vec<_> = thread::scope(|scope| {
            let make = |call| {
                start.wait();
                self.attempt(call)
            };
            let threads: Vec<_> = calls.iter().map(|call| scope.spawn(move || make(call))).collect();
            let results = threads.into_iter().map(|thread| thread.join());
            results
                .map(|it| it.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        });
        Ok(Reply {
            answers: calls.iter().zip(results).map(|(call, it)| raised(call, it)).collect(),
            ..Reply::default()
        })
    }

    pub fn stop(mut self) -> Result<(), Trouble> {
        self.session.link.close().map_err(|trouble| match &self.visit {
            Some(visit) => visit.screened(trouble),
            None => trouble,
        })
    }
}

fn hide_tokens(value: &mut Value) {
    match value {
        Value::String(text) => *text = secrets::hide_tokens(text),
        Value::Array(items) => items.iter_mut().for_each(hide_tokens),
        Value::Object(members) => members.values_mut().for_each(hide_tokens),
        _ => {}
    }
}

impl Connection for OpenServer {
    fn perform<'a>(&'a mut self, operation: &'a Operation) -> LocalFuture<'a, Result<Reply>> {
        Box::pin(async { self.send(operation) })
    }

    fn close(self: Box<Self>) -> LocalFuture<'static, Result<()>> {
        let is_ours = self.visit.is_none();
        Box::pin(async move { self.stop().map_err(|trouble| trouble.raise("close", true, is_ours)) })
    }

    fn process(&self) -> Option<Arc<dyn StoreProcess>> {
        self.session.link.process().filter(|_| self.visit.is_none())
    }
}
