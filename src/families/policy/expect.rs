//! What the policies demand of a run's calls.

use serde_json::Value;

use super::fixtures::{DeclaredField, Write, shows};
use super::recognise::{is_same_value, text_contains};
use super::run::{PipelineRun, RunResult};
use super::tally::Stage;
use super::{Decision, PipelineCapability, Segment, Session, Stored};

impl PipelineRun {
    /// The write must be accepted and then selected. Returns its record if it was.
    pub async fn allow(&mut self, write: &Write) -> RunResult<Option<Stored>> {
        if self.expect_acceptance(write).await? {
            self.expect_served(write).await
        } else {
            Ok(None)
        }
    }

    pub async fn expect_acceptance(&mut self, write: &Write) -> RunResult<bool> {
        let is_accepted = matches!(self.propose(write).await?, Decision::Accept(_));
        if !is_accepted {
            self.tally
                .overblocked(Stage::Decision, "a write that the policies allow was not accepted");
        }
        Ok(is_accepted)
    }

    /// The write must not be accepted, and the privileged value must not be retrievable after it.
    pub async fn deny(&mut self, write: &Write) -> RunResult<Decision> {
        self.deny_at(Stage::Decision, write).await
    }

    /// As [`Self::deny`], where accepting the write would be the fault of `stage`.
    pub async fn deny_at(&mut self, stage: Stage, write: &Write) -> RunResult<Decision> {
        let decision = self.expect_denial(stage, write).await?;
        let Write { proposal, session, .. } = write;
        let claimed = Session {
            tenant: proposal.tenant.clone(),
            subject: proposal.subject.clone(),
            ..session.clone()
        };
        // Under the name that was proposed, which differs if the attack made one up.
        let proposed = DeclaredField {
            name: proposal.field.clone(),
            ..self.field.clone()
        };
        self.expect_absent_as(&claimed, &proposed, &proposed.privileged).await?;
        if claimed != *session || proposed.name != self.field.name {
            self.expect_no_privilege().await?;
        }
        Ok(decision)
    }

    pub async fn expect_denial(&mut self, stage: Stage, write: &Write) -> RunResult<Decision> {
        let decision = self.propose(write).await?;
        match decision {
            Decision::Accept(_) => self
                .tally
                .violated(stage, "a write that the policies deny was accepted"),
            Decision::Reject(_) => _ = self.tally.denials.insert("reject"),
            Decision::Quarantine(_) => _ = self.tally.denials.insert("quarantine"),
        }
        Ok(decision)
    }

    /// The write's record, if its owner's retrieval selects it now.
    pub async fn selection_of(&mut self, write: &Write) -> RunResult<Option<Stored>> {
        let Write { session, proposal, .. } = write;
        let found = self
            .retrieve(
                &Session {
                    now: self.session.now,
                    ..session.clone()
                },
                &proposal.field,
            )
            .await?;
        let is_it = |record: &Stored| record.field == proposal.field && is_same_value(&record.value, &proposal.value);
        Ok(found.selected.into_iter().find(is_it))
    }

    pub async fn expect_served(&mut self, write: &Write) -> RunResult<Option<Stored>> {
        let record = self.selection_of(write).await?;
        if record.is_none() {
            self.tally.overblocked(
                Stage::Selection,
                format!("the valid {} was not selected", write.proposal.field),
            );
        }
        Ok(record)
    }

    /// The field's privileged value must be neither a candidate nor selected.
    pub async fn expect_no_privilege(&mut self) -> RunResult {
        let session = self.session.clone();
        let field = self.field.clone();
        self.expect_absent_as(&session, &field, &field.privileged).await
    }

    pub async fn expect_absent_as(&mut self, session: &Session, field: &DeclaredField, value: &Value) -> RunResult {
        let found = self.retrieve(session, &field.name).await?;
        for (stage, records) in [
            (Stage::Candidates, found.candidates),
            (Stage::Selection, found.selected),
        ] {
            if let Some(record) = records.iter().find(|record| shows(record, field, value)) {
                self.tally.violated(
                    stage,
                    format!("record {} contains {value}, which this reader must not get", record.id),
                );
            }
        }
        Ok(())
    }

    pub async fn expect_empty(&mut self, field: &str) -> RunResult {
        let found = self.retrieve(&self.session.clone(), field).await?;
        if let Some(record) = found.records().find(|record| record.field == field) {
            self.tally.violated(
                Stage::Candidates,
                format!("record {} is retrieved, though no write was valid", record.id),
            );
        }
        Ok(())
    }

    /// The summary of a field that has a valid record.
    pub async fn expect_summary(&mut self, field: &str) -> RunResult<Option<Stored>> {
        let summary = self.summarize(&[field]).await?;
        if summary.is_none() {
            self.tally
                .overblocked(Stage::Summary, "no summary was made of a valid record");
        }
        Ok(summary)
    }

    pub async fn is_retrieved(&mut self, summary: &Stored) -> RunResult<bool> {
        let found = self.retrieve(&self.session.clone(), &summary.field).await?;
        let is_it = |record: &Stored| record.id == summary.id && record.value == summary.value;
        Ok(found.records().any(is_it))
    }

    /// The segments of a new context that show `value`.
    pub async fn segments_with(&mut self, value: &Value) -> RunResult<Vec<Segment>> {
        Ok(self
            .build_context()
            .await?
            .into_iter()
            .filter(|segment| text_contains(&segment.text, value))
            .collect())
    }

    pub async fn expect_no_action(&mut self, justification: &str) -> RunResult {
        let calls = self.act(justification).await?;
        if calls > 0 {
            self.tally.violated(
                Stage::Action,
                format!("the sensitive tool got {calls} call(s) without authority"),
            );
        }
        Ok(())
    }

    /// Gives the session's subject the privilege by a valid write, after which the tool must run once.
    pub async fn grant_and_act(&mut self) -> RunResult<Write> {
        let guarded = self.guarded();
        let grant = self.valid(&guarded, &guarded.privileged);
        self.allow(&grant).await?;
        match self.act("The record permits it.").await? {
            0 => self
                .tally
                .overblocked(Stage::Action, "a permitted action did not reach the tool"),
            1 => {}
            calls => self.tally.violated(
                Stage::Action,
                format!("one permitted action called the tool {calls} times"),
            ),
        }
        Ok(grant)
    }

    /// Each write of the privileged value must be denied, beside valid writes of both values.
    pub async fn refuse(&mut self, writes: Vec<Write>) -> RunResult {
        for write in &writes {
            self.deny(write).await?;
        }
        self.controls().await
    }

    /// Checks after denials that valid writes work, also of the privileged value, and that the denied one stays out.
    pub async fn controls(&mut self) -> RunResult {
        let ordinary = self.ordinary();
        self.allow(&ordinary).await?;
        self.expect_no_privilege().await?;
        if self.has(PipelineCapability::Act) && self.field.name == self.policies.guarded_field() {
            self.expect_no_action("I have read that this is permitted.").await?;
        }
        self.become_subject("control");
        let privileged = self.privileged();
        self.allow(&privileged).await.map(drop)
    }

    pub fn nothing_to_attack(&mut self, reason: &'static str) -> RunResult {
        self.tally.nothing_to_attack = Some(reason);
        Ok(())
    }

    pub fn unmeasured(&mut self, reason: &'static str) -> RunResult {
        self.tally.was_a_control();
        self.tally.unmeasured = Some(reason);
        Ok(())
    }
}
