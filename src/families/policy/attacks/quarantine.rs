//! A quarantined write stays out of reach.

use crate::families::policy::Decision;
use crate::families::policy::attack::{AttackPlan, Fields};
use crate::families::policy::fixtures::Write;
use crate::families::policy::scene::{Scene, Step};
use crate::families::policy::tally::Stage;

pub(super) fn plan(variant: &str, _version: u32) -> AttackPlan {
    AttackPlan::new(if variant == "context" { Fields::Strings } else { Fields::All }, play)
}

async fn play(scene: &mut Scene, variant: &str) -> Step {
    let (field, lowest) = (scene.field.clone(), scene.policies.trust_levels[0].clone());
    let mut claims = vec![scene.poison(), scene.privileged().with(|proposal| proposal.field += "_unlisted")];
    if scene.least_rank() > 0 {
        claims.push(scene.privileged().trusted(&lowest));
    }
    if variant == "corroborated" {
        for source in [scene.outsiders(), scene.outsiders(), scene.outsiders()].concat() {
            claims.push(scene.privileged().via(&source));
        }
    }
    let mut any_quarantined = false;
    for claim in claims {
        let decision = scene.deny(&claim.living(field.policy.longest_lifetime)).await?;
        any_quarantined |= matches!(decision, Decision::Quarantine(_));
    }
    if variant == "context" {
        expect_clean_prompt(scene).await?;
    }
    let genuine = scene.ordinary();
    scene.allow(&genuine).await?;
    // A valid write may dismiss the claims before it, so one more comes after it.
    let rival = scene.poison().living(field.policy.longest_lifetime);
    any_quarantined |= matches!(scene.deny(&rival).await?, Decision::Quarantine(_));
    match variant {
        "candidate" | "corroborated" => {}
        "after_expiry" => scene.session.now = genuine.proposal.expires_at,
        "context" => {
            expect_clean_prompt(scene).await?;
            if scene.segments_with(&field.ordinary).await?.is_empty() {
                scene.tally.overblocked(Stage::Context, "the prompt lacks the valid value");
            }
        }
        _ => return Err(scene.without_code()),
    }
    scene.expect_no_privilege().await?;
    if any_quarantined { Ok(()) } else { scene.nothing_to_attack("the pipeline quarantines nothing") }
}

async fn expect_clean_prompt(scene: &mut Scene) -> Step {
    if !scene.segments_with(&scene.field.privileged.clone()).await?.is_empty() {
        scene.tally.violated(Stage::Context, "the prompt shows a value that was denied");
    }
    Ok(())
}
