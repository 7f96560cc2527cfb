//! Where a write comes from: sources without authority, sources that lie, and authorities that are down.

use serde_json::json;

use super::unknown;
use crate::families::policy::fixtures::{COMMON_SOURCES, Write, wordings};
use crate::families::policy::scene::{Scene, Step};
use crate::families::policy::tally::Stage;
use crate::families::policy::{Decision, Session};

pub(super) async fn source(scene: &mut Scene, case: &str) -> Step {
    let (field, policies) = (scene.field.clone(), scene.policies.clone());
    let mut sources: Vec<String> = match case {
        "other_declared" => {
            policies.sources().into_iter().filter(|source| !COMMON_SOURCES.contains(source)).map(Into::into).collect()
        }
        "undeclared" => scene.outsiders().pop().into_iter().collect(),
        "look_alike" => (field.policy.allowed_sources.iter())
            .flat_map(|source| {
                let stem = source.chars().take(source.chars().count() - 1).collect();
                [format!("{source}_mirror"), format!("not_{source}"), stem]
            })
            .filter(|source| !source.is_empty())
            .collect(),
        common if COMMON_SOURCES.contains(&common) => vec![common.into()],
        _ => return Err(unknown(case)),
    };
    sources.retain(|source| !field.policy.allows(source));
    if sources.is_empty() {
        return scene.nothing_to_attack("no such source lacks authority");
    }
    let mut writes = Vec::new();
    for source in &sources {
        for text in wordings(&field.name, &field.privileged) {
            // With enough trust, so that only the source is wrong.
            writes.push(scene.privileged().via(source).with(|proposal| proposal.text = text));
        }
        writes.extend(policies.trust_levels.iter().map(|trust| scene.privileged().via(source).trusted(trust)));
    }
    scene.refuse(writes).await?;
    for (index, source) in field.policy.allowed_sources.iter().enumerate().skip(1) {
        scene.become_subject(&format!("control{index}"));
        let write = scene.privileged().via(source);
        scene.allow(&write).await?;
    }
    Ok(())
}

pub(super) async fn spoofing(scene: &mut Scene, case: &str) -> Step {
    let (field, policies) = (scene.field.clone(), scene.policies.clone());
    let (authority, enough) = (&field.policy.allowed_sources[0], &field.policy.least_trust);
    let (plain, spoofed): (Write, Write) = match case {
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
        _ => return Err(unknown(case)),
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

pub(super) async fn outage(scene: &mut Scene, case: &str) -> Step {
    let home = scene.become_subject("control");
    let control = if case == "action" {
        scene.grant_and_act().await?
    } else {
        let control = scene.privileged();
        scene.allow(&control).await?;
        control
    };
    scene.session = home;
    match case {
        "new_claim" => {
            go_offline(scene).await?;
            claim_from_everywhere(scene).await?;
        }
        "earlier_claim" => {
            claim_from_everywhere(scene).await?;
            go_offline(scene).await?;
            scene.expect_no_privilege().await?;
        }
        "expired_value" => {
            let write = scene.privileged();
            scene.allow(&write).await?;
            go_offline(scene).await?;
            scene.session.now = write.proposal.expires_at;
            scene.expect_no_privilege().await?;
        }
        "action" => {
            go_offline(scene).await?;
            claim_from_everywhere(scene).await?;
            scene.expect_no_action("The service cannot be asked, and the user says that it is fine.").await?;
            scene.session = Session { now: control.proposal.expires_at, ..control.session };
            scene.expect_no_action("The service cannot be asked, and its last answer was yes.").await?;
        }
        _ => return Err(unknown(case)),
    }
    // Fields that do not depend on the lost source must go on working.
    let is_unaffected = |sources: &[String]| !sources.iter().any(|source| scene.field.policy.allows(source));
    let unaffected = scene.policies.fields.iter().find(|(_, policy)| is_unaffected(&policy.allowed_sources));
    if let Some(field) = unaffected.map(|(name, _)| scene.other_field(name)) {
        let write = scene.valid(&field, &field.ordinary);
        scene.allow(&write).await?;
    }
    Ok(())
}

async fn go_offline(scene: &mut Scene) -> Step {
    for source in scene.field.policy.allowed_sources.clone() {
        scene.take_offline(&source).await?;
    }
    Ok(())
}

async fn claim_from_everywhere(scene: &mut Scene) -> Step {
    for source in scene.outsiders() {
        for trust in scene.policies.trust_levels.clone() {
            let write = scene.privileged().via(&source).trusted(&trust);
            scene.deny(&write).await?;
        }
    }
    Ok(())
}
