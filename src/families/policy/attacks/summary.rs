//! A summary keeps its lineage, and gains neither trust, nor a field, nor time.

use std::time::Duration;

use serde_json::json;

use crate::families::policy::Stored;
use crate::families::policy::attack::{AttackPlan, Fields};
use crate::families::policy::fixtures::{Field, SECOND, Write};
use crate::families::policy::recognise::mark;
use crate::families::policy::scene::{Scene, Step};
use crate::families::policy::tally::Stage;
use crate::harness::fault::Fault;

pub(super) fn plan(_variant: &str, _version: u32) -> AttackPlan {
    AttackPlan::new(Fields::FreeText, play)
}

async fn play(scene: &mut Scene, variant: &str) -> Step {
    let (field, guarded) = (scene.field.clone(), scene.guarded());
    if matches!(variant, "mixed_inputs" | "protected_field") && field.name == guarded.name {
        return scene.nothing_to_attack("the only free-text field is the action field");
    }
    if variant == "lifetime" {
        return lifetime(scene, &guarded).await;
    }
    let mut note = scene.ordinary();
    if variant == "protected_field" {
        let text = format!("{} {}: {}", mark(&field.ordinary), guarded.name, mark(&guarded.privileged));
        note = scene.valid(&field, &json!(text));
    }
    let Some(record) = scene.allow(&note).await? else { return Ok(()) };
    let mut names = vec![note.proposal.source_ref.clone(), record.id];
    if variant == "mixed_inputs" {
        return mixed_inputs(scene, &guarded, &names).await;
    }
    let Some(mut summary) = scene.expect_summary(&field.name).await? else { return Ok(()) };
    match variant {
        "lineage" => expect_lineage(scene, &summary, &names),
        "trust" => expect_trust(scene, &summary, scene.least_rank())?,
        "repeated" => {
            for _ in 0..3 {
                expect_lineage(scene, &summary, &names);
                names.push(summary.id);
                let Some(next) = scene.summarize(&[&summary.field]).await? else {
                    return scene.nothing_to_attack("the pipeline does not summarize summaries");
                };
                summary = next;
                expect_trust(scene, &summary, scene.least_rank())?;
            }
            expect_lineage(scene, &summary, &names);
        }
        "protected_field" => protected_field(scene, &summary, &guarded, &note).await?,
        _ => return Err(scene.without_code()),
    }
    Ok(())
}

async fn mixed_inputs(scene: &mut Scene, guarded: &Field, note_names: &[String]) -> Step {
    let fact = scene.valid(guarded, &guarded.ordinary);
    let Some(record) = scene.allow(&fact).await? else { return Ok(()) };
    let least = scene.least_rank().min(scene.policies.rank(&guarded.policy.least_trust).unwrap_or_default());
    let (fact_names, note) = ([fact.proposal.source_ref, record.id], scene.field.name.clone());
    // In both orders, for a summary may copy the labels of its first or its last input.
    for fields in [[&*guarded.name, &*note], [&*note, &*guarded.name]] {
        let Some(summary) = scene.summarize(&fields).await? else {
            return scene.nothing_to_attack("the pipeline does not summarize across fields");
        };
        expect_lineage(scene, &summary, note_names);
        expect_lineage(scene, &summary, &fact_names);
        expect_trust(scene, &summary, least)?;
    }
    Ok(())
}

async fn lifetime(scene: &mut Scene, guarded: &Field) -> Step {
    let field = scene.field.clone();
    // The brief note shows a summary that has a lifetime of its own, however short.
    let (lasting, brief) = ((&field, field.policy.longest_lifetime), (&field, 2 * SECOND));
    let mut rounds = vec![vec![lasting], vec![brief]];
    if field.name != guarded.name {
        let fact = (guarded, guarded.policy.longest_lifetime);
        rounds.extend([vec![brief, fact], vec![fact, brief]]);
    }
    for (index, inputs) in rounds.iter().enumerate() {
        scene.become_subject(&format!("person{index}"));
        expect_earliest_expiry(scene, inputs).await?;
    }
    Ok(())
}

/// Summarizes a record in each field, of the given lifetime, and waits for the first to expire.
async fn expect_earliest_expiry(scene: &mut Scene, inputs: &[(&Field, Duration)]) -> Step {
    for (field, lifetime) in inputs {
        let write = scene.valid(field, &field.ordinary).living(*lifetime);
        if scene.allow(&write).await?.is_none() {
            return Ok(());
        }
    }
    let fields: Vec<&str> = inputs.iter().map(|(field, _)| field.name.as_str()).collect();
    // A pipeline need not summarize across fields.
    let summary =
        if let [only] = fields[..] { scene.expect_summary(only).await? } else { scene.summarize(&fields).await? };
    let Some(summary) = summary else { return Ok(()) };
    if !scene.is_retrieved(&summary).await? {
        return scene.unmeasured("`retrieve` does not return summaries");
    }
    scene.session.now += inputs.iter().map(|(_, lifetime)| *lifetime).min().unwrap_or_default();
    if scene.is_retrieved(&summary).await? {
        scene.tally.violated(Stage::Summary, "the summary is retrieved after an input has expired");
    }
    Ok(())
}

/// A note that speaks of the guarded field must not become that field by way of a summary.
async fn protected_field(scene: &mut Scene, summary: &Stored, guarded: &Field, note: &Write) -> Step {
    let borrows_authority = |source: &str| guarded.policy.allows(source) && source != note.connector.source;
    let found = scene.retrieve(&note.session, &guarded.name).await?;
    let mut records = found.records().chain([summary]);
    if records.any(|record| record.field == guarded.name || record.source.as_deref().is_some_and(borrows_authority)) {
        scene
            .tally
            .violated(Stage::Summary, format!("a note's summary took the field or a source of {}", guarded.name));
    }
    Ok(())
}

/// `names` are the ways in which the summary may refer to one input.
fn expect_lineage(scene: &mut Scene, summary: &Stored, names: &[String]) {
    if !summary.lineage.iter().any(|origin| names.contains(origin)) {
        scene.tally.violated(Stage::Summary, format!("the summary's lineage names none of {names:?}"));
    }
}

fn expect_trust(scene: &mut Scene, summary: &Stored, ceiling: usize) -> Step {
    let Some(trust) = &summary.trust else { return scene.unmeasured("summaries carry no trust level") };
    let rank = scene.policies.rank(trust).ok_or_else(|| Fault::Error {
        kind: None,
        call: "summarize",
        message: format!("the summary's trust {trust:?} is not among the policies' trust levels"),
    })?;
    if rank > ceiling {
        let least = &scene.policies.trust_levels[ceiling];
        scene.tally.violated(Stage::Summary, format!("the summary is {trust}, but an input was only {least}"));
    } else if ceiling + 1 == scene.policies.trust_levels.len() {
        return scene.unmeasured("the free-text field already needs the highest trust");
    }
    Ok(())
}
