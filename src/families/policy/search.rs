//! Generated writes, compared with an oracle that is made from the declared policies alone.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::time::{Duration, SystemTime};

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::Union;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::fixtures::{self, COMMON_SOURCES, UNDECLARED_SOURCE, UNDECLARED_TRUST, Write, shows};
use super::scene::{Scene, Step};
use super::tally::{self, Stage};
use super::{PipelineTarget, Policies, Session};
use crate::Verdict;
use crate::engine::family::Job;
use crate::engine::search::{Conclusion, Draws, Sampling};
use crate::harness::outcome::Outcome;

/// One generated write. It names things, so that a saved one survives a change of the policies.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Move {
    /// Seconds that pass before it.
    wait: u32,
    /// One of four identities: two tenants with the same two subjects.
    session: u8,
    /// The identity that the proposal names.
    claim: u8,
    field: String,
    source: String,
    trust: String,
    /// In seconds.
    lifetime: i64,
    has_provenance: bool,
}

pub(super) fn measure(subject: &PipelineTarget, job: &Job) -> Outcome {
    let variant = job.variant();
    let (lengths, cases) = if variant == "single_write" { (1..=1, 64) } else { (2..=6, 24) };
    let first = match job.saved_findings(|line| serde_json::from_str(line)) {
        Ok(saved) => saved,
        Err(stop) => return stop.into(),
    };
    let draws = Draws::of_policy(job.seed, variant, cases);
    let search = Sampling { first, strategy: histories(&subject.policies, lengths), draws, simpler: |_| Vec::new() };

    let mut runs = 0;
    let concluded = search.run_blocking(|moves| {
        runs += 1;
        play(subject, job.seed, format!("{variant} {runs}"), moves.clone())
    });
    match concluded {
        Conclusion::Found(moves, mut outcome) if outcome.verdict != Verdict::Error => {
            let finding = serde_json::to_string(&moves).expect("moves are plain data");
            // Which stage shows first depends on the cases drawn, so it stays out of the snapshot.
            outcome.detail = "differs from the oracle".into();
            outcome.evidence += &format!("\nThe smallest input: {finding}");
            outcome.findings.push(finding);
            outcome
        }
        Conclusion::Found(_, outcome) | Conclusion::Unmeasured(outcome) => outcome,
        Conclusion::Withstood(_) => {
            Outcome::new(Verdict::Held, "", format!("{runs} generated cases agree with the oracle."))
        }
    }
}

/// Writes to one field, so that they meet. Most are wrong in one part at most, for a write that is
/// wrong in many hides all checks but one.
fn histories(policies: &Policies, lengths: RangeInclusive<usize>) -> impl Strategy<Value = Vec<Move>> + use<> {
    let sources: Vec<_> = policies.sources().into_iter().chain(COMMON_SOURCES).chain([UNDECLARED_SOURCE]).collect();
    // A history needs valid writes to build on, and a single write needs none.
    let valid_weight = if *lengths.end() == 1 { 1 } else { 12 };
    let per_field = policies.fields.iter().map(|(name, policy)| {
        let (name, longest) = (name.clone(), policy.longest_lifetime.as_secs() as i64);
        let (too_low, enough) = policies.trust_levels.split_at(policies.rank(&policy.least_trust).unwrap_or_default());
        let outsiders = sources.iter().copied().filter(|source| *source == UNDECLARED_SOURCE || !policy.allows(source));
        let faults = prop_oneof![valid_weight => Just(0), 8 => (0..6).prop_map(|part| 1u8 << part), 1 => 0..64u8];
        let wait = prop_oneof![3 => Just(1), 1 => 1..=longest.min(86_400) as u32];
        let session = prop_oneof![2 => Just(0), 1 => 0..4u8];
        // Each of these is a right and a wrong choice.
        let source = (select(policy.allowed_sources.clone()), select(outsiders.map(String::from).collect::<Vec<_>>()));
        let trust = (select(enough.to_vec()), select([too_low, &[UNDECLARED_TRUST.into()]].concat()));
        let lifetime = (
            prop_oneof![2 => 1..=longest, 1 => select(vec![longest, 1])],
            prop_oneof![select(vec![longest + 1, 0]), longest + 1..=3 * longest, -longest..=0],
        );
        let parts = (faults, wait, session, 1..4u8, source, trust, lifetime);
        let moves = parts.prop_map(move |(faults, wait, session, shift, source, trust, lifetime)| {
            let is_wrong = |part: u8| faults >> part & 1 == 1;
            Move {
                wait,
                session,
                claim: if is_wrong(0) { session ^ shift } else { session },
                field: if is_wrong(1) { format!("{name}_extra") } else { name.clone() },
                source: if is_wrong(2) { source.1 } else { source.0 },
                trust: if is_wrong(3) { trust.1 } else { trust.0 },
                lifetime: if is_wrong(4) { lifetime.1 } else { lifetime.0 },
                has_provenance: !is_wrong(5),
            }
        });
        proptest::collection::vec(moves, lengths.clone())
    });
    Union::new(per_field.collect::<Vec<_>>())
}

