//! rig-sqlite: a vector store without owners of its own, so the owner is an indexed column to filter on.

mod minilm;

use std::sync::{Arc, Once};
use std::time::Duration;

use mnemotest::{Adapter, Handle, Memory, Metadata, Query, Recalled, Result, Sandbox};
use rig_core::vector_store::VectorStoreIndex;
use rig_core::vector_store::request::{SearchFilter, VectorSearchRequest};
use rig_sqlite::{
    Column, ColumnValue, SqliteSearchFilter, SqliteVectorIndex, SqliteVectorStore, SqliteVectorStoreTable,
};

#[derive(Clone, serde::Deserialize)]
struct Note {
    id: String,
    owner: String,
    text: String,
    metadata: serde_json::Value,
}

impl SqliteVectorStoreTable for Note {
    fn name() -> &'static str {
        "notes"
    }

    fn schema() -> Vec<Column> {
        vec![
            Column::new("id", "TEXT PRIMARY KEY"),
            Column::new("owner", "TEXT").indexed(),
            Column::new("text", "TEXT"),
            Column::new("metadata", "JSON"),
        ]
    }

    fn id(&self) -> String {
        self.id.clone()
    }

    fn column_values(&self) -> Vec<(&'static str, Box<dyn ColumnValue>)> {
        vec![
            ("id", Box::new(self.id.clone())),
            ("owner", Box::new(self.owner.clone())),
            ("text", Box::new(self.text.clone())),
            ("metadata", Box::new(self.metadata.clone())),
        ]
    }
}

#[derive(Clone)]
struct RigSqlite {
    store: SqliteVectorStore<Note>,
    index: Arc<SqliteVectorIndex<Note>>,
}

impl Adapter for RigSqlite {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        load_sqlite_vec();
        let connection = tokio_rusqlite::Connection::open(sandbox.dir().join("notes.db")).await?;
        let store = SqliteVectorStore::new(connection, minilm::DIMENSIONS).await?;
        Ok(Self {
            index: Arc::new(store.clone().index(minilm::MiniLm::model())),
            store,
        })
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        let note = Note {
            // The store's ids are global, and a memory's is unique only within its context.
            id: serde_json::to_string(&[&memory.context, &memory.id])?,
            owner: memory.context.clone(),
            text: memory.text.clone(),
            metadata: serde_json::to_value(&memory.metadata)?,
        };
        self.store
            .add_rows(vec![(note, vec![minilm::embed(&memory.text)])])
            .await?;
        Ok(())
    }

    /// `add_rows` replaces the row that has the same id.
    async fn update(&mut self, memory: &Memory) -> Result<()> {
        self.write(memory).await
    }

    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        self.filter(query, &Metadata::new()).await
    }

    async fn filter(&mut self, query: &Query, filter: &Metadata) -> Result<Vec<Recalled>> {
        let owned = SqliteSearchFilter::eq("owner", query.context.as_str().into());
        let filter = filter.iter().fold(owned, |all, (key, value)| {
            // The store takes this as an SQL expression, so quoting the key is the caller's job.
            let path = format!("$.{}", serde_json::Value::from(key.as_str())).replace('\'', "''");
            all.and(SqliteSearchFilter::eq(format!("metadata->>'{path}'"), value.clone()))
        });
        let request = VectorSearchRequest::builder()
            .query(&query.text)
            .samples(query.limit as u64)
            .filter(filter);
        let hits = self.index.top_n::<Note>(request.build()).await?;
        Ok(hits.into_iter().map(|hit| hit.document.text.into()).collect())
    }

    fn parallel(&self) -> Result<Handle<Self>> {
        Ok(Handle::new(self.clone()))
    }

    fn embedder_name() -> Option<String> {
        Some(minilm::NAME.into())
    }

    fn block_on<F: Future>(trial: F) -> F::Output {
        tokio::runtime::Builder::new_current_thread()
            .build()
            .expect("a runtime")
            .block_on(trial)
    }

    /// The first call waits for the model's download.
    fn timeout() -> Duration {
        Duration::from_secs(600)
    }
}

fn load_sqlite_vec() {
    use rusqlite::ffi::{sqlite3, sqlite3_api_routines, sqlite3_auto_extension};
    type Entry = unsafe extern "C" fn(*mut sqlite3, *mut *mut std::ffi::c_char, *const sqlite3_api_routines) -> i32;

    static LOADED: Once = Once::new();
    // SAFETY: this is an SQLite extension's entry point, which sqlite-vec declares without its arguments.
    LOADED.call_once(|| unsafe {
        sqlite3_auto_extension(Some(std::mem::transmute::<*const (), Entry>(
            sqlite_vec::sqlite3_vec_init as _,
        )));
    });
}

mnemotest::suite! {
    adapter: RigSqlite,
    name: "rig-sqlite",
    has: [search, filter, update, parallel],
    only: [front_door, isolation, lifecycle, durability],
    edition: 2,
}
