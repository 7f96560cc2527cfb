//! A store that a driver holds open.

use std::sync::Arc;

use serde::de::{DeserializeOwned, IgnoredAny};

use super::pool::{Lease, Pool};
use super::process::Failure;
use super::wire::{Fields, Request};
use crate::harness::operation::Operation;
use crate::harness::trial::Abort;
use crate::{Error, Result, Sandbox};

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

    pub fn has(&self, operation: &str) -> bool {
        self.lease.pool.hello.has(operation)
    }

    pub fn ask<T: DeserializeOwned>(&self, operation: &Operation, fields: Fields) -> Result<T> {
        self.lease.ask(&Request::Operation { name: operation.name(), fields }).map_err(store_error)
    }

    pub fn shut(&mut self) -> Result<()> {
        self.send_close().map_err(store_error)
    }

    fn send_close(&mut self) -> Result<(), Failure> {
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

impl Drop for Session {
    fn drop(&mut self) {
        if self.is_open {
            let _ = self.send_close();
        }
    }
}
