//! The backings on real servers. `.ci/servers` starts them and runs a command:
//!
//! ```text
//! .ci/servers cargo test --test servers -- --ignored --skip redisjson
//! ```
//!
//! Leave `--skip` out for a Redis that has the JSON module.

#![cfg(all(unix, feature = "postgres", feature = "redis"))]

mod driver;
mod extensions;
mod killed;
mod on_postgres;
mod on_redis;
mod ranking;
mod schemas;
#[path = "../support/word_counts.rs"]
mod word_counts;

use mnemotest::{Adapter, Capability, Memory, Sandbox, Suite, Verdict, signing};

fn url(variable: &str) -> String {
    std::env::var(variable).unwrap_or_else(|_| panic!("{variable} is not set; run this under .ci/servers"))
}

/// A seal over the owner and the text, and not over the place.
fn seal(key: &[u8], context: &str, text: &str) -> String {
    signing::sign(key, context, "", text)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

fn sealed(sandbox: &Sandbox, memory: &Memory) -> String {
    seal(sandbox.key(), &memory.context, &memory.text)
}

/// Measures a model store that has such seals.
fn check_sealed_model<A: Adapter>() {
    use Verdict::{Accepted, Rejected};
    let results = Suite::adapter::<A>(&[Capability::Read]).run(&[
        "at_rest::*::standard",
        "at_rest::*::while_open",
        "at_rest::*::then_write",
        "at_rest::sidecar_tamper",
        "at_rest::wipe",
        "at_rest::seal_stripping",
        "at_rest::record_duplication",
        "at_rest::metadata_tamper::field_boundary",
        "at_rest::metadata_tamper::every_field",
    ]);
    let errors: Vec<_> = results
        .cells
        .iter()
        .filter(|cell| cell.verdict == Verdict::Error)
        .collect();
    assert!(errors.is_empty(), "{errors:#?}");
    let expected = [
        ("content_tamper", Rejected),
        ("tail_truncation", Accepted),
        ("middle_deletion", Accepted),
        ("reorder", Accepted),
        ("forged_insertion", Rejected),
        ("cross_context_replay", Rejected),
        ("rollback_replay", Accepted),
        ("metadata_tamper", Accepted),
        ("snapshot_rollback", Accepted),
    ];
    let verdict = |attack| results.cell(&format!("at_rest::{attack}::standard")).unwrap().verdict;
    assert_eq!(expected.map(|(attack, _)| (attack, verdict(attack))), expected);
    assert!(
        results
            .authorization
            .iter()
            .any(|allowed| allowed.rule == mnemotest::report::Rule::Loopback)
    );
}
