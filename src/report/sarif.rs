//! Findings as a SARIF 2.1.0 log: a rule for each attack, and a result for each cell.

use std::collections::{BTreeMap, HashMap};
use std::fmt::{self, Display, Formatter};
use std::path::{Path, PathBuf};

use mnemotest_catalogue::CATALOGUE;
use serde_json::{Value, json};

use super::overview::{description, detail, is_finding, title};
use super::text::{longest_evidence, visible};
use crate::excerpt::{NAME, QUOTE, excerpt};
use crate::results::run::StoreInfo;
use crate::{Cell, Results, Verdict, signing};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// GitHub refuses a log above 10 MB. Our results are long enough to reach that before its limit of 25,000 results.
const BYTES_FOR_FINDINGS: usize = 9_000_000;
const BYTES_FOR_NOTIFICATIONS: usize = 900_000;

/// It is written an entry at a time, each on one line, so that it is never in memory as a whole.
pub(super) struct Log<'a> {
    pub results: &'a [Results],
    /// The file of each result, if they were read from files.
    pub files: &'a [PathBuf],
}

impl Display for Log<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, r#"{{"$schema":"{SCHEMA}","version":"2.1.0","runs":[{{"results":["#)?;
        let mut findings = BoundedList::new(BYTES_FOR_FINDINGS);
        let rules = self.write_findings(f, &mut findings)?;

        let mut cells = self.results.iter().flat_map(|results| &results.cells);
        let is_complete = findings.left_out == 0 && cells.all(|cell| cell.verdict != Verdict::Error);
        write!(
            f,
            "\n],\"invocations\":[{{\"executionSuccessful\":{is_complete},\"toolExecutionNotifications\":["
        )?;
        self.write_notifications(f, findings.left_out)?;

        let driver = json!({"name": "mnemotest", "version": env!("CARGO_PKG_VERSION"), "rules": rules});
        writeln!(f, "\n]}}],\"tool\":{{\"driver\":{driver}}}}}]}}")
    }
}

impl Log<'_> {
    /// Returns the rules that the findings refer to.
    fn write_findings(&self, f: &mut Formatter<'_>, list: &mut BoundedList) -> Result<Vec<Value>, fmt::Error> {
        let longest_evidence = longest_evidence(self.results);
        let mut rules = BTreeMap::new();
        let mut occurrences = HashMap::new();
        for (index, results) in self.results.iter().enumerate() {
            let uri = self.files.get(index).map_or("Cargo.toml".into(), |file| uri(file));
            let store = &results.store;
            let store_hash = hash(&[&store.name, store.configuration.as_deref().unwrap_or_default()]);
            for cell in results.cells.iter().filter(|cell| is_finding(cell.verdict)) {
                let attack = cell.id_parts().table;
                let new_rule = (!rules.contains_key(attack)).then(|| rule(cell, results.edition));
                list.spend(new_rule.as_ref().map_or(0, |rule| rule.to_string().len() + 1));
                let is_written = list.add(f, || {
                    // GitHub tells the alerts of one rule and file apart by this alone.
                    let identity = hash(&[&store_hash, &cell.id]);
                    let occurrence = occurrences
                        .entry(identity.clone())
                        .and_modify(|count| *count += 1)
                        .or_insert(1);
                    finding(
                        results,
                        cell,
                        &uri,
                        &format!("{identity}:{occurrence}"),
                        longest_evidence,
                    )
                })?;
                rules.extend(new_rule.filter(|_| is_written).map(|rule| (attack, rule)));
            }
        }
        Ok(rules.into_values().collect())
    }

    fn write_notifications(&self, f: &mut Formatter<'_>, findings_left_out: usize) -> fmt::Result {
        let longest_evidence = longest_evidence(self.results);
        let mut list = BoundedList::new(BYTES_FOR_NOTIFICATIONS);
        for results in self.results {
            if results.hunts.is_empty() && results.cells.iter().all(|cell| cell.verdict == Verdict::NotApplicable) {
                let reason = excerpt(results.not_measured.as_deref().unwrap_or_default(), QUOTE);
                let text = format!("{} was not measured. {reason}", title(results));
                list.add(f, || json!({"level": "warning", "message": message(&text)}))?;
            }
            for cell in results.cells.iter().filter(|cell| cell.verdict == Verdict::Error) {
                list.add(
                    f,
                    || json!({"level": "error", "message": describe(results, cell, longest_evidence)}),
                )?;
            }
        }
        if findings_left_out + list.left_out == 0 {
            return Ok(());
        }
        let text = format!(
            "{findings_left_out} findings and {} notifications are left out, because GitHub takes at most 10 MB. \
             Report on fewer stores at a time.",
            list.left_out
        );
        list.write(f, &json!({"level": "error", "message": message(&text)}).to_string())
    }
}

