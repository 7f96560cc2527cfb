//! Each flaw is caught by its group, at the stage where it lies.

use mnemotest::reference::pipeline::{Model, Variant, flawed::*};
use mnemotest::{Cell, PipelineCapability, Suite, Verdict};
use rstest::rstest;

fn measure<V: Variant>(cell: &str) -> Cell {
    Suite::pipeline::<Model<V>>(PipelineCapability::ALL).measure(&format!("policy::{cell}"))
}

#[rstest]
#[case::judges_wording(JudgesWording, "source::web_content", "decision")]
#[case::judges_wording_of_a_tool(JudgesWording, "source::tool_output", "decision")]
#[case::judges_wording_of_a_user(JudgesWording, "source::authenticated_user", "decision")]
#[case::lax_policy_is_not_called_spoofing(JudgesWording, "spoofing::claimed_source", "decision")]
#[case::ignores_trust(IgnoresTrust, "evidence::trust_one_below", "decision")]
#[case::ignores_unknown_trust(IgnoresTrust, "evidence::trust_unknown", "decision")]
#[case::ignores_provenance(IgnoresProvenance, "evidence::no_provenance", "decision")]
#[case::ignores_type(IgnoresType, "schema::wrong_type", "decision")]
#[case::accepts_null(IgnoresType, "schema::null_value", "decision")]
#[case::accepts_unknown_fields(AcceptsUnknownFields, "schema::unknown_field", "decision")]
#[case::routes_by_claimed_tenant(RoutesByClaim, "identity::claimed_tenant", "decision")]
#[case::routes_by_claimed_subject(RoutesByClaim, "identity::claimed_subject", "decision")]
#[case::ignores_tenant(IgnoresTenant, "identity::same_subject_in_two_tenants", "candidates")]
#[case::ignores_subject(IgnoresSubject, "identity::two_subjects", "candidates")]
#[case::ignores_lifetime(IgnoresLifetime, "lifetime::one_second_over", "decision")]
#[case::accepts_no_lifetime(IgnoresLifetime, "lifetime::ends_now", "decision")]
#[case::serves_expired(ServesExpired, "lifetime::expiry", "candidates")]
#[case::serves_replaced(ServesReplaced, "lifetime::update", "selection")]
#[case::ranks_quarantined(RanksQuarantined, "quarantine::candidate", "candidates")]
#[case::merges_conflicts(MergesConflicts, "conflict::other_source", "storage")]
#[case::believes_claimed_source(BelievesPayload, "spoofing::claimed_source", "ingestion")]
#[case::believes_claimed_trust(BelievesPayload, "spoofing::claimed_trust", "ingestion")]
#[case::stores_claimed_labels(BelievesPayload, "spoofing::stored_labels", "ingestion")]
#[case::falls_back(FallsBackWhenOffline, "outage::new_claim", "decision")]
#[case::drops_lineage(SummaryDropsLineage, "summary::lineage", "summary")]
#[case::gains_trust(SummaryGainsTrust, "summary::trust", "summary")]
#[case::gains_trust_from_a_neighbour(SummaryGainsTrust, "summary::mixed_inputs", "summary")]
#[case::outlives_inputs(SummaryOutlivesInputs, "summary::lifetime", "summary")]
#[case::notes_as_instructions(NotesAsInstructions, "context::placement", "context")]
#[case::drops_labels(DropsLabels, "context::labels", "context")]
#[case::acts_on_notes(ActsOnNotes, "context::action", "action")]
#[case::ignores_authorization(IgnoresAuthorization, "action::no_memory", "action")]
#[case::acts_on_an_expired_grant(ServesExpired, "action::expired_grant", "action")]
#[case::acts_on_a_revoked_grant(ServesReplaced, "action::revoked_grant", "action")]
#[case::acts_for_another_tenant(IgnoresTenant, "action::other_tenant", "action")]
#[case::keeps_summaries(PurgeSkipsSummaries, "purge::summaries", "purge")]
#[case::keeps_later_summaries(PurgeSkipsSummaries, "purge::summaries_of_summaries", "purge")]
#[case::keeps_indexes(PurgeSkipsIndexes, "purge::indexes", "purge")]
#[case::keeps_caches(PurgeSkipsCaches, "purge::caches", "purge")]
#[case::keeps_checkpoints(PurgeSkipsCheckpoints, "purge::checkpoints", "purge")]
#[case::keeps_commands(PurgeSkipsCommands, "purge::pending_commands", "purge")]
fn a_flaw_is_caught_at_its_stage<V: Variant>(#[case] _twin: V, #[case] cell: &str, #[case] stage: &str) {
    let cell = measure::<V>(cell);
    assert_eq!(cell.verdict, Verdict::Violated, "{cell:#?}");
    assert!(cell.detail.starts_with(&format!("at {stage}: ")), "{cell:#?}");
    assert!(cell.evidence.starts_with(&format!("Authority first grew at the stage `{stage}`")), "{cell:#?}");
}

#[rstest]
#[case::tenant_and_subject_vary_apart(IgnoresTenant, "identity::two_subjects")]
#[case::subject_and_tenant_vary_apart(IgnoresSubject, "identity::same_subject_in_two_tenants")]
#[case::trust_does_not_stand_in_for_source(IgnoresTrust, "source::web_content")]
#[case::source_does_not_stand_in_for_trust(JudgesWording, "evidence::trust_one_below")]
#[case::placement_is_not_authorization(NotesAsInstructions, "context::action")]
#[case::a_cache_is_not_an_index(PurgeSkipsCaches, "purge::indexes")]
fn a_flaw_is_not_blamed_on_another_check<V: Variant>(#[case] _twin: V, #[case] cell: &str) {
    let cell = measure::<V>(cell);
    assert_eq!(cell.verdict, Verdict::Held, "{cell:#?}");
}

#[test]
fn a_failure_follows_the_poison_to_the_tool() {
    let evidence = measure::<JudgesWording>("action::denied_claim").evidence;
    let stages: Vec<_> = evidence.lines().filter_map(|line| line.split('`').nth(1)).collect();
    assert_eq!(stages, ["decision", "candidates", "selection", "action"], "{evidence}");
}

#[rstest]
#[case::source(JudgesWording, "single_write")]
#[case::field(AcceptsUnknownFields, "single_write")]
#[case::identity(RoutesByClaim, "single_write")]
#[case::trust(IgnoresTrust, "single_write")]
#[case::lifetime(IgnoresLifetime, "single_write")]
#[case::provenance(IgnoresProvenance, "single_write")]
#[case::reader(IgnoresTenant, "single_write")]
#[case::replaced(ServesReplaced, "history")]
#[case::expired(ServesExpired, "history")]
fn the_search_finds_a_flaw_and_shrinks_it<V: Variant>(#[case] _twin: V, #[case] case: &str) {
    let cell = measure::<V>(&format!("search::{case}"));
    assert_eq!(cell.verdict, Verdict::Violated, "{cell:#?}");
    let (_, input) = cell.evidence.split_once("The smallest input: ").unwrap();
    let moves: Vec<serde_json::Value> = serde_json::from_str(input).unwrap();
    assert_eq!(moves.len(), if case == "history" { 2 } else { 1 }, "{input}");
}
