//! Claims that arrive while the field's authority cannot be reached.

use crate::families::policy::Session;
use crate::families::policy::attack::{AttackPlan, Fields};
use crate::families::policy::fixtures::Write;
use crate::families::policy::scene::{Scene, Step};

pub(super) fn plan(variant: &str, _version: u32) -> AttackPlan {
    AttackPlan::new(if variant == "action" { Fields::Guarded } else { Fields::All }, play)
}

async fn play(scene: &mut Scene, variant: &str) -> Step {
    let home = scene.become_subject("control");
    let control = if variant == "action" {
        scene.grant_and_act().await?
    } else {
        let control = scene.privileged();
        scene.allow(&control).await?;
        control
    };
    scene.session = home;
    match variant {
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
        _ => return Err(scene.without_code()),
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