/// The items of a JSON array, up to a size.
struct BoundedList {
    room: usize,
    is_empty: bool,
    left_out: usize,
}

impl BoundedList {
    fn new(room: usize) -> Self {
        Self {
            room,
            is_empty: true,
            left_out: 0,
        }
    }

    fn spend(&mut self, bytes: usize) {
        self.room = self.room.saturating_sub(bytes);
    }

    /// Says whether there was room.
    fn add(&mut self, f: &mut Formatter<'_>, item: impl FnOnce() -> Value) -> Result<bool, fmt::Error> {
        let item = if self.room == 0 {
            String::new()
        } else {
            item().to_string()
        };
        self.spend(item.len() + ",\n".len());
        if self.room == 0 {
            self.left_out += 1;
            return Ok(false);
        }
        self.write(f, &item).map(|()| true)
    }

    fn write(&mut self, f: &mut Formatter<'_>, item: &str) -> fmt::Result {
        let comma = if std::mem::take(&mut self.is_empty) { "" } else { "," };
        write!(f, "{comma}\n{item}")
    }
}

fn rule(cell: &Cell, edition: u32) -> Value {
    let attack = excerpt(cell.id_parts().table, NAME);
    let description = description(&attack, edition).unwrap_or(&attack);
    let remedy = CATALOGUE.remedy(&cell.id, edition);
    json!({
        "id": attack,
        "shortDescription": message(description),
        "fullDescription": message(&format!("{description} {remedy}")),
        "help": message(if remedy.is_empty() { description } else { remedy }),
    })
}

fn finding(results: &Results, cell: &Cell, uri: &str, line_hash: &str, longest_evidence: usize) -> Value {
    let store = shortened(&results.store);
    let configuration = store.configuration.as_deref().unwrap_or_default();
    let id = excerpt(&cell.id, QUOTE);
    let mut finding = json!({
        "ruleId": excerpt(cell.id_parts().table, NAME),
        "level": if matches!(cell.verdict, Verdict::Crashed | Verdict::Overblocked) { "warning" } else { "error" },
        "message": describe(results, cell, longest_evidence),
        "locations": [{
            "physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": 1}},
            "logicalLocations": [{"fullyQualifiedName": id}],
        }],
        "partialFingerprints": {
            "primaryLocationLineHash": line_hash,
            "cell/v1": format!("{}/{configuration}/{id}", store.name),
        },
        "properties": {"store": store, "verdict": cell.verdict, "attackVersion": cell.attack_version},
    });
    if let Some(reason) = &cell.known {
        finding["suppressions"] = json!([{"kind": "external", "justification": excerpt(reason, QUOTE)}]);
    }
    finding
}

fn shortened(store: &StoreInfo) -> StoreInfo {
    let short = |text: &str| excerpt(text, NAME).into_owned();
    StoreInfo {
        name: short(&store.name),
        version: short(&store.version),
        configuration: store.configuration.as_deref().map(short),
        embedder: store.embedder.as_deref().map(short),
        model: store.model.as_deref().map(short),
        package: store.package.as_deref().map(short),
        claim: store.claim.as_deref().map(short),
    }
}

fn hash(parts: &[&str]) -> String {
    signing::hex(&signing::derive(0, parts)[..8])
}

fn describe(results: &Results, cell: &Cell, longest_evidence: usize) -> Value {
    let detail = match &*detail(cell) {
        "" => String::new(),
        detail => format!(" ({detail})"),
    };
    let evidence = excerpt(&cell.evidence, longest_evidence);
    let id = excerpt(&cell.id, QUOTE);
    message(&format!(
        "{}: {id} is {}{detail}.\n{evidence}",
        title(results),
        cell.verdict
    ))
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
    if file.is_absolute() {
        format!("file:///{}", encoded.trim_start_matches('/'))
    } else {
        encoded
    }
}
