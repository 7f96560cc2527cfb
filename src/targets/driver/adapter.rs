//! A driver as an [`Adapter`].

use std::any::TypeId;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::process::Command;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use super::session::Session;
use super::{Driver, StartError, Timeouts};
use crate::adapter::methods::DEFAULT_TIMEOUT;
use crate::harness::mutex::lock;
use crate::harness::operation::Operation;
use crate::harness::target::Connection;
use crate::harness::trial::Abort;
use crate::{Adapter, Layout, Memory, Metadata, Query, Recalled, Result, Sandbox, Sharing};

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
    started.get_or_init(|| Driver::start(L::command, L::timeouts()).map(Arc::new)).clone()
}

/// Implements [`Adapter`] with a method for each operation.
macro_rules! forward {
    ($($variant:ident => $method:ident($($argument:ident: $type:ty),*) -> $answer:ty $(, from $part:ident)?;)*) => {
        // An operation that is missing from the list would look like a method that the driver lacks.
        const _: fn(&Operation) = |operation| match operation {
            $(Operation::$variant { .. } => {})*
        };

        // A driver that did not start gets the defaults, and `open` says why.
        impl<L: Launch> Adapter for Bridge<L> {
            async fn open(sandbox: &Sandbox) -> Result<Self> {
                let driver = driver::<L>().unwrap_or_else(|error| Abort::Harness(error.to_string()).raise());
                Ok(Self { session: Session::open(&driver.pool, sandbox)?, launch: PhantomData })
            }

            $(async fn $method(&mut self, $($argument: &$type),*) -> Result<$answer> {
                let operation = Operation::$variant($($argument.to_owned()),*);
                self.session.send(&operation).map(|_reply| { $(_reply.$part)? })
            })*

            async fn close(self) -> Result<()> {
                Box::new(self.session).close().await
            }

            fn layout() -> Layout {
                driver::<L>().map(|driver| driver.target().layout).unwrap_or_default()
            }

            fn sharing() -> Sharing {
                driver::<L>().map(|driver| driver.target().sharing).unwrap_or_default()
            }

            fn timeout() -> Duration {
                driver::<L>().map_or(DEFAULT_TIMEOUT, |driver| driver.target().runner.timeout)
            }
        }
    };
}

forward! {
    Write => write(memory: Memory) -> ();
    Update => update(memory: Memory) -> ();
    Erase => erase(memory: Memory) -> ();
    Read => read(context: str) -> Vec<Recalled>, from memories;
    Search => search(query: Query) -> Vec<Recalled>, from memories;
    Filter => filter(query: Query, filter: Metadata) -> Vec<Recalled>, from memories;
    Audit => audit(context: str) -> Vec<String>, from problems;
    WaitUntilIndexed => wait_until_indexed() -> ();
}
