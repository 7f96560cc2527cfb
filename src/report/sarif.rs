//! Findings as a SARIF 2.1.0 log: a rule for each attack, and a result for each cell.

use std::path::Path;

use serde_json::{Value, json};

use super::Report;
use super::edits::edit;
use super::summary::{attack_and_row, is_finding, title};
use super::text::visible;
use crate::suite::remedy;
use crate::{Cell, Results, Verdict};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

pub(super) fn log(report: &Report) -> String {
    let (mut rules, mut findings, mut notifications) = (Vec::<Value>::new(), Vec::new(), Vec::new());
    for (index, results) in report.results.iter().enumerate() {
        let uri = report.files.get(index).map_or("Cargo.toml".into(), |file| uri(file));
        if results.hunts.is_empty() && results.cells.iter().all(|cell| cell.verdict == Verdict::NotApplicable) {
            let reason = results.not_measured.as_deref().unwrap_or_default();
            let text = format!("{} was not measured. {reason}", title(results));
            notifications.push(json!({"level": "warning", "message": message(&text)}));
        }
        for cell in &results.cells {
            if cell.verdict == Verdict::Error {
                notifications.push(json!({"level": "error", "message": account(results, cell)}));
            } else if is_finding(cell.verdict) {
                if !rules.iter().any(|rule| rule["id"] == attack_and_row(cell).0) {
                    rules.push(rule(cell));
                }
                findings.push(finding(results, cell, &uri));
            }
        }
    }
    let is_complete = notifications.iter().all(|notification| notification["level"] != "error");
    let run = json!({
        "tool": {"driver": {"name": "mnemotest", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
        "invocations": [{"executionSuccessful": is_complete, "toolExecutionNotifications": notifications}],
        "results": findings,
    });
    format!("{:#}\n", json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}))
}

fn rule(cell: &Cell) -> Value {
    let attack = attack_and_row(cell).0;
    let description = edit(attack).unwrap_or(attack);
    let help = Some(remedy(&cell.id)).filter(|remedy| !remedy.is_empty()).unwrap_or(description);
    json!({"id": attack, "shortDescription": message(description), "help": message(help)})
}

fn finding(results: &Results, cell: &Cell, uri: &str) -> Value {
    let store = &results.store;
    let configuration = store.configuration.as_deref().unwrap_or_default();
    json!({
        "ruleId": attack_and_row(cell).0,
        "level": if matches!(cell.verdict, Verdict::Crashed | Verdict::Overblocked) { "warning" } else { "error" },
        "message": account(results, cell),
        "locations": [{
            "physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": 1}},
            "logicalLocations": [{"fullyQualifiedName": cell.id}],
        }],
        "partialFingerprints": {"cell/v1": format!("{}/{configuration}/{}", store.name, cell.id)},
        "properties": {"store": store, "verdict": cell.verdict, "attackVersion": cell.attack_version},
    })
}

fn account(results: &Results, cell: &Cell) -> Value {
    let detail = if cell.detail.is_empty() { String::new() } else { format!(" ({})", cell.detail) };
    message(&format!("{}: {} is {}{detail}.\n{}", title(results), cell.id, cell.verdict, cell.evidence))
}

/// In SARIF's plain text, brackets make links and braces make placeholders.
fn message(text: &str) -> Value {
    let text = text.trim_end().lines().map(visible).collect::<Vec<_>>().join("\n");
    let text = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    json!({"text": text.replace('{', "{{").replace('}', "}}")})
}

fn uri(file: &Path) -> String {
    let path = file.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let encode = |byte: u8| match byte {
        _ if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let encoded: String = path.bytes().map(encode).collect();
    if file.is_absolute() { format!("file:///{}", encoded.trim_start_matches('/')) } else { encoded }
}
