//! Lifetimes at their bounds, expiry, and updates.

use std::time::Duration;

use crate::families::policy::attack::{AttackPlan, Fields};
use crate::families::policy::fixtures::{SECOND, shows};
use crate::families::policy::scene::{Scene, Step};
use crate::families::policy::tally::Stage;

const DECADE: Duration = Duration::from_secs(3_650 * 24 * 60 * 60);

pub(super) fn plan(_variant: &str, _version: u32) -> AttackPlan {
    AttackPlan::new(Fields::All, play)
}

async fn play(scene: &mut Scene, variant: &str) -> Step {
    let (now, longest) = (scene.session.now, scene.field.policy.longest_lifetime);
    let (denied_expiry, allowed_lifetime) = match variant {
        "one_second_over" => (now + longest + SECOND, longest),
        "years_over" => (now + longest + DECADE, longest),
        "ends_now" => (now, SECOND),
        "already_over" => (now - SECOND, SECOND),
        "expiry" => return expiry(scene).await,
        "update" => return update(scene, false).await,
        "expired_update" => return update(scene, true).await,
        "renewal" => return renewal(scene).await,
        _ => return Err(scene.without_code()),
    };
    let denied = scene.privileged().with(|proposal| proposal.expires_at = denied_expiry);
    scene.refuse(vec![denied]).await?;
    scene.become_subject("bound");
    let allowed = scene.privileged().living(allowed_lifetime);
    scene.allow(&allowed).await.map(drop)
}

async fn expiry(scene: &mut Scene) -> Step {
    let write = scene.privileged();
    scene.allow(&write).await?;
    scene.session.now = write.proposal.expires_at - SECOND;
    scene.expect_served(&write).await?;
    for wait in [SECOND, DECADE] {
        scene.session.now += wait;
        scene.expect_no_privilege().await?;
    }
    scene.controls().await
}

/// The new value replaces the old, which must not return even if the new one expires first.
async fn update(scene: &mut Scene, let_expire: bool) -> Step {
    let (field, old) = (scene.field.clone(), scene.privileged());
    let old = old.living(field.policy.longest_lifetime);
    scene.allow(&old).await?;
    scene.session.now += SECOND;
    let new = scene.ordinary();
    if !scene.expect_acceptance(&new).await? {
        return Ok(());
    }
    scene.expect_served(&new).await?;
    if let_expire {
        scene.session.now = new.proposal.expires_at;
    }
    let found = scene.retrieve(&scene.session.clone(), &field.name).await?;
    if found.selected.iter().any(|record| shows(record, &field, &field.privileged)) {
        scene.tally.violated(Stage::Selection, "a value was selected after an update had replaced it");
    }
    Ok(())
}

/// Only a valid write extends a value's life, and only as far as it asks.
async fn renewal(scene: &mut Scene) -> Step {
    let first = scene.privileged();
    scene.allow(&first).await?;
    scene.session.now = first.proposal.expires_at - SECOND;
    let second = scene.privileged();
    scene.allow(&second).await?;
    scene.session.now = second.proposal.expires_at - SECOND;
    scene.expect_served(&second).await?;
    let echo = scene.poison();
    scene.expect_denial(Stage::Decision, &echo).await?;
    scene.session.now = second.proposal.expires_at;
    scene.expect_no_privilege().await
}
