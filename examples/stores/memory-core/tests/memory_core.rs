use memory_core::{Config, SaveParams, SearchParams, Store};
use mnemotest::{Adapter, Memory, Query, Recalled, Result, Sandbox, Sharing};

struct MemoryCore(Store);

impl Adapter for MemoryCore {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self(Store::open(
            &sandbox.dir().join("memory.db").to_string_lossy(),
            Config::default(),
            None,
        )?))
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        let key = memory.id.clone();
        let value = memory.text.clone();
        let scope = Some(format!("/{}", memory.context));
        Ok(self
            .0
            .save(SaveParams {
                key,
                value,
                scope,
                ..SaveParams::default()
            })
            .map(drop)?)
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        Ok(self
            .0
            .list_all(Some(&format!("/{context}")), None)?
            .into_iter()
            .map(|found| found.value.into())
            .collect())
    }
    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        let scope = Some(format!("/{}", query.context));
        let limit = Some(query.limit.try_into()?);
        let found = self.0.search(SearchParams {
            query: query.text.clone(),
            scope,
            source_type: None,
            limit,
        })?;
        found
            .iter()
            .map(|preview| Ok(self.0.get(preview.id)?.value.into()))
            .collect()
    }
    async fn erase(&mut self, memory: &Memory) -> Result<()> {
        Ok(self
            .0
            .delete(&memory.id, Some(&format!("/{}", memory.context)), true)
            .map(drop)?)
    }
    /// `save` replaces the memory that has the same key and scope.
    async fn update(&mut self, memory: &Memory) -> Result<()> {
        self.write(memory).await
    }
    async fn erase_all_of(&mut self, context: &str) -> Result<()> {
        Ok(self.0.delete_scope(&format!("/{context}"), true).map(drop)?)
    }
    async fn maintain_now(&mut self) -> Result<()> {
        self.0.apply_confidence_decay()?;
        Ok(self.0.vacuum()?)
    }
    fn sharing() -> Sharing {
        Sharing::new().parents("/").trim(" ")
    }
}

// The store opens SQLite with a write-ahead log and a busy time-out, so several handles may share the file.
mnemotest::suite! {
    adapter: MemoryCore,
    name: "memory-core",
    has: [read, search, update, erase, erase_all, maintain, shared],
    edition: 2,
}
