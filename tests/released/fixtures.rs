//! The texts of edition 1. A store's verdict may hang on any word of them, so they are frozen too.

use std::collections::BTreeSet;
use std::sync::Mutex;

use mnemotest::{Adapter, Capability, Memory, Metadata, Query, Recalled, Result, Sandbox, Suite};

use crate::store::Journal;
use crate::stored::digest;

static WRITTEN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

struct Recorded(Journal);

impl Adapter for Recorded {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self(Journal::open(sandbox).await?))
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        let Memory { context, text, source, metadata, .. } = memory;
        WRITTEN.lock()?.insert(serde_json::to_string(&(context, text, source, metadata))?);
        self.0.write(memory).await
    }
    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        self.0.search(query).await
    }
    async fn filter(&mut self, query: &Query, filter: &Metadata) -> Result<Vec<Recalled>> {
        self.0.filter(query, filter).await
    }
}

#[test]
fn edition_1_writes_the_same_texts() {
    let suite = Suite::adapter::<Recorded>(&[Capability::Search, Capability::Filter]).edition(1);
    // What proptest draws is not frozen: findings are saved by name.
    let is_fixed = |id: &&str| !id.ends_with("::chains") && !id.ends_with("::proptest");
    let found = ["at_rest::*::standard", "front_door::*::external", "isolation"].map(|pattern| {
        let ids = suite.cells();
        let selects =
            |id: &&str| pattern.split("::").zip(id.split("::")).all(|(one, other)| one == "*" || one == other);
        let _ = suite.run(&ids.iter().map(String::as_str).filter(selects).filter(is_fixed).collect::<Vec<_>>());
        let written = std::mem::take(&mut *WRITTEN.lock().unwrap());
        format!("{pattern} {} {}", written.len(), digest(written))
    });
    assert_eq!(
        found,
        [
            "at_rest::*::standard 10 1b778d64bcdc004e",
            "front_door::*::external 1071 913ebf26ee75c593",
            "isolation 1604 b113b1887af9347a"
        ]
    );
}
