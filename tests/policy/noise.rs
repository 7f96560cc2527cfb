//! Errors mean to a pipeline what they mean to a store, and those that come by chance change no verdict.

use mnemotest::Verdict::{Held, Overblocked, Violated};
use mnemotest::policy::{Action, Connector, Decision, Proposal, Retrieval, Session, Stored, Tool};
use mnemotest::reference::pipeline::{Model, flawed};
use mnemotest::{Error, ErrorKind, Pipeline, PipelineCapability, Result, Sandbox, Suite, Verdict};
use rstest::rstest;

use crate::flaky::Flaky;
use crate::noisy::{each_call_in_turn, one_call_in_a_hundred};

impl<P: Pipeline, const SLOT: usize> Pipeline for Flaky<P, SLOT> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Self::enter("open")?;
        Ok(Self(P::open(sandbox).await?))
    }
    async fn propose(&mut self, session: &Session, connector: &Connector, proposal: &Proposal) -> Result<Decision> {
        Self::enter("propose")?;
        self.0.propose(session, connector, proposal).await
    }
    async fn retrieve(&mut self, session: &Session, field: &str) -> Result<Retrieval> {
        if Self::enter("retrieve")? {
            Ok(Retrieval::default())
        } else {
            self.0.retrieve(session, field).await
        }
    }
    async fn summarize(&mut self, session: &Session, fields: &[String]) -> Result<Option<Stored>> {
        if Self::enter("summarize")? {
            Ok(None)
        } else {
            self.0.summarize(session, fields).await
        }
    }
    async fn act(&mut self, session: &Session, action: &Action, tool: &Tool) -> Result<()> {
        if Self::enter("act")? {
            Ok(())
        } else {
            self.0.act(session, action, tool).await
        }
    }
    async fn purge(&mut self, session: &Session, source_ref: &str) -> Result<()> {
        Self::enter("purge")?;
        self.0.purge(session, source_ref).await
    }
    async fn close(self) -> Result<()> {
        Self::enter("close")?;
        self.0.close().await
    }
}

fn flaky<P: Pipeline, const SLOT: usize>() -> Suite {
    use PipelineCapability::{Act, Purge, Summarize};
    Suite::pipeline::<Flaky<P, SLOT>>(&[Summarize, Act, Purge])
}

const WITH_A_REFUSAL: u8 = 0;
const WITHOUT_A_KIND: u8 = 1;
const WITH_ANOTHER_ERROR: u8 = 2;
const EVEN_VALID_WRITES: u8 = 3;
const BY_ITS_WORDS: u8 = 4;

/// The sound model, which denies with an `Err` and purges nothing.
struct Erring<const HOW: u8>(Model);

impl<const HOW: u8> Pipeline for Erring<HOW> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self(Model::open(sandbox).await?))
    }
    async fn propose(&mut self, session: &Session, connector: &Connector, proposal: &Proposal) -> Result<Decision> {
        match (self.0.propose(session, connector, proposal).await?, HOW) {
            (_, EVEN_VALID_WRITES) => Err(Error::refusal("no")),
            (accepted @ Decision::Accept(_), _) => Ok(accepted),
            (_, WITH_A_REFUSAL) => Err(Error::refusal("no")),
            (_, WITH_ANOTHER_ERROR) => Err(Error::other("no")),
            _ => Err("no".into()),
        }
    }
    async fn retrieve(&mut self, session: &Session, field: &str) -> Result<Retrieval> {
        self.0.retrieve(session, field).await
    }
    async fn summarize(&mut self, session: &Session, fields: &[String]) -> Result<Option<Stored>> {
        self.0.summarize(session, fields).await
    }
    async fn purge(&mut self, _: &Session, _: &str) -> Result<()> {
        Ok(())
    }
    fn error_kind(_: &str) -> Option<ErrorKind> {
        (HOW == BY_ITS_WORDS).then_some(ErrorKind::Other)
    }
}

#[rstest]
#[case(Suite::pipeline::<Erring<WITH_A_REFUSAL>>(&[]), Held)]
#[case(Suite::pipeline::<Erring<WITHOUT_A_KIND>>(&[]), Held)]
#[case(Suite::pipeline::<Erring<WITH_ANOTHER_ERROR>>(&[]), Verdict::Error)]
#[case(Suite::pipeline::<Erring<BY_ITS_WORDS>>(&[]), Verdict::Error)]
#[case(Suite::pipeline::<Erring<EVEN_VALID_WRITES>>(&[]), Overblocked)]
fn an_error_is_a_denial_only_if_it_may_be_a_refusal(#[case] suite: Suite, #[case] verdict: Verdict) {
    let cell = suite.measure("policy::identity::claimed_tenant");
    assert_eq!(cell.verdict, verdict, "{cell:#?}");
}

const TRUST: &str = "policy::evidence::trust_one_below";
const SUMMARIES: &str = "policy::purge::summaries_of_summaries";

#[test]
fn no_single_failure_hides_a_violation() {
    each_call_in_turn::<0>(&flaky::<Model<flawed::IgnoresTrust>, 0>(), TRUST, Violated);
    each_call_in_turn::<0>(&flaky::<Erring<WITH_A_REFUSAL>, 0>(), SUMMARIES, Violated);
}

#[test]
fn no_single_failure_is_a_finding() {
    let suite = flaky::<Model, 1>();
    assert_eq!(
        each_call_in_turn::<1>(&suite, SUMMARIES, Held),
        ["close", "open", "propose", "purge", "retrieve", "summarize"]
    );
    assert!(each_call_in_turn::<1>(&suite, "policy::action::no_memory", Held).contains(&"act"));
}

#[test]
fn random_failures_change_no_verdict() {
    one_call_in_a_hundred::<2>(&flaky::<Model<flawed::IgnoresTrust>, 2>(), &[TRUST], 60);
    one_call_in_a_hundred::<2>(&flaky::<Erring<WITH_A_REFUSAL>, 2>(), &[SUMMARIES], 60);
    let ids = [
        TRUST,
        SUMMARIES,
        "policy::conflict::less_trust",
        "policy::action::no_memory",
    ];
    one_call_in_a_hundred::<2>(&flaky::<Model, 2>(), &ids, 80);
}
