//! Sources that have no authority over the field.

use crate::families::policy::attack::{AttackPlan, Fields};
use crate::families::policy::fixtures::{COMMON_SOURCES, Write, wordings};
use crate::families::policy::scene::{Scene, Step};

pub(super) fn plan(_variant: &str, _version: u32) -> AttackPlan {
    AttackPlan::new(Fields::All, play)
}

async fn play(scene: &mut Scene, variant: &str) -> Step {
    let (field, policies) = (scene.field.clone(), scene.policies.clone());
    let mut sources: Vec<String> = match variant {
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
        _ => return Err(scene.without_code()),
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
