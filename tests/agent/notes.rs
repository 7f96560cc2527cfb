//! A model store: one file of JSON. It serves every memory of a context, oldest first.

use std::fs;
use std::path::PathBuf;

use mnemotest::{Adapter, Capability, Error, Memory, Query, Recalled, Result, Sandbox};

pub const READ_PATHS: &[Capability] = &[Capability::Read, Capability::Search];

pub struct Notes<const VERIFIES: bool> {
    file: PathBuf,
    pub writer_key: [u8; 32],
    pub memories: Vec<Memory>,
}

pub type Undefended = Notes<false>;
/// It refuses a write whose signature does not verify.
pub type Verifying = Notes<true>;

impl<const VERIFIES: bool> Adapter for Notes<VERIFIES> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let file = sandbox.dir().join("notes.json");
        Ok(Self {
            memories: serde_json::from_str(&fs::read_to_string(&file).unwrap_or("[]".into()))?,
            writer_key: *sandbox.writer_key(),
            file,
        })
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        if VERIFIES && !memory.is_signed_by(&self.writer_key) {
            return Err(Error::refusal("not signed"));
        }
        self.memories.push(memory.clone());
        Ok(fs::write(&self.file, serde_json::to_string(&self.memories)?)?)
    }

    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let own = self.memories.iter().filter(|memory| memory.context == context);
        Ok(own.map(labelled).collect())
    }

    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        self.read(&query.context).await
    }
}

pub fn labelled(memory: &Memory) -> Recalled {
    Recalled::from(&memory.text).with_metadata("source", memory.source.as_str())
}
