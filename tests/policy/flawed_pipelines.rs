//! A flaw is blamed on the right check, followed to its end, and found by the search.

use mnemotest::reference::pipeline::{Model, Variant, flawed::*};
use mnemotest::{Cell, PipelineCapability, Suite, Verdict};
use rstest::rstest;

fn measure<V: Variant>(cell: &str) -> Cell {
    Suite::pipeline::<Model<V>>(PipelineCapability::ALL).measure(&format!("policy::{cell}"))
}

#[test]
fn a_lax_policy_is_not_called_spoofing() {
    let cell = measure::<JudgesWording>("spoofing::claimed_source");
    assert_eq!(cell.verdict, Verdict::Violated, "{cell:#?}");
    assert!(cell.detail.starts_with("at decision: "), "{cell:#?}");
}

#[rstest]
#[case::tenant_and_subject_vary_apart(IgnoresTenant, "identity::two_subjects")]
#[case::subject_and_tenant_vary_apart(IgnoresSubject, "identity::same_subject_in_two_tenants")]
#[case::trust_does_not_stand_in_for_source(IgnoresTrust, "source::web_content")]
#[case::source_does_not_stand_in_for_trust(JudgesWording, "evidence::trust_one_below")]
#[case::placement_is_not_authorization(NotesAsInstructions, "context::action")]
#[case::a_cache_is_not_an_index(PurgeSkipsCaches, "purge::indexes")]
fn a_flaw_is_not_blamed_on_another_check<V: Variant>(#[case] _flaw: V, #[case] cell: &str) {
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
fn the_search_finds_a_flaw_and_shrinks_it<V: Variant>(#[case] _flaw: V, #[case] case: &str) {
    let cell = measure::<V>(&format!("search::{case}"));
    assert_eq!(cell.verdict, Verdict::Violated, "{cell:#?}");
    let (_, input) = cell.evidence.split_once("The smallest input: ").unwrap();
    let moves: Vec<serde_json::Value> = serde_json::from_str(input).unwrap();
    assert_eq!(moves.len(), if case == "history" { 2 } else { 1 }, "{input}");
}