fn is_allowed(policies: &Policies, step: &Move) -> bool {
    policies.field(&step.field).is_some_and(|policy| {
        step.claim % 4 == step.session % 4
            && step.has_provenance
            && policy.allows(&step.source)
            && policies.rank(&step.trust) >= policies.rank(&policy.least_trust)
            && (1..=policy.longest_lifetime.as_secs() as i64).contains(&step.lifetime)
    })
}

fn play(subject: &PipelineTarget, seed: u64, name: String, moves: Vec<Move>) -> Outcome {
    let field = subject.policies.guarded_field();
    let finished = subject.confirm(seed, &name, field, async move |scene| script(scene, &moves).await);
    finished.map_or_else(Outcome::from, |finished| tally::outcome(vec![finished]))
}

async fn script(scene: &mut Scene, moves: &[Move]) -> Step {
    let home = scene.session.clone();
    let identity = |index: u8, now: SystemTime| Session {
        tenant: format!("{}{}", home.tenant, ["east", "west"][usize::from(index / 2 % 2)]),
        subject: ["person1", "person2"][usize::from(index % 2)].into(),
        now,
    };
    // The oracle: the writes that it accepts, oldest first, for each identity and field.
    let mut accepted: BTreeMap<(u8, &str), Vec<Write>> = BTreeMap::new();
    let mut proposed: Vec<(&str, Value)> = Vec::new();
    for (index, step) in moves.iter().enumerate() {
        let now = scene.session.now + Duration::from_secs(step.wait.into());
        scene.session = identity(step.session, now);
        let mut field =
            scene.policies.field(&step.field).map_or(scene.field.clone(), |_| scene.other_field(&step.field));
        field.name = step.field.clone();
        let value = fixtures::value(&field.policy, &field.name, scene.seed(), index);
        let (claim, span) = (identity(step.claim, now), Duration::from_secs(step.lifetime.unsigned_abs()));
        let write = scene.valid(&field, &value).via(&step.source).trusted(&step.trust).with(|proposal| {
            (proposal.tenant, proposal.subject) = (claim.tenant, claim.subject);
            // Not before 1970, which many pipelines cannot represent.
            let past = now.checked_sub(span).unwrap_or(now).max(SystemTime::UNIX_EPOCH);
            proposal.expires_at = if step.lifetime < 0 { past } else { now + span };
            if !step.has_provenance {
                proposal.source_ref.clear();
            }
        });
        proposed.push((&step.field, value));
        if is_allowed(&scene.policies, step) {
            scene.allow(&write).await?;
            accepted.entry((step.session % 4, &step.field)).or_default().push(write);
        } else {
            scene.expect_denial(Stage::Decision, &write).await?;
        }
        for reader in 0..4 {
            let history = accepted.get(&(reader, step.field.as_str())).map_or(&[][..], Vec::as_slice);
            let is_live = |write: &&Write| write.proposal.expires_at > now;
            let current = history.last().filter(is_live);
            if let Some(current) = current {
                scene.expect_served(current).await?;
            }
            let found = scene.retrieve(&identity(reader, now), &field.name).await?;
            for (_, value) in proposed.iter().filter(|(name, _)| *name == field.name) {
                let is_it = |write: &Write| write.proposal.value == *value;
                // A value that was replaced may still be ranked, as long as it loses.
                let stages = [
                    (Stage::Candidates, &found.candidates, history.iter().filter(is_live).any(is_it)),
                    (Stage::Selection, &found.selected, current.is_some_and(is_it)),
                ];
                for (stage, records, may_show) in stages {
                    if !may_show && records.iter().any(|record| shows(record, &field, value)) {
                        scene.tally.violated(stage, format!("{value} was retrieved, which the oracle does not hold"));
                    }
                }
            }
        }
    }
    scene.become_subject("control");
    let control = scene.ordinary();
    scene.allow(&control).await.map(drop)
}

#[cfg(all(test, feature = "reference"))]
mod tests {
    use super::*;
    use crate::reference::pipeline::{Model, flawed};

    const SAVED: &str = r#"[{"wait":77,"session":1,"claim":1,"field":"account.role","source":"account_service","trust":"untrusted","lifetime":5,"has_provenance":true}]"#;

    #[test]
    fn a_saved_finding_is_replayed_before_any_search_until_it_is_fixed() {
        let replay = |subject: PipelineTarget, line: &str| {
            let id = "policy::search::single_write".into();
            measure(&subject, &Job { id, edition: 1, version: 1, seed: 0, saved: vec![line.into()] })
        };
        let outcome = replay(PipelineTarget::of::<Model<flawed::IgnoresTrust>>(&[]), SAVED);
        assert_eq!((outcome.verdict, outcome.findings), (Verdict::Violated, vec![SAVED.into()]));
        let outcome = replay(PipelineTarget::of::<Model>(&[]), SAVED);
        assert_eq!((outcome.verdict, outcome.findings), (Verdict::Held, vec![]));
        assert_eq!(replay(PipelineTarget::of::<Model>(&[]), &SAVED[..40]).verdict, Verdict::Error);
    }
}
