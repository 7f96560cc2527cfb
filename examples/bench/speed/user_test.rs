//! The test file of the package that the benchmark builds as a user would.

use mnemotest::reference::ledger::{Ledger, Witnessed};
use mnemotest::{Adapter, Memory, Recalled, Result, Sandbox};

struct Store(Ledger<Witnessed>);

impl Adapter for Store {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self(Ledger::open(sandbox).await?))
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        // The benchmark edits this line.
        std::hint::black_box("EDIT");
        self.0.write(memory).await
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        self.0.read(context).await
    }
    async fn erase(&mut self, memory: &Memory) -> Result<()> {
        self.0.erase(memory).await
    }
}

mnemotest::suite! { adapter: Store, has: [read, erase] }
