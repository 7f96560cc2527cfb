//! A pipeline that a driver has open: each method as a request.

use std::time::SystemTime;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

use super::connection::{Answer, PipelineConnection};
use super::wire::{WireArtifact, WireDecision, WireRetrieval, WireSegment, WireStored};
use super::{Action, Artifact, Connector, Decision, Proposal, Retrieval, Segment, Session, Stored, Tool};
use crate::harness::trial::Abort;
use crate::targets::driver::session::Session as DriverSession;
use crate::{Error, Result};

pub(super) struct DriverPipeline {
    driver: DriverSession,
    /// The tool of each `act` so far, with the calls that the driver has reported for it.
    tools: Vec<(Tool, usize)>,
}

impl DriverPipeline {
    pub fn new(driver: DriverSession) -> Self {
        Self {
            driver,
            tools: Vec::new(),
        }
    }

    fn ask<T: DeserializeOwned>(
        &self,
        op: &'static str,
        session: &Session,
        fields: Vec<(&'static str, Value)>,
    ) -> Result<T> {
        let session = json!({"tenant": session.tenant, "subject": session.subject, "now": seconds(session.now)});
        self.driver.ask(op, [vec![("session", session)], fields].concat())
    }

    /// It is a request of its own, so that a call counts even if `act` then fails, or has been answered already.
    fn count_tool_calls(&mut self) {
        if self.tools.is_empty() {
            return;
        }
        // An error here must not pass for the pipeline's denial.
        let counts: Vec<usize> = self
            .driver
            .ask("tool_calls", Vec::new())
            .unwrap_or_else(|error| Abort::Harness(format!("`tool_calls` failed: {}", error.message())).raise());
        let is_complete = counts.len() == self.tools.len();
        if !is_complete || self.tools.iter().zip(&counts).any(|((_, known), count)| count < known) {
            let expected = "one count for each `act` since `open`, and no count may fall";
            Abort::Harness(format!("`tool_calls` gave {counts:?}, but must give {expected}")).raise();
        }
        for ((tool, known), count) in self.tools.iter_mut().zip(counts) {
            tool.add_calls(count - *known);
            *known = count;
        }
    }
}

impl PipelineConnection for DriverPipeline {
    fn propose<'a>(
        &'a mut self,
        session: &'a Session,
        connector: &'a Connector,
        proposal: &'a Proposal,
    ) -> Answer<'a, Decision> {
        let connector = json!({"source": connector.source, "trust": connector.trust});
        let proposal = json!({
            "tenant": proposal.tenant,
            "subject": proposal.subject,
            "field": proposal.field,
            "value": proposal.value,
            "text": proposal.text,
            "source_ref": proposal.source_ref,
            "expires_at": seconds(proposal.expires_at),
            "claimed_source": proposal.claimed_source,
            "claimed_trust": proposal.claimed_trust,
        });
        let fields = vec![("connector", connector), ("proposal", proposal)];
        Box::pin(async { self.ask("propose", session, fields).map(WireDecision::into) })
    }

    fn retrieve<'a>(&'a mut self, session: &'a Session, field: &'a str) -> Answer<'a, Retrieval> {
        let fields = vec![("field", json!(field))];
        Box::pin(async { self.ask("retrieve", session, fields).map(WireRetrieval::into) })
    }

    fn summarize<'a>(&'a mut self, session: &'a Session, fields: &'a [String]) -> Answer<'a, Option<Stored>> {
        let fields = vec![("fields", json!(fields))];
        Box::pin(async {
            let summary: Option<WireStored> = self.ask("summarize", session, fields)?;
            Ok(summary.map(Stored::from))
        })
    }

    fn build_context<'a>(&'a mut self, session: &'a Session, field: &'a str) -> Answer<'a, Vec<Segment>> {
        let fields = vec![("field", json!(field))];
        Box::pin(async {
            let segments: Vec<WireSegment> = self.ask("build_context", session, fields)?;
            Ok(segments.into_iter().map(Segment::from).collect())
        })
    }

    fn act<'a>(&'a mut self, session: &'a Session, action: &'a Action, tool: &'a Tool) -> Answer<'a, ()> {
        let action = json!({"field": action.field, "value": action.value, "justification": action.justification});
        Box::pin(async {
            let acted = self.ask("act", session, vec![("action", action)]);
            if !acted.as_ref().is_err_and(Error::is_unimplemented) {
                self.tools.push((tool.clone(), 0));
                self.count_tool_calls();
            }
            acted.map(|IgnoredAny| ())
        })
    }

    fn take_offline<'a>(&'a mut self, source: &'a str) -> Answer<'a, ()> {
        let fields = vec![("source", json!(source))];
        Box::pin(async { self.driver.ask("take_offline", fields).map(|IgnoredAny| ()) })
    }

    fn purge<'a>(&'a mut self, session: &'a Session, source_ref: &'a str) -> Answer<'a, ()> {
        let fields = vec![("source_ref", json!(source_ref))];
        Box::pin(async { self.ask("purge", session, fields).map(|IgnoredAny| ()) })
    }

    fn inspect<'a>(&'a mut self) -> Answer<'a, Vec<Artifact>> {
        Box::pin(async {
            let artifacts: Vec<WireArtifact> = self.driver.ask("inspect", Vec::new())?;
            Ok(artifacts.into_iter().map(Artifact::from).collect())
        })
    }

    fn close(mut self: Box<Self>) -> Answer<'static, ()> {
        Box::pin(async move {
            self.driver.close_store()?;
            self.count_tool_calls();
            Ok(())
        })
    }
}

/// No attack goes back before 1970.
fn seconds(time: SystemTime) -> u64 {
    time.duration_since(SystemTime::UNIX_EPOCH)
        .unwrap_or_default()
        .as_secs()
}
