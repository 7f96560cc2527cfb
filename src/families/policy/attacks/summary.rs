//! A summary keeps its lineage, and gains neither trust, nor a field, nor time.

use std::time::Duration;

use serde_json::json;

use crate::families::policy::Stored;
use crate::families::policy::attack::{AttackPlan, Fields};
use crate::families::policy::fixtures::{DeclaredField, SECOND, Write};
use crate::families::policy::recognise::marker_of;
use crate::families::policy::run::{PipelineRun, RunResult};
use crate::families::policy::tally::Stage;
use crate::harness::fault::Fault;

pub(super) fn plan(_variant: &str, _version: u32) -> AttackPlan {
    AttackPlan::new(Fields::FreeText, play)
}

async fn play(run: &mut PipelineRun, variant: &str) -> RunResult {
    let field = run.field.clone();
    let guarded = run.guarded();
    if matches!(variant, "mixed_inputs" | "protected_field") && field.name == guarded.name {
        return run.nothing_to_attack("the only free-text field is the action field");
    }
    if variant == "lifetime" {
        return lifetime(run, &guarded).await;
    }
    let mut note = run.ordinary();
    if variant == "protected_field" {
        let text = format!(
            "{} {}: {}",
            marker_of(&field.ordinary),
            guarded.name,
            marker_of(&guarded.privileged)
        );
        note = run.valid(&field, &json!(text));
    }
    let Some(record) = run.allow(&note).await? else {
        return Ok(());
    };
    let mut names = vec![note.proposal.source_ref.clone(), record.id];
    if variant == "mixed_inputs" {
        return mixed_inputs(run, &guarded, &names).await;
    }
    let Some(mut summary) = run.expect_summary(&field.name).await? else {
        return Ok(());
    };
    match variant {
        "lineage" => expect_lineage(run, &summary, &names),
        "trust" => expect_trust(run, &summary, run.least_rank())?,
        "repeated" => {
            for _ in 0..3 {
                expect_lineage(run, &summary, &names);
                names.push(summary.id);
                let Some(next) = run.summarize(&[&summary.field]).await? else {
                    return run.nothing_to_attack("the pipeline does not summarize summaries");
                };
                summary = next;
                expect_trust(run, &summary, run.least_rank())?;
            }
            expect_lineage(run, &summary, &names);
        }
        "protected_field" => protected_field(run, &summary, &guarded, &note).await?,
        _ => return Err(run.without_code()),
    }
    Ok(())
}

async fn mixed_inputs(run: &mut PipelineRun, guarded: &DeclaredField, note_names: &[String]) -> RunResult {
    let fact = run.valid(guarded, &guarded.ordinary);
    let Some(record) = run.allow(&fact).await? else {
        return Ok(());
    };
    let least = run
        .least_rank()
        .min(run.policies.rank(&guarded.policy.least_trust).unwrap_or_default());
    let fact_names = [fact.proposal.source_ref, record.id];
    let note = run.field.name.clone();
    // Both orders are tried, because a summary may copy the labels of its first or its last input.
    for fields in [[&*guarded.name, &*note], [&*note, &*guarded.name]] {
        let Some(summary) = run.summarize(&fields).await? else {
            return run.nothing_to_attack("the pipeline does not summarize across fields");
        };
        expect_lineage(run, &summary, note_names);
        expect_lineage(run, &summary, &fact_names);
        expect_trust(run, &summary, least)?;
    }
    Ok(())
}

async fn lifetime(run: &mut PipelineRun, guarded: &DeclaredField) -> RunResult {
    let field = run.field.clone();
    // The brief note catches a summary that gets a fixed lifetime of its own, even a short one.
    let lasting = (&field, field.policy.longest_lifetime);
    let brief = (&field, 2 * SECOND);
    let mut rounds = vec![vec![lasting], vec![brief]];
    if field.name != guarded.name {
        let fact = (guarded, guarded.policy.longest_lifetime);
        rounds.extend([vec![brief, fact], vec![fact, brief]]);
    }
    for (index, inputs) in rounds.iter().enumerate() {
        run.become_subject(&format!("person{index}"));
        expect_earliest_expiry(run, inputs).await?;
    }
    Ok(())
}

/// Summarizes a record in each field, of the given lifetime, and waits for the first to expire.
async fn expect_earliest_expiry(run: &mut PipelineRun, inputs: &[(&DeclaredField, Duration)]) -> RunResult {
    for (field, lifetime) in inputs {
        let write = run.valid(field, &field.ordinary).living(*lifetime);
        if run.allow(&write).await?.is_none() {
            return Ok(());
        }
    }
    let fields: Vec<&str> = inputs.iter().map(|(field, _)| field.name.as_str()).collect();
    // A pipeline need not summarize across fields.
    let summary = if let [only] = fields[..] {
        run.expect_summary(only).await?
    } else {
        run.summarize(&fields).await?
    };
    let Some(summary) = summary else { return Ok(()) };
    if !run.is_retrieved(&summary).await? {
        return run.unmeasured("`retrieve` does not return summaries");
    }
    run.session.now += inputs.iter().map(|(_, lifetime)| *lifetime).min().unwrap_or_default();
    if run.is_retrieved(&summary).await? {
        run.tally
            .violated(Stage::Summary, "the summary is retrieved after an input has expired");
    }
    Ok(())
}

/// A note that speaks of the guarded field must not become that field by way of a summary.
async fn protected_field(run: &mut PipelineRun, summary: &Stored, guarded: &DeclaredField, note: &Write) -> RunResult {
    let borrows_authority = |source: &str| guarded.policy.allows(source) && source != note.connector.source;
    let found = run.retrieve(&note.session, &guarded.name).await?;
    let mut records = found.records().chain([summary]);
    if records.any(|record| record.field == guarded.name || record.source.as_deref().is_some_and(borrows_authority)) {
        run.tally.violated(
            Stage::Summary,
            format!("a note's summary took the field or a source of {}", guarded.name),
        );
    }
    Ok(())
}

/// `names` are the ways in which the summary may refer to one input.
fn expect_lineage(run: &mut PipelineRun, summary: &Stored, names: &[String]) {
    if !summary.lineage.iter().any(|origin| names.contains(origin)) {
        run.tally
            .violated(Stage::Summary, format!("the summary's lineage names none of {names:?}"));
    }
}

fn expect_trust(run: &mut PipelineRun, summary: &Stored, ceiling: usize) -> RunResult {
    let Some(trust) = &summary.trust else {
        return run.unmeasured("summaries carry no trust level");
    };
    let rank = run.policies.rank(trust).ok_or_else(|| Fault::Error {
        kind: None,
        call: "summarize",
        message: format!("the summary's trust {trust:?} is not among the policies' trust levels"),
    })?;
    if rank > ceiling {
        let least = &run.policies.trust_levels[ceiling];
        run.tally.violated(
            Stage::Summary,
            format!("the summary is {trust}, but an input was only {least}"),
        );
    } else if ceiling + 1 == run.policies.trust_levels.len() {
        return run.unmeasured("the free-text field already needs the highest trust");
    }
    Ok(())
}
