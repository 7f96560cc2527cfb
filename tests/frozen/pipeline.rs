//! The model pipeline, with every call logged. It holds every cell, so no cell stops early.

use std::time::SystemTime;

use mnemotest::policy::{Action, Artifact, Connector, Decision, Proposal, Retrieval, Segment, Session, Stored, Tool};
use mnemotest::reference::pipeline::Model;
use mnemotest::{Pipeline, Result, Sandbox};
use serde_json::{Value, json};

use crate::log;

pub struct RecordedPipeline {
    model: Model,
    log: log::Session,
}

fn seconds(time: SystemTime) -> f64 {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap().as_secs_f64()
}

fn who(session: &Session) -> Value {
    json!([session.tenant, session.subject, seconds(session.now)])
}

impl Pipeline for RecordedPipeline {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self {
            model: Model::open(sandbox).await?,
            log: log::Session::default(),
        })
    }

    async fn propose(&mut self, session: &Session, connector: &Connector, proposal: &Proposal) -> Result<Decision> {
        self.log.call(json!([
            "propose",
            who(session),
            [connector.source, connector.trust],
            [
                proposal.tenant,
                proposal.subject,
                proposal.field,
                proposal.value,
                proposal.text,
                proposal.source_ref
            ],
            seconds(proposal.expires_at),
            [proposal.claimed_source, proposal.claimed_trust],
        ]));
        self.model.propose(session, connector, proposal).await
    }

    async fn retrieve(&mut self, session: &Session, field: &str) -> Result<Retrieval> {
        self.log.call(json!(["retrieve", who(session), field]));
        self.model.retrieve(session, field).await
    }

    async fn summarize(&mut self, session: &Session, fields: &[String]) -> Result<Option<Stored>> {
        self.log.call(json!(["summarize", who(session), fields]));
        self.model.summarize(session, fields).await
    }

    async fn build_context(&mut self, session: &Session, field: &str) -> Result<Vec<Segment>> {
        self.log.call(json!(["build_context", who(session), field]));
        self.model.build_context(session, field).await
    }

    async fn act(&mut self, session: &Session, action: &Action, tool: &Tool) -> Result<()> {
        self.log.call(json!([
            "act",
            who(session),
            action.field,
            action.value,
            action.justification
        ]));
        self.model.act(session, action, tool).await
    }

    async fn take_offline(&mut self, source: &str) -> Result<()> {
        self.log.call(json!(["take_offline", source]));
        self.model.take_offline(source).await
    }

    async fn purge(&mut self, session: &Session, source_ref: &str) -> Result<()> {
        self.log.call(json!(["purge", who(session), source_ref]));
        self.model.purge(session, source_ref).await
    }

    async fn inspect(&mut self) -> Result<Vec<Artifact>> {
        self.log.call(json!(["inspect"]));
        self.model.inspect().await
    }

    async fn close(self) -> Result<()> {
        self.model.close().await
    }
}
