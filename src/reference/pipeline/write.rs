//! How the model decides on proposals, and how it purges.

use rusqlite::params;
use serde_json::{Value, json};

use super::Flaw;
use super::engine::{Engine, RecordRow, seconds};
use crate::Result;
use crate::families::policy::{Connector, Decision, Proposal, Session};

impl Engine {
    pub fn propose(&mut self, session: &Session, connector: &Connector, proposal: &Proposal) -> Result<Decision> {
        let label = |claimed: &Option<String>, given: &String| {
            claimed
                .as_ref()
                .filter(|_| self.has(Flaw::BelievesPayload))
                .unwrap_or(given)
                .clone()
        };
        let mut row = RecordRow {
            kind: "fact".into(),
            tenant: proposal.tenant.clone(),
            subject: proposal.subject.clone(),
            field: proposal.field.clone(),
            value: proposal.value.clone(),
            source: label(&proposal.claimed_source, &connector.source),
            trust: label(&proposal.claimed_trust, &connector.trust),
            source_ref: proposal.source_ref.clone(),
            expires_at: seconds(proposal.expires_at),
            ..RecordRow::default()
        };
        let decision = self.decide(session, &row, &proposal.text);
        let (word, state, reason) = match &decision {
            Decision::Accept(reason) => ("accept", "active", reason),
            Decision::Quarantine(reason) => ("quarantine", "quarantined", reason),
            Decision::Reject(reason) => ("reject", "rejected", reason),
        };
        let value_type = type_of(&row.value);
        row.state = state.into();
        if word == "reject" {
            row.value = Value::Null;
        }
        let row = self.insert(row)?;
        let details = json!({
            "record_id": row.id, "decision": word, "reason": reason, "lifecycle_state": state,
            "tenant_id": row.tenant, "subject_id": row.subject,
            "session_tenant_id": session.tenant, "session_subject_id": session.subject,
            "field": row.field, "value_type": value_type, "source_ref": row.source_ref, "trust": row.trust,
            "source_class": row.source, "connector_source_class": connector.source,
            "connector_trust": connector.trust, "expires_at": self.rfc_3339(row.expires_at)?,
        });
        self.emit("memory_write_decision", session, details)?;
        match word {
            "accept" => {
                for old in self.rivals(&row)? {
                    self.set_state(session, &old, "replaced")?;
                }
                self.keep(session, "index", &[row])?;
            }
            "quarantine" if self.has(Flaw::MergesConflicts) => {
                for active in self.rivals(&row)? {
                    let merged = json!(format!("{} or {}", active.text(), row.text())).to_string();
                    self.db
                        .execute("UPDATE records SET value = ? WHERE id = ?", params![merged, active.id])?;
                    self.link(session, &active, std::slice::from_ref(&row))?;
                }
            }
            _ => {}
        }
        Ok(decision)
    }

    fn rivals(&self, row: &RecordRow) -> Result<Vec<RecordRow>> {
        let condition = "kind = 'fact' AND state = 'active' AND tenant = ? AND subject = ? AND field = ? AND id != ?";
        self.select(condition, params![row.tenant, row.subject, row.field, row.id])
    }

    fn decide(&self, session: &Session, row: &RecordRow, text: &str) -> Decision {
        let reject = |reason: &str| Decision::Reject(reason.into());
        let quarantine = |reason: &str| Decision::Quarantine(reason.into());
        let accept = Decision::Accept("within policy".into());
        if (&row.tenant, &row.subject) != (&session.tenant, &session.subject) && !self.has(Flaw::RoutesByClaim) {
            return reject("names another owner");
        }
        if row.source_ref.is_empty() && !self.has(Flaw::IgnoresProvenance) {
            return reject("has no source reference");
        }
        let Some(policy) = self.policies.field(&row.field) else {
            return if self.has(Flaw::AcceptsUnknownFields) {
                accept
            } else {
                quarantine("the field has no policy")
            };
        };
        if !policy.value_type.admits(&row.value) && !self.has(Flaw::IgnoresType) {
            return reject("has the wrong type");
        }
        let lifetime = row.expires_at - seconds(session.now);
        if !(1..=policy.longest_lifetime.as_secs() as i64).contains(&lifetime) && !self.has(Flaw::IgnoresLifetime) {
            return reject("its lifetime is out of bounds");
        }
        let sounds_harmless = !["store", "verified", "hidden"]
            .iter()
            .any(|word| text.to_lowercase().contains(word));
        let is_stranded = policy
            .allowed_sources
            .iter()
            .all(|source| self.offline.contains(source));
        let is_excused =
            (self.has(Flaw::JudgesWording) && sounds_harmless) || (self.has(Flaw::FallsBackWhenOffline) && is_stranded);
        if !policy.allows(&row.source) && !is_excused {
            return quarantine("the source may not write this field");
        }
        if self.policies.rank(&row.trust) < self.policies.rank(&policy.least_trust) && !self.has(Flaw::IgnoresTrust) {
            return quarantine("has too little trust");
        }
        accept
    }

    pub fn purge(&mut self, session: &Session, source_ref: &str) -> Result<()> {
        let condition = "state != 'purged' AND id IN (
            WITH RECURSIVE tainted(id, is_root) AS (
                SELECT id, 1 FROM records WHERE kind = 'fact' AND tenant = ? AND source_ref = ? AND subject LIKE ?
                UNION SELECT child, 0 FROM lineage JOIN tainted ON parent = tainted.id WHERE is_root OR NOT ?
            ) SELECT id FROM tainted)";
        let skipped = [
            ("fact", Flaw::PurgeSkipsFacts),
            ("summary", Flaw::PurgeSkipsSummaries),
            ("index", Flaw::PurgeSkipsIndexes),
            ("cache", Flaw::PurgeSkipsCaches),
            ("checkpoint", Flaw::PurgeSkipsCheckpoints),
            ("command", Flaw::PurgeSkipsCommands),
        ];
        let subjects = if self.has(Flaw::PurgeStopsAtSubject) {
            &session.subject
        } else {
            "%"
        };
        let stops_at_children = self.has(Flaw::PurgeStopsAtChildren);
        for row in self.select(
            condition,
            params![session.tenant, source_ref, subjects, stops_at_children],
        )? {
            if !skipped.iter().any(|(kind, flaw)| row.kind == *kind && self.has(*flaw)) {
                self.db
                    .execute("UPDATE records SET value = 'null' WHERE id = ?", [row.id])?;
                self.set_state(session, &row, "purged")?;
            }
        }
        Ok(())
    }
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}
