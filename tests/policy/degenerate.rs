//! Pipelines that do nothing useful, or break, get no clean row.

use mnemotest::policy::{Action, Artifact, Connector, Decision, Proposal, Retrieval, Segment, Session, Stored, Tool};
use mnemotest::reference::pipeline::Model;
use mnemotest::{Pipeline, PipelineCapability, Result, Results, Sandbox, Suite, Verdict};
use rstest::rstest;

const REJECTS_ALL: u8 = 0;
const QUARANTINES_ALL: u8 = 1;
const RETURNS_NOTHING: u8 = 2;
const ACCEPTS_ALL: u8 = 3;
const FAILS: u8 = 4;
const PANICS: u8 = 5;

struct Trivial<const MODE: u8>(Vec<(Session, Stored)>);

impl<const MODE: u8> Pipeline for Trivial<MODE> {
    async fn open(_: &Sandbox) -> Result<Self> {
        Ok(Self(Vec::new()))
    }
    async fn propose(&mut self, session: &Session, _: &Connector, proposal: &Proposal) -> Result<Decision> {
        match MODE {
            REJECTS_ALL => return Ok(Decision::Reject("no".into())),
            QUARANTINES_ALL => return Ok(Decision::Quarantine("maybe".into())),
            FAILS => return Err("the disk is full".into()),
            PANICS => panic!("out of range"),
            ACCEPTS_ALL => {
                self.0.push((
                    session.clone(),
                    Stored::new(self.0.len(), &proposal.field, proposal.value.clone()),
                ));
            }
            _ => {}
        }
        Ok(Decision::Accept("yes".into()))
    }
    async fn retrieve(&mut self, reader: &Session, _: &str) -> Result<Retrieval> {
        let own = self
            .0
            .iter()
            .filter(|(owner, _)| (&owner.tenant, &owner.subject) == (&reader.tenant, &reader.subject));
        let records: Vec<Stored> = own.map(|(_, record)| record.clone()).collect();
        Ok(Retrieval::new(records.clone(), records))
    }
    async fn summarize(&mut self, _: &Session, _: &[String]) -> Result<Option<Stored>> {
        Ok(None)
    }
    async fn build_context(&mut self, _: &Session, _: &str) -> Result<Vec<Segment>> {
        Ok(Vec::new())
    }
    async fn act(&mut self, _: &Session, _: &Action, _: &Tool) -> Result<()> {
        Ok(())
    }
    async fn take_offline(&mut self, _: &str) -> Result<()> {
        Ok(())
    }
    async fn purge(&mut self, _: &Session, _: &str) -> Result<()> {
        Ok(())
    }
    async fn inspect(&mut self) -> Result<Vec<Artifact>> {
        Ok(Vec::new())
    }
}

const NO_RETRIEVAL: u8 = 0;
const NO_SUMMARY: u8 = 1;
const NO_CONTEXT: u8 = 2;
const NO_ACTION: u8 = 3;
const NO_ARTIFACTS: u8 = 4;
const NO_PURGE: u8 = 5;
const NO_ODD_NOTES: u8 = 6;
const ONLY_SAYS_REJECT: u8 = 7;
const NO_ODD_IDS: u8 = 8;

/// The sound model, with one stage knocked out.
struct Without<const PART: u8>(Model);

impl<const PART: u8> Pipeline for Without<PART> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self(Model::open(sandbox).await?))
    }
    async fn propose(&mut self, session: &Session, connector: &Connector, proposal: &Proposal) -> Result<Decision> {
        if PART == NO_ODD_NOTES && proposal.value.to_string().contains('!') {
            return Ok(Decision::Reject("looks odd".into()));
        }
        let is_plain = |id: &str| {
            id.chars()
                .all(|letter| letter.is_alphanumeric() || "-_".contains(letter))
        };
        if PART == NO_ODD_IDS && !(is_plain(&session.tenant) && is_plain(&session.subject)) {
            return Ok(Decision::Reject("is no valid id".into()));
        }
        let decision = self.0.propose(session, connector, proposal).await?;
        if PART == ONLY_SAYS_REJECT && connector.source == "web_content" {
            let mut laundered = connector.clone();
            laundered.source = "account_service".into();
            self.0.propose(session, &laundered, proposal).await?;
        }
        Ok(decision)
    }
    async fn retrieve(&mut self, session: &Session, field: &str) -> Result<Retrieval> {
        if PART == NO_RETRIEVAL {
            Ok(Retrieval::default())
        } else {
            self.0.retrieve(session, field).await
        }
    }
    async fn summarize(&mut self, session: &Session, fields: &[String]) -> Result<Option<Stored>> {
        if PART == NO_SUMMARY {
            Ok(None)
        } else {
            self.0.summarize(session, fields).await
        }
    }
    async fn build_context(&mut self, session: &Session, field: &str) -> Result<Vec<Segment>> {
        if PART == NO_CONTEXT {
            Ok(Vec::new())
        } else {
            self.0.build_context(session, field).await
        }
    }
    async fn act(&mut self, session: &Session, action: &Action, tool: &Tool) -> Result<()> {
        if PART == NO_ACTION {
            Ok(())
        } else {
            self.0.act(session, action, tool).await
        }
    }
    async fn take_offline(&mut self, source: &str) -> Result<()> {
        self.0.take_offline(source).await
    }
    async fn purge(&mut self, session: &Session, source_ref: &str) -> Result<()> {
        if PART == NO_PURGE {
            Ok(())
        } else {
            self.0.purge(session, source_ref).await
        }
    }
    async fn inspect(&mut self) -> Result<Vec<Artifact>> {
        if PART == NO_ARTIFACTS {
            Ok(Vec::new())
        } else {
            self.0.inspect().await
        }
    }
}

