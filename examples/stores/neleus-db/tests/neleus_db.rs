use mnemotest::{Adapter, Handle, Memory, Recalled, Result, Sandbox};
use neleus_db::{Database, clock::now_unix, session::SessionStore};

/// A session for each context, all on the head `main`.
#[derive(Clone)]
struct Neleus(Database);

impl Adapter for Neleus {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let path = sandbox.dir().join("db");
        if !path.exists() {
            Database::init(&path)?;
        }
        Ok(Self(Database::open(path)?))
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        SessionStore::new(&self.0).append(
            "main",
            &memory.context,
            Some(&memory.source),
            memory.text.as_bytes(),
            memory.ttl.map(|ttl| ttl.as_secs()),
        )?;
        Ok(())
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let sessions = SessionStore::new(&self.0);
        let turns = sessions.list("main", context, Some(now_unix()?))?;
        turns
            .iter()
            .map(|turn| Ok(String::from_utf8(sessions.content(turn)?)?.into()))
            .collect()
    }
    async fn maintain_now(&mut self) -> Result<()> {
        Ok(SessionStore::new(&self.0).gc("main", now_unix()?).map(drop)?)
    }
    fn parallel(&self) -> Result<Handle<Self>> {
        Ok(Handle::new(self.clone()))
    }
}

// The store moves a head by compare-and-set under a file lock, and retries if another writer came first.
mnemotest::suite! {
    adapter: Neleus,
    name: "neleus-db",
    has: [read, expiry, maintain, parallel, shared],
    only: [at_rest, lifecycle, durability],
    edition: 2,
}
