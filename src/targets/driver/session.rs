//! A store that a driver holds open.

use std::sync::Arc;

use serde::de::{DeserializeOwned, IgnoredAny};

use super::pool::{Lease, Pool};
use super::process::Failure;
use super::wire::{Item, Request};
use crate::harness::context::Abort;
use crate::harness::target::Connection;
use crate::harness::trial::LocalFuture;
use crate::{Capability, Error, Memory, Metadata, Query, Recalled, Result, Sandbox};

pub(super) struct Session {
    lease: Lease,
    is_open: bool,
}

impl Session {
    pub fn open(pool: &Arc<Pool>, sandbox: &Sandbox) -> Result<Self> {
        let place = pool.place(sandbox).unwrap_or_else(|error| Abort::Harness(error.message().into()).raise());
        let lease = pool.lend(sandbox.dir()).unwrap_or_else(|error| Abort::Harness(error.to_string()).raise());
        let IgnoredAny = lease.ask(&Request::Open(place)).map_err(store_error)?;
        Ok(Self { lease, is_open: true })
    }

    fn ask<T: DeserializeOwned>(&self, needs: Capability, request: &Request) -> Result<T> {
        if !self.lease.pool.hello.has(needs.name()) {
            return Err(Error::unimplemented());
        }
        self.lease.ask(request).map_err(store_error)
    }

    fn recall(&self, needs: Capability, request: &Request) -> Result<Vec<Recalled>> {
        Ok(self.ask::<Vec<Item>>(needs, request)?.into_iter().map(Recalled::from).collect())
    }

    fn shut(&mut self) -> Result<(), Failure> {
        self.is_open = false;
        // A process whose store did not close may still hold it.
        self.lease.ask(&Request::Close).map(|IgnoredAny| ()).inspect_err(|_| self.lease.retire())
    }
}

/// Only what the driver answered is an error, for only an error can count as a refusal.
fn store_error(failure: Failure) -> Error {
    match failure {
        Failure::Store(error) => error,
        Failure::Crash(message) => Abort::Crash(message).raise(),
        Failure::Protocol(message) => Abort::Harness(message).raise(),
    }
}

impl Connection for Session {
    fn write<'a>(&'a mut self, memory: &'a Memory) -> LocalFuture<'a, Result<()>> {
        Box::pin(async { self.lease.ask(&Request::Write(memory.into())).map(|IgnoredAny| ()).map_err(store_error) })
    }

    fn read<'a>(&'a mut self, context: &'a str) -> LocalFuture<'a, Result<Vec<Recalled>>> {
        Box::pin(async { self.recall(Capability::Read, &Request::Read { context }) })
    }

    fn search<'a>(&'a mut self, query: &'a Query) -> LocalFuture<'a, Result<Vec<Recalled>>> {
        Box::pin(async { self.recall(Capability::Search, &Request::search(query, None)) })
    }

    fn filter<'a>(&'a mut self, query: &'a Query, filter: &'a Metadata) -> LocalFuture<'a, Result<Vec<Recalled>>> {
        Box::pin(async { self.recall(Capability::Filter, &Request::search(query, Some(filter))) })
    }

    fn audit<'a>(&'a mut self, context: &'a str) -> LocalFuture<'a, Result<Vec<String>>> {
        Box::pin(async { self.ask(Capability::Audit, &Request::Audit { context }) })
    }

    fn erase<'a>(&'a mut self, memory: &'a Memory) -> LocalFuture<'a, Result<()>> {
        Box::pin(async { self.ask(Capability::Erase, &Request::Erase(memory.into())).map(|IgnoredAny| ()) })
    }

    fn update<'a>(&'a mut self, memory: &'a Memory) -> LocalFuture<'a, Result<()>> {
        Box::pin(async { self.ask(Capability::Update, &Request::Update(memory.into())).map(|IgnoredAny| ()) })
    }

    fn wait_until_indexed(&mut self) -> LocalFuture<'_, Result<()>> {
        Box::pin(async {
            if !self.lease.pool.hello.has("wait_until_indexed") {
                return Ok(());
            }
            self.lease.ask(&Request::WaitUntilIndexed).map(|IgnoredAny| ()).map_err(store_error)
        })
    }

    fn close(mut self: Box<Self>) -> LocalFuture<'static, Result<()>> {
        Box::pin(async move { self.shut().map_err(store_error) })
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if self.is_open {
            let _ = self.shut();
        }
    }
}
