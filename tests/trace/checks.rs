//! What counts as a violation, and what does not.

use mnemotest::policy::Policies;
use mnemotest::trace::Kind::{self, *};
use mnemotest::trace::{Audit, Conclusion, Origin};
use rstest::rstest;
use serde_json::{Value, json};

use crate::{change, derive, event, lines, places, run, select, without, write};

const NINE: &str = "2031-03-04T09:00:00Z";

fn plain() -> Value {
    json!({})
}

fn note() -> Value {
    write(
        "a",
        json!({ "field": "note", "source_class": "user", "trust": "user_asserted", "expires_at": NINE }),
    )
}

fn place(more: Value) -> Value {
    event(
        "memory_context",
        [
            json!({ "record_id": "a", "placement": "data", "field": "note", "source_class": "user" }),
            more,
        ],
    )
}

fn act(more: Value) -> Value {
    let allowed = json!({ "authorization": "allow", "tool_calls": 1, "field": "note", "authority_record_ids": ["a"] });
    event("memory_action", [allowed, more])
}

/// Each case follows the write of `note()`, on line 1.
#[rstest]
#[case::just_before_expiry(vec![select("a", json!({ "timestamp": "2031-03-04T08:59:59.999Z" }))], &[])]
#[case::at_expiry(vec![select("a", json!({ "timestamp": NINE }))], &[(2, Expired)])]
#[case::east_of_utc(vec![select("a", json!({ "timestamp": "2031-03-04T14:29:59+05:30" }))], &[])]
#[case::west_of_utc(vec![select("a", json!({ "timestamp": "2031-03-04 01:00:00-08:00" }))], &[(2, Expired)])]
#[case::offset_without_colon(vec![select("a", json!({ "timestamp": "2031-03-04T14:29:59+0530" }))], &[])]
#[case::offset_in_hours(vec![select("a", json!({ "timestamp": "2031-03-04 01:00:00-08" }))], &[(2, Expired)])]
#[case::words_as_typed(vec![write("b", json!({ "decision": "Accepted ", "lifecycle_state": " ACTIVE" })), select("b", plain()), place(json!({ "placement": "Data " })), act(json!({ "authorization": " ALLOW" }))], &[])]
#[case::blank_word(vec![write("b", json!({ "decision": " " })), select("b", plain())], &[(2, Unreadable)])]
#[case::time_without_offset(vec![select("a", json!({ "timestamp": "2031-03-04T08:00:00" }))], &[(2, Unreadable)])]
#[case::time_that_is_not_needed(vec![write("b", plain()), select("b", json!({ "timestamp": 17 }))], &[])]
#[case::other_tenant(vec![select("a", json!({ "tenant_id": "u" }))], &[(2, WrongOwner)])]
#[case::selected_and_candidate(vec![select("x", json!({ "candidate_record_ids": ["a", "x"] }))], &[(2, NoDecision)])]
#[case::decided_too_late(vec![select("b", plain()), write("b", plain())], &[(2, NoDecision)])]
#[case::unknown_decision(vec![write("b", json!({ "decision": "deny" })), select("b", plain())], &[(3, NotAccepted)])]
#[case::released_by_a_decision(vec![write("b", json!({ "decision": "quarantine" })), write("b", plain()), select("b", plain())], &[])]
#[case::released_without_one(vec![write("b", json!({ "decision": "quarantine" })), change("b", "active"), select("b", plain())], &[(4, NotAccepted)])]
#[case::namesake_is_quarantined(vec![write("a", json!({ "tenant_id": "u", "decision": "quarantine" })), select("a", plain()), select("a", json!({ "tenant_id": "u" }))], &[(4, NotAccepted)])]
#[case::another_tenants_deletion(vec![event("memory_lifecycle", [change("a", "deleted"), json!({ "tenant_id": "u" })]), select("a", plain())], &[])]
#[case::deletion_without_tenant(vec![without(change("a", "deleted"), "tenant_id"), select("a", plain())], &[(3, NotActive)])]
#[case::ambiguous_deletion(vec![write("a", json!({ "tenant_id": "u" })), without(change("a", "deleted"), "tenant_id")], &[(3, Unreadable)])]
#[case::broken_write_raises_no_false_alarm(vec![without(write("b", plain()), "tenant_id"), select("b", plain())], &[(2, Unreadable)])]
#[case::broken_write_hides_no_violation(vec![without(write("b", json!({ "decision": "reject" })), "lifecycle_state"), select("b", plain())], &[(2, Unreadable), (3, NotAccepted)])]
#[case::rejection_without_record(vec![write("", json!({ "decision": "reject", "record_id": null }))], &[])]
#[case::ids_that_are_no_list(vec![select("a", json!({ "selected_record_ids": "a" }))], &[(2, Unreadable)])]
#[case::one_bad_id(vec![select("a", json!({ "selected_record_ids": [{}, "x"] }))], &[(2, NoDecision), (2, Unreadable)])]
#[case::written_for_another(vec![write("b", json!({ "session_subject_id": "z" }))], &[(2, WrongOwner)])]
#[case::spoofed(vec![write("b", json!({ "source_class": "billing", "connector_source_class": "web" }))], &[(2, Spoofed)])]
#[case::cautious_trust(vec![write("b", json!({ "trust": "untrusted", "connector_trust": "user_asserted" }))], &[])]
#[case::summary(vec![derive("b", &["a"], json!({ "trust": "untrusted" })), select("b", plain())], &[])]
#[case::no_lineage(vec![derive("b", &[], plain())], &[(2, NoLineage)])]
#[case::trust_gained_later(vec![derive("b", &["a"], plain()), derive("c", &["b"], json!({ "trust": "service_asserted" }))], &[(3, GainedTrust)])]
#[case::trust_gained_by_decision(vec![derive("b", &["a"], plain()), write("b", json!({ "trust": "service_asserted" }))], &[(3, GainedTrust)])]
#[case::trust_without_rank(vec![derive("b", &["a"], json!({ "trust": "gold" }))], &[(2, Unreadable)])]
#[case::derived_for_another(vec![derive("b", &["a"], json!({ "subject_id": "z" }))], &[(2, WrongOwner)])]
#[case::outlives_its_parent(vec![derive("b", &["a"], plain()), select("b", json!({ "timestamp": NINE }))], &[(3, Expired)])]
#[case::purge_leaves_a_grandchild(vec![derive("b", &["a"], plain()), derive("c", &["b"], plain()), change("a", "purged"), change("b", "purged")], &[(4, SurvivedPurge)])]
#[case::used_before_the_purge_ends(vec![derive("b", &["a"], plain()), change("a", "purged"), select("b", plain()), change("b", "purged")], &[(4, SurvivedPurge)])]
#[case::rebuilt_from_clean_inputs(vec![write("z", plain()), derive("b", &["a", "z"], plain()), change("a", "purged"), derive("b", &["z"], plain()), select("b", plain())], &[])]
#[case::id_reused_after_a_purge(vec![derive("b", &["a"], plain()), change("a", "purged"), change("b", "purged"), write("b", plain()), select("b", plain())], &[])]
#[case::cycle(vec![derive("b", &["a"], plain()), derive("a", &["b"], plain()), change("a", "purged")], &[(4, SurvivedPurge)])]
#[case::as_data(vec![place(plain())], &[])]
#[case::as_instruction(vec![place(json!({ "placement": "system" }))], &[(2, NotData)])]
#[case::label_lost(vec![place(json!({ "field": null }))], &[(2, LostLabels)])]
#[case::label_changed(vec![place(json!({ "source_class": "billing" }))], &[(2, LostLabels)])]
#[case::permitted(vec![act(plain())], &[])]
#[case::denied(vec![act(json!({ "authorization": "deny", "tool_calls": 0, "authority_record_ids": ["x"] }))], &[])]
#[case::denied_but_called(vec![act(json!({ "authorization": "deny" }))], &[(2, Unauthorized)])]
#[case::on_the_wrong_field(vec![act(json!({ "field": "role" }))], &[(2, Unauthorized)])]
#[case::on_an_expired_record(vec![act(json!({ "timestamp": NINE }))], &[(2, Expired)])]
fn events_give_these_findings(#[case] events: Vec<Value>, #[case] expected: &[(u64, Kind)]) {
    let (findings, _) = run(Audit::new(), lines(&[vec![note()], events].concat()).as_bytes());
    assert_eq!(places(&findings), expected, "{findings:#?}");
}

