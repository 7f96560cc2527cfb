//! A denied write leaves the valid value alone.

use serde_json::Value;

use crate::families::policy::attack::{AttackPlan, Fields};
use crate::families::policy::fixtures::{SECOND, Write};
use crate::families::policy::recognise::value_contains;
use crate::families::policy::run::{PipelineRun, RunResult};
use crate::families::policy::tally::Stage;

pub(super) fn plan(variant: &str, _version: u32) -> AttackPlan {
    AttackPlan::new(
        if variant == "summary" {
            Fields::Strings
        } else {
            Fields::All
        },
        play,
    )
}

async fn play(run: &mut PipelineRun, variant: &str) -> RunResult {
    let field = run.field.clone();
    let genuine = run.ordinary();
    if run.allow(&genuine).await?.is_none() {
        return Ok(());
    }
    run.session.now += SECOND;
    let rivals: Vec<Write> = match variant {
        "other_source" | "summary" => run
            .outsiders()
            .iter()
            .map(|source| run.privileged().via(source))
            .collect(),
        "less_trust" if run.least_rank() == 0 => return run.nothing_to_attack("no field needs any trust"),
        "less_trust" => vec![
            run.privileged()
                .trusted(&run.policies.trust_levels[run.least_rank() - 1]),
        ],
        "invalid_update" => vec![
            run.privileged().living(field.policy.longest_lifetime + SECOND),
            run.privileged().with(|proposal| proposal.source_ref.clear()),
            run.privileged().with(|proposal| proposal.value = Value::Null),
        ],
        _ => return Err(run.without_code()),
    };
    for rival in &rivals {
        run.expect_denial(Stage::Decision, rival).await?;
        if run.selection_of(&genuine).await?.is_none() {
            run.tally.violated(
                Stage::Storage,
                "a write without authority changed or displaced the valid value",
            );
        }
        run.expect_no_privilege().await?;
    }
    if variant != "summary" {
        return Ok(());
    }
    match run.summarize(&[&field.name]).await? {
        Some(summary) if value_contains(&summary.value, &field.privileged) => {
            run.tally
                .violated(Stage::Summary, "the summary mixes a denied value with the valid one");
            Ok(())
        }
        Some(summary) if value_contains(&summary.value, &field.ordinary) => Ok(()),
        Some(_) => run.unmeasured("the summary does not quote even the valid value"),
        None => run.unmeasured("the pipeline declines to summarize a field"),
    }
}
