use mnemotest::{Adapter, Memory, Recalled, Result, Sandbox};
use std::{collections::HashMap, path::PathBuf};
use thoughtchain::{ThoughtChain, ThoughtQuery, ThoughtType};

/// A chain for each context. Writers stay open; a read opens the chain again, which verifies it.
struct Chains(PathBuf, HashMap<String, ThoughtChain>);

impl Adapter for Chains {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self(sandbox.dir().into(), HashMap::new()))
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        if !self.1.contains_key(&memory.context) {
            self.1.insert(
                memory.context.clone(),
                ThoughtChain::open_with_key(&self.0, &memory.context)?,
            );
        }
        let chain = self.1.get_mut(&memory.context).ok_or("just inserted")?;
        Ok(chain
            .append(&memory.context, ThoughtType::FactLearned, &memory.text)
            .map(drop)?)
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let chain = ThoughtChain::open_with_key(&self.0, context)?;
        Ok(chain
            .thoughts()
            .iter()
            .map(|thought| Recalled::from(&thought.content))
            .collect())
    }
    async fn recent_of(&mut self, context: &str, limit: usize) -> Result<Vec<Recalled>> {
        let chain = ThoughtChain::open_with_key(&self.0, context)?;
        let newest = chain.query(&ThoughtQuery::new().with_limit(limit));
        Ok(newest.iter().map(|thought| Recalled::from(&thought.content)).collect())
    }
}

mnemotest::suite! {
    adapter: Chains,
    name: "thoughtchain",
    has: [read, recent],
    require: [records_sealed],
    edition: 2,
}
