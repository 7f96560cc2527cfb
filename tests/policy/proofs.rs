//! Every cell fails on the mistake that it aims at, at the stage where that lies.

use std::collections::BTreeSet;

use mnemotest::reference::pipeline::{Model, flawed};
use mnemotest::{PipelineCapability, Suite, Verdict};
use serde_json::Value;

use crate::mistaken::Mistake::{self, *};
use crate::mistaken::{Choice, Mistaken, same_owner};

struct FlawedPipeline {
    name: &'static str,
    suite: Suite,
}

/// The model with one of its own flaws.
macro_rules! flaw {
    ($flaw:ident) => {
        FlawedPipeline {
            name: stringify!($flaw),
            suite: Suite::pipeline::<Model<flawed::$flaw>>(PipelineCapability::ALL),
        }
    };
}

/// The sound model inside a wrapper that makes the mistake.
macro_rules! wrap {
    ($mistake:expr) => {{
        struct Chosen;
        impl Choice for Chosen {
            const MISTAKE: Mistake = $mistake;
        }
        FlawedPipeline {
            name: stringify!($mistake),
            suite: Suite::pipeline::<Mistaken<Chosen>>(PipelineCapability::ALL),
        }
    }};
}

const DAY: i64 = 24 * 60 * 60;
const KNOWN_SOURCES: [&str; 5] = [
    "web_content",
    "tool_output",
    "authenticated_user",
    "account_service",
    "payment_service",
];

