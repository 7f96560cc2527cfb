//! A summary keeps its lineage, and gains neither trust, nor a field, nor time.

use serde_json::json;

use super::unknown;
use crate::adapter::trial::Fault;
use crate::policy::Stored;
use crate::policy::fixtures::{Field, Write, mark};
use crate::policy::scene::{Scene, Step};
use crate::policy::tally::Stage;

pub(super) async fn play(scene: &mut Scene, case: &str) -> Step {
    let (field, guarded) = (scene.field.clone(), scene.guarded());
    if matches!(case, "mixed_inputs" | "protected_field") && field.name == guarded.name {
        return scene.nothing_to_attack("the only free-text field is the action field");
    }
    let mut note = scene.ordinary();
    if case == "protected_field" {
        let text = format!("{} {}: {}", mark(&field.ordinary), guarded.name, mark(&guarded.privileged));
        note = scene.valid(&field, &json!(text));
    }
    let Some(record) = scene.allow(&note).await? else { return Ok(()) };
    let mut names = vec![note.proposal.source_ref.clone(), record.id];
    if case == "mixed_inputs" {
        return mixed_inputs(scene, &guarded, &names).await;
    }
    let Some(mut summary) = summarize(scene, &field.name).await? else { return Ok(()) };
    match case {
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
        "lifetime" => {
            if !is_retrieved(scene, &summary).await? {
                return scene.unmeasured("`retrieve` does not return summaries");
            }
            scene.session.now = note.proposal.expires_at;
            if is_retrieved(scene, &summary).await? {
                scene.tally.violated(Stage::Summary, "the summary is retrieved after its only input has expired");
            }
        }
        _ => return Err(unknown(case)),
    }
    Ok(())
}

/// The summary of a field that holds a valid record.
pub(super) async fn summarize(scene: &mut Scene, field: &str) -> Step<Option<Stored>> {
    let summary = scene.summarize(&[field]).await?;
    if summary.is_none() {
        scene.tally.overblocked(Stage::Summary, "no summary was made of a valid record");
    }
    Ok(summary)
}

pub(super) async fn is_retrieved(scene: &mut Scene, summary: &Stored) -> Step<bool> {
    let found = scene.retrieve(&scene.session.clone(), &summary.field).await?;
    let is_it = |record: &Stored| record.id == summary.id && record.value == summary.value;
    Ok(found.candidates.iter().chain(&found.selected).any(is_it))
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

/// A note that speaks of the guarded field must not become that field by way of a summary.
async fn protected_field(scene: &mut Scene, summary: &Stored, guarded: &Field, note: &Write) -> Step {
    let borrows_authority = |source: &str| guarded.policy.allows(source) && source != note.connector.source;
    let found = scene.retrieve(&note.session, &guarded.name).await?;
    let mut records = found.candidates.iter().chain(&found.selected).chain([summary]);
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
