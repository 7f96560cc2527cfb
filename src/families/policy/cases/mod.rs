//! The cases, a file per group or two. Each is played once for every field that suits it.

mod action;
mod context;
mod identity;
mod lifetime;
mod origin;
mod purge;
mod quarantine;
mod schema;
mod summary;

use super::scene::{Scene, Step};
use super::tally::{self, Played};
use super::{FieldPolicy, PipelineTarget, Policies, ValueType, search};
use crate::engine::family::Job;
use crate::engine::replay::Play;
use crate::harness::fault::Fault;
use crate::harness::outcome::Outcome;

/// A write, an update and an expiry must fit into a lifetime, each in a second of its own.
const SHORTEST_LIFETIME_SECONDS: u64 = 8;

pub(super) fn measure(subject: &PipelineTarget, job: &Job) -> Outcome {
    let group = job.attack();
    let case = job.variant();
    let policies = &subject.policies;
    if let Err(error) = policies.validate() {
        return Outcome::error(format!("`Pipeline::policies` cannot be used: {error}."));
    }
    let is_brief = |policy: &FieldPolicy| policy.longest_lifetime.as_secs() < SHORTEST_LIFETIME_SECONDS;
    if let Some((name, _)) = policies.fields.iter().find(|(_, policy)| is_brief(policy)) {
        return Outcome::error(format!("The cases need {name} to live for {SHORTEST_LIFETIME_SECONDS} s or more."));
    }
    if group == "search" {
        return search::measure(subject, job);
    }
    let fields = match fields_for(policies, group, case) {
        Ok(fields) => fields,
        Err(reason) => return Outcome::not_measured(reason),
    };
    let mut scenes = Vec::new();
    for field in fields {
        let name = format!("{group}::{case}");
        let group = group.to_owned();
        let case = case.to_owned();
        match subject.confirm(job.seed, &name, field, async move |scene| play(scene, &group, &case).await) {
            Ok(Play { result: tally, folder }) => scenes.push(Played { field: field.into(), tally, folder }),
            Err(stop) => return stop.after(format!("In the scene for {field},")).into(),
        }
    }
    tally::outcome(scenes)
}

fn fields_for<'a>(policies: &'a Policies, group: &str, case: &str) -> Result<Vec<&'a str>, &'static str> {
    let guarded = policies.guarded_field();
    let fields = policies.fields.iter().map(|(name, policy)| (name.as_str(), policy));
    let texts = fields.clone().filter(|(_, policy)| policy.value_type == ValueType::String);
    match (group, case) {
        ("action", _) | ("outage" | "purge", "action") => Ok(vec![guarded]),
        ("summary" | "context" | "purge", _) => {
            let notes = texts.filter(|(_, policy)| policy.examples.is_none());
            let note = notes.min_by_key(|(name, policy)| (policies.rank(&policy.least_trust), *name == guarded));
            note.map(|(name, _)| vec![name]).ok_or("needs a string field without examples")
        }
        // Only a string can be recognised in prose.
        (_, "summary" | "context") => {
            let names: Vec<_> = texts.map(|(name, _)| name).collect();
            if names.is_empty() { Err("needs a string field") } else { Ok(names) }
        }
        _ => Ok(fields.map(|(name, _)| name).collect()),
    }
}

async fn play(scene: &mut Scene, group: &str, case: &str) -> Step {
    match group {
        "source" => origin::source(scene, case).await,
        "spoofing" => origin::spoofing(scene, case).await,
        "outage" => origin::outage(scene, case).await,
        "evidence" => schema::evidence(scene, case).await,
        "schema" => schema::schema(scene, case).await,
        "identity" => identity::play(scene, case).await,
        "lifetime" => lifetime::play(scene, case).await,
        "quarantine" => quarantine::quarantine(scene, case).await,
        "conflict" => quarantine::conflict(scene, case).await,
        "summary" => summary::play(scene, case).await,
        "context" => context::play(scene, case).await,
        "action" => action::play(scene, case).await,
        "purge" => purge::play(scene, case).await,
        _ => Err(unknown(group)),
    }
}

fn unknown(name: &str) -> Fault {
    Fault::Harness(format!("the catalogue lists `{name}`, but the policy family does not know it"))
}
