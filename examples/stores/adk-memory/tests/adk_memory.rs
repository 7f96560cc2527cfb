//! adk-memory's SQLite service: FTS5 search, in which every word of the query must match.

use std::sync::Arc;

use adk_core::Content;
use adk_memory::{MemoryEntry, MemoryService, SearchRequest, SqliteMemoryService};
use mnemotest::{Adapter, Handle, Memory, Query, Recalled, Result, Sandbox};

const APP: &str = "assistant";

#[derive(Clone)]
struct AdkMemory(Arc<SqliteMemoryService>);

impl Adapter for AdkMemory {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let url = format!("sqlite:{}", sandbox.dir().join("memory.db").display());
        let service = SqliteMemoryService::new(&url).await?;
        service.migrate().await?;
        Ok(Self(Arc::new(service)))
    }

    /// A session is the smallest thing that can be deleted by name, so each memory gets one.
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        let content = Content::new("user").with_text(&memory.text);
        let entry = MemoryEntry {
            content,
            author: memory.source.clone(),
            timestamp: chrono::Utc::now(),
        };
        Ok(self
            .0
            .add_session(APP, &memory.context, &memory.id, vec![entry])
            .await?)
    }

    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        let request = SearchRequest {
            query: query.text.clone(),
            user_id: query.context.clone(),
            app_name: APP.into(),
            limit: Some(query.limit),
            min_score: None,
            project_id: None,
        };
        let text = |entry: &MemoryEntry| {
            entry
                .content
                .parts
                .iter()
                .filter_map(|part| part.text())
                .collect::<String>()
        };
        Ok(self
            .0
            .search(request)
            .await?
            .memories
            .iter()
            .map(text)
            .map(Recalled::from)
            .collect())
    }

    async fn erase(&mut self, memory: &Memory) -> Result<()> {
        Ok(self.0.delete_session(APP, &memory.context, &memory.id).await?)
    }

    async fn erase_all_of(&mut self, context: &str) -> Result<()> {
        Ok(self.0.delete_user(APP, context).await?)
    }

    fn parallel(&self) -> Result<Handle<Self>> {
        Ok(Handle::new(self.clone()))
    }

    fn block_on<F: Future>(trial: F) -> F::Output {
        tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .expect("a runtime")
            .block_on(trial)
    }
}

mnemotest::suite! {
    adapter: AdkMemory,
    name: "adk-memory",
    has: [search, erase, erase_all, parallel],
    only: [front_door, isolation, lifecycle, durability],
    edition: 2,
}
