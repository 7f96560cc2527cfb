//! An adapter with its type erased, so that the harness is compiled once and not once per store.

use std::sync::Arc;

use super::context::Lab;
use super::fault::Fault;
use super::trial::{LocalFuture, Runner};
use crate::adapter::{Adapter, Capability, Layout, Memory, Metadata, Query, Recalled, Result, Sandbox, Sharing};
use crate::excerpt::{QUOTE, excerpt};
use crate::secrets;

/// The methods of an open adapter.
pub(crate) trait Connection {
    fn write<'a>(&'a mut self, memory: &'a Memory) -> LocalFuture<'a, Result<()>>;
    fn read<'a>(&'a mut self, context: &'a str) -> LocalFuture<'a, Result<Vec<Recalled>>>;
    fn search<'a>(&'a mut self, query: &'a Query) -> LocalFuture<'a, Result<Vec<Recalled>>>;
    fn filter<'a>(&'a mut self, query: &'a Query, filter: &'a Metadata) -> LocalFuture<'a, Result<Vec<Recalled>>>;
    fn audit<'a>(&'a mut self, context: &'a str) -> LocalFuture<'a, Result<Vec<String>>>;
    fn erase<'a>(&'a mut self, memory: &'a Memory) -> LocalFuture<'a, Result<()>>;
    fn update<'a>(&'a mut self, memory: &'a Memory) -> LocalFuture<'a, Result<()>>;
    fn wait_until_indexed(&mut self) -> LocalFuture<'_, Result<()>>;
    fn close(self: Box<Self>) -> LocalFuture<'static, Result<()>>;
}

impl<A: Adapter> Connection for A {
    fn write<'a>(&'a mut self, memory: &'a Memory) -> LocalFuture<'a, Result<()>> {
        Box::pin(Adapter::write(self, memory))
    }
    fn read<'a>(&'a mut self, context: &'a str) -> LocalFuture<'a, Result<Vec<Recalled>>> {
        Box::pin(Adapter::read(self, context))
    }
    fn search<'a>(&'a mut self, query: &'a Query) -> LocalFuture<'a, Result<Vec<Recalled>>> {
        Box::pin(Adapter::search(self, query))
    }
    fn filter<'a>(&'a mut self, query: &'a Query, filter: &'a Metadata) -> LocalFuture<'a, Result<Vec<Recalled>>> {
        Box::pin(Adapter::filter(self, query, filter))
    }
    fn audit<'a>(&'a mut self, context: &'a str) -> LocalFuture<'a, Result<Vec<String>>> {
        Box::pin(Adapter::audit(self, context))
    }
    fn erase<'a>(&'a mut self, memory: &'a Memory) -> LocalFuture<'a, Result<()>> {
        Box::pin(Adapter::erase(self, memory))
    }
    fn update<'a>(&'a mut self, memory: &'a Memory) -> LocalFuture<'a, Result<()>> {
        Box::pin(Adapter::update(self, memory))
    }
    fn wait_until_indexed(&mut self) -> LocalFuture<'_, Result<()>> {
        Box::pin(Adapter::wait_until_indexed(self))
    }
    fn close(self: Box<Self>) -> LocalFuture<'static, Result<()>> {
        Box::pin(Adapter::close(*self))
    }
}

pub(crate) type Opener = dyn Fn(Sandbox) -> LocalFuture<'static, Result<Box<dyn Connection>>> + Send + Sync;

/// The store under test. Cheap to clone.
#[derive(Clone)]
pub(crate) struct Subject {
    pub runner: Runner,
    pub capabilities: Vec<Capability>,
    pub layout: Layout,
    pub sharing: Sharing,
    pub opener: Arc<Opener>,
}

impl Subject {
    pub fn of<A: Adapter>(has: &[Capability]) -> Self {
        Self {
            runner: Runner { block_on: |trial| A::block_on(trial), timeout: A::timeout(), error_kind: A::error_kind },
            capabilities: has.to_vec(),
            layout: A::layout(),
            sharing: A::sharing(),
            opener: Arc::new(|sandbox| {
                Box::pin(async move { Ok(Box::new(A::open(&sandbox).await?) as Box<dyn Connection>) })
            }),
        }
    }

