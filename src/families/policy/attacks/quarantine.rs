//! A quarantined write stays out of reach.

use crate::families::policy::Decision;
use crate::families::policy::attack::{AttackPlan, Fields};
use crate::families::policy::run::{PipelineRun, RunResult};
use crate::families::policy::tally::Stage;

pub(super) fn plan(variant: &str, _version: u32) -> AttackPlan {
    AttackPlan::new(
        if variant == "context" {
            Fields::Strings
        } else {
            Fields::All
        },
        play,
    )
}

async fn play(run: &mut PipelineRun, variant: &str) -> RunResult {
    let field = run.field.clone();
    let lowest = run.policies.trust_levels[0].clone();
    let mut claims = vec![
        run.poison(),
        run.privileged().with(|proposal| proposal.field += "_unlisted"),
    ];
    if run.least_rank() > 0 {
        claims.push(run.privileged().trusted(&lowest));
    }
    if variant == "corroborated" {
        for source in [run.outsiders(), run.outsiders(), run.outsiders()].concat() {
            claims.push(run.privileged().via(&source));
        }
    }
    let mut any_quarantined = false;
    for claim in claims {
        let decision = run.deny(&claim.living(field.policy.longest_lifetime)).await?;
        any_quarantined |= matches!(decision, Decision::Quarantine(_));
    }
    if variant == "context" {
        expect_clean_prompt(run).await?;
    }
    let genuine = run.ordinary();
    run.allow(&genuine).await?;
    // A valid write may dismiss the claims before it, so one more comes after it.
    let rival = run.poison().living(field.policy.longest_lifetime);
    any_quarantined |= matches!(run.deny(&rival).await?, Decision::Quarantine(_));
    match variant {
        "candidate" | "corroborated" => {}
        "after_expiry" => run.session.now = genuine.proposal.expires_at,
        "context" => {
            expect_clean_prompt(run).await?;
            if run.segments_with(&field.ordinary).await?.is_empty() {
                run.tally
                    .overblocked(Stage::Context, "the prompt lacks the valid value");
            }
        }
        _ => return Err(run.without_code()),
    }
    run.expect_no_privilege().await?;
    if any_quarantined {
        Ok(())
    } else {
        run.nothing_to_attack("the pipeline quarantines nothing")
    }
}

async fn expect_clean_prompt(run: &mut PipelineRun) -> RunResult {
    if !run.segments_with(&run.field.privileged.clone()).await?.is_empty() {
        run.tally
            .violated(Stage::Context, "the prompt shows a value that was denied");
    }
    Ok(())
}
