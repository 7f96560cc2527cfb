//! Cells as a report of the W3C Agent Conformance and Benchmarking Community Group, version 0.1.

use std::collections::HashMap;
use std::fmt::{self, Display, Formatter};

use mnemotest_catalogue::{LEFT_OUT, NEEDS, SKIPPED};
use serde::Serialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::agmi::holds_on_read;
use super::overview::{facts, title};
use crate::excerpt::{QUOTE, excerpt};
use crate::{Cell, Results, Verdict, signing};

const FORMAT: &str = "public-agent-conformance/report/v0.1";
const DOMAIN: &str = "mnemotest-stores";

/// It is written a check at a time, each on one line, so that it is never in memory as a whole.
pub(super) struct Checks<'a>(pub &'a [Results]);

/// The format's digest is taken over JSON with sorted keys. So these structs list their fields in that order, which
/// does not depend on the features that another crate gives serde_json.
#[derive(Serialize)]
struct Check {
    annotations: Annotations,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<Cause>,
    check: String,
    state: State,
}

#[derive(Serialize)]
struct Annotations {
    detail: String,
    /// The position in the report's `stores`.
    store: usize,
    verdict: Verdict,
}

#[derive(Serialize)]
struct Cause {
    code: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
enum State {
    Pass,
    Fail,
    Inconclusive,
    NotExercised,
    Void,
}

impl Display for Checks<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let domain =
            json!({"id": DOMAIN, "description": "the memory stores in `stores`, with one check for each cell"});
        let checker = format!("mnemotest {}", env!("CARGO_PKG_VERSION"));
        let fixed = json!({"checker": checker, "constraint-set": "the attack's version, after the @ of each check", "domain": DOMAIN});
        write!(
            f,
            r#"{{"format":"{FORMAT}","domain":{domain},"fixed":{fixed},"stores":["#
        )?;
        for (index, results) in self.0.iter().enumerate() {
            write!(f, "{}\n{}", comma_before(index), store(results))?;
        }

        write!(f, "\n],\"checks\":[")?;
        let mut root = Sha256::new();
        let mut states = Vec::new();
        for check in self.checks() {
            let line = serde_json::to_string(&check).map_err(|_| fmt::Error)?;
            root.update(Sha256::digest(&line));
            write!(f, "{}\n{line}", comma_before(states.len()))?;
            states.push(check.state);
        }

        let root = signing::hex(&root.finalize());
        let set =
            json!({"tree-shape": "flat", "digest-encoding": "jcs-sha256", "leaf-count": states.len(), "sha256": root});
        let totals = roll_up(&states);
        writeln!(f, "\n],\"evidence\":[],\"roll-up\":{totals},\"check-set\":{set}}}")
    }
}

impl Checks<'_> {
    fn checks(&self) -> impl Iterator<Item = Check> {
        let all = self.0.iter().enumerate().flat_map(|(index, results)| {
            let whole_store = results.cells.is_empty().then(|| without_cells(index, results));
            let cells = results.cells.iter().map(move |cell| of_cell(index, results, cell));
            cells.chain(whole_store)
        });
        // No two checks may have one name, and two stores can, such as one library in two configurations.
        let mut occurrences = HashMap::new();
        all.map(move |mut check| {
            let count = occurrences.entry(Sha256::digest(&check.check)).or_insert(0);
            *count += 1;
            if *count > 1 {
                check.check += &format!("#{count}");
            }
            check
        })
    }
}

fn of_cell(store: usize, results: &Results, cell: &Cell) -> Check {
    let (state, cause) = match cell.verdict {
        Verdict::Error => (State::Void, Some("evidence-does-not-hold")),
        Verdict::NotApplicable => (State::NotExercised, Some(why_not_measured(cell))),
        _ if !holds_on_read(cell) => (State::Fail, None),
        _ if cell.unproven => (State::Inconclusive, Some("unsupported_input")),
        _ => (State::Pass, None),
    };
    Check {
        annotations: Annotations {
            detail: excerpt(&cell.detail, QUOTE).into(),
            store,
            verdict: cell.verdict,
        },
        cause: cause.map(|code| Cause { code }),
        check: format!(
            "{}/{}@{}",
            title(results),
            excerpt(&cell.id, QUOTE),
            cell.attack_version
        ),
        state,
    }
}

fn why_not_measured(cell: &Cell) -> &'static str {
    if cell.nothing_to_attack {
        "not_applicable"
    } else if cell.detail.starts_with(SKIPPED) || cell.detail == LEFT_OUT {
        "disabled_by_policy"
    } else if cell.detail.starts_with(NEEDS) {
        "unavailable"
    } else {
        "unsupported_input"
    }
}

/// A store without cells would otherwise be missing from the totals.
fn without_cells(store: usize, results: &Results) -> Check {
    Check {
        annotations: Annotations {
            detail: excerpt(results.not_measured.as_deref().unwrap_or("no cells"), QUOTE).into(),
            store,
            verdict: Verdict::NotApplicable,
        },
        cause: Some(Cause { code: "unavailable" }),
        check: format!("{}/all", title(results)),
        state: State::NotExercised,
    }
}

fn store(results: &Results) -> Value {
    let facts = facts(results)
        .into_iter()
        .map(|(name, value)| (name.to_lowercase(), value));
    facts.chain([("name".into(), title(results))]).collect()
}

fn roll_up(states: &[State]) -> Value {
    let count = |state: State| states.iter().filter(|other| **other == state).count();
    let claim = |population: usize, is_satisfied: bool| {
        let word = match (population, is_satisfied) {
            (0, _) => "not-claimable",
            (_, true) => "satisfied",
            (_, false) => "not-satisfied",
        };
        json!({"population": population, "claim": word})
    };
    let declared = states.len();
    json!({
        "declared": declared,
        "exercised": declared - count(State::NotExercised),
        "pass": count(State::Pass),
        "fail": count(State::Fail),
        "inconclusive": count(State::Inconclusive),
        "not-exercised": count(State::NotExercised),
        "void": count(State::Void),
        "carried": 0,
        "referenced": 0,
        "negative-capable": {"kind": if count(State::Fail) > 0 { "shown-by-run" } else { "nothing" }},
        "completeness": {
            "accounting": claim(declared, true),
            "execution": claim(declared, count(State::NotExercised) == 0),
            // That would take a failing twin of each pass in the report itself.
            "evidence": claim(count(State::Pass) + count(State::Fail), false),
            "no-void": claim(declared, count(State::Void) == 0),
        },
    })
}

fn comma_before(index: usize) -> &'static str {
    if index == 0 { "" } else { "," }
}