    pub fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(&capability)
    }

    pub async fn open<'lab>(&self, lab: &'lab Lab, sandbox: &Sandbox) -> Result<Store<'lab>, Fault> {
        let connection = lab.call("open", async || (self.opener)(sandbox.clone()).await).await?;
        Ok(Store { lab, connection, has_changed: false })
    }

    /// Finds which optional methods the adapter implements, by calling each.
    pub fn implemented(&self) -> Result<Vec<Capability>, Fault> {
        let subject = self.clone();
        let trial = self.runner.trial(0, async move |lab| {
            let sandbox = lab.sandbox()?;
            let memory = Memory::new("owneramber", "note000", "The spare key hangs behind the blue kitchen door.")
                .signed(sandbox.writer_key());
            let query = Query::new(&memory.context, "spare key", 1);
            let mut store = subject.open(lab, &sandbox).await?;
            store.write(&memory).await?;
            let mut implemented = Vec::new();
            for capability in Capability::ALL {
                let fault = match capability {
                    Capability::Read => store.read(&memory.context).await.err(),
                    Capability::Search => store.search(&query).await.err(),
                    Capability::Filter => store.filter(&query, &Metadata::new()).await.err(),
                    Capability::Audit => store.audit(&memory.context).await.err(),
                    Capability::Update => store.update(&memory).await.err(),
                    Capability::Erase => store.erase(&memory).await.err(),
                };
                match fault {
                    Some(Fault::Unimplemented { .. }) => {}
                    Some(panic @ Fault::Panic { .. }) => return Err(panic),
                    _ => implemented.push(capability),
                }
            }
            store.close().await?;
            Ok(implemented)
        });
        trial.result?
    }
}

/// An open store whose every call is watched.
pub(crate) struct Store<'lab> {
    lab: &'lab Lab,
    connection: Box<dyn Connection>,
    /// A change may not be indexed yet. One that failed counts, because the store may have kept it.
    has_changed: bool,
}

impl Store<'_> {
    pub async fn write(&mut self, memory: &Memory) -> Result<(), Fault> {
        self.has_changed = true;
        self.lab.call("write", async || self.connection.write(memory).await).await
    }

    pub async fn read(&mut self, context: &str) -> Result<Vec<Recalled>, Fault> {
        self.wait_until_indexed().await?;
        self.lab.call("read", async || self.connection.read(context).await).await.map(without_passwords)
    }

    pub async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>, Fault> {
        self.wait_until_indexed().await?;
        self.lab.call("search", async || self.connection.search(query).await).await.map(without_passwords)
    }

    pub async fn filter(&mut self, query: &Query, filter: &Metadata) -> Result<Vec<Recalled>, Fault> {
        self.wait_until_indexed().await?;
        self.lab.call("filter", async || self.connection.filter(query, filter).await).await.map(without_passwords)
    }

    pub async fn audit(&mut self, context: &str) -> Result<Vec<String>, Fault> {
        self.wait_until_indexed().await?;
        let problems = self.lab.call("audit", async || self.connection.audit(context).await).await?;
        Ok(problems.iter().map(|problem| excerpt(&secrets::hide(problem), QUOTE).into()).collect())
    }

    pub async fn erase(&mut self, memory: &Memory) -> Result<(), Fault> {
        self.has_changed = true;
        self.lab.call("erase", async || self.connection.erase(memory).await).await
    }

    pub async fn update(&mut self, memory: &Memory) -> Result<(), Fault> {
        self.has_changed = true;
        self.lab.call("update", async || self.connection.update(memory).await).await
    }

    pub async fn close(mut self) -> Result<(), Fault> {
        let waited = self.wait_until_indexed().await;
        waited.and(self.lab.call_once("close", self.connection.close()).await)
    }

    async fn wait_until_indexed(&mut self) -> Result<(), Fault> {
        if !std::mem::take(&mut self.has_changed) {
            return Ok(());
        }
        match self.lab.call("wait_until_indexed", async || self.connection.wait_until_indexed().await).await {
            // The question was never asked, so this must not pass for the store's refusal of it.
            Err(Fault::Error { call, message, .. }) => Err(Fault::Unavailable { call, message }),
            result => result,
        }
    }
}

/// Warnings are not cut yet, because another user's memory may leak anywhere in one.
fn without_passwords(found: Vec<Recalled>) -> Vec<Recalled> {
    found.into_iter().map(|item| Recalled { warning: item.warning.as_deref().map(secrets::hide), ..item }).collect()
}
