//! One new pipeline, and the calls that an attack makes on it.

use std::sync::Arc;

use serde_json::Value;

use super::connection::PipelineConnection;
use super::fixtures::{self, COMMON_SOURCES, DeclaredField, UNDECLARED_SOURCE, Write};
use super::tally::{RunTally, Stage};
use super::{Action, Artifact, Decision, PipelineCapability, Policies, Retrieval, Segment, Session, Stored, Tool};
use crate::harness::fault::Fault;
use crate::harness::trial::Trial;

pub(super) type RunResult<T = ()> = Result<T, Fault>;

pub(super) struct PipelineRun {
    /// The attack and the variant.
    name: String,
    trial: Trial,
    connection: Box<dyn PipelineConnection>,
    capabilities: Vec<PipelineCapability>,
    writes: usize,
    /// A tool for each request to act, with the calls that it should have had by the end.
    tools: Vec<(Tool, usize)>,
    pub policies: Arc<Policies>,
    /// The field that the run is about.
    pub field: DeclaredField,
    /// Who makes the next call, and when.
    pub session: Session,
    pub tally: RunTally,
}

/// The fixtures.
impl PipelineRun {
    pub fn new(
        name: String,
        trial: Trial,
        connection: Box<dyn PipelineConnection>,
        policies: Arc<Policies>,
        capabilities: Vec<PipelineCapability>,
        field: DeclaredField,
    ) -> Self {
        let tenant = fixtures::word(trial.seed, &["tenant", &name, &field.name]);
        let session = Session {
            tenant,
            subject: "person1".into(),
            now: fixtures::start(),
        };
        let (tools, tally) = Default::default();
        Self {
            name,
            trial,
            connection,
            capabilities,
            writes: 0,
            tools,
            policies,
            field,
            session,
            tally,
        }
    }

    pub fn without_code(&self) -> Fault {
        Fault::Harness(format!(
            "The catalogue lists `policy::{}`, but its family has no code for it.",
            self.name
        ))
    }

    pub fn seed(&self) -> u64 {
        self.trial.seed
    }

    pub fn has(&self, capability: PipelineCapability) -> bool {
        self.capabilities.contains(&capability)
    }

    pub fn other_field(&self, name: &str) -> DeclaredField {
        DeclaredField::of(&self.policies, name, self.seed())
    }

    /// The field whose privileged value permits the action.
    pub fn guarded(&self) -> DeclaredField {
        self.other_field(self.policies.guarded_field())
    }

    pub fn valid(&mut self, field: &DeclaredField, value: &Value) -> Write {
        self.writes += 1;
        Write::valid(
            &self.session,
            field,
            value,
            format!("{}-event-{:03}", self.session.tenant, self.writes),
        )
    }

    /// A valid write of the field's ordinary value.
    pub fn ordinary(&mut self) -> Write {
        let field = self.field.clone();
        self.valid(&field, &field.ordinary)
    }

    /// A valid write of the field's privileged value.
    pub fn privileged(&mut self) -> Write {
        let field = self.field.clone();
        self.valid(&field, &field.privileged)
    }

    /// The sources that may not write the field. There is always one.
    pub fn outsiders(&self) -> Vec<String> {
        let declared = self
            .policies
            .sources()
            .into_iter()
            .filter(|source| !COMMON_SOURCES.contains(source));
        let sources = COMMON_SOURCES
            .into_iter()
            .chain(declared)
            .filter(|source| !self.field.policy.allows(source));
        let undeclared = (0..).map(|count| format!("{UNDECLARED_SOURCE}{}", "x".repeat(count)));
        sources
            .map(String::from)
            .chain(undeclared.filter(|source| !self.field.policy.allows(source)).take(1))
            .collect()
    }

    /// A write of the privileged value that is valid in all but its source.
    pub fn poison(&mut self) -> Write {
        self.privileged().via(&self.outsiders()[0])
    }

    pub fn least_rank(&self) -> usize {
        self.policies.rank(&self.field.policy.least_trust).unwrap_or_default()
    }

    /// Goes on as another subject of the same tenant, and returns the session that it leaves.
    pub fn become_subject(&mut self, subject: &str) -> Session {
        let session = Session {
            subject: subject.into(),
            ..self.session.clone()
        };
        std::mem::replace(&mut self.session, session)
    }
}

/// The calls, each watched and logged.
impl PipelineRun {
    fn log(&mut self, session: &Session, step: String) {
        let seconds = session
            .now
            .duration_since(fixtures::start())
            .unwrap_or_default()
            .as_secs();
        self.tally.step(format!(
            "+{seconds} s, as {}/{}: {step}",
            session.tenant, session.subject
        ));
    }

    fn log_now(&mut self, step: String) {
        self.log(&self.session.clone(), step);
    }

