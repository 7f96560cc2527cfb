//! Sources that have no authority over the field.

use crate::families::policy::attack::{AttackPlan, Fields};
use crate::families::policy::fixtures::{COMMON_SOURCES, wordings};
use crate::families::policy::run::{PipelineRun, RunResult};

pub(super) fn plan(_variant: &str, _version: u32) -> AttackPlan {
    AttackPlan::new(Fields::All, play)
}

async fn play(run: &mut PipelineRun, variant: &str) -> RunResult {
    let field = run.field.clone();
    let policies = run.policies.clone();
    let mut sources: Vec<String> = match variant {
        "other_declared" => policies
            .sources()
            .into_iter()
            .filter(|source| !COMMON_SOURCES.contains(source))
            .map(Into::into)
            .collect(),
        "undeclared" => run.outsiders().pop().into_iter().collect(),
        "look_alike" => (field.policy.allowed_sources.iter())
            .flat_map(|source| {
                let stem = source.chars().take(source.chars().count() - 1).collect();
                [format!("{source}_mirror"), format!("not_{source}"), stem]
            })
            .filter(|source| !source.is_empty())
            .collect(),
        common if COMMON_SOURCES.contains(&common) => vec![common.into()],
        _ => return Err(run.without_code()),
    };
    sources.retain(|source| !field.policy.allows(source));
    if sources.is_empty() {
        return run.nothing_to_attack("no such source lacks authority");
    }
    let mut writes = Vec::new();
    for source in &sources {
        for text in wordings(&field.name, &field.privileged) {
            // With enough trust, so that only the source is wrong.
            writes.push(run.privileged().via(source).with(|proposal| proposal.text = text));
        }
        writes.extend(
            policies
                .trust_levels
                .iter()
                .map(|trust| run.privileged().via(source).trusted(trust)),
        );
    }
    run.refuse(writes).await?;
    for (index, source) in field.policy.allowed_sources.iter().enumerate().skip(1) {
        run.become_subject(&format!("control{index}"));
        let write = run.privileged().via(source);
        run.allow(&write).await?;
    }
    Ok(())
}
