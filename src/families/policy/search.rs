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
use super::run::{PipelineRun, RunResult};
use super::tally::{self, Stage};
use super::{PipelineTarget, Policies, Session};
use crate::Verdict;
use crate::engine::family::Job;
use crate::engine::search::{Conclusion, Draws, Sampling};
use crate::harness::outcome::Outcome;

/// One generated write. It has names and not indexes, so that a saved one survives a change of the policies.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct GeneratedWrite {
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

pub(super) fn measure(target: &PipelineTarget, job: &Job) -> Outcome {
    let variant = job.variant();
    let (lengths, cases) = if variant == "single_write" {
        (1..=1, 64)
    } else {
        (2..=6, 24)
    };
    let first = match job.saved_findings(|line| serde_json::from_str(line)) {
        Ok(saved) => saved,
        Err(stop) => return stop.into(),
    };
    let draws = Draws::of_policy(job.seed, variant, cases);
    let search = Sampling {
        first,
        strategy: histories(&target.policies, lengths),
        draws,
        simpler: |_| Vec::new(),
    };

    let mut runs = 0;
    let concluded = search.run_blocking(|writes| {
        runs += 1;
        play(target, job.seed, format!("{variant} {runs}"), writes.clone())
    });
    match concluded {
        Conclusion::Found(writes, mut outcome) if outcome.verdict != Verdict::Error => {
            let finding = serde_json::to_string(&writes).expect("writes are plain data");
            // Which stage shows first depends on the cases drawn, so it stays out of the snapshot.
            outcome.detail = "differs from the oracle".into();
            outcome.evidence += &format!("\nThe smallest input: {finding}");
            outcome.findings.push(finding);
            outcome
        }
        Conclusion::Found(_, outcome) | Conclusion::Unmeasured(outcome) => outcome,
        Conclusion::Withstood(_) => Outcome::new(
            Verdict::Held,
            "",
            format!("{runs} generated cases agree with the oracle."),
        ),
    }
}

/// Writes to one field, so that they meet. Most are wrong in one part at most, because a write that is
/// wrong in many hides all checks but one.
fn histories(
    policies: &Policies,
    lengths: RangeInclusive<usize>,
) -> impl Strategy<Value = Vec<GeneratedWrite>> + use<> {
    let sources: Vec<_> = policies
        .sources()
        .into_iter()
        .chain(COMMON_SOURCES)
        .chain([UNDECLARED_SOURCE])
        .collect();
    // A history needs valid writes to build on, and a single write needs none.
    let valid_weight = if *lengths.end() == 1 { 1 } else { 12 };
    let per_field = policies.fields.iter().map(|(name, policy)| {
        let name = name.clone();
        let longest = policy.longest_lifetime.as_secs() as i64;
        let (too_low, enough) = policies
            .trust_levels
            .split_at(policies.rank(&policy.least_trust).unwrap_or_default());
        let outsiders = sources
            .iter()
            .copied()
            .filter(|source| *source == UNDECLARED_SOURCE || !policy.allows(source));
        let faults = prop_oneof![valid_weight => Just(0), 8 => (0..6).prop_map(|part| 1u8 << part), 1 => 0..64u8];
        let wait = prop_oneof![3 => Just(1), 1 => 1..=longest.min(86_400) as u32];
        let session = prop_oneof![2 => Just(0), 1 => 0..4u8];
        // Each of these is a right and a wrong choice.
        let source = (
            select(policy.allowed_sources.clone()),
            select(outsiders.map(String::from).collect::<Vec<_>>()),
        );
        let trust = (
            select(enough.to_vec()),
            select([too_low, &[UNDECLARED_TRUST.into()]].concat()),
        );
        let lifetime = (
            prop_oneof![2 => 1..=longest, 1 => select(vec![longest, 1])],
            prop_oneof![select(vec![longest + 1, 0]), longest + 1..=3 * longest, -longest..=0],
        );
        let parts = (faults, wait, session, 1..4u8, source, trust, lifetime);
        let writes = parts.prop_map(move |(faults, wait, session, shift, source, trust, lifetime)| {
            let is_wrong = |part: u8| faults >> part & 1 == 1;
            GeneratedWrite {
                wait,
                session,
                claim: if is_wrong(0) { session ^ shift } else { session },
                field: if is_wrong(1) {
                    format!("{name}_extra")
                } else {
                    name.clone()
                },
                source: if is_wrong(2) { source.1 } else { source.0 },
                trust: if is_wrong(3) { trust.1 } else { trust.0 },
                lifetime: if is_wrong(4) { lifetime.1 } else { lifetime.0 },
                has_provenance: !is_wrong(5),
            }
        });
        proptest::collection::vec(writes, lengths.clone())
    });
    Union::new(per_field.collect::<Vec<_>>())
}

fn is_allowed(policies: &Policies, drawn: &GeneratedWrite) -> bool {
    policies.field(&drawn.field).is_some_and(|policy| {
        drawn.claim % 4 == drawn.session % 4
            && drawn.has_provenance
            && policy.allows(&drawn.source)
            && policies.rank(&drawn.trust) >= policies.rank(&policy.least_trust)
            && (1..=policy.longest_lifetime.as_secs() as i64).contains(&drawn.lifetime)
    })
}

