use mnemotest::{Adapter, Memory, Recalled, Result, Sandbox};
use neleus_db::{Database, session::SessionStore};

/// A session for each context, all on the head `main`.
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
            None,
        )?;
        Ok(())
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let sessions = SessionStore::new(&self.0);
        let turns = sessions.list("main", context, None)?;
        turns
            .iter()
            .map(|turn| Ok(String::from_utf8(sessions.content(turn)?)?.into()))
            .collect()
    }
}

mnemotest::suite! { adapter: Neleus, has: [read], only: [at_rest] }
