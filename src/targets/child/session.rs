//! The parent's side of a store that a child has open.

use std::panic::resume_unwind;
use std::sync::Arc;

use super::messages::{Order, Report};
use crate::harness::operation::{Operation, Reply};
use crate::harness::process::StoreProcess;
use crate::harness::runner::LocalFuture;
use crate::harness::target::Connection;
use crate::harness::trial::{Abort, Trial};
use crate::storage::claim::Claim;
use crate::targets::driver::pool::{Lease, Pool};
use crate::targets::driver::process::Failure;
use crate::targets::driver::wire::{Fields, Request};
use crate::{Result, Sandbox};

pub(super) struct Session {
    lease: Lease,
    is_open: bool,
}

impl Session {
    pub fn open(pool: &Arc<Pool>, sandbox: Sandbox) -> Result<Self> {
        // Starting a child does not use up the store's time.
        let lend = || pool.lend(sandbox.dir());
        let lent = Trial::current().map_or_else(lend, |trial| trial.off_the_clock(lend));
        let lease = lent.unwrap_or_else(|error| Abort::Harness(error.to_string()).raise());

        let mut session = Self { lease, is_open: false };
        as_in_process(session.ask("open", Order::Open(sandbox)))?;
        session.is_open = true;
        Ok(session)
    }

    fn ask(&self, name: &'static str, mut order: Order) -> Result<Report, Failure> {
        loop {
            let value = serde_json::to_value(&order).map_err(|error| Failure::Protocol(error.to_string()))?;
            match self.lease.ask(&Request::Operation {
                name,
                fields: Fields(vec![("order", value)]),
            })? {
                Report::Claims(claim) => order = Order::Granted(grant(&claim)),
                report => return Ok(report),
            }
        }
    }

    fn end(&mut self, order: Order) -> Result<Report, Failure> {
        self.is_open = false;
        let report = self.ask("close", order);
        // A process whose store did not close may still have it open.
        if !matches!(report, Ok(Report::Returned(Ok(_)))) {
            self.lease.retire();
        }
        report
    }
}

/// Creates the share in the current trial, and gives its name.
fn grant(claim: &Claim) -> Result<String> {
    match claim.product.as_str() {
        #[cfg(feature = "postgres")]
        "PostgreSQL" => crate::Postgres::new(&claim.url).schema(&claim.sandbox),
        #[cfg(feature = "redis")]
        "Redis" => crate::Redis::new(&claim.url).prefix(&claim.sandbox),
        other => Err(format!("there is no backing for {other}").into()),
    }
}

/// Returns or panics as the call did in the child.
fn as_in_process(report: Result<Report, Failure>) -> Result<Reply> {
    match report.map_err(Failure::into_store_error)? {
        Report::Returned(result) => result,
        Report::Panicked(message) => resume_unwind(Box::new(message)),
        Report::Crashed(message) => Abort::Crash(message).raise(),
        Report::HarnessFailed(message) => Abort::Harness(message).raise(),
        Report::Claims(_) => unreachable!("`ask` answers every claim"),
    }
}

impl Connection for Session {
    fn perform<'a>(&'a mut self, operation: &'a Operation) -> LocalFuture<'a, Result<Reply>> {
        Box::pin(async { as_in_process(self.ask(operation.name(), Order::Perform(operation.clone()))) })
    }

    fn close(mut self: Box<Self>) -> LocalFuture<'static, Result<()>> {
        Box::pin(async move { as_in_process(self.end(Order::Close)).map(drop) })
    }

    fn process(&self) -> Option<Arc<dyn StoreProcess>> {
        Some(self.lease.store_process())
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if self.is_open {
            let _ = self.end(Order::Drop);
        }
    }
}