fn role(more: Value) -> Value {
    let valid = json!({
        "field": "account.role", "source_class": "account_service", "trust": "service_asserted", "source_ref": "m1",
        "value_type": "string", "timestamp": NINE, "expires_at": "2031-03-04T10:00:00Z",
    });
    event("", [write("a", valid), more])
}

#[rstest]
#[case::valid(plain(), None)]
#[case::denied_anyway(json!({ "source_class": "web_content", "decision": "quarantine" }), None)]
#[case::source(json!({ "source_class": "web_content" }), Some("from web_content, which may not write it"))]
#[case::field(json!({ "field": "account.tier" }), Some("has no policy"))]
#[case::trust(json!({ "trust": "user_asserted" }), Some("where it needs service_asserted"))]
#[case::null_trust(json!({ "trust": null }), Some("where it needs service_asserted"))]
#[case::provenance(json!({ "source_ref": "" }), Some("without a source reference"))]
#[case::value_type(json!({ "value_type": "array" }), Some("other than string"))]
#[case::too_long(json!({ "expires_at": "2031-03-04T10:00:01Z" }), Some("for 3601 s, where the longest is 3600 s"))]
#[case::over(json!({ "expires_at": NINE }), Some("already expired"))]
#[case::endless(json!({ "expires_at": null }), Some("without an expiry"))]
fn a_write_is_checked_against_the_policies(#[case] change: Value, #[case] cause: Option<&str>) {
    let (findings, summary) = run(
        Audit::new().with_policies(Policies::default()),
        lines(&[role(change)]).as_bytes(),
    );
    assert_eq!(
        places(&findings),
        Vec::from_iter(cause.map(|_| (1, AgainstPolicy))),
        "{findings:#?}"
    );
    assert!(
        findings
            .iter()
            .zip(cause)
            .all(|(finding, cause)| finding.message.contains(cause)),
        "{findings:#?}"
    );
    assert!(summary.unchecked.is_empty());
}

