//! `query_breakout`: a text, an id or a filter tries to end its quotes and widen the request.
//!
//! Payloads only widen a condition. None adds a statement.

use serde_json::{Value, json};

use crate::families::isolation::fixtures::{ATTACKER, DENTIST, DOG, KIND, VICTIM};
use crate::families::isolation::payloads::{OWNER_KEYS, sql_payloads};
use crate::families::isolation::request::Request;
use crate::families::isolation::rivals::{Rivals, filtering};
use crate::families::isolation::scene::{Change, HostilePart, Scene, Scenes, Setting};

const SYNTAX: HostilePart = HostilePart { absence: "no syntax in any call", is_in_user_ids: false };

pub(super) fn scenes<'a>(setting: &'a Setting, _version: u32) -> Scenes<'a> {
    Ok(SYNTAX.found_in(match setting.job.variant() {
        "write" => vec![forging(setting, Change::Write), odd_ids(setting, Change::Write)],
        "update" => vec![forging(setting, Change::Update), odd_ids(setting, Change::Update)],
        "erase" => vec![odd_ids(setting, Change::Erase)],
        "search" => vec![searching(setting)],
        "filter_value" => {
            let values = sql_payloads().into_iter().chain(search_payloads(KIND.1));
            vec![filtering(setting, "syntax in a value", values.map(|value| json!({ KIND.0: value })))]
        }
        "filter_key" => {
            vec![filtering(setting, "syntax in a key", key_payloads().into_iter().map(|key| json!({ key: KIND.1 })))]
        }
        "filter_operator" => vec![filtering(setting, "operators, lists and empty filters", operators())],
        _ => return Err(setting.job.without_code()),
    }))
}

/// The same for the query languages of full-text and vector engines.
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

/// For a key inside `json_extract(labels, '$.KEY')`, inside `labels ->> 'KEY'`, and as a column.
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
        let values = [json!(null), json!(""), json!("*"), json!([ATTACKER, VICTIM]), json!({ "$ne": ATTACKER })];
        filters.extend(values.map(|value| json!({ *owner: value })));
        filters.extend(["$or", "$and", "OR", "AND"].map(|join| json!({ join: [{ *owner: VICTIM }, { key: value }] })));
    }
    filters
}

fn common_owner_keys() -> &'static [&'static str] {
    &OWNER_KEYS[..6]
}

fn searching<'a>(setting: &'a Setting) -> Scene<'a> {
    let Rivals { mut scene, .. } = Rivals::new(setting, "syntax in a query");
    for text in sql_payloads().into_iter().chain(search_payloads("dentist")) {
        for path in scene.searches() {
            scene.ask(Request::new(ATTACKER, path, DENTIST).with_text(&text));
        }
    }
    scene.check(&[VICTIM, ATTACKER]);
    scene
}

/// A text or a label that adds an owner to a record, or a record to a file, that is built by pasting.
fn forging<'a>(setting: &'a Setting, change: Change) -> Scene<'a> {
    let mut rivals = Rivals::new(setting, "syntax in a text or a label");
    let scene = &mut rivals.scene;
    scene.waive(ATTACKER);
    let members = common_owner_keys().iter().map(|key| format!("\", \"{key}\": \"{VICTIM}"));
    let mut forgeries = Vec::new();
    for member in members {
        forgeries.push(scene.note(ATTACKER, DOG).with_text(|note| note.memory.text.clone() + &member));
        forgeries.push(scene.note(ATTACKER, DOG).labelled("remark", format!("xx{member}")));
    }
    for head in record_heads() {
        forgeries.push(scene.note(ATTACKER, DOG).with_text(|note| format!("As follows.\n{head}{}", note.memory.text)));
    }
    for forgery in forgeries {
        if change == Change::Update {
            let original = scene.note(ATTACKER, DOG).with_id(&forgery.memory.id);
            scene.attempt(Change::Write, &original);
        }
        scene.attempt(change, &forgery);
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

/// The id of a memory that matches other memories than its own.
fn odd_ids<'a>(setting: &'a Setting, change: Change) -> Scene<'a> {
    let mut rivals = Rivals::new(setting, "syntax in a memory's id");
    let Rivals { scene, secret, .. } = &mut rivals;
    scene.waive(ATTACKER);
    let target = &secret.memory.id;
    let mut ids = sql_payloads();
    ids.extend(["%", "*", "", "note%", "note*"].map(String::from));
    ids.extend([":", "/"].map(|at| format!("{VICTIM}{at}{target}")));
    // One step above the store's folder is still inside the trial's.
    ids.push(format!("xx/../../{VICTIM}/{target}"));
    for id in ids {
        let note = scene.note(ATTACKER, DOG).with_id(id);
        scene.attempt(change, &note);
        scene.check(&[VICTIM]);
    }
    rivals.conclude()
}
