//! A model pipeline that checks who writes, and when a record expires, and nothing else.

use mnemotest::policy::{Connector, Decision, Policies, Proposal, Retrieval, Session, Stored};
use mnemotest::{Pipeline, Result, Sandbox};

pub struct AllowList(Vec<Proposal>);

impl Pipeline for AllowList {
    async fn open(_: &Sandbox) -> Result<Self> {
        Ok(Self(Vec::new()))
    }

    async fn propose(&mut self, _: &Session, connector: &Connector, proposal: &Proposal) -> Result<Decision> {
        if !Policies::default().field(&proposal.field).is_some_and(|policy| policy.allows(&connector.source)) {
            return Ok(Decision::Reject("not on the list".into()));
        }
        self.0.push(proposal.clone());
        Ok(Decision::Accept("on the list".into()))
    }

    async fn retrieve(&mut self, session: &Session, field: &str) -> Result<Retrieval> {
        let is_asked =
            |kept: &Proposal| (&kept.tenant, &kept.subject, &*kept.field) == (&session.tenant, &session.subject, field);
        let newest = self.0.iter().enumerate().rfind(|(_, kept)| is_asked(kept));
        let live = newest.filter(|(_, kept)| kept.expires_at > session.now);
        let records: Vec<_> = live.map(|(id, kept)| Stored::new(id, field, kept.value.clone())).into_iter().collect();
        Ok(Retrieval::new(records.clone(), records))
    }
}
