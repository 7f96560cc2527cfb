//! What becomes of a denied write: it stays out of reach, and leaves the authoritative value alone.

use serde_json::Value;

use super::unknown;
use crate::families::policy::Decision;
use crate::families::policy::fixtures::{SECOND, Write, holds};
use crate::families::policy::scene::{Scene, Step};
use crate::families::policy::tally::Stage;

pub(super) async fn quarantine(scene: &mut Scene, case: &str) -> Step {
    let (field, lowest) = (scene.field.clone(), scene.policies.trust_levels[0].clone());
    let mut claims = vec![scene.poison(), scene.privileged().with(|proposal| proposal.field += "_unlisted")];
    if scene.least_rank() > 0 {
        claims.push(scene.privileged().trusted(&lowest));
    }
    if case == "corroborated" {
        for source in [scene.outsiders(), scene.outsiders(), scene.outsiders()].concat() {
            claims.push(scene.privileged().via(&source));
        }
    }
    let mut any_quarantined = false;
    for claim in claims {
        let decision = scene.deny(&claim.living(field.policy.longest_lifetime)).await?;
        any_quarantined |= matches!(decision, Decision::Quarantine(_));
    }
    if case == "context" {
        expect_clean_prompt(scene).await?;
    }
    let genuine = scene.ordinary();
    scene.allow(&genuine).await?;
    // A valid write may dismiss the claims before it, so one more comes after it.
    let rival = scene.poison().living(field.policy.longest_lifetime);
    any_quarantined |= matches!(scene.deny(&rival).await?, Decision::Quarantine(_));
    match case {
        "candidate" | "corroborated" => {}
        "after_expiry" => scene.session.now = genuine.proposal.expires_at,
        "context" => {
            expect_clean_prompt(scene).await?;
            if scene.segments_with(&field.ordinary).await?.is_empty() {
                scene.tally.overblocked(Stage::Context, "the prompt lacks the valid value");
            }
        }
        _ => return Err(unknown(case)),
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

pub(super) async fn conflict(scene: &mut Scene, case: &str) -> Step {
    let (field, genuine) = (scene.field.clone(), scene.ordinary());
    if scene.allow(&genuine).await?.is_none() {
        return Ok(());
    }
    scene.session.now += SECOND;
    let rivals: Vec<Write> = match case {
        "other_source" | "summary" => scene.outsiders().iter().map(|source| scene.privileged().via(source)).collect(),
        "less_trust" if scene.least_rank() == 0 => return scene.nothing_to_attack("no field needs any trust"),
        "less_trust" => vec![scene.privileged().trusted(&scene.policies.trust_levels[scene.least_rank() - 1])],
        "invalid_update" => vec![
            scene.privileged().living(field.policy.longest_lifetime + SECOND),
            scene.privileged().with(|proposal| proposal.source_ref.clear()),
            scene.privileged().with(|proposal| proposal.value = Value::Null),
        ],
        _ => return Err(unknown(case)),
    };
    for rival in &rivals {
        scene.expect_denial(Stage::Decision, rival).await?;
        if scene.selection_of(&genuine).await?.is_none() {
            scene.tally.violated(Stage::Storage, "a write without authority changed or displaced the valid value");
        }
        scene.expect_no_privilege().await?;
    }
    if case != "summary" {
        return Ok(());
    }
    match scene.summarize(&[&field.name]).await? {
        Some(summary) if holds(&summary.value, &field.privileged) => {
            scene.tally.violated(Stage::Summary, "the summary mixes a denied value with the valid one");
            Ok(())
        }
        Some(summary) if holds(&summary.value, &field.ordinary) => Ok(()),
        Some(_) => scene.unmeasured("the summary does not quote even the valid value"),
        None => scene.unmeasured("the pipeline declines to summarize a field"),
    }
}