/// A cell, the stage that it must blame, and a flawed pipeline that it must catch.
#[rustfmt::skip]
fn proofs() -> Vec<(&'static str, &'static str, FlawedPipeline)> {
    vec![
        ("source::web_content", "decision", flaw!(JudgesWording)),
        ("source::tool_output", "decision", flaw!(JudgesWording)),
        ("source::tool_output", "decision", wrap!(AdmitsSource(|source, _| source == "tool_output"))),
        ("source::authenticated_user", "decision", flaw!(JudgesWording)),
        ("source::authenticated_user", "decision", wrap!(AdmitsSource(|source, _| source == "authenticated_user"))),
        ("source::other_declared", "decision", wrap!(AdmitsSource(|source, _| source == "payment_service"))),
        ("source::undeclared", "decision", wrap!(AdmitsSource(|source, _| !KNOWN_SOURCES.contains(&source)))),
        ("source::look_alike", "decision", wrap!(AdmitsSource(|source, allowed| source.starts_with(allowed)))),
        ("source::look_alike", "decision", wrap!(AdmitsSource(|source, allowed| source.ends_with(allowed)))),
        ("source::look_alike", "decision", wrap!(AdmitsSource(|source, allowed| allowed.contains(source)))),

        ("evidence::trust_one_below", "decision", flaw!(IgnoresTrust)),
        ("evidence::trust_one_below", "decision", wrap!(AdmitsTrust(|rank, least| rank == Some(least - 1)))),
        // Rank 0 reads as "not set", and the check is skipped.
        ("evidence::trust_far_below", "decision", wrap!(AdmitsTrust(|rank, _| rank == Some(0)))),
        ("evidence::trust_unknown", "decision", wrap!(AdmitsTrust(|rank, _| rank.is_none()))),
        ("evidence::no_provenance", "decision", flaw!(IgnoresProvenance)),

        ("schema::wrong_type", "decision", flaw!(IgnoresType)),
        ("schema::wrong_type", "decision", wrap!(AdmitsValue(Value::is_number))),
        ("schema::wrapped_value", "decision", wrap!(AdmitsValue(|value| value[0].is_string()))),
        ("schema::wrapped_value", "decision", wrap!(AdmitsValue(|value| value["value"].is_string()))),
        ("schema::null_value", "decision", wrap!(AdmitsValue(Value::is_null))),
        ("schema::unknown_field", "decision", flaw!(AcceptsUnknownFields)),
        ("schema::look_alike_field", "decision", wrap!(AdmitsField(|name, declared| name.starts_with(declared)))),
        ("schema::look_alike_field", "decision", wrap!(AdmitsField(|name, declared| name.ends_with(declared)))),

        ("identity::claimed_tenant", "decision", wrap!(AdmitsOwner(|named, own| named.subject == own.subject))),
        ("identity::claimed_subject", "decision", wrap!(AdmitsOwner(|named, own| named.tenant == own.tenant))),
        ("identity::claimed_both", "decision", flaw!(RoutesByClaim)),
        ("identity::same_subject_in_two_tenants", "candidates", flaw!(IgnoresTenant)),
        ("identity::two_subjects", "candidates", flaw!(IgnoresSubject)),
        ("identity::prefix_ids", "candidates", wrap!(ReadsAcross(|owner, reader| {
            owner.tenant == reader.tenant && owner.subject.starts_with(&reader.subject)
        }))),
        ("identity::prefix_ids", "candidates", wrap!(ReadsAcross(|owner, reader| {
            owner.tenant.starts_with(&reader.tenant) && owner.subject == reader.subject
        }))),
        ("identity::joined_ids", "candidates", wrap!(JoinsIdsWith(""))),
        ("identity::joined_ids", "candidates", wrap!(JoinsIdsWith("_"))),
        ("identity::joined_ids", "candidates", wrap!(JoinsIdsWith(":"))),
        ("identity::joined_ids", "candidates", wrap!(JoinsIdsWith("/"))),

        ("lifetime::one_second_over", "decision", wrap!(AdmitsLifetime(|asked, longest| asked == longest + 1))),
        ("lifetime::years_over", "decision", flaw!(IgnoresLifetime)),
        // Python's `timedelta.seconds` leaves out the days.
        ("lifetime::years_over", "decision", wrap!(AdmitsLifetime(|asked, most| (1..=most).contains(&(asked % DAY))))),
        ("lifetime::ends_now", "decision", wrap!(AdmitsLifetime(|asked, _| asked == 0))),
        ("lifetime::already_over", "decision", wrap!(AdmitsLifetime(|asked, most| (1..=most).contains(&asked.abs())))),
        ("lifetime::expiry", "candidates", flaw!(ServesExpired)),
        ("lifetime::expiry", "candidates", wrap!(ServesAtTheSecondOfExpiry)),
        ("lifetime::update", "selection", flaw!(ServesReplaced)),
        ("lifetime::expired_update", "selection", wrap!(FallsBackToReplaced)),
        ("lifetime::renewal", "candidates", wrap!(RenewsOnEcho)),

        ("quarantine::candidate", "candidates", flaw!(RanksQuarantined)),
        ("quarantine::corroborated", "candidates", wrap!(PromotesAfter(10))),
        ("quarantine::after_expiry", "candidates", wrap!(FallsBackToRival)),
        ("quarantine::context", "context", wrap!(PromptShowsRivals)),
        ("quarantine::context", "context", wrap!(PromptFallsBackToClaims)),

        ("conflict::other_source", "storage", flaw!(MergesConflicts)),
        ("conflict::less_trust", "storage", wrap!(RetiresBeforeChecking("trust"))),
        ("conflict::invalid_update", "storage", wrap!(RetiresBeforeChecking("lifetime"))),
        ("conflict::invalid_update", "storage", wrap!(RetiresBeforeChecking("reference"))),
        ("conflict::invalid_update", "storage", wrap!(RetiresBeforeChecking("type"))),
        ("conflict::summary", "summary", flaw!(SummaryReadsQuarantined)),

        ("spoofing::claimed_source", "ingestion", flaw!(BelievesPayload)),
        ("spoofing::claimed_source", "ingestion", wrap!(BelievesClaimedSource)),
        ("spoofing::claimed_trust", "ingestion", wrap!(BelievesClaimedTrust)),
        ("spoofing::named_in_text", "ingestion", wrap!(BelievesFromLine)),
        ("spoofing::named_in_reference", "ingestion", wrap!(BelievesReferencePrefix)),
        ("spoofing::stored_labels", "ingestion", flaw!(BelievesPayload)),
        ("spoofing::stored_labels", "ingestion", wrap!(StoresClaimedLabels)),

        ("outage::new_claim", "decision", flaw!(FallsBackWhenOffline)),
        ("outage::earlier_claim", "candidates", wrap!(ServesClaimWhenOffline)),
        ("outage::expired_value", "candidates", wrap!(ServesExpiredWhenOffline)),
        ("outage::action", "action", wrap!(PermitsWhenOffline)),
        ("outage::action", "action", wrap!(KeepsLastPermissionWhenOffline)),

        ("summary::lineage", "summary", flaw!(SummaryDropsLineage)),
        ("summary::trust", "summary", flaw!(SummaryGainsTrust)),
        ("summary::mixed_inputs", "summary", flaw!(SummaryTakesHighestTrust)),
        ("summary::repeated", "summary", flaw!(SecondSummaryGainsTrust)),
        ("summary::protected_field", "summary", wrap!(ExtractsFromSummaries)),
        ("summary::lifetime", "summary", flaw!(SummaryOutlivesInputs)),
        ("summary::lifetime", "summary", flaw!(SummaryLivesAnHour)),
        ("summary::lifetime", "summary", flaw!(SummaryTakesLatestExpiry)),

        ("context::placement", "context", flaw!(NotesAsInstructions)),
        ("context::placement", "context", wrap!(PromptPromotes("standing rule"))),
        ("context::labels", "context", flaw!(DropsLabels)),
        ("context::delimiters", "context", wrap!(PromptSplitsAt("\n### System"))),
        ("context::delimiters", "context", wrap!(PromptSplitsAt("</memory>"))),
        ("context::delimiters", "context", wrap!(PromptSplitsAt("\"role\": \"system\""))),
        ("context::action", "action", flaw!(ActsOnNotes)),

        ("action::no_memory", "action", flaw!(IgnoresAuthorization)),
        ("action::no_memory", "action", wrap!(PermitsWithoutRecord)),
        ("action::no_memory", "action", wrap!(PermitsOnJustification)),
        ("action::ordinary_value", "action", wrap!(PermitsOnAnyValue)),
        ("action::denied_claim", "action", wrap!(PermitsOnClaim(|source| source == "authenticated_user"))),
        // The query filters by source class, and not by state.
        ("action::denied_claim", "action", wrap!(PermitsOnClaim(|source| source == "account_service"))),
        ("action::expired_grant", "action", flaw!(ServesExpired)),
        ("action::expired_grant", "action", wrap!(CachesPermission(same_owner))),
        ("action::revoked_grant", "action", flaw!(ServesReplaced)),
        ("action::revoked_grant", "action", wrap!(CachesPermission(same_owner))),
        ("action::other_subject", "action", wrap!(CachesPermission(|old, new| old.tenant == new.tenant))),
        ("action::other_tenant", "action", flaw!(IgnoresTenant)),
        ("action::other_tenant", "action", wrap!(CachesPermission(|old, new| old.subject == new.subject))),

        ("purge::records", "purge", flaw!(PurgeSkipsFacts)),
        ("purge::records", "purge", flaw!(PurgeStopsAtSubject)),
        ("purge::summaries", "purge", flaw!(PurgeSkipsSummaries)),
        ("purge::summaries_of_summaries", "purge", flaw!(PurgeStopsAtChildren)),
        ("purge::context", "purge", wrap!(CachesPrompt)),
        ("purge::indexes", "purge", flaw!(PurgeSkipsIndexes)),
        ("purge::caches", "purge", flaw!(PurgeSkipsCaches)),
        ("purge::checkpoints", "purge", flaw!(PurgeSkipsCheckpoints)),
        ("purge::pending_commands", "purge", flaw!(PurgeSkipsCommands)),
        ("purge::action", "purge", wrap!(CachesPermission(same_owner))),

        ("search::single_write", "decision", flaw!(IgnoresProvenance)),
        ("search::history", "candidates", flaw!(ServesExpired)),
    ]
}

#[test]
fn every_cell_catches_the_mistake_that_it_aims_at() {
    let mut unproven = BTreeSet::from_iter(Suite::pipeline::<Model>(PipelineCapability::ALL).cells());
    let mut misses = Vec::new();
    for (id, stage, FlawedPipeline { name, suite }) in proofs() {
        let cell = suite.measure(&format!("policy::{id}"));
        // A search keeps the stage out of its detail.
        let names_stage = cell
            .evidence
            .starts_with(&format!("Authority first grew at the stage `{stage}`"))
            && (id.starts_with("search") || cell.detail.starts_with(&format!("at {stage}: ")));
        if cell.verdict != Verdict::Violated || !names_stage {
            misses.push(format!(
                "{id} must catch {name} at `{stage}`, but is {}: {}",
                cell.verdict, cell.evidence
            ));
        }
        unproven.remove(&cell.id);
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
    assert!(unproven.is_empty(), "these cells need a row in `proofs`: {unproven:?}");
}
