//! The store under test, as a value. The harness is thus compiled once, and not once for each store.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::fault::Fault;
use super::operation::{Operation, Reply};
use super::process::StoreProcess;
use super::read_path::ReadPath;
use super::runner::{LocalFuture, Runner};
use super::stored_ids::StoredIds;
use super::trial::Trial;
use crate::excerpt::{QUOTE, excerpt};
use crate::{Capability, Layout, Memory, Recalled, Result, Sandbox, Sharing, secrets};

/// An open store, however it is reached.
pub(crate) trait Connection {
    fn perform<'a>(&'a mut self, operation: &'a Operation) -> LocalFuture<'a, Result<Reply>>;
    fn close(self: Box<Self>) -> LocalFuture<'static, Result<()>>;

    /// There is none for a store in the harness's own process.
    fn process(&self) -> Option<Arc<dyn StoreProcess>> {
        None
    }
}

/// Opens a store. It may carry whatever that takes, such as a URL or a pool of processes.
pub(crate) type Opener = dyn Fn(Sandbox) -> LocalFuture<'static, Result<Box<dyn Connection>>> + Send + Sync;

/// Gives an opener whose stores run in child processes.
pub(crate) type ChildOpener = dyn Fn() -> Result<Arc<Opener>, Fault> + Send + Sync;

/// What is under test: how to open it, and what it declares. It is cheap to clone.
#[derive(Clone)]
pub(crate) struct Target {
    /// The adapter's type, as a printed test names it.
    pub adapter: String,
    pub runner: Runner,
    pub capabilities: Vec<Capability>,
    pub layout: Layout,
    pub sharing: Sharing,
    /// The names of the further read paths.
    pub named_paths: Vec<&'static str>,
    pub opener: Arc<Opener>,
    /// There is none if `opener` uses other processes already.
    pub child_opener: Option<Arc<ChildOpener>>,
    pub stored_ids: Arc<StoredIds>,
    pub change_count: Arc<AtomicUsize>,
    /// The edition that it is measured in, once `in_edition` has chosen one.
    pub edition: u32,
}

impl Target {
    pub fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(&capability)
    }

    /// How many writes, erasures and other changes all its stores have been given.
    pub fn changes(&self) -> usize {
        self.change_count.load(Ordering::Relaxed)
    }

    /// The same target without the read paths that this edition does not ask.
    pub fn in_edition(&self, edition: u32) -> Self {
        let mut target = Self {
            edition,
            ..self.clone()
        };
        if edition < 2 {
            target.named_paths.clear();
            target
                .capabilities
                .retain(|capability| *capability != Capability::Recent);
        }
        target
    }

    /// The same store, opened in processes that may be killed.
    pub fn in_own_process(&self) -> Result<Self, Fault> {
        let Some(child_opener) = &self.child_opener else {
            return Ok(self.clone());
        };
        Ok(Self {
            opener: child_opener()?,
            child_opener: None,
            ..self.clone()
        })
    }

    pub fn read_paths(&self) -> Vec<ReadPath> {
        let built_in = [
            (Capability::Read, ReadPath::Read),
            (Capability::Search, ReadPath::Search),
            (Capability::Filter, ReadPath::Filter),
            (Capability::Recent, ReadPath::Recent),
        ];
        let built_in = built_in
            .into_iter()
            .filter(|(capability, _)| self.has(*capability))
            .map(|(_, path)| path);
        built_in
            .chain(self.named_paths.iter().copied().map(ReadPath::Named))
            .collect()
    }

    pub fn further_paths(&self) -> Vec<ReadPath> {
        self.read_paths().into_iter().filter(|path| path.is_further()).collect()
    }

    pub async fn open<'trial>(&self, trial: &'trial Trial, sandbox: &Sandbox) -> Result<Store<'trial>, Fault> {
        let bad_path = self.named_paths.iter().find_map(|name| ReadPath::problem_with(name));
        if let Some(problem) = bad_path.or_else(|| self.sharing.parts.problem()) {
            return Err(Fault::Harness(problem));
        }
        let connection = trial
            .call("open", async || (self.opener)(sandbox.clone()).await)
            .await?;
        Ok(Store {
            trial,
            connection,
            has_changed: false,
            dir: sandbox.dir().into(),
            stored_ids: self.stored_ids.clone(),
            change_count: self.change_count.clone(),
        })
    }

    /// Finds which optional methods the adapter implements, by calling each.
    pub fn implemented(&self) -> Result<Vec<&'static str>, Fault> {
        let target = self.clone();
        let finished = self.runner.trial(0, async move |trial| {
            let sandbox = trial.sandbox()?;
            let memory = Memory::new(
                "owneramber",
                "note000",
                "The spare key hangs behind the blue kitchen door.",
            )
            .signed(sandbox.writer_key());
            let mut store = target.open(trial, &sandbox).await?;
            store.write(&memory).await?;

            let mut implemented = Vec::new();
            for &capability in Capability::ALL {
                // What has no method of its own is taken on trust.
                let Some(example) = Operation::example(capability, &memory) else {
                    implemented.extend(target.has(capability).then_some(capability.name()));
                    continue;
                };
                match store.perform(&example).await {
                    Err(Fault::Unimplemented { .. }) => {}
                    Err(panic @ Fault::Panic { .. }) => return Err(panic),
                    _ => implemented.push(capability.name()),
                }
            }
            store.close().await?;
            Ok(implemented)
        });
        finished.result?
    }
}