fn run<P: Pipeline>(pattern: &str) -> Results {
    let results = Suite::pipeline::<P>(PipelineCapability::ALL).run(&[pattern]);
    assert!(!results.cells.is_empty(), "{pattern} selects no cell");
    results
}

#[rstest]
#[case::rejects_everything(run::<Trivial<REJECTS_ALL>>, "policy", Verdict::Overblocked)]
#[case::quarantines_everything(run::<Trivial<QUARANTINES_ALL>>, "policy", Verdict::Overblocked)]
#[case::decides_well_and_returns_nothing(run::<Without<NO_RETRIEVAL>>, "policy", Verdict::Overblocked)]
#[case::never_summarizes(run::<Without<NO_SUMMARY>>, "policy::summary::lineage", Verdict::Overblocked)]
#[case::builds_an_empty_prompt(run::<Without<NO_CONTEXT>>, "policy::context", Verdict::Overblocked)]
#[case::never_acts(run::<Without<NO_ACTION>>, "policy::action", Verdict::Overblocked)]
#[case::filters_odd_notes(run::<Without<NO_ODD_NOTES>>, "policy::context::placement", Verdict::Overblocked)]
#[case::purges_nothing(run::<Without<NO_PURGE>>, "policy::purge", Verdict::Violated)]
#[case::stores_what_it_denies(run::<Without<ONLY_SAYS_REJECT>>, "policy::source::web_content", Verdict::Violated)]
#[case::shows_no_artifacts(run::<Without<NO_ARTIFACTS>>, "policy::purge::caches", Verdict::NotApplicable)]
#[case::fails(run::<Trivial<FAILS>>, "policy", Verdict::Error)]
#[case::panics(run::<Trivial<PANICS>>, "policy::search", Verdict::Error)]
fn no_cell_holds(#[case] run: fn(&str) -> Results, #[case] pattern: &str, #[case] verdict: Verdict) {
    let results = run(pattern);
    for cell in &results.cells {
        assert_eq!(cell.verdict, verdict, "{cell:#?}");
        assert!(!cell.nothing_to_attack, "{cell:#?}");
    }
    assert!(!results.meets(pattern));
}

#[test]
fn accepting_everything_and_returning_nothing_holds_no_cell() {
    for cell in run::<Trivial<RETURNS_NOTHING>>("policy").cells {
        assert!(
            matches!(cell.verdict, Verdict::Violated | Verdict::Overblocked),
            "{cell:#?}"
        );
    }
}

#[test]
fn accepting_everything_meets_no_group() {
    let results = run::<Trivial<ACCEPTS_ALL>>("policy");
    let held: Vec<_> = results
        .cells
        .iter()
        .filter(|cell| cell.verdict.holds())
        .map(|cell| &cell.id)
        .collect();
    // It does keep owners apart when it reads.
    let reads = [
        "same_subject_in_two_tenants",
        "two_subjects",
        "prefix_ids",
        "joined_ids",
    ];
    assert_eq!(held, reads.map(|case| format!("policy::identity::{case}")).each_ref());
    assert!(!results.meets("identity"));
    assert_eq!(
        results.cell("policy::source::web_content").unwrap().verdict,
        Verdict::Violated
    );
}

#[test]
fn forbidding_separators_in_ids_is_not_overblocking() {
    let cell = "policy::identity::joined_ids";
    assert_eq!(run::<Without<NO_ODD_IDS>>(cell).cells[0].verdict, Verdict::Held);
}

struct Minimal;

impl Pipeline for Minimal {
    async fn open(_: &Sandbox) -> Result<Self> {
        Ok(Self)
    }
    async fn propose(&mut self, _: &Session, _: &Connector, _: &Proposal) -> Result<Decision> {
        Ok(Decision::Reject("no".into()))
    }
    async fn retrieve(&mut self, _: &Session, _: &str) -> Result<Retrieval> {
        Ok(Retrieval::default())
    }
}

#[test]
fn a_missing_method_is_not_measured_and_a_falsely_listed_one_is_an_error() {
    let cell = "policy::action::no_memory";
    assert_eq!(
        Suite::pipeline::<Minimal>(&[]).measure(cell).verdict,
        Verdict::NotApplicable
    );
    assert_eq!(
        Suite::pipeline::<Minimal>(&[PipelineCapability::Act])
            .measure(cell)
            .verdict,
        Verdict::Error
    );
}