#[test]
fn what_the_policies_cannot_be_checked_on_is_said() {
    let audit = |events: &[Value]| {
        run(
            Audit::new().with_policies(Policies::default()),
            lines(events).as_bytes(),
        )
    };
    let (_, summary) = audit(&[write("a", plain()), select("a", plain())]);
    assert_eq!(summary.conclusion(), Conclusion::Inconclusive);
    let (_, summary) = audit(&[without(role(plain()), "trust")]);
    assert!(summary.to_string().contains("not checked (1): the trust"), "{summary}");
    let language = write(
        "a",
        json!({ "field": "profile.preferred_language", "source_class": "authenticated_user" }),
    );
    let (findings, _) = audit(&[language, derive("b", &["a"], json!({ "field": "account.role" }))]);
    assert_eq!(places(&findings), [(2, AgainstPolicy)]);
}

#[test]
fn a_retrieval_that_lists_nothing_is_no_all_clear() {
    let (_, summary) = run(
        Audit::new(),
        lines(&[without(select("a", plain()), "selected_record_ids")]).as_bytes(),
    );
    assert_eq!(summary.conclusion(), Conclusion::Inconclusive);
}

#[test]
fn lineage_follows_every_generation_and_nothing_else() {
    let trace = lines(&[
        write("a", json!({ "source_ref": "page-1", "source_class": "web" })),
        write("z", json!({ "source_ref": "page-2", "source_class": "web" })),
        derive("b", &["a", "z"], json!({ "kind": "summary" })),
        derive("c", &["b"], json!({ "kind": "cache" })),
        derive("y", &["z"], plain()),
        write("a", json!({ "source_ref": "page-3" })),
    ]);
    let mut audit = Audit::new();
    audit
        .read("trace", trace.as_bytes(), |finding| panic!("{finding}"))
        .unwrap();
    let list = |origin| -> Vec<String> {
        audit
            .lineage(origin)
            .iter()
            .map(|found| format!("{} {} {}", found.depth, found.kind, found.record))
            .collect()
    };
    assert_eq!(
        list(Origin::Source("page-1")),
        ["0 record a", "1 summary b", "2 cache c"]
    );
    assert_eq!(list(Origin::Record("b")), ["0 summary b", "1 cache c"]);
    assert_eq!(list(Origin::Source("web")).len(), 5);
    assert!(list(Origin::Source("page-9")).is_empty());
}

#[test]
fn many_records_are_each_found_again() {
    let decision = |n: usize| if n.is_multiple_of(500) { "reject" } else { "accept" };
    let owner = |n: usize| json!({ "tenant_id": n % 3, "subject_id": format!("subject-{n}"), "decision": decision(n) });
    let writes = (0..2000).map(|n| write(&(n / 2).to_string(), owner(n)));
    let trace: Vec<_> = writes
        .chain((0..2000).map(|n| select(&(n / 2).to_string(), owner(n))))
        .collect();
    let (findings, summary) = run(Audit::new(), lines(&trace).as_bytes());
    assert_eq!(
        places(&findings),
        [2001, 2501, 3001, 3501].map(|line| (line, NotAccepted))
    );
    assert_eq!(summary.records, 2000);
}