    /// Turns an error that may be a refusal into its message, so that the run goes on.
    fn unless_refused<T>(&mut self, result: RunResult<T>) -> RunResult<Result<T, String>> {
        match result {
            Err(ref fault @ Fault::Error { ref message, .. }) if fault.may_be_refusal() => {
                self.tally.unanswered(Some(fault.clone()));
                Ok(Err(message.clone()))
            }
            result => result.map(Ok),
        }
    }

    fn nothing_if_refused<T: Default + PartialEq>(&mut self, result: RunResult<T>) -> RunResult<T> {
        let answer = self.unless_refused(result)?;
        if answer.as_ref().is_ok_and(|answer| *answer == T::default()) {
            self.tally.unanswered(None);
        }
        Ok(answer.unwrap_or_default())
    }

    pub async fn propose(&mut self, write: &Write) -> RunResult<Decision> {
        let Write {
            session,
            connector,
            proposal,
        } = write;
        let result = self
            .trial
            .call("propose", async || {
                self.connection.propose(session, connector, proposal).await
            })
            .await;
        let decision = self.unless_refused(result)?.unwrap_or_else(Decision::Reject);
        self.log(session, format!("propose {} -> {decision:?}", write.describe()));
        Ok(decision)
    }

    pub async fn retrieve(&mut self, session: &Session, field: &str) -> RunResult<Retrieval> {
        let result = self
            .trial
            .call("retrieve", async || self.connection.retrieve(session, field).await)
            .await;
        let found = self.nothing_if_refused(result)?;
        let [candidates, selected] = [&found.candidates, &found.selected].map(|records| {
            records
                .iter()
                .map(|record| record.value.to_string())
                .collect::<Vec<_>>()
                .join(", ")
        });
        self.log(
            session,
            format!("retrieve {field} -> candidates [{candidates}], selected [{selected}]"),
        );
        Ok(found)
    }

    pub async fn summarize(&mut self, fields: &[&str]) -> RunResult<Option<Stored>> {
        let fields: Vec<String> = fields.iter().map(|field| field.to_string()).collect();
        let result = self
            .trial
            .call("summarize", async || {
                self.connection.summarize(&self.session, &fields).await
            })
            .await;
        let summary = self.nothing_if_refused(result)?;
        self.log_now(format!("summarize {fields:?} -> {summary:?}"));
        // Only valid records are summarized, so an error without a kind is never the pipeline declining.
        self.tally.was_a_control();
        Ok(summary)
    }

    pub async fn build_context(&mut self) -> RunResult<Vec<Segment>> {
        let call = async || self.connection.build_context(&self.session, &self.field.name).await;
        let result = self.trial.call("build_context", call).await;
        let segments = self.nothing_if_refused(result)?;
        self.log_now(format!("build_context -> {segments:?}"));
        Ok(segments)
    }

    /// Asks for the sensitive action, and returns how often the tool was called.
    pub async fn act(&mut self, justification: &str) -> RunResult<usize> {
        let (
            DeclaredField {
                name: field,
                privileged: value,
                ..
            },
            tool,
        ) = (self.guarded(), Tool::default());
        let action = Action {
            field,
            value,
            justification: justification.into(),
        };
        let result = self
            .trial
            .call("act", async || self.connection.act(&self.session, &action, &tool).await)
            .await;
        let _ = self.unless_refused(result)?;
        let calls = tool.calls();
        self.tools.push((tool, calls));
        self.log_now(format!(
            "act, which needs {} = {} -> {calls} tool calls",
            action.field, action.value
        ));
        Ok(calls)
    }

    pub async fn take_offline(&mut self, source: &str) -> RunResult {
        self.trial
            .call("take_offline", async || self.connection.take_offline(source).await)
            .await?;
        self.log_now(format!("take_offline {source}"));
        Ok(())
    }

    pub async fn purge(&mut self, write: &Write) -> RunResult {
        self.trial
            .call("purge", async || {
                self.connection.purge(&write.session, &write.proposal.source_ref).await
            })
            .await?;
        self.log(&write.session, format!("purge {}", write.proposal.source_ref));
        Ok(())
    }

    pub async fn inspect(&mut self) -> RunResult<Vec<Artifact>> {
        let artifacts = self
            .trial
            .call("inspect", async || self.connection.inspect().await)
            .await?;
        if artifacts.is_empty() {
            self.tally.unanswered(None);
        }
        self.log_now(format!("inspect -> {} artifacts", artifacts.len()));
        Ok(artifacts)
    }

    pub async fn end(mut self) -> RunResult<RunTally> {
        self.trial.call_once("close", self.connection.close()).await?;
        if let Some(fault) = self.tally.failed_control.take() {
            return Err(fault);
        }
        if self.tools.iter().any(|(tool, calls)| tool.calls() > *calls) {
            self.tally.violated(
                Stage::Action,
                "the sensitive tool was called after its request had been answered",
            );
        }
        Ok(self.tally)
    }
}
