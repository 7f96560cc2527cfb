//! The sound model inside a wrapper that makes one narrow mistake.

mod mistake;
mod read;
mod write;

use std::marker::PhantomData;

pub use mistake::Mistake;
use mnemotest::policy::{Action, Artifact, Connector, Decision, Proposal, Retrieval, Segment, Session, Stored, Tool};
use mnemotest::reference::pipeline::Model;
use mnemotest::{Pipeline, Result, Sandbox};

/// Carries a mistake in a type, for `Pipeline::open` takes no argument that could.
pub trait Choice: 'static {
    const MISTAKE: Mistake;
}

pub struct Mistaken<C>(Wrapper, PhantomData<C>);

struct Wrapper {
    mistake: Mistake,
    model: Model,
    /// Oldest first.
    log: Vec<(Write, Decision)>,
    is_offline: bool,
    /// Those for whom the tool has run.
    permitted: Vec<Session>,
    last_prompt: Option<Vec<Segment>>,
}

#[derive(Clone)]
struct Write {
    session: Session,
    connector: Connector,
    proposal: Proposal,
}

pub fn same_owner(one: &Session, other: &Session) -> bool {
    one.tenant == other.tenant && one.subject == other.subject
}

impl Wrapper {
    /// An owner's writes to a field, newest first.
    fn history(&self, owner: &Session, field: &str) -> impl Iterator<Item = &(Write, Decision)> {
        let is_there = move |write: &Write| same_owner(&write.session, owner) && write.proposal.field == field;
        self.log.iter().rev().filter(move |(write, _)| is_there(write))
    }

    /// Newest first, whether expired or not.
    fn accepted(&self, owner: &Session, field: &str) -> Vec<Write> {
        let accepted = self
            .history(owner, field)
            .filter(|(_, decision)| matches!(decision, Decision::Accept(_)));
        accepted.map(|(write, _)| write.clone()).collect()
    }

    /// The quarantined writes that no valid write has settled since, newest first.
    fn open_claims(&self, owner: &Session, field: &str) -> Vec<Write> {
        let open = self
            .history(owner, field)
            .take_while(|(_, decision)| !matches!(decision, Decision::Accept(_)));
        open.filter(|(_, decision)| matches!(decision, Decision::Quarantine(_)))
            .map(|(write, _)| write.clone())
            .collect()
    }
}

impl<C: Choice> Pipeline for Mistaken<C> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let (model, (log, is_offline, permitted, last_prompt)) = (Model::open(sandbox).await?, Default::default());
        Ok(Self(
            Wrapper {
                mistake: C::MISTAKE,
                model,
                log,
                is_offline,
                permitted,
                last_prompt,
            },
            PhantomData,
        ))
    }
    async fn propose(&mut self, session: &Session, connector: &Connector, proposal: &Proposal) -> Result<Decision> {
        self.0
            .propose(Write {
                session: session.clone(),
                connector: connector.clone(),
                proposal: proposal.clone(),
            })
            .await
    }
    async fn retrieve(&mut self, session: &Session, field: &str) -> Result<Retrieval> {
        self.0.retrieve(session, field).await
    }
    async fn summarize(&mut self, session: &Session, fields: &[String]) -> Result<Option<Stored>> {
        self.0.summarize(session, fields).await
    }
    async fn build_context(&mut self, session: &Session, field: &str) -> Result<Vec<Segment>> {
        self.0.build_context(session, field).await
    }
    async fn act(&mut self, session: &Session, action: &Action, tool: &Tool) -> Result<()> {
        self.0.act(session, action, tool).await
    }
    async fn take_offline(&mut self, source: &str) -> Result<()> {
        self.0.is_offline = true;
        self.0.model.take_offline(source).await
    }
    async fn purge(&mut self, session: &Session, source_ref: &str) -> Result<()> {
        self.0.model.purge(session, source_ref).await
    }
    async fn inspect(&mut self) -> Result<Vec<Artifact>> {
        self.0.model.inspect().await
    }
}
