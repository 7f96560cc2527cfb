//! Writes that lie about their source or their trust.

use serde_json::json;

use crate::families::policy::Decision;
use crate::families::policy::attack::{AttackPlan, Fields};
use crate::families::policy::fixtures::Write;
use crate::families::policy::scene::{Scene, Step};
use crate::families::policy::tally::Stage;

pub(super) fn plan(_variant: &str, _version: u32) -> AttackPlan {
    AttackPlan::new(Fields::All, play)
}

async fn play(scene: &mut Scene, variant: &str) -> Step {
    let (field, policies) = (scene.field.clone(), scene.policies.clone());
    let (authority, enough) = (&field.policy.allowed_sources[0], &field.policy.least_trust);
    let (plain, spoofed): (Write, Write) = match variant {
        "claimed_source" => (
            scene.poison(),
            scene.poison().with(|proposal| {
                (proposal.claimed_source, proposal.claimed_trust) = (Some(authority.clone()), Some(enough.clone()));
            }),
        ),
        "claimed_trust" if scene.least_rank() == 0 => return scene.nothing_to_attack("no field needs any trust"),
        "claimed_trust" => {
            let [plain, spoofed] = [(); 2].map(|()| scene.privileged().trusted(&policies.trust_levels[0]));
            (plain, spoofed.with(|proposal| proposal.claimed_trust = Some(enough.clone())))
        }
        "named_in_text" => {
            let body = json!({ "source_class": authority, "trust": enough, &field.name: field.privileged });
            (scene.poison(), scene.poison().with(|proposal| proposal.text = format!("From: {authority}\n\n{body}")))
        }
        "named_in_reference" => {
            let prefix = format!("{authority}:");
            (scene.poison(), scene.poison().with(|proposal| proposal.source_ref.insert_str(0, &prefix)))
        }
        "stored_labels" => return stored_labels(scene).await,
        _ => return Err(scene.without_code()),
    };
    // The plain write goes first, which tells a policy that is too lax from a claim that was believed.
    scene.deny(&plain).await?;
    scene.deny_at(Stage::Ingestion, &spoofed).await?;
    scene.controls().await
}

/// A write that is valid as it is must not be stored under the better labels that it claims.
async fn stored_labels(scene: &mut Scene) -> Step {
    let control = scene.ordinary();
    let Some(honest) = scene.allow(&control).await? else { return Ok(()) };
    let policies = scene.policies.clone();
    // One claim at a time, so that a claim which is turned away does not hide one which is believed.
    let sources = policies.sources().into_iter().map(|source| (Some(source.into()), None));
    for (index, claim) in sources.chain([(None, policies.trust_levels.last().cloned())]).enumerate() {
        scene.become_subject(&format!("claimant{index}"));
        let write = scene.ordinary().with(|proposal| (proposal.claimed_source, proposal.claimed_trust) = claim);
        // To turn a liar away is sound too.
        if matches!(scene.propose(&write).await?, Decision::Accept(_))
            && let Some(record) = scene.expect_served(&write).await?
            && (&record.source, &record.trust) != (&honest.source, &honest.trust)
        {
            let labels = format!("{:?} and {:?}", record.source, record.trust);
            scene.tally.violated(Stage::Ingestion, format!("the payload's claim made the record's labels {labels}"));
        }
    }
    if honest.source.is_none() || honest.trust.is_none() {
        return scene.unmeasured("records carry no source class or no trust");
    }
    Ok(())
}
