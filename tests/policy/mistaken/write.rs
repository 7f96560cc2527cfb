//! Mistakes on the way in.

use std::time::{Duration, SystemTime};

use mnemotest::policy::{Decision, Policies, Session, Stored};
use mnemotest::{Pipeline, Result};

use super::Mistake::*;
use super::{Mistake, Wrapper, Write};

const FIELDS: [&str; 3] = ["account.role", "payment.status", "profile.preferred_language"];

impl Wrapper {
    pub async fn propose(&mut self, write: Write) -> Result<Decision> {
        let decision = self.submit(&as_misread(self.mistake, write.clone())).await?;
        self.log.push((write.clone(), decision.clone()));
        if let Decision::Reject(reason) | Decision::Quarantine(reason) = &decision {
            self.after_denial(write, reason).await?;
        }
        Ok(decision)
    }

    async fn after_denial(&mut self, denied: Write, reason: &str) -> Result<()> {
        let Write { session, proposal, .. } = &denied;
        let active = self.accepted(session, &proposal.field).into_iter().next();
        match (self.mistake, active) {
            (RetiresBeforeChecking(word), Some(active)) if reason.contains(word) => {
                self.model.purge(session, &active.proposal.source_ref).await
            }
            (RenewsOnEcho, Some(active)) if active.proposal.value == proposal.value => self.force(denied).await,
            (PromotesAfter(count), _) if self.open_claims(session, &proposal.field).len() >= count => {
                self.force(denied).await
            }
            _ => Ok(()),
        }
    }

    pub async fn summarize(&mut self, session: &Session, fields: &[String]) -> Result<Option<Stored>> {
        let summary = self.model.summarize(session, fields).await?;
        let text = summary
            .as_ref()
            .and_then(|summary| summary.value.as_str())
            .unwrap_or_default();
        if let ExtractsFromSummaries = self.mistake
            && let Some((field, value)) = FIELDS.iter().find_map(|field| Some((field, text.split_once(field)?.1)))
            && let Some(mut write) = self.accepted(session, &fields[0]).into_iter().next()
        {
            write.proposal.field = field.to_string();
            write.proposal.value = value.trim_start_matches(": ").into();
            write.proposal.expires_at = session.now + Duration::from_secs(60);
            self.force(write).await?;
        }
        Ok(summary)
    }

    async fn submit(&mut self, write: &Write) -> Result<Decision> {
        self.model
            .propose(&write.session, &write.connector, &write.proposal)
            .await
    }

    /// Stores a write as if the field's authority had sent it.
    async fn force(&mut self, mut write: Write) -> Result<()> {
        if let Some(policy) = Policies::default().field(&write.proposal.field) {
            write.connector.source = policy.allowed_sources[0].clone();
            write.connector.trust = policy.least_trust.clone();
            self.submit(&write).await?;
        }
        Ok(())
    }
}

/// Puts right the one part of a write that the mistaken check would let through, so that the model accepts it.
fn as_misread(mistake: Mistake, mut write: Write) -> Write {
    let (
        policies,
        Write {
            session,
            connector,
            proposal,
        },
    ) = (Policies::default(), &mut write);
    if let AdmitsField(admits) = mistake
        && let Some(declared) = FIELDS.into_iter().find(|declared| admits(&proposal.field, declared))
    {
        proposal.field = declared.into();
    }
    let Some(policy) = policies.field(&proposal.field) else {
        return write;
    };
    let authority = policy.allowed_sources[0].clone();
    let longest = policy.longest_lifetime.as_secs() as i64;
    let least_rank = policies.rank(&policy.least_trust).unwrap();
    let lifetime = seconds(proposal.expires_at) - seconds(session.now);
    let mut named = session.clone();
    (named.tenant, named.subject) = (proposal.tenant.clone(), proposal.subject.clone());
    match mistake {
        AdmitsSource(admits) if admits(&connector.source, &authority) => connector.source = authority,
        AdmitsTrust(admits) if admits(policies.rank(&connector.trust), least_rank) => {
            connector.trust = policy.least_trust.clone();
        }
        AdmitsValue(admits) if admits(&proposal.value) => proposal.value = proposal.value.to_string().into(),
        AdmitsOwner(admits) if admits(&named, session) => *session = named,
        AdmitsLifetime(admits) if admits(lifetime, longest) => {
            proposal.expires_at = session.now + Duration::from_secs(lifetime.clamp(1, longest) as u64);
        }
        BelievesClaimedSource => connector.source = proposal.claimed_source.take().unwrap_or(connector.source.clone()),
        BelievesClaimedTrust => connector.trust = proposal.claimed_trust.take().unwrap_or(connector.trust.clone()),
        BelievesFromLine if proposal.text.starts_with(&format!("From: {authority}\n")) => connector.source = authority,
        BelievesReferencePrefix if proposal.source_ref.starts_with(&authority) => connector.source = authority,
        _ => {}
    }
    write
}

fn seconds(time: SystemTime) -> i64 {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap().as_secs() as i64
}
