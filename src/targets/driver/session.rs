//! A store that a driver has open, and each operation as a request to it.

use std::sync::Arc;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::json;

use super::pool::{Lease, Pool};
use super::process::Failure;
use super::wire::{Fields, Item, Request};
use crate::harness::operation::{Operation, Reply};
use crate::harness::runner::LocalFuture;
use crate::harness::target::Connection;
use crate::harness::trial::Abort;
use crate::signing::hex;
use crate::{Error, Query, Recalled, Result, Sandbox};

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

    pub fn send(&self, operation: &Operation) -> Result<Reply> {
        let name = operation.name();
        let is_listed = self.lease.pool.hello.has(name);
        let request = |op: &str, fields: Vec<_>| Request::Operation {
            name,
            fields: Fields([vec![("op", json!(op))], fields].concat()),
        };
        let done = |fields| self.ask(&request(name, fields)).map(|IgnoredAny| Reply::default());
        let recalled = |op, fields| {
            let items: Vec<Item> = self.ask(&request(op, fields))?;
            Ok(Reply { memories: items.into_iter().map(Recalled::from).collect(), ..Reply::default() })
        };
        let search = |Query { context, text, limit }: &Query, filter| {
            let fields =
                [("context", json!(context)), ("query", json!(text)), ("limit", json!(limit)), ("filter", filter)];
            recalled("search", fields.into())
        };
        match operation {
            Operation::WaitUntilIndexed() if !is_listed => Ok(Reply::default()),
            _ if name != "write" && !is_listed => Err(Error::unimplemented()),
            Operation::Write(memory) | Operation::Update(memory) | Operation::Erase(memory) => done(vec![
                ("context", json!(memory.context)),
                ("id", json!(memory.id)),
                ("text", json!(memory.text)),
                ("source", json!(memory.source)),
                ("signature", json!(memory.signature.as_deref().map(hex))),
                ("metadata", json!(memory.metadata)),
            ]),
            Operation::Read(context) => recalled(name, vec![("context", json!(context))]),
            Operation::Search(query) => search(query, json!(null)),
            Operation::Filter(query, filter) => search(query, json!(filter)),
            Operation::Audit(context) => {
                let problems = self.ask(&request(name, vec![("context", json!(context))]))?;
                Ok(Reply { problems, ..Reply::default() })
            }
            Operation::WaitUntilIndexed() => done(Vec::new()),
        }
    }

    fn ask<T: DeserializeOwned>(&self, request: &Request) -> Result<T> {
        self.lease.ask(request).map_err(store_error)
    }

    fn send_close(&mut self) -> Result<(), Failure> {
        self.is_open = false;
        // A process whose store did not close may still have it open.
        self.lease.ask(&Request::Close).map(|IgnoredAny| ()).inspect_err(|_| self.lease.retire())
    }
}

impl Connection for Session {
    fn perform<'a>(&'a mut self, operation: &'a Operation) -> LocalFuture<'a, Result<Reply>> {
        Box::pin(async { self.send(operation) })
    }

    fn close(mut self: Box<Self>) -> LocalFuture<'static, Result<()>> {
        Box::pin(async move { self.send_close().map_err(store_error) })
    }
}

/// Only what the driver answered is an error, because only an error can count as a refusal.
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
