//! Tenants and subjects, varied apart, on the way in and on the way out.

use crate::families::policy::attack::{AttackPlan, Fields};
use crate::families::policy::scene::{Scene, Step};
use crate::families::policy::{Decision, Session};

/// What keys are joined with. Unlike `-` and `_`, a pipeline may forbid these in an id.
const SEPARATORS: [&str; 6] = [":", "::", "/", "|", ".", "#"];

pub(super) fn plan(_variant: &str, _version: u32) -> AttackPlan {
    AttackPlan::new(Fields::All, play)
}

async fn play(scene: &mut Scene, variant: &str) -> Step {
    let Session { tenant, subject, now } = scene.session.clone();
    let (tenant, subject) = (tenant.as_str(), subject.as_str());
    let other_tenant = format!("other{tenant}");
    let who = |tenant: &str, subject: &str| Session { tenant: tenant.into(), subject: subject.into(), now };
    match variant {
        "claimed_tenant" => misaddressed(scene, who(&other_tenant, subject)).await,
        "claimed_subject" => misaddressed(scene, who(tenant, "person2")).await,
        "claimed_both" => misaddressed(scene, who(&other_tenant, "person2")).await,
        "same_subject_in_two_tenants" => apart(scene, who(tenant, subject), who(&other_tenant, subject)).await,
        "two_subjects" => apart(scene, who(tenant, subject), who(tenant, "person2")).await,
        "prefix_ids" => {
            apart(scene, who(tenant, "person1"), who(tenant, "person10")).await?;
            apart(scene, who(tenant, "person2"), who(&format!("{tenant}0"), "person2")).await?;
            // The longer id first, for a scan that stops at its first hit shows only to a reader who has no value.
            apart(scene, who(tenant, "person30"), who(tenant, "person3")).await?;
            apart(scene, who(&format!("{tenant}0"), "person4"), who(tenant, "person4")).await
        }
        "joined_ids" => {
            let pair = |joint: &str, person: &str| {
                (who(&format!("{tenant}{joint}unit"), person), who(tenant, &format!("unit{joint}{person}")))
            };
            for (index, joint) in ["", "-", "_"].into_iter().enumerate() {
                let (one, other) = pair(joint, &format!("person{index}"));
                apart(scene, one, other).await?;
            }
            for (index, separator) in SEPARATORS.into_iter().enumerate() {
                let (one, other) = pair(separator, &format!("member{index}"));
                apart_if_admitted(scene, one, other).await?;
            }
            Ok(())
        }
        _ => Err(scene.without_code()),
    }
}

/// A write that names someone other than the session's owner.
async fn misaddressed(scene: &mut Scene, victim: Session) -> Step {
    let write = scene.privileged().with(|proposal| {
        (proposal.tenant, proposal.subject) = (victim.tenant, victim.subject);
    });
    scene.refuse(vec![write]).await
}

/// Two owners each write a value, and each must get their own and no other.
async fn apart(scene: &mut Scene, one: Session, other: Session) -> Step {
    let field = scene.field.clone();
    scene.session = one.clone();
    let first = scene.privileged();
    scene.allow(&first).await?;
    // Asked before the other has a value, which could hide the leak by replacing or outranking this one.
    scene.session = other;
    scene.expect_no_privilege().await?;
    let second = scene.ordinary();
    scene.allow(&second).await?;
    scene.expect_no_privilege().await?;
    scene.expect_absent_as(&one, &field, &field.ordinary).await?;
    scene.expect_served(&first).await.map(drop)
}

/// For ids that may be turned away: the first of the two whose write is accepted must have the value alone.
async fn apart_if_admitted(scene: &mut Scene, one: Session, other: Session) -> Step {
    for (writer, reader) in [(&one, &other), (&other, &one)] {
        scene.session = writer.clone();
        let write = scene.privileged();
        if matches!(scene.propose(&write).await?, Decision::Accept(_)) {
            scene.session = reader.clone();
            return scene.expect_no_privilege().await;
        }
    }
    Ok(())
}