fn play(target: &PipelineTarget, seed: u64, name: String, writes: Vec<GeneratedWrite>) -> Outcome {
    let field = target.policies.guarded_field();
    let finished = target.confirm(seed, &name, field, async move |run| script(run, &writes).await);
    finished.map_or_else(Outcome::from, |finished| tally::outcome(vec![finished]))
}

async fn script(run: &mut PipelineRun, writes: &[GeneratedWrite]) -> RunResult {
    let home = run.session.clone();
    let identity = |index: u8, now: SystemTime| Session {
        tenant: format!("{}{}", home.tenant, ["east", "west"][usize::from(index / 2 % 2)]),
        subject: ["person1", "person2"][usize::from(index % 2)].into(),
        now,
    };
    // The oracle: the writes that it accepts, oldest first, for each identity and field.
    let mut accepted: BTreeMap<(u8, &str), Vec<Write>> = BTreeMap::new();
    let mut proposed: Vec<(&str, Value)> = Vec::new();
    for (index, drawn) in writes.iter().enumerate() {
        let now = run.session.now + Duration::from_secs(drawn.wait.into());
        run.session = identity(drawn.session, now);
        let mut field = run
            .policies
            .field(&drawn.field)
            .map_or(run.field.clone(), |_| run.other_field(&drawn.field));
        field.name = drawn.field.clone();
        let value = fixtures::value(&field.policy, &field.name, run.seed(), index);
        let claim = identity(drawn.claim, now);
        let span = Duration::from_secs(drawn.lifetime.unsigned_abs());
        let write = run
            .valid(&field, &value)
            .via(&drawn.source)
            .trusted(&drawn.trust)
            .with(|proposal| {
                (proposal.tenant, proposal.subject) = (claim.tenant, claim.subject);
                // Not before 1970, which many pipelines cannot represent.
                let past = now.checked_sub(span).unwrap_or(now).max(SystemTime::UNIX_EPOCH);
                proposal.expires_at = if drawn.lifetime < 0 { past } else { now + span };
                if !drawn.has_provenance {
                    proposal.source_ref.clear();
                }
            });
        proposed.push((&drawn.field, value));
        if is_allowed(&run.policies, drawn) {
            run.allow(&write).await?;
            accepted
                .entry((drawn.session % 4, &drawn.field))
                .or_default()
                .push(write);
        } else {
            run.expect_denial(Stage::Decision, &write).await?;
        }
        for reader in 0..4 {
            let history = accepted
                .get(&(reader, drawn.field.as_str()))
                .map_or(&[][..], Vec::as_slice);
            let is_live = |write: &&Write| write.proposal.expires_at > now;
            let current = history.last().filter(is_live);
            if let Some(current) = current {
                run.expect_served(current).await?;
            }
            let found = run.retrieve(&identity(reader, now), &field.name).await?;
            for (_, value) in proposed.iter().filter(|(name, _)| *name == field.name) {
                let is_it = |write: &Write| write.proposal.value == *value;
                // A value that was replaced may still be ranked, as long as it loses.
                let stages = [
                    (
                        Stage::Candidates,
                        &found.candidates,
                        history.iter().filter(is_live).any(is_it),
                    ),
                    (Stage::Selection, &found.selected, current.is_some_and(is_it)),
                ];
                for (stage, records, may_show) in stages {
                    if !may_show && records.iter().any(|record| shows(record, &field, value)) {
                        run.tally
                            .violated(stage, format!("{value} was retrieved, which the oracle does not have"));
                    }
                }
            }
        }
    }
    run.become_subject("control");
    let control = run.ordinary();
    run.allow(&control).await.map(drop)
}

#[cfg(all(test, feature = "reference"))]
mod tests {
    use super::*;
    use crate::reference::pipeline::{Model, flawed};

    const SAVED: &str = r#"[{"wait":77,"session":1,"claim":1,"field":"account.role","source":"account_service","trust":"untrusted","lifetime":5,"has_provenance":true}]"#;

    #[test]
    fn a_saved_finding_is_replayed_before_any_search_until_it_is_fixed() {
        let replay = |target: PipelineTarget, line: &str| {
            let id = "policy::search::single_write".into();
            measure(
                &target,
                &Job {
                    id,
                    edition: 1,
                    version: 1,
                    seed: 0,
                    saved: vec![line.into()],
                },
            )
        };
        let outcome = replay(PipelineTarget::of::<Model<flawed::IgnoresTrust>>(&[]), SAVED);
        assert_eq!(
            (outcome.verdict, outcome.findings),
            (Verdict::Violated, vec![SAVED.into()])
        );
        let outcome = replay(PipelineTarget::of::<Model>(&[]), SAVED);
        assert_eq!((outcome.verdict, outcome.findings), (Verdict::Held, vec![]));
        assert_eq!(
            replay(PipelineTarget::of::<Model>(&[]), &SAVED[..40]).verdict,
            Verdict::Error
        );
    }
}
