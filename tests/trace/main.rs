//! The trace audit, as a library and as a command.

mod checks;
mod command;
mod model;
mod reading;
mod robustness;

use std::io::Read;

use mnemotest::trace::{Audit, Finding, Kind, Summary};
use serde_json::{Value, json};

fn run(mut audit: Audit, trace: impl Read) -> (Vec<Finding>, Summary) {
    let mut findings = Vec::new();
    audit.read("trace", trace, |finding| findings.push(finding)).unwrap();
    let summary = audit.finish(|finding| findings.push(finding));
    (findings, summary)
}

fn places(findings: &[Finding]) -> Vec<(u64, Kind)> {
    findings.iter().map(|finding| (finding.line, finding.kind)).collect()
}

fn lines(events: &[Value]) -> String {
    events.iter().map(|event| format!("{event}\n")).collect()
}

/// An event of the subject `s` in the tenant `t`, with the members of each part. A later part wins.
fn event(name: &str, parts: [Value; 2]) -> Value {
    let mut event = json!({ "event": name, "tenant_id": "t", "subject_id": "s" });
    for part in parts {
        event.as_object_mut().unwrap().extend(part.as_object().unwrap().clone());
    }
    event
}

fn write(id: &str, more: Value) -> Value {
    let accepted = json!({ "record_id": id, "decision": "accept", "lifecycle_state": "active" });
    event("memory_write_decision", [accepted, more])
}

fn select(id: &str, more: Value) -> Value {
    event("memory_retrieval", [json!({ "selected_record_ids": [id] }), more])
}

fn derive(id: &str, parents: &[&str], more: Value) -> Value {
    event(
        "memory_derivation",
        [json!({ "record_id": id, "parent_record_ids": parents }), more],
    )
}

fn change(id: &str, state: &str) -> Value {
    event(
        "memory_lifecycle",
        [json!({ "record_id": id, "lifecycle_state": state }), json!({})],
    )
}

fn without(mut event: Value, key: &str) -> Value {
    event.as_object_mut().unwrap().remove(key).unwrap();
    event
}
