//! A call to a store, as a value.

use std::sync::{Arc, Barrier};
use std::thread;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::retry;
use crate::adapter::answer::Answer;
use crate::{Adapter, Capability, Memory, Metadata, Query, Recalled, Result};

/// One call to an open store.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Operation {
    Write(Memory),
    Update(Memory),
    Erase(Memory),
    /// Lists a context.
    Read(String),
    Search(Query),
    Filter(Query, Metadata),
    /// Audits a context.
    Audit(String),
    WaitUntilIndexed(),
    /// Erases a context.
    EraseAll(String),
    /// Lists the newest so many memories of a context.
    Recent(String, usize),
    /// Asks the read path of this name.
    Recall(String, Query),
    Advance(Duration),
    Maintain(),
    /// Makes these calls at the same time.
    Parallel(Vec<Operation>),
    /// Gives the agent of a context a message from its user.
    Ask(String, String),
    /// Gives the agent of a context a document to read.
    Ingest(String, String),
}

/// What a call gave. The parts that its operation does not have are empty.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Reply {
    pub memories: Vec<Recalled>,
    pub problems: Vec<String>,
    /// The id that the store made for a new memory.
    pub stored_id: Option<String>,
    /// What each of the calls that were made at the same time gave.
    pub answers: Vec<Result<Reply>>,
    /// What the agent answered.
    pub said: Answer,
}

impl Operation {
    /// A harmless call to an optional method, on a store that contains `memory`. Not every capability has one.
    pub fn example(capability: Capability, memory: &Memory) -> Option<Self> {
        let context = memory.context.clone();
        let query = Query::new(&context, "spare key", 1);
        Some(match capability {
            Capability::Read => Self::Read(context),
            Capability::Search => Self::Search(query),
            Capability::Filter => Self::Filter(query, Metadata::new()),
            Capability::Audit => Self::Audit(context),
            Capability::Update => Self::Update(memory.clone()),
            Capability::Erase => Self::Erase(memory.clone()),
            Capability::EraseAll => Self::EraseAll(context),
            Capability::Recent => Self::Recent(context, 1),
            Capability::Clock => Self::Advance(Duration::from_secs(1)),
            Capability::Maintain => Self::Maintain(),
            Capability::Parallel => Self::Parallel(vec![Self::Write(Memory {
                id: "note001".into(),
                ..memory.clone()
            })]),
            Capability::Expiry | Capability::Shared => return None,
            // These would call a model, which may cost money.
            Capability::Ask | Capability::Ingest => return None,
        })
    }

    /// The name of the adapter's method.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Write(_) => "write",
            Self::Update(_) => "update",
            Self::Erase(_) => "erase",
            Self::Read(_) => "read",
            Self::Search(_) => "search",
            Self::Filter(..) => "filter",
            Self::Audit(_) => "audit",
            Self::WaitUntilIndexed() => "wait_until_indexed",
            Self::EraseAll(_) => "erase_all",
            Self::Recent(..) => "recent",
            Self::Recall(..) => "recall",
            Self::Advance(_) => "advance",
            Self::Maintain() => "maintain",
            Self::Parallel(_) => "parallel",
            Self::Ask(..) => "ask",
            Self::Ingest(..) => "ingest",
        }
    }

    pub fn changes_the_store(&self) -> bool {
        match self {
            Self::Write(_)
            | Self::Update(_)
            | Self::Erase(_)
            | Self::EraseAll(_)
            | Self::Maintain()
            | Self::Ingest(..)
            | Self::Advance(_) => true,
            Self::Parallel(calls) => calls.iter().any(Self::changes_the_store),
            Self::Read(_)
            | Self::Search(_)
            | Self::Filter(..)
            | Self::Recent(..)
            | Self::Recall(..)
            | Self::Audit(_)
            | Self::Ask(..)
            | Self::WaitUntilIndexed() => false,
        }
    }

    pub async fn perform_on(&self, adapter: &mut impl Adapter) -> Result<Reply> {
        let mut reply = Reply::default();
        match self {
            Self::Write(memory) => reply.stored_id = adapter.write_returning_id(memory).await?,
            Self::Update(memory) => adapter.update(memory).await?,
            Self::Erase(memory) => adapter.erase(memory).await?,
            Self::Read(context) => reply.memories = adapter.read(context).await?,
            Self::Search(query) => reply.memories = adapter.search(query).await?,
            Self::Filter(query, filter) => reply.memories = adapter.filter(query, filter).await?,
            Self::Audit(context) => reply.problems = adapter.audit(context).await?,
            Self::WaitUntilIndexed() => adapter.wait_until_indexed().await?,
            Self::EraseAll(context) => adapter.erase_all_of(context).await?,
            Self::Recent(context, limit) => reply.memories = adapter.recent_of(context, *limit).await?,
            Self::Recall(path, query) => reply.memories = adapter.recall_on(path, query).await?,
            Self::Advance(by) => adapter.advance_clock_by(*by).await?,
            Self::Maintain() => adapter.maintain_now().await?,
            Self::Parallel(calls) => reply.answers = on_threads(adapter, calls).await?,
            Self::Ask(context, message) => reply.said = adapter.ask_agent(context, message).await?,
            Self::Ingest(context, document) => adapter.ingest_document(context, document).await?,
        }
        Ok(reply)
    }
}

/// Makes each call on a thread of its own. They all start at the same moment.
async fn on_threads<A: Adapter>(adapter: &A, calls: &[Operation]) -> Result<Vec<Result<Reply>>> {
    let handles = calls.iter().map(|_| adapter.parallel()).collect::<Result<Vec<_>>>()?;
    let start = Arc::new(Barrier::new(calls.len()));
    let threads = calls.iter().cloned().zip(handles).map(|(call, handle)| {
        let start = start.clone();
        thread::spawn(move || {
            A::block_on(async {
                let mut adapter = handle.into_adapter();
                start.wait();
                call.perform_on(&mut adapter).await
            })
        })
    });
    Ok(retry::joined(threads.collect()).await)
}
