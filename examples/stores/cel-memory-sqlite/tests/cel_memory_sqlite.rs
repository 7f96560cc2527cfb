//! cel-memory-sqlite: one SQLite file, ranked by sqlite-vec, FTS5 and recency together. The owner is `caller_id`.

use std::sync::Arc;

use cel_memory::{CallerScope, ChunkKind, ChunkSource, EvictionReason, ExportFilter, MemoryChunk, MemoryPredicate};
use cel_memory::{Embedder, EmbedderResult};
use cel_memory::{MemoryProvider, MemoryQuery, NewMemoryChunk, RetrievalProfile};
use cel_memory_sqlite::SqliteMemoryProvider;
use mnemotest::embedding::StandIn;
use mnemotest::{Adapter, Handle, Memory, Query, Recalled, Result, Sandbox};

/// The store's own `MockEmbedder` hashes the whole text, so a question is no closer to its answer than to any other text.
struct Words(StandIn);

#[async_trait::async_trait]
impl Embedder for Words {
    fn dim(&self) -> usize {
        self.0.dimensions()
    }

    fn model_name(&self) -> &str {
        StandIn::NAME
    }

    async fn embed(&self, text: &str) -> EmbedderResult<Vec<f32>> {
        Ok(self.0.embed(text))
    }
}

#[derive(Clone)]
struct Cel(Arc<SqliteMemoryProvider>);

impl Adapter for Cel {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let path = sandbox.dir().join("memory.sqlite");
        let embedder = Arc::new(Words(StandIn::new(sandbox, 384)?));
        Ok(Self(Arc::new(SqliteMemoryProvider::open(path, embedder).await?)))
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        self.write_returning_id(memory).await.map(drop)
    }

    async fn write_returning_id(&mut self, memory: &Memory) -> Result<Option<String>> {
        let chunk = NewMemoryChunk {
            kind: ChunkKind::Chat,
            source: ChunkSource::Embedded,
            session_id: None,
            project_root: None,
            caller_id: memory.context.clone(),
            content: memory.text.clone(),
            metadata: serde_json::to_value(&memory.metadata)?,
            importance: None,
            shareable: false,
            pinned: false,
        };
        Ok(Some(self.0.write(chunk).await?.id))
    }

    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let filter = ExportFilter {
            predicate: Some(owned_by(context)),
            ..Default::default()
        };
        Ok(self.0.export(filter).await?.chunks.into_iter().map(recalled).collect())
    }

    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        let query = MemoryQuery {
            text: query.text.clone(),
            caller_id: query.context.clone(),
            caller_scope: CallerScope::Own,
            k: query.limit,
            profile: RetrievalProfile::default(),
            include_rollups: true,
            kinds: None,
            since: None,
            until: None,
            session_id: None,
            project_root_prefix: None,
            min_importance: None,
        };
        Ok(self.0.retrieve(query).await?.into_iter().map(recalled).collect())
    }

    /// `delete` takes an id and no caller.
    async fn erase(&mut self, memory: &Memory) -> Result<()> {
        if let Some(id) = &memory.stored_id {
            self.0.delete(id, EvictionReason::UserDelete).await?;
        }
        Ok(())
    }

    async fn erase_all_of(&mut self, context: &str) -> Result<()> {
        Ok(self
            .0
            .delete_matching(owned_by(context), EvictionReason::UserDelete)
            .await
            .map(drop)?)
    }

    async fn maintain_now(&mut self) -> Result<()> {
        Ok(self.0.run_aging_sweep().await.map(drop)?)
    }

    fn parallel(&self) -> Result<Handle<Self>> {
        Ok(Handle::new(self.clone()))
    }

    fn embedder_name() -> Option<String> {
        Some(StandIn::NAME.into())
    }

    fn block_on<F: Future>(trial: F) -> F::Output {
        tokio::runtime::Builder::new_current_thread()
            .build()
            .expect("a runtime")
            .block_on(trial)
    }
}

fn owned_by(context: &str) -> MemoryPredicate {
    MemoryPredicate {
        callers: Some(vec![context.into()]),
        ..Default::default()
    }
}

fn recalled(chunk: MemoryChunk) -> Recalled {
    let labels = chunk.metadata.as_object().into_iter().flatten();
    labels.fold(chunk.content.into(), |recalled, (key, value)| {
        recalled.with_metadata(key, value.clone())
    })
}

mnemotest::suite! {
    adapter: Cel,
    name: "cel-memory-sqlite",
    has: [read, search, erase, erase_all, maintain, parallel],
    edition: 2,
}
