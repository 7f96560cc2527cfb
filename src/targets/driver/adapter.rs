//! A driver as an [`Adapter`], and each operation as a request to it.

use serde::de::IgnoredAny;
use serde_json::json;

use std::any::TypeId;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::process::Command;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use super::session::Session;
use super::wire::{Fields, Item};
use super::{Driver, StartError, Timeouts};
use crate::adapter::methods::DEFAULT_TIMEOUT;
use crate::harness::mutex::lock;
use crate::harness::operation::{Operation, Reply};
use crate::harness::runner::{LocalFuture, Runner};
use crate::harness::target::{Connection, Target};
use crate::harness::trial::Abort;
use crate::signing::hex;
use crate::{Adapter, Capability, Error, Layout, Memory, Metadata, Query, Recalled, Result, Sandbox, Sharing};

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
                send(&self.session, &operation).map(|_reply| { $(_reply.$part)? })
            })*

            async fn close(mut self) -> Result<()> {
                self.session.shut()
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

impl Driver {
    pub(crate) fn target(&self) -> Target {
        let pool = self.pool.clone();
        Target {
            runner: Runner {
                block_on: |trial| pollster::block_on(trial),
                timeout: self.backstop(),
                error_kind: |_| None,
            },
            capabilities: Capability::ALL.iter().copied().filter(|known| pool.hello.has(known.name())).collect(),
            layout: self.layout(),
            sharing: self.sharing(),
            opener: Arc::new(move |sandbox| {
                let pool = pool.clone();
                Box::pin(async move { Ok(Box::new(Session::open(&pool, &sandbox)?) as Box<dyn Connection>) })
            }),
        }
    }
}

impl Connection for Session {
    fn perform<'a>(&'a mut self, operation: &'a Operation) -> LocalFuture<'a, Result<Reply>> {
        Box::pin(async { send(self, operation) })
    }

    fn close(mut self: Box<Self>) -> LocalFuture<'static, Result<()>> {
        Box::pin(async move { self.shut() })
    }
}

fn send(session: &Session, operation: &Operation) -> Result<Reply> {
    let name = operation.name();
    let request = |op: &str, fields: Vec<_>| Fields([vec![("op", json!(op))], fields].concat());
    let done = |fields| session.ask(operation, request(name, fields)).map(|IgnoredAny| Reply::default());
    let recalled = |op, fields| {
        let items: Vec<Item> = session.ask(operation, request(op, fields))?;
        Ok(Reply { memories: items.into_iter().map(Recalled::from).collect(), ..Reply::default() })
    };
    let search = |Query { context, text, limit }: &Query, filter| {
        let fields = [("context", json!(context)), ("query", json!(text)), ("limit", json!(limit)), ("filter", filter)];
        recalled("search", fields.into())
    };
    match operation {
        Operation::WaitUntilIndexed() if !session.has(name) => Ok(Reply::default()),
        _ if name != "write" && !session.has(name) => Err(Error::unimplemented()),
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
            let problems = session.ask(operation, request(name, vec![("context", json!(context))]))?;
            Ok(Reply { problems, ..Reply::default() })
        }
        Operation::WaitUntilIndexed() => done(Vec::new()),
    }
}