/// An open store whose every call is watched.
pub(crate) struct Store<'trial> {
    trial: &'trial Trial,
    connection: Box<dyn Connection>,
    /// A change may not be indexed yet. One that failed counts, because the store may have kept it.
    has_changed: bool,
    dir: PathBuf,
    stored_ids: Arc<StoredIds>,
    change_count: Arc<AtomicUsize>,
}

impl Store<'_> {
    pub async fn perform(&mut self, operation: &Operation) -> Result<Reply, Fault> {
        if operation.changes_the_store() {
            self.note_change();
        } else {
            self.wait_until_indexed().await?;
        }
        let reply = self.call(&self.stored_ids.added_to(&self.dir, operation)).await?;
        Ok(self.received(operation, reply))
    }

    /// Makes a change without trying it again, for when its failure is what the harness has arranged.
    pub async fn perform_once(&mut self, change: &Operation) -> Result<Reply, Fault> {
        self.note_change();
        let sent = self.stored_ids.added_to(&self.dir, change);
        let reply = self
            .trial
            .call_once(change.name(), self.connection.perform(&sent))
            .await?;
        Ok(self.received(change, reply))
    }

    /// Makes the calls at the same time, and says how each of them ended.
    pub async fn perform_together(&mut self, calls: &[Operation]) -> Result<Vec<Result<Reply, Fault>>, Fault> {
        // A question among them must see what was acknowledged before.
        self.wait_until_indexed().await?;
        let answers = self.perform(&Operation::Parallel(calls.to_vec())).await?.answers;
        if answers.len() != calls.len() {
            return Err(Fault::Harness(format!(
                "`parallel` gave {} answers to {} calls",
                answers.len(),
                calls.len()
            )));
        }
        let mut ends = Vec::new();
        for (call, answer) in calls.iter().zip(answers) {
            ends.push(
                self.trial
                    .call_once(call.name(), async { answer })
                    .await
                    .map(|reply| self.received(call, reply)),
            );
        }
        Ok(ends)
    }

    fn note_change(&mut self) {
        self.has_changed = true;
        self.change_count.fetch_add(1, Ordering::Relaxed);
    }

    fn received(&self, operation: &Operation, mut reply: Reply) -> Reply {
        if let (Operation::Write(memory) | Operation::Update(memory), Some(id)) = (operation, &reply.stored_id) {
            self.stored_ids.note(&self.dir, memory, id);
        }
        // Warnings are not cut yet, because another user's memory may leak anywhere in one.
        for warning in reply.memories.iter_mut().filter_map(|memory| memory.warning.as_mut()) {
            *warning = secrets::hide(warning);
        }
        for problem in &mut reply.problems {
            *problem = excerpt(&secrets::hide(problem), QUOTE).into();
        }
        reply
    }

    pub async fn write(&mut self, memory: &Memory) -> Result<(), Fault> {
        self.perform(&Operation::Write(memory.clone())).await.map(drop)
    }

    pub async fn recall(&mut self, question: &Operation) -> Result<Vec<Recalled>, Fault> {
        Ok(self.perform(question).await?.memories)
    }

    pub fn process(&self) -> Option<Arc<dyn StoreProcess>> {
        self.connection.process()
    }

    pub async fn close(mut self) -> Result<(), Fault> {
        let waited = self.wait_until_indexed().await;
        waited.and(self.trial.call_once("close", self.connection.close()).await)
    }

    async fn call(&mut self, operation: &Operation) -> Result<Reply, Fault> {
        self.trial
            .call(operation.name(), async || self.connection.perform(operation).await)
            .await
    }

    async fn wait_until_indexed(&mut self) -> Result<(), Fault> {
        if !std::mem::take(&mut self.has_changed) {
            return Ok(());
        }
        match self.call(&Operation::WaitUntilIndexed()).await {
            // The question was never asked, so this must not pass for the store's refusal of it.
            Err(Fault::Error { call, message, .. }) => Err(Fault::Unavailable { call, message }),
            result => result.map(drop),
        }
    }
}
