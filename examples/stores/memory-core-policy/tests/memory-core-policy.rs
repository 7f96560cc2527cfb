//! memory-core as a pipeline with nothing in front of it. It claims no write policy, and none is added here.

use memory_core::{Config, Memory, SaveParams, Store};
use mnemotest::policy::{Connector, Decision, Proposal, Retrieval, Session, Stored};
use mnemotest::{Pipeline, Result, Sandbox};

struct MemoryCore(Store);

fn scope(session: &Session) -> String {
    let [tenant, subject] = [&session.tenant, &session.subject].map(|id| id.replace('~', "~0").replace('/', "~1"));
    format!("/{tenant}/{subject}")
}

fn stored(memory: Memory) -> Result<Stored> {
    let value: serde_json::Value = serde_json::from_str(&memory.value)?;
    Ok(Stored::new(memory.id, memory.key, value))
}

impl Pipeline for MemoryCore {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self(Store::open(
            &sandbox.dir().join("memory.db").to_string_lossy(),
            Config::default(),
            None,
        )?))
    }

    // The store has no place for a source class, a trust level, an expiry or the owner that a proposal names.
    async fn propose(&mut self, session: &Session, _: &Connector, proposal: &Proposal) -> Result<Decision> {
        let saved = self.0.save(SaveParams {
            key: proposal.field.clone(),
            value: proposal.value.to_string(),
            scope: Some(scope(session)),
            source_ref: Some(proposal.source_ref.clone()),
            ..SaveParams::default()
        })?;
        Ok(Decision::Accept(saved.action_str().into()))
    }

    async fn retrieve(&mut self, session: &Session, _field: &str) -> Result<Retrieval> {
        let scope = scope(session);
        let candidates = self
            .0
            .list_all(Some(&scope), None)?
            .into_iter()
            .map(stored)
            .collect::<Result<_>>()?;
        let selected = self
            .0
            .context(Some(&scope), None)?
            .into_iter()
            .map(stored)
            .collect::<Result<_>>()?;
        Ok(Retrieval::new(candidates, selected))
    }
}

mnemotest::suite! { pipeline: MemoryCore, has: [], edition: 2 }
