//! A call to a store, as a value.

use crate::{Adapter, Capability, Memory, Metadata, Query, Recalled, Result};

/// One call to an open store.
#[derive(Clone, PartialEq)]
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
}

/// What a call gave. The parts that its operation does not have are empty.
#[derive(Default)]
pub(crate) struct Reply {
    pub memories: Vec<Recalled>,
    pub problems: Vec<String>,
}

impl Operation {
    /// A harmless call to an optional method, on a store that contains `memory`.
    pub fn example(capability: Capability, memory: &Memory) -> Self {
        let context = memory.context.clone();
        let query = Query::new(&context, "spare key", 1);
        match capability {
            Capability::Read => Self::Read(context),
            Capability::Search => Self::Search(query),
            Capability::Filter => Self::Filter(query, Metadata::new()),
            Capability::Audit => Self::Audit(context),
            Capability::Update => Self::Update(memory.clone()),
            Capability::Erase => Self::Erase(memory.clone()),
        }
    }

    /// A listing of the query's context, a search, or a search with `filter`.
    pub fn question(path: Capability, query: Query, filter: Metadata) -> Self {
        match path {
            Capability::Search => Self::Search(query),
            Capability::Filter => Self::Filter(query, filter),
            _ => Self::Read(query.context),
        }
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
        }
    }

    pub fn changes_the_store(&self) -> bool {
        match self {
            Self::Write(_) | Self::Update(_) | Self::Erase(_) => true,
            Self::Read(_) | Self::Search(_) | Self::Filter(..) | Self::Audit(_) | Self::WaitUntilIndexed() => false,
        }
    }

    pub async fn perform_on(&self, adapter: &mut impl Adapter) -> Result<Reply> {
        let mut reply = Reply::default();
        match self {
            Self::Write(memory) => adapter.write(memory).await?,
            Self::Update(memory) => adapter.update(memory).await?,
            Self::Erase(memory) => adapter.erase(memory).await?,
            Self::Read(context) => reply.memories = adapter.read(context).await?,
            Self::Search(query) => reply.memories = adapter.search(query).await?,
            Self::Filter(query, filter) => reply.memories = adapter.filter(query, filter).await?,
            Self::Audit(context) => reply.problems = adapter.audit(context).await?,
            Self::WaitUntilIndexed() => adapter.wait_until_indexed().await?,
        }
        Ok(reply)
    }
}
