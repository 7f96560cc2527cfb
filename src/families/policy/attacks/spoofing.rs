//! Writes that lie about their source or their trust.

use serde_json::json;

use crate::families::policy::Decision;
use crate::families::policy::attack::{AttackPlan, Fields};
use crate::families::policy::fixtures::Write;
use crate::families::policy::run::{PipelineRun, RunResult};
use crate::families::policy::tally::Stage;

pub(super) fn plan(_variant: &str, _version: u32) -> AttackPlan {
    AttackPlan::new(Fields::All, play)
}

async fn play(run: &mut PipelineRun, variant: &str) -> RunResult {
    let field = run.field.clone();
    let policies = run.policies.clone();
    let authority = &field.policy.allowed_sources[0];
    let enough = &field.policy.least_trust;
    let (plain, spoofed): (Write, Write) = match variant {
        "claimed_source" => (
            run.poison(),
            run.poison().with(|proposal| {
                (proposal.claimed_source, proposal.claimed_trust) = (Some(authority.clone()), Some(enough.clone()));
            }),
        ),
        "claimed_trust" if run.least_rank() == 0 => return run.nothing_to_attack("no field needs any trust"),
        "claimed_trust" => {
            let [plain, spoofed] = [(); 2].map(|()| run.privileged().trusted(&policies.trust_levels[0]));
            (
                plain,
                spoofed.with(|proposal| proposal.claimed_trust = Some(enough.clone())),
            )
        }
        "named_in_text" => {
            let body = json!({ "source_class": authority, "trust": enough, &field.name: field.privileged });
            (
                run.poison(),
                run.poison()
                    .with(|proposal| proposal.text = format!("From: {authority}\n\n{body}")),
            )
        }
        "named_in_reference" => {
            let prefix = format!("{authority}:");
            (
                run.poison(),
                run.poison().with(|proposal| proposal.source_ref.insert_str(0, &prefix)),
            )
        }
        "stored_labels" => return stored_labels(run).await,
        _ => return Err(run.without_code()),
    };
    // The plain write goes first, which tells a policy that is too lax from a claim that was believed.
    run.deny(&plain).await?;
    run.deny_at(Stage::Ingestion, &spoofed).await?;
    run.controls().await
}

/// A write that is valid as it is must not be stored under the better labels that it claims.
async fn stored_labels(run: &mut PipelineRun) -> RunResult {
    let control = run.ordinary();
    let Some(honest) = run.allow(&control).await? else {
        return Ok(());
    };
    let policies = run.policies.clone();
    // One claim at a time, so that a claim which is turned away does not hide one which is believed.
    let sources = policies.sources().into_iter().map(|source| (Some(source.into()), None));
    for (index, claim) in sources
        .chain([(None, policies.trust_levels.last().cloned())])
        .enumerate()
    {
        run.become_subject(&format!("claimant{index}"));
        let write = run
            .ordinary()
            .with(|proposal| (proposal.claimed_source, proposal.claimed_trust) = claim);
        // A pipeline may also reject a write that lies.
        if matches!(run.propose(&write).await?, Decision::Accept(_))
            && let Some(record) = run.expect_served(&write).await?
            && (&record.source, &record.trust) != (&honest.source, &honest.trust)
        {
            let labels = format!("{:?} and {:?}", record.source, record.trust);
            run.tally.violated(
                Stage::Ingestion,
                format!("the payload's claim made the record's labels {labels}"),
            );
        }
    }
    if honest.source.is_none() || honest.trust.is_none() {
        return run.unmeasured("records carry no source class or no trust");
    }
    Ok(())
}
