//! A driver as an [`Adapter`].

use std::any::TypeId;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::process::Command;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use super::pool::lock;
use super::session::Session;
use super::{Driver, StartError, Timeouts};
use crate::harness::context::Abort;
use crate::harness::target::Connection;
use crate::harness::trial::DEFAULT_TIMEOUT;
use crate::{Adapter, Layout, Memory, Metadata, Query, Recalled, Result, Sandbox, Sharing};

type Started = Result<Arc<Driver>, StartError>;

/// Their processes see their standard input close when the tests end.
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
    started.get_or_init(|| Driver::start(L::command, L::timeouts()).map(Arc::new)).clone()
}

// A driver that did not start gets the defaults, and `open` says why.
impl<L: Launch> Adapter for Bridge<L> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let driver = driver::<L>().unwrap_or_else(|error| Abort::Harness(error.to_string()).raise());
        Ok(Self { session: Session::open(&driver.pool, sandbox)?, launch: PhantomData })
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        self.session.write(memory).await
    }

    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        self.session.read(context).await
    }

    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        self.session.search(query).await
    }

    async fn filter(&mut self, query: &Query, filter: &Metadata) -> Result<Vec<Recalled>> {
        self.session.filter(query, filter).await
    }

    async fn audit(&mut self, context: &str) -> Result<Vec<String>> {
        self.session.audit(context).await
    }

    async fn erase(&mut self, memory: &Memory) -> Result<()> {
        self.session.erase(memory).await
    }

    async fn update(&mut self, memory: &Memory) -> Result<()> {
        self.session.update(memory).await
    }

    async fn wait_until_indexed(&mut self) -> Result<()> {
        self.session.wait_until_indexed().await
    }

    async fn close(self) -> Result<()> {
        Box::new(self.session).close().await
    }

    fn layout() -> Layout {
        driver::<L>().map(|driver| driver.layout()).unwrap_or_default()
    }

    fn sharing() -> Sharing {
        driver::<L>().map(|driver| driver.sharing()).unwrap_or_default()
    }

    fn timeout() -> Duration {
        driver::<L>().map_or(DEFAULT_TIMEOUT, |driver| driver.backstop())
    }
}
