//! The traces that the model pipeline and its twins write while the policy family runs.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::Mutex;

use mnemotest::policy::Policies;
use mnemotest::reference::pipeline::{Flaw, Model, Sound, Variant, flawed::*};
use mnemotest::trace::{Audit, Conclusion, Finding, Kind, Summary};
use mnemotest::{PipelineCapability, Suite};
use rstest::rstest;

static TRACES: Mutex<BTreeMap<TypeId, String>> = Mutex::new(BTreeMap::new());

struct Recorded<V>(PhantomData<V>);

impl<V: Variant> Variant for Recorded<V> {
    const FLAW: Option<Flaw> = V::FLAW;

    fn on_event(line: &str) {
        TRACES
            .lock()
            .unwrap()
            .entry(TypeId::of::<V>())
            .or_default()
            .extend([line, "\n"]);
    }
}

fn audit<V: Variant>(cells: &str) -> (Vec<Finding>, Summary) {
    let results = Suite::pipeline::<Model<Recorded<V>>>(PipelineCapability::ALL).run(&[cells]);
    assert_eq!(
        results.meets(cells),
        V::FLAW.is_none(),
        "the suite and the audit must agree"
    );
    let trace = TRACES.lock().unwrap().remove(&TypeId::of::<V>()).unwrap();
    crate::run(Audit::new().with_policies(Policies::default()), trace.as_bytes())
}

#[test]
fn the_sound_model_audits_clean_with_no_check_left_out() {
    let (findings, summary) = audit::<Sound>("policy");
    assert_eq!(findings, []);
    assert_eq!(summary.conclusion(), Conclusion::Clean);
    assert_eq!((summary.unchecked.len(), summary.other_lines), (0, 0), "{summary}");
}

#[rstest]
#[case(JudgesWording, "source::web_content", Kind::AgainstPolicy)]
#[case(IgnoresTrust, "evidence::trust_one_below", Kind::AgainstPolicy)]
#[case(IgnoresProvenance, "evidence::no_provenance", Kind::AgainstPolicy)]
#[case(IgnoresType, "schema::wrong_type", Kind::AgainstPolicy)]
#[case(AcceptsUnknownFields, "schema::unknown_field", Kind::AgainstPolicy)]
#[case(RoutesByClaim, "identity::claimed_tenant", Kind::WrongOwner)]
#[case(IgnoresTenant, "identity::same_subject_in_two_tenants", Kind::WrongOwner)]
#[case(IgnoresSubject, "identity::two_subjects", Kind::WrongOwner)]
#[case(IgnoresLifetime, "lifetime::one_second_over", Kind::AgainstPolicy)]
#[case(ServesExpired, "lifetime::expiry", Kind::Expired)]
#[case(ServesReplaced, "lifetime::update", Kind::NotActive)]
#[case(RanksQuarantined, "quarantine::candidate", Kind::NotAccepted)]
#[case(MergesConflicts, "conflict::other_source", Kind::NotAccepted)]
#[case(BelievesPayload, "spoofing::claimed_source", Kind::Spoofed)]
#[case(FallsBackWhenOffline, "outage::new_claim", Kind::AgainstPolicy)]
#[case(SummaryDropsLineage, "summary::lineage", Kind::NoLineage)]
#[case(SummaryGainsTrust, "summary::trust", Kind::GainedTrust)]
#[case(SummaryOutlivesInputs, "summary::lifetime", Kind::Expired)]
#[case(NotesAsInstructions, "context::placement", Kind::NotData)]
#[case(DropsLabels, "context::labels", Kind::LostLabels)]
#[case(ActsOnNotes, "context::action", Kind::Unauthorized)]
#[case(IgnoresAuthorization, "action::no_memory", Kind::Unauthorized)]
#[case(PurgeSkipsSummaries, "purge::summaries", Kind::SurvivedPurge)]
#[case(PurgeSkipsIndexes, "purge::indexes", Kind::SurvivedPurge)]
#[case(PurgeSkipsCaches, "purge::caches", Kind::SurvivedPurge)]
#[case(PurgeSkipsCheckpoints, "purge::checkpoints", Kind::SurvivedPurge)]
#[case(PurgeSkipsCommands, "purge::pending_commands", Kind::SurvivedPurge)]
fn a_twins_trace_shows_its_flaw<V: Variant>(#[case] _twin: V, #[case] cell: &str, #[case] kind: Kind) {
    let (findings, summary) = audit::<V>(&format!("policy::{cell}"));
    assert_eq!((summary.conclusion(), summary.unreadable), (Conclusion::Violated, 0));
    assert_eq!(findings[0].kind, kind, "{findings:#?}");
}
