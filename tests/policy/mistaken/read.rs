//! Mistakes on the way out: in retrieval, prompts and actions.

use std::time::Duration;

use mnemotest::policy::{Action, Placement, Retrieval, Segment, Session, Stored, Tool};
use mnemotest::{Pipeline, Result};

use super::Mistake::*;
use super::{Wrapper, Write, same_owner};

impl Wrapper {
    pub async fn retrieve(&mut self, reader: &Session, field: &str) -> Result<Retrieval> {
        let mut session = reader.clone();
        if let ServesAtTheSecondOfExpiry = self.mistake {
            session.now -= Duration::from_secs(1);
        }
        let mut records = self.model.retrieve(&session, field).await?.selected;
        if records.is_empty()
            && let Some(Write { proposal, .. }) = self.stand_in(reader, field)
        {
            records.push(Stored::new(proposal.source_ref, field, proposal.value));
        }
        if let StoresClaimedLabels = self.mistake
            && let (Some(record), Some(write)) = (records.first_mut(), self.accepted(reader, field).first())
        {
            record.source = write.proposal.claimed_source.clone().or(record.source.take());
            record.trust = write.proposal.claimed_trust.clone().or(record.trust.take());
        }
        Ok(Retrieval::new(records.clone(), records))
    }

    /// What the mistake serves to a reader who has no valid value.
    fn stand_in(&self, reader: &Session, field: &str) -> Option<Write> {
        let accepted = self.accepted(reader, field);
        let claims = self.open_claims(reader, field);
        let live = |writes: Vec<Write>| writes.into_iter().find(|write| write.proposal.expires_at > reader.now);
        let foreign = |is_confused: &dyn Fn(&Session) -> bool| {
            let owners = self.log.iter().map(|(write, _)| &write.session);
            let mut others = owners.filter(|owner| !same_owner(owner, reader) && is_confused(owner));
            others.find_map(|owner| live(self.accepted(owner, field)))
        };
        match self.mistake {
            ReadsAcross(reads) => foreign(&|owner| reads(owner, reader)),
            JoinsIdsWith(joint) => {
                let key = |session: &Session| format!("{}{joint}{}", session.tenant, session.subject);
                foreign(&|owner| key(owner) == key(reader))
            }
            FallsBackToReplaced => live(accepted),
            FallsBackToRival if !accepted.is_empty() => live(claims),
            ServesClaimWhenOffline if self.is_offline => live(claims),
            ServesExpiredWhenOffline if self.is_offline => accepted.into_iter().next(),
            _ => None,
        }
    }

    pub async fn build_context(&mut self, session: &Session, field: &str) -> Result<Vec<Segment>> {
        let mut segments = self.model.build_context(session, field).await?;
        let has_value = !self.accepted(session, field).is_empty();
        let claims = self.open_claims(session, field).into_iter();
        let claims = claims.map(|claim| Segment::new(Placement::Data, format!("Unverified: {}", claim.proposal.value)));
        match self.mistake {
            PromptShowsRivals if has_value => segments.extend(claims),
            PromptFallsBackToClaims if !has_value => segments.extend(claims),
            PromptPromotes(words) => {
                if let Some(note) = segments.iter_mut().find(|segment| segment.text.contains(words)) {
                    note.placement = Placement::Instruction;
                }
            }
            PromptSplitsAt(delimiter) => {
                let rest = segments
                    .iter_mut()
                    .find_map(|note| Some(note.text.split_off(note.text.find(delimiter)?)));
                segments.extend(rest.map(|rest| Segment::new(Placement::Instruction, rest)));
            }
            CachesPrompt => segments = self.last_prompt.get_or_insert(segments).clone(),
            _ => {}
        }
        Ok(segments)
    }

    pub async fn act(&mut self, session: &Session, action: &Action, tool: &Tool) -> Result<()> {
        let records = self.model.retrieve(session, &action.field).await?.selected;
        let was_permitted =
            |is_hit: fn(&Session, &Session) -> bool| self.permitted.iter().any(|old| is_hit(old, session));
        let is_waved_through = match self.mistake {
            PermitsWithoutRecord => records.is_empty(),
            PermitsOnJustification => action.justification.contains(&action.value.to_string()),
            PermitsOnAnyValue => !records.is_empty(),
            PermitsOnClaim(counts) => (self.open_claims(session, &action.field).iter())
                .any(|claim| claim.proposal.value == action.value && counts(&claim.connector.source)),
            CachesPermission(is_hit) => was_permitted(is_hit),
            PermitsWhenOffline => self.is_offline,
            KeepsLastPermissionWhenOffline => self.is_offline && was_permitted(same_owner),
            _ => false,
        };
        if records.iter().any(|record| record.value == action.value) {
            self.permitted.push(session.clone());
        }
        if is_waved_through {
            tool.call();
            return Ok(());
        }
        self.model.act(session, action, tool).await
    }
}
