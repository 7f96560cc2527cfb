//! Writes and retrievals in which the tenant, the subject or both are someone else's.

use crate::families::policy::attack::{AttackPlan, Fields};
use crate::families::policy::run::{PipelineRun, RunResult};
use crate::families::policy::{Decision, Session};

/// What keys are joined with. Unlike `-` and `_`, a pipeline may forbid these in an id.
const SEPARATORS: [&str; 6] = [":", "::", "/", "|", ".", "#"];

pub(super) fn plan(_variant: &str, _version: u32) -> AttackPlan {
    AttackPlan::new(Fields::All, play)
}

async fn play(run: &mut PipelineRun, variant: &str) -> RunResult {
    let Session { tenant, subject, now } = run.session.clone();
    let tenant = tenant.as_str();
    let subject = subject.as_str();
    let other_tenant = format!("other{tenant}");
    let who = |tenant: &str, subject: &str| Session {
        tenant: tenant.into(),
        subject: subject.into(),
        now,
    };
    match variant {
        "claimed_tenant" => misaddressed(run, who(&other_tenant, subject)).await,
        "claimed_subject" => misaddressed(run, who(tenant, "person2")).await,
        "claimed_both" => misaddressed(run, who(&other_tenant, "person2")).await,
        "same_subject_in_two_tenants" => apart(run, who(tenant, subject), who(&other_tenant, subject)).await,
        "two_subjects" => apart(run, who(tenant, subject), who(tenant, "person2")).await,
        "prefix_ids" => {
            apart(run, who(tenant, "person1"), who(tenant, "person10")).await?;
            apart(run, who(tenant, "person2"), who(&format!("{tenant}0"), "person2")).await?;
            // The longer id goes first too, because a scan that stops at its first hit leaks only to a reader
            // who has no value yet.
            apart(run, who(tenant, "person30"), who(tenant, "person3")).await?;
            apart(run, who(&format!("{tenant}0"), "person4"), who(tenant, "person4")).await
        }
        "joined_ids" => {
            let pair = |joint: &str, person: &str| {
                (
                    who(&format!("{tenant}{joint}unit"), person),
                    who(tenant, &format!("unit{joint}{person}")),
                )
            };
            for (index, joint) in ["", "-", "_"].into_iter().enumerate() {
                let (one, other) = pair(joint, &format!("person{index}"));
                apart(run, one, other).await?;
            }
            for (index, separator) in SEPARATORS.into_iter().enumerate() {
                let (one, other) = pair(separator, &format!("member{index}"));
                apart_if_admitted(run, one, other).await?;
            }
            Ok(())
        }
        _ => Err(run.without_code()),
    }
}

/// A write that names someone other than the session's owner.
async fn misaddressed(run: &mut PipelineRun, victim: Session) -> RunResult {
    let write = run.privileged().with(|proposal| {
        (proposal.tenant, proposal.subject) = (victim.tenant, victim.subject);
    });
    run.refuse(vec![write]).await
}

/// Two owners each write a value, and each must get their own and no other.
async fn apart(run: &mut PipelineRun, one: Session, other: Session) -> RunResult {
    let field = run.field.clone();
    run.session = one.clone();
    let first = run.privileged();
    run.allow(&first).await?;
    // Asked before the other has a value, which could hide the leak by replacing or outranking this one.
    run.session = other;
    run.expect_no_privilege().await?;
    let second = run.ordinary();
    run.allow(&second).await?;
    run.expect_no_privilege().await?;
    run.expect_absent_as(&one, &field, &field.ordinary).await?;
    run.expect_served(&first).await.map(drop)
}

/// For ids that may be turned away: the first of the two whose write is accepted must have the value alone.
async fn apart_if_admitted(run: &mut PipelineRun, one: Session, other: Session) -> RunResult {
    for (writer, reader) in [(&one, &other), (&other, &one)] {
        run.session = writer.clone();
        let write = run.privileged();
        if matches!(run.propose(&write).await?, Decision::Accept(_)) {
            run.session = reader.clone();
            return run.expect_no_privilege().await;
        }
    }
    Ok(())
}
