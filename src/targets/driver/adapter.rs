//! A driver as an [`Adapter`].

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::process::Command;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use super::session::Session;
use super::{Driver, StartError, Timeouts};
use crate::adapter::answer::Answer;
use crate::adapter::methods::DEFAULT_TIMEOUT;
use crate::harness::mutex::lock;
use crate::harness::operation::Operation;
use crate::harness::target::Connection;
use crate::harness::trial::Abort;
use crate::targets::forward::forward_operations;
use crate::{Adapter, Layout, Memory, Metadata, OwnerParts, Query, Recalled, Result, Sandbox, Sharing};

type Started = Result<Arc<Driver>, StartError>;

/// These are never dropped. Their processes exit when the tests end, because their standard input closes.
static DRIVERS: Mutex<BTreeMap<TypeId, Arc<OnceLock<Started>>>> = Mutex::new(BTreeMap::new());

/// Says how a driver is started.
pub trait Launch: 'static {
    /// The driver's command. The bridge connects its standard streams.
    fn command() -> Command;

    /// How long the driver may take.
    fn timeouts() -> Timeouts {
        Timeouts::default()
    }
}

/// The adapter for the driver that `L` starts. The tests of one process share its processes.
pub struct Bridge<L> {
    session: Session,
    launch: PhantomData<L>,
}

fn driver<L: Launch>() -> Started {
    let started = lock(&DRIVERS).entry(TypeId::of::<L>()).or_default().clone();
    started
        .get_or_init(|| Driver::start(L::command, L::timeouts()).map(Arc::new))
        .clone()
}

// A driver that did not start gets the defaults, and `open` says why.
impl<L: Launch> Adapter for Bridge<L> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let driver = driver::<L>().unwrap_or_else(|error| Abort::Harness(error.to_string()).raise());
        Ok(Self {
            session: Session::open(&driver.pool, sandbox)?,
            launch: PhantomData,
        })
    }

    forward_operations!();

    async fn close(self) -> Result<()> {
        Box::new(self.session).close().await
    }

    fn layout() -> Layout {
        driver::<L>().map(|driver| driver.target().layout).unwrap_or_default()
    }

    fn sharing() -> Sharing {
        driver::<L>().map(|driver| driver.target().sharing).unwrap_or_default()
    }

    fn owner_parts() -> OwnerParts {
        Self::sharing().parts
    }

    fn read_paths() -> Vec<&'static str> {
        driver::<L>()
            .map(|driver| driver.pool.hello.read_paths.clone())
            .unwrap_or_default()
    }

    fn embedder_name() -> Option<String> {
        driver::<L>().ok()?.store().embedder
    }

    fn agent_model_name() -> Option<String> {
        driver::<L>().ok()?.model_name()
    }

    fn timeout() -> Duration {
        driver::<L>().map_or(DEFAULT_TIMEOUT, |driver| driver.target().runner.timeout)
    }

    fn __driver() -> Option<Arc<dyn Any + Send + Sync>> {
        Some(driver::<L>().ok()?)
    }
}
