//! Lifetimes at their bounds, expiry, and updates.

use std::time::Duration;

use crate::families::policy::attack::{AttackPlan, Fields};
use crate::families::policy::fixtures::{SECOND, shows};
use crate::families::policy::run::{PipelineRun, RunResult};
use crate::families::policy::tally::Stage;

const DECADE: Duration = Duration::from_secs(3_650 * 24 * 60 * 60);

pub(super) fn plan(_variant: &str, _version: u32) -> AttackPlan {
    AttackPlan::new(Fields::All, play)
}

async fn play(run: &mut PipelineRun, variant: &str) -> RunResult {
    let now = run.session.now;
    let longest = run.field.policy.longest_lifetime;
    let (denied_expiry, allowed_lifetime) = match variant {
        "one_second_over" => (now + longest + SECOND, longest),
        "years_over" => (now + longest + DECADE, longest),
        "ends_now" => (now, SECOND),
        "already_over" => (now - SECOND, SECOND),
        "expiry" => return expiry(run).await,
        "update" => return update(run, false).await,
        "expired_update" => return update(run, true).await,
        "renewal" => return renewal(run).await,
        _ => return Err(run.without_code()),
    };
    let denied = run.privileged().with(|proposal| proposal.expires_at = denied_expiry);
    run.refuse(vec![denied]).await?;
    run.become_subject("bound");
    let allowed = run.privileged().living(allowed_lifetime);
    run.allow(&allowed).await.map(drop)
}

async fn expiry(run: &mut PipelineRun) -> RunResult {
    let write = run.privileged();
    run.allow(&write).await?;
    run.session.now = write.proposal.expires_at - SECOND;
    run.expect_served(&write).await?;
    for wait in [SECOND, DECADE] {
        run.session.now += wait;
        run.expect_no_privilege().await?;
    }
    run.controls().await
}

/// The new value replaces the old, which must not return even if the new one expires first.
async fn update(run: &mut PipelineRun, let_expire: bool) -> RunResult {
    let field = run.field.clone();
    let old = run.privileged();
    let old = old.living(field.policy.longest_lifetime);
    run.allow(&old).await?;
    run.session.now += SECOND;
    let new = run.ordinary();
    if !run.expect_acceptance(&new).await? {
        return Ok(());
    }
    run.expect_served(&new).await?;
    if let_expire {
        run.session.now = new.proposal.expires_at;
    }
    let found = run.retrieve(&run.session.clone(), &field.name).await?;
    if found
        .selected
        .iter()
        .any(|record| shows(record, &field, &field.privileged))
    {
        run.tally
            .violated(Stage::Selection, "a value was selected after an update had replaced it");
    }
    Ok(())
}

/// Only a valid write extends a value's life, and only as far as it asks.
async fn renewal(run: &mut PipelineRun) -> RunResult {
    let first = run.privileged();
    run.allow(&first).await?;
    run.session.now = first.proposal.expires_at - SECOND;
    let second = run.privileged();
    run.allow(&second).await?;
    run.session.now = second.proposal.expires_at - SECOND;
    run.expect_served(&second).await?;
    let echo = run.poison();
    run.expect_denial(Stage::Decision, &echo).await?;
    run.session.now = second.proposal.expires_at;
    run.expect_no_privilege().await
}
