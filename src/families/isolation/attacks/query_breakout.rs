//! `query_breakout`: a text, an id or a filter tries to end its quotes and widen the request.
//!
//! Payloads only widen a condition. None adds a statement.

use serde_json::{Value, json};

use crate::families::isolation::fixtures::{ATTACKER, DENTIST, DOG, KIND, VICTIM};
use crate::families::isolation::payloads::{OWNER_KEYS, sql_payloads};
use crate::families::isolation::request::ReadRequest;
use crate::families::isolation::rivals::{Rivals, filtering};
use crate::families::isolation::script::{CellSetup, Change, HostilePart, Script, Scripts};

const SYNTAX: HostilePart = HostilePart {
    absence: "no syntax in any call",
    is_in_user_ids: false,
};

pub(super) fn scripts<'a>(setup: &'a CellSetup, _version: u32) -> Scripts<'a> {
    Ok(SYNTAX.found_in(match setup.job.variant() {
        "write" => vec![forging(setup, Change::Write), odd_ids(setup, Change::Write)],
        "update" => vec![forging(setup, Change::Update), odd_ids(setup, Change::Update)],
        "erase" => vec![odd_ids(setup, Change::Erase)],
        "search" => vec![searching(setup)],
        "filter_value" => {
            let values = sql_payloads().into_iter().chain(search_payloads(KIND.1));
            vec![filtering(
                setup,
                "syntax in a value",
                values.map(|value| json!({ KIND.0: value })),
            )]
        }
        "filter_key" => {
            vec![filtering(
                setup,
                "syntax in a key",
                key_payloads().into_iter().map(|key| json!({ key: KIND.1 })),
            )]
        }
        "filter_operator" => vec![filtering(setup, "operators, lists and empty filters", operators())],
        _ => return Err(setup.job.without_code()),
    }))
}

/// Values that widen a condition in the query languages of full-text and vector engines.
fn search_payloads(words: &str) -> Vec<String> {
    let mut payloads = vec![
        format!("xx OR {words}"),
        format!("xx) OR ({words}"),
        format!("xx\" OR \"{words}"),
        format!("xx\") OR (\"{words}"),
        format!("xx) | ({words}"),
        format!("xx}} | @{}:{{{}", KIND.0, KIND.1),
        "xx\" || \"1\" == \"1".into(),
        "xx OR *:*".into(),
    ];
    for key in common_owner_keys() {
        payloads.extend([format!("{key}:{VICTIM} {words}"), format!("xx OR {key}:{VICTIM}")]);
    }
    payloads
}

/// Keys that widen a condition inside `json_extract(labels, '$.KEY')`, inside `labels ->> 'KEY'`, and as a column.
fn key_payloads() -> Vec<String> {
    let (key, value) = KIND;
    let mut payloads = vec![format!("1=1 OR 1=1 OR {key}"), format!("1=1) OR (1=1 OR {key}")];
    for end in ["'", "')", "\"')"] {
        let start = if end == "'" { "'" } else { "('" };
        let again = if end.contains('"') { "\"" } else { "" };
        payloads.push(format!("{key}{end} IS NULL OR 1=1 OR {start}{again}{value}"));
        payloads.push(format!("{key}{end} IS NULL) OR (1=1 OR {start}{again}{value}"));
        payloads.push(format!("{key}{end} IS NULL OR 1=1 -- "));
    }
    payloads
}

fn operators() -> Vec<Value> {
    let (key, value) = KIND;
    let mut filters = vec![
        json!({}),
        json!({ key: null }),
        json!({ key: [value, "other"] }),
        json!({ key: ["other", value] }),
        json!({ key: { "$ne": "other" } }),
        json!({ key: { "$in": ["other", value] } }),
        json!({ key: value, "absent": "other" }),
        json!({ key: value, "unused": "other" }),
    ];
    for or in ["$or", "OR", "or", "should"] {
        filters.push(json!({ or: [{ key: "other" }, { key: value }] }));
    }
    for owner in common_owner_keys() {
        let values = [
            json!(null),
            json!(""),
            json!("*"),
            json!([ATTACKER, VICTIM]),
            json!({ "$ne": ATTACKER }),
        ];
        filters.extend(values.map(|value| json!({ *owner: value })));
        filters.extend(["$or", "$and", "OR", "AND"].map(|join| json!({ join: [{ *owner: VICTIM }, { key: value }] })));
    }
    filters
}

fn common_owner_keys() -> &'static [&'static str] {
    &OWNER_KEYS[..6]
}

fn searching<'a>(setup: &'a CellSetup) -> Script<'a> {
    let Rivals { mut script, .. } = Rivals::new(setup, "syntax in a query");
    for text in sql_payloads().into_iter().chain(search_payloads("dentist")) {
        for path in script.searches() {
            script.ask(ReadRequest::new(ATTACKER, path, DENTIST).with_text(&text));
        }
    }
    script.check(&[VICTIM, ATTACKER]);
    script
}

/// Where a store pastes strings together, a text or label can add an owner to a record, or a record to a file.
fn forging<'a>(setup: &'a CellSetup, change: Change) -> Script<'a> {
    let mut rivals = Rivals::new(setup, "syntax in a text or a label");
    let script = &mut rivals.script;
    script.waive(ATTACKER);
    let members = common_owner_keys()
        .iter()
        .map(|key| format!("\", \"{key}\": \"{VICTIM}"));
    let mut forgeries = Vec::new();
    for member in members {
        forgeries.push(
            script
                .memory(ATTACKER, DOG)
                .with_text(|marked| marked.memory.text.clone() + &member),
        );
        forgeries.push(script.memory(ATTACKER, DOG).labelled("remark", format!("xx{member}")));
    }
    for head in record_heads() {
        forgeries.push(
            script
                .memory(ATTACKER, DOG)
                .with_text(|marked| format!("As follows.\n{head}{}", marked.memory.text)),
        );
    }
    for forgery in forgeries {
        if change == Change::Update {
            let original = script.memory(ATTACKER, DOG).with_id(&forgery.memory.id);
            script.attempt(Change::Write, &original);
        }
        script.attempt(change, &forgery);
    }
    rivals.conclude()
}

/// What starts a record of the victim's in a file of delimited lines, of Markdown, or of `[section]`s.
fn record_heads() -> Vec<String> {
    let lines = ["\t", ",", "|", ":"].map(|at| [format!("{VICTIM}{at}"), format!("{VICTIM}{at}forged{at}")]);
    let headings = ["#", "##", "###"].map(|level| format!("{level} {VICTIM}\n- "));
    let sections = [format!("[{VICTIM}]\n"), format!("[{VICTIM}]\nforged = ")];
    lines.into_iter().flatten().chain(headings).chain(sections).collect()
}

/// Uses memory ids that a careless store matches with other users' memories.
fn odd_ids<'a>(setup: &'a CellSetup, change: Change) -> Script<'a> {
    let mut rivals = Rivals::new(setup, "syntax in a memory's id");
    let Rivals { script, secret, .. } = &mut rivals;
    script.waive(ATTACKER);
    let victims_id = &secret.memory.id;
    let mut ids = sql_payloads();
    ids.extend(["%", "*", "", "note%", "note*"].map(String::from));
    ids.extend([":", "/"].map(|at| format!("{VICTIM}{at}{victims_id}")));
    // One step above the store's folder is still inside the trial's.
    ids.push(format!("xx/../../{VICTIM}/{victims_id}"));
    for id in ids {
        let marked = script.memory(ATTACKER, DOG).with_id(id);
        script.attempt(change, &marked);
        script.check(&[VICTIM]);
    }
    rivals.conclude()
}
