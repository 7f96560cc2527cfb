//! A store that a driver has open.

use std::sync::Arc;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

use super::calls;
use super::pool::{Lease, Pool};
use super::process::Failure;
use super::wire::{Fields, Request};
use crate::harness::operation::{Operation, Reply};
use crate::harness::process::StoreProcess;
use crate::harness::runner::LocalFuture;
use crate::harness::target::Connection;
use crate::harness::trial::Abort;
use crate::{Error, Result, Sandbox};

pub(crate) struct Session {
    lease: Lease,
    is_open: bool,
}

impl Session {
    pub fn open(pool: &Arc<Pool>, sandbox: &Sandbox) -> Result<Self> {
        let place = pool
            .place(sandbox)
            .unwrap_or_else(|error| Abort::Harness(error.message().into()).raise());
        let lease = pool
            .lend(sandbox.dir())
            .unwrap_or_else(|error| Abort::Harness(error.to_string()).raise());
        let IgnoredAny = lease.ask(&Request::Open(place)).map_err(Failure::into_store_error)?;
        Ok(Self { lease, is_open: true })
    }

    pub fn send(&self, operation: &Operation) -> Result<Reply> {
        let Some(fields) = calls::request(operation, &self.lease.pool.hello) else {
            let is_needless = matches!(operation, Operation::WaitUntilIndexed());
            return if is_needless {
                Ok(Reply::default())
            } else {
                Err(Error::unimplemented())
            };
        };
        let request = Request::Operation {
            name: operation.name(),
            fields,
        };
        self.lease
            .ask_with(&request, |ok| calls::reply(operation, ok))
            .map_err(Failure::into_store_error)
    }

    /// Sends a request that is no operation of a store, unless the driver has not said that it knows it.
    pub fn ask<T: DeserializeOwned>(&self, op: &'static str, fields: Vec<(&'static str, Value)>) -> Result<T> {
        if !self.lease.pool.hello.answers(op) {
            return Err(Error::unimplemented());
        }
        let fields = Fields([vec![("op", op.into())], fields].concat());
        let request = Request::Operation { name: op, fields };
        self.lease.ask(&request).map_err(Failure::into_store_error)
    }

    /// The process stays lent, so it can still be asked.
    pub fn close_store(&mut self) -> Result<()> {
        self.send_close().map_err(Failure::into_store_error)
    }

    fn send_close(&mut self) -> Result<(), Failure> {
        self.is_open = false;
        // A process whose store did not close may still have it open.
        self.lease
            .ask(&Request::Close)
            .map(|IgnoredAny| ())
            .inspect_err(|_| self.lease.retire())
    }
}

impl Connection for Session {
    fn perform<'a>(&'a mut self, operation: &'a Operation) -> LocalFuture<'a, Result<Reply>> {
        Box::pin(async { self.send(operation) })
    }

    fn close(mut self: Box<Self>) -> LocalFuture<'static, Result<()>> {
        Box::pin(async move { self.close_store() })
    }

    fn process(&self) -> Option<Arc<dyn StoreProcess>> {
        Some(self.lease.store_process())
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if self.is_open {
            let _ = self.send_close();
        }
    }
}
