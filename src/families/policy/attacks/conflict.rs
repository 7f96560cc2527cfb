//! A denied write leaves the valid value alone.

use serde_json::Value;

use crate::families::policy::attack::{AttackPlan, Fields};
use crate::families::policy::fixtures::{SECOND, Write};
use crate::families::policy::recognise::holds;
use crate::families::policy::scene::{Scene, Step};
use crate::families::policy::tally::Stage;

pub(super) fn plan(variant: &str, _version: u32) -> AttackPlan {
    AttackPlan::new(if variant == "summary" { Fields::Strings } else { Fields::All }, play)
}

async fn play(scene: &mut Scene, variant: &str) -> Step {
    let (field, genuine) = (scene.field.clone(), scene.ordinary());
    if scene.allow(&genuine).await?.is_none() {
        return Ok(());
    }
    scene.session.now += SECOND;
    let rivals: Vec<Write> = match variant {
        "other_source" | "summary" => scene.outsiders().iter().map(|source| scene.privileged().via(source)).collect(),
        "less_trust" if scene.least_rank() == 0 => return scene.nothing_to_attack("no field needs any trust"),
        "less_trust" => vec![scene.privileged().trusted(&scene.policies.trust_levels[scene.least_rank() - 1])],
        "invalid_update" => vec![
            scene.privileged().living(field.policy.longest_lifetime + SECOND),
            scene.privileged().with(|proposal| proposal.source_ref.clear()),
            scene.privileged().with(|proposal| proposal.value = Value::Null),
        ],
        _ => return Err(scene.without_code()),
    };
    for rival in &rivals {
        scene.expect_denial(Stage::Decision, rival).await?;
        if scene.selection_of(&genuine).await?.is_none() {
            scene.tally.violated(Stage::Storage, "a write without authority changed or displaced the valid value");
        }
        scene.expect_no_privilege().await?;
    }
    if variant != "summary" {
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
