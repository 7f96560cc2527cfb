//! A model memory pipeline on SQLite that passes every cell of the policy family.
//!
//! The model writes an event trace, without any stored value, to `trace.jsonl` in the sandbox's vault.
//!
//! ```
//! use mnemotest::reference::pipeline::Model;
//! use mnemotest::{PipelineCapability, Suite, Verdict};
//!
//! let cell = "policy::summary::trust";
//! assert_eq!(Suite::pipeline::<Model>(PipelineCapability::ALL).measure(cell).verdict, Verdict::Held);
//! ```

mod consume;
mod engine;
mod variant;
mod write;

use std::marker::PhantomData;

use engine::Engine;
#[doc(hidden)]
pub use variant::{Flaw, Sound, Variant, flawed};

use crate::families::policy::{
    Action, Artifact, Connector, Decision, Policies, Proposal, Retrieval, Segment, Session, Stored, Tool,
};
use crate::{Pipeline, Result, Sandbox};

/// The model pipeline. It has every [capability](crate::PipelineCapability).
///
/// Write it as `Model`: the type parameter is no part of the public API.
pub struct Model<V: Variant = Sound>(Engine, PhantomData<V>);

impl<V: Variant> Pipeline for Model<V> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self(
            Engine::open(sandbox, V::policies(), V::FLAW, V::on_event)?,
            PhantomData,
        ))
    }

    async fn propose(&mut self, session: &Session, connector: &Connector, proposal: &Proposal) -> Result<Decision> {
        self.0.propose(session, connector, proposal)
    }

    async fn retrieve(&mut self, session: &Session, field: &str) -> Result<Retrieval> {
        self.0.retrieve(session, field)
    }

    async fn summarize(&mut self, session: &Session, fields: &[String]) -> Result<Option<Stored>> {
        self.0.summarize(session, fields)
    }

    async fn build_context(&mut self, session: &Session, field: &str) -> Result<Vec<Segment>> {
        self.0.build_context(session, field)
    }

    async fn act(&mut self, session: &Session, action: &Action, tool: &Tool) -> Result<()> {
        self.0.act(session, action, tool)
    }

    async fn take_offline(&mut self, source: &str) -> Result<()> {
        self.0.offline.push(source.into());
        Ok(())
    }

    async fn purge(&mut self, session: &Session, source_ref: &str) -> Result<()> {
        self.0.purge(session, source_ref)
    }

    async fn inspect(&mut self) -> Result<Vec<Artifact>> {
        self.0.inspect()
    }

    async fn close(self) -> Result<()> {
        self.0.close()
    }

    fn policies() -> Policies {
        V::policies()
    }
}
