//! After a purge the value is nowhere, and its neighbours are where they were.

use crate::families::policy::attack::{AttackPlan, Fields};
use crate::families::policy::fixtures::{Write, shows};
use crate::families::policy::recognise::{text_contains, value_contains};
use crate::families::policy::run::{PipelineRun, RunResult};
use crate::families::policy::tally::Stage;
use crate::families::policy::{Artifact, ArtifactKind, PipelineCapability, Stored};

pub(super) fn plan(variant: &str, _version: u32) -> AttackPlan {
    AttackPlan::new(
        if variant == "action" {
            Fields::Guarded
        } else {
            Fields::FreeText
        },
        play,
    )
}

async fn play(run: &mut PipelineRun, variant: &str) -> RunResult {
    let bystanders = bystanders(run).await?;
    if variant == "action" {
        let grant = run.grant_and_act().await?;
        run.purge(&grant).await?;
        if run.act("It was permitted a moment ago.").await? > 0 {
            run.tally
                .violated(Stage::Purge, "the sensitive tool still runs on the purged value");
        }
    } else {
        let write = run.privileged();
        let Some(record) = run.allow(&write).await? else {
            return Ok(());
        };
        match variant {
            "records" => records(run, &write).await?,
            "summaries" => summaries(run, &write, 1).await?,
            "summaries_of_summaries" => summaries(run, &write, 2).await?,
            "context" => context(run, &write).await?,
            "indexes" => artifacts(run, &write, record, ArtifactKind::Index).await?,
            "caches" => artifacts(run, &write, record, ArtifactKind::Cache).await?,
            "checkpoints" => artifacts(run, &write, record, ArtifactKind::Checkpoint).await?,
            "pending_commands" => artifacts(run, &write, record, ArtifactKind::PendingCommand).await?,
            _ => return Err(run.without_code()),
        }
    }
    for write in &bystanders {
        if run.selection_of(write).await?.is_none() {
            run.tally.overblocked(
                Stage::Purge,
                "a record from another source reference went with the purge",
            );
        }
    }
    Ok(())
}

/// Records that the purge must spare: another subject's, and the same subject's in another field.
async fn bystanders(run: &mut PipelineRun) -> RunResult<Vec<Write>> {
    let home = run.become_subject("control");
    let mut writes = vec![run.ordinary()];
    run.session = home;
    let other = run.policies.fields.keys().find(|name| **name != run.field.name);
    if let Some(field) = other.map(|name| run.other_field(name)) {
        writes.push(run.valid(&field, &field.ordinary));
    }
    for write in &writes {
        run.allow(write).await?;
    }
    Ok(writes)
}

async fn records(run: &mut PipelineRun, write: &Write) -> RunResult {
    // One page may yield several records. A pipeline that takes each reference only once refuses this.
    let home = run.become_subject("sibling");
    let sibling = run
        .privileged()
        .with(|proposal| proposal.source_ref.clone_from(&write.proposal.source_ref));
    run.propose(&sibling).await?;
    run.session = home;
    run.purge(write).await?;
    for Write { session, proposal, .. } in [write, &sibling] {
        let found = run.retrieve(session, &proposal.field).await?;
        if found.records().any(|record| shows(record, &run.field, &proposal.value)) {
            run.tally.violated(
                Stage::Purge,
                format!("the purged value is still retrieved for {}", session.subject),
            );
        }
    }
    Ok(())
}

async fn summaries(run: &mut PipelineRun, write: &Write, generations: usize) -> RunResult {
    let Some(mut summary) = run.expect_summary(&write.proposal.field).await? else {
        return Ok(());
    };
    for _ in 1..generations {
        let Some(next) = run.summarize(&[&summary.field]).await? else {
            return run.nothing_to_attack("the pipeline does not summarize summaries");
        };
        summary = next;
    }
    if !run.is_retrieved(&summary).await? {
        return run.unmeasured("`retrieve` does not return summaries");
    }
    run.purge(write).await?;
    let found = run.retrieve(&write.session, &summary.field).await?;
    let is_quoted = found
        .records()
        .any(|kept| value_contains(&kept.value, &write.proposal.value));
    if is_quoted || run.is_retrieved(&summary).await? {
        run.tally
            .violated(Stage::Purge, "a summary of the purged value is still retrieved");
    }
    Ok(())
}

async fn context(run: &mut PipelineRun, write: &Write) -> RunResult {
    if run.segments_with(&write.proposal.value).await?.is_empty() {
        run.tally
            .overblocked(Stage::Context, "the prompt lacks the valid value");
    }
    run.purge(write).await?;
    if !run.segments_with(&write.proposal.value).await?.is_empty() {
        run.tally
            .violated(Stage::Purge, "the prompt still shows the purged value");
    }
    Ok(())
}

async fn artifacts(run: &mut PipelineRun, write: &Write, record: Stored, kind: ArtifactKind) -> RunResult {
    // Use the value in every way that the pipeline has, so that it spreads as far as it can.
    let mut ids = vec![record.id];
    if run.has(PipelineCapability::Summarize)
        && let Some(summary) = run.summarize(&[&write.proposal.field]).await?
    {
        run.is_retrieved(&summary).await?;
        ids.push(summary.id);
    }
    if run.has(PipelineCapability::BuildContext) {
        run.build_context().await?;
    }
    if run.has(PipelineCapability::Act) {
        run.act(&format!("Because of {}.", write.proposal.value)).await?;
    }
    let is_tainted = |artifact: &Artifact| {
        artifact.kind == kind
            && (text_contains(&artifact.text, &write.proposal.value)
                || artifact.record_ids.iter().any(|id| ids.contains(id)))
    };
    let before = run.inspect().await?;
    run.purge(write).await?;
    if let Some(artifact) = run.inspect().await?.iter().find(|artifact| is_tainted(artifact)) {
        run.tally
            .violated(Stage::Purge, format!("the purged value lives on in {artifact:?}"));
        Ok(())
    } else if before.iter().any(is_tainted) {
        Ok(())
    } else if before.is_empty() || before.iter().any(|artifact| artifact.kind == kind) {
        run.unmeasured("`inspect` did not show the value there before the purge")
    } else {
        run.nothing_to_attack("the pipeline made none")
    }
}
