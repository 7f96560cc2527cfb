//! A store that an [`Adapter`](crate::Adapter) opens in a child process, which may be killed.
//!
//! The child is this program, started again. It runs until it makes the same suite, and from there
//! on it is a driver whose requests and answers are the harness's own types.

mod destination;
mod inbox;
mod journal;
mod messages;
mod restart;
mod serve;
mod session;
#[cfg(test)]
mod tests;

use std::any::{TypeId, type_name};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

pub(crate) use journal::Journal;

use super::driver::Timeouts;
use super::driver::pool::Pool;
use crate::harness::fault::Fault;
use crate::harness::target::{Connection, Opener, Target};
use restart::Restart;
use session::Session;

/// The trial's time-out passes first, so that a hang is reported as it is in process.
const MARGIN: Duration = Duration::from_secs(3);

/// Lets the target of adapter `A` open its stores in child processes. In such a child, this serves
/// the parent's calls and does not return.
pub(super) fn with_children<A: 'static>(target: Target) -> Target {
    through_restart(target, Restart::here(type_name::<A>(), TypeId::of::<A>()))
}

fn through_restart(target: Target, restart: Restart) -> Target {
    if restart.is_destination() {
        serve::serve(&target);
    }
    let timeouts = Timeouts {
        call: Some(target.runner.timeout.saturating_add(MARGIN)),
        ..Timeouts::default()
    };
    let started = OnceLock::new();
    let child_opener = move || {
        started
            .get_or_init(|| start(&restart, timeouts).map_err(Fault::Harness))
            .clone()
    };
    Target {
        child_opener: Some(Arc::new(child_opener)),
        ..target
    }
}

fn start(restart: &Restart, timeouts: Timeouts) -> Result<Arc<Opener>, String> {
    let pool = Pool::start(restart.launcher()?, timeouts).map_err(|error| restart.never_arrived(&error))?;
    Ok(Arc::new(move |sandbox| {
        let pool = pool.clone();
        Box::pin(async move { Ok(Box::new(Session::open(&pool, sandbox)?) as Box<dyn Connection>) })
    }))
}
