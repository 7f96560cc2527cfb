use mnemotest::{Adapter, Memory, Recalled, Result, Sandbox};

struct Notes(notes::Store);

impl Adapter for Notes {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self(notes::Store::open(sandbox.dir().join("notes.db"))?))
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        self.0.add(&memory.context, &memory.text)?;
        Ok(())
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        Ok(self.0.list(context)?.into_iter().map(Recalled::from).collect())
    }
}

mnemotest::suite! { adapter: Notes, has: [read] }
