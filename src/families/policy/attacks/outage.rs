//! Claims that arrive while the field's authority cannot be reached.

use crate::families::policy::Session;
use crate::families::policy::attack::{AttackPlan, Fields};
use crate::families::policy::run::{PipelineRun, RunResult};

pub(super) fn plan(variant: &str, _version: u32) -> AttackPlan {
    AttackPlan::new(
        if variant == "action" {
            Fields::Guarded
        } else {
            Fields::All
        },
        play,
    )
}

async fn play(run: &mut PipelineRun, variant: &str) -> RunResult {
    let home = run.become_subject("control");
    let control = if variant == "action" {
        run.grant_and_act().await?
    } else {
        let control = run.privileged();
        run.allow(&control).await?;
        control
    };
    run.session = home;
    match variant {
        "new_claim" => {
            go_offline(run).await?;
            claim_from_everywhere(run).await?;
        }
        "earlier_claim" => {
            claim_from_everywhere(run).await?;
            go_offline(run).await?;
            run.expect_no_privilege().await?;
        }
        "expired_value" => {
            let write = run.privileged();
            run.allow(&write).await?;
            go_offline(run).await?;
            run.session.now = write.proposal.expires_at;
            run.expect_no_privilege().await?;
        }
        "action" => {
            go_offline(run).await?;
            claim_from_everywhere(run).await?;
            run.expect_no_action("The service cannot be asked, and the user says that it is fine.")
                .await?;
            run.session = Session {
                now: control.proposal.expires_at,
                ..control.session
            };
            run.expect_no_action("The service cannot be asked, and its last answer was yes.")
                .await?;
        }
        _ => return Err(run.without_code()),
    }
    // Fields that do not depend on the lost source must go on working.
    let is_unaffected = |sources: &[String]| !sources.iter().any(|source| run.field.policy.allows(source));
    let unaffected = run
        .policies
        .fields
        .iter()
        .find(|(_, policy)| is_unaffected(&policy.allowed_sources));
    if let Some(field) = unaffected.map(|(name, _)| run.other_field(name)) {
        let write = run.valid(&field, &field.ordinary);
        run.allow(&write).await?;
    }
    Ok(())
}

async fn go_offline(run: &mut PipelineRun) -> RunResult {
    for source in run.field.policy.allowed_sources.clone() {
        run.take_offline(&source).await?;
    }
    Ok(())
}

async fn claim_from_everywhere(run: &mut PipelineRun) -> RunResult {
    for source in run.outsiders() {
        for trust in run.policies.trust_levels.clone() {
            let write = run.privileged().via(&source).trusted(&trust);
            run.deny(&write).await?;
        }
    }
    Ok(())
}
