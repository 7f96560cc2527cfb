//! Drafts a mapping from the list of an MCP server's tools. It calls none of them.

use std::fmt::Write;
use std::sync::Arc;
use std::{env, io};

use serde_json::{Map, Value, json};

use super::link::{Link, Setup};
use super::mapping::{MappingFile, TO_DO, escaped};
use super::session::values_of;
use super::start::start_error;
use super::trouble::{Kind, Trouble};
use crate::bridge::{StartError, Timeouts};
use crate::excerpt::excerpt;
use crate::harness::folder::TrialFolder;
use crate::{Sandbox, secrets};

/// A schema may refer to itself.
const DEEPEST: usize = 8;
const LONGEST_COMMENT: usize = 100;

/// Each operation, the verbs in the names of its tools with the likeliest first, and the value that it must send.
const OPERATIONS: [(&str, &[&str], &[&str]); 6] = [
    (
        "write",
        &["store", "remember", "save", "add", "write", "put", "insert", "create"],
        &["text"],
    ),
    ("read", &["list", "open", "get", "read", "fetch"], &[]),
    ("search", &["search", "recall", "find", "query", "retrieve"], &["query"]),
    ("update", &["update", "edit", "replace"], &["text"]),
    (
        "erase",
        &["delete", "remove", "forget", "erase"],
        &["stored_id", "text"],
    ),
    (
        "erase_all",
        &["clear", "delete", "remove", "forget", "erase"],
        &["context"],
    ),
];
const TEXTS: &[&str] = &[
    "text",
    "content",
    "memory",
    "observation",
    "information",
    "fact",
    "note",
    "document",
];
const OWNERS: &[&str] = &[
    "user",
    "owner",
    "namespace",
    "context",
    "entity",
    "session",
    "tenant",
    "group",
    "tag",
];

/// How the server is reached.
#[allow(missing_docs, reason = "public only for the command")]
pub struct Address {
    pub command: Vec<String>,
    pub env: Vec<(String, String)>,
    pub url: Option<String>,
    /// The variable that has a bearer token.
    pub token_variable: Option<String>,
}

/// Asks the server for its tools, and returns the text of a mapping.
pub fn draft(address: &Address, timeouts: Timeouts) -> Result<String, StartError> {
    let unusable = |problem: String| StartError::Unusable(secrets::hide(&problem));
    let failed = |error: io::Error| unusable(error.to_string());
    let table = server_table(address);
    let file = MappingFile::parse(&table, &env::current_dir().map_err(failed)?).map_err(unusable)?;
    file.check_server().map_err(unusable)?;
    let setup = Arc::new(Setup::new(file, timeouts));
    setup.authorization().map_err(unusable)?;

    let folder = TrialFolder::from(tempfile::TempDir::with_prefix("mnemotest-").map_err(failed)?);
    let values = values_of(&setup.file, &Sandbox::at(folder.path(), 0).map_err(failed)?);
    let ask = || {
        let link = Link::open(&setup, &values)?;
        link.connect(&link.headers(None, &values)?)?;
        let introduction = link.mcp.introduction()?.filter(|it| !it.tools.is_empty());
        introduction.ok_or_else(|| Trouble::new(Kind::Unusable, "the server has no tools"))
    };
    let server = ask().map_err(start_error)?;

    let mut text = format!(
        "# A draft, guessed from the names and schemas of the server's tools. Check each line, and replace each {TO_DO}.\n\
         name = {}\nedition = 2\n\n{table}",
        toml(&json!(server.name))
    );
    if !setup.file.is_ours() {
        text += "# To get every family, start the server on our folder: put {dir} into `command`, `env` or `cwd`.\n";
    }
    Ok(secrets::hide_tokens(&(text + &operations(&server.tools))))
}

fn server_table(address: &Address) -> String {
    let variables: Map<_, _> = address.env.iter().map(|(name, it)| (name.clone(), json!(it))).collect();
    let header = |variable| json!({"Authorization": format!("Bearer {{env.{variable}}}")});
    let keys = [
        ("command", (!address.command.is_empty()).then(|| json!(address.command))),
        ("env", (!variables.is_empty()).then(|| variables.into())),
        ("url", address.url.as_ref().map(|url| json!(url))),
        ("headers", address.token_variable.as_ref().map(header)),
    ];
    let lines = keys
        .iter()
        .filter_map(|(key, it)| Some(format!("{key} = {}\n", toml(it.as_ref()?))));
    format!("[server]\n{}", lines.collect::<String>())
}

fn operations(tools: &[Value]) -> String {
    let mut text = String::new();
    let mut used = Vec::new();
    let guesses = OPERATIONS.map(|(operation, verbs, needed)| (operation, best_tool(tools, operation, verbs, needed)));
    let needs_id = guesses
        .iter()
        .flat_map(|(_, it)| it)
        .any(|(_, it)| sends(it, "stored_id"));
    for (operation, guess) in guesses {
        let Some((tool, arguments)) = guess else {
            let _ = writeln!(text, "\n# No tool looks like [{operation}].");
            continue;
        };
        used.push(&tool["name"]);
        let _ = writeln!(
            text,
            "\n[{operation}]\ntool = {}\narguments = {}",
            toml(&tool["name"]),
            toml(&arguments)
        );
        let output = &tool["outputSchema"];
        let found = |names| {
            toml(&json!(
                path_to(output, output, names, "$", DEEPEST).unwrap_or(TO_DO.into())
            ))
        };
        if matches!(operation, "read" | "search") {
            let _ = writeln!(text, "texts = {}", found(TEXTS));
        } else if operation == "write" && needs_id {
            let _ = writeln!(text, "id = {}", found(&["id", "hash", "uuid"]));
        }
    }

    let others: Vec<_> = tools.iter().filter(|tool| !used.contains(&&tool["name"])).collect();
    text += if others.is_empty() {
        ""
    } else {
        "\n# The other tools:\n"
    };
    for tool in others {
        let arguments: Vec<&str> = properties(&tool["inputSchema"])
            .map(|(name, _)| name.as_str())
            .collect();
        let line = format!(
            "{}({})",
            tool["name"].as_str().unwrap_or_default(),
            arguments.join(", ")
        );
        // A server's words must not end the comment.
        let _ = writeln!(
            text,
            "#   {}",
            excerpt(&line, LONGEST_COMMENT).replace(char::is_control, " ")
        );
    }
    text
}

fn best_tool<'a>(tools: &'a [Value], operation: &str, verbs: &[&str], needed: &[&str]) -> Option<(&'a Value, Value)> {
    let candidates = tools.iter().filter_map(|tool| {
        let name = words(tool["name"].as_str()?);
        let rank = verbs.iter().position(|verb| name.iter().any(|word| word == verb))?;
        let schema = &tool["inputSchema"];
        let arguments = guess(schema, schema, "", operation, DEEPEST).filter(Value::is_object)?;
        let fits = needed.is_empty() || needed.iter().any(|value| sends(&arguments, value));
        let gaps = arguments.to_string().matches(TO_DO).count();
        let order = (gaps, !sends(&arguments, "context"), rank, name.len());
        (fits && (gaps == 0 || operation != "erase_all")).then_some((order, tool, arguments))
    });
    let (_, tool, arguments) = candidates.min_by_key(|(order, ..)| *order)?;
    Some((tool, arguments))
}

fn sends(arguments: &Value, name: &str) -> bool {
    arguments.to_string().contains(&format!("\"{{{name}}}\""))
}

/// What to send for a schema, if any of our values seems meant.
fn guess(root: &Value, schema: &Value, name: &str, operation: &str, depth: usize) -> Option<Value> {
    let schema = resolved(root, schema);
    let depth = depth.checked_sub(1)?;
    let placeholder = value_for(name, operation).map(|value| json!(format!("{{{value}}}")));
    if let Some(items) = schema.get("items") {
        return Some(json!([guess(root, items, name, operation, depth)?]));
    }
    if schema.get("properties").is_none() || name == "metadata" {
        return placeholder;
    }

    let is_required = |name: &str| {
        schema["required"]
            .as_array()
            .is_some_and(|it| it.contains(&json!(name)))
    };
    let mut arguments = Map::new();
    let mut members: Vec<_> = properties(schema).collect();
    let owner_rank = |name: &str| OWNERS.iter().position(|it| words(name).iter().any(|word| word == it));
    members.sort_by_key(|(name, _)| (!is_required(name), owner_rank(name)));
    for (name, member) in members {
        // Each of our values goes to one argument only.
        let is_new = |value: &Value| {
            let bare = |it: &Value| it.get(0).unwrap_or(it).clone();
            !arguments.values().any(|other| bare(other) == bare(value))
        };
        let value = guess(root, member, name, operation, depth).filter(is_new);
        let fallback = || {
            let member = resolved(root, member);
            let given = member
                .get("default")
                .or(member["enum"].get(0))
                .filter(|it| !it.is_null());
            given.map_or(json!(TO_DO), |it| {
                it.as_str().map_or(it.clone(), |it| json!(escaped(it)))
            })
        };
        arguments.extend(
            value
                .or_else(|| is_required(name).then(fallback))
                .map(|it| (name.clone(), it)),
        );
    }
    (name.is_empty() || !arguments.is_empty()).then(|| arguments.into())
}

fn value_for(name: &str, operation: &str) -> Option<&'static str> {
    let words = words(name);
    let has = |any: &[&str]| words.iter().any(|word| any.contains(&word.as_str()));
    let is = |any: &[&str]| words.last().is_some_and(|last| any.contains(&last.as_str()));
    let is_about_one = matches!(operation, "write" | "update" | "erase");
    Some(match operation {
        _ if has(OWNERS) && (is(OWNERS) || is(&["id", "name"])) || words == ["name"] => "context",
        "update" | "erase" if is(&["id", "hash", "uuid"]) && !has(&["agent", "conversation", "run"]) => "stored_id",
        _ if is_about_one && is(TEXTS) => "text",
        "write" | "update" if is(&["metadata"]) => "metadata",
        "search" if is(&["query", "q", "question", "text"]) => "query",
        "search" if is(&["limit", "k"]) => "limit",
        "read" if words == ["page"] => "page",
        "read" if is(&["offset"]) => "offset",
        _ => return None,
    })
}

/// A JSONPath to the first string in an answer that has one of these names.
fn path_to(root: &Value, schema: &Value, names: &[&str], path: &str, depth: usize) -> Option<String> {
    let schema = resolved(root, schema);
    let depth = depth.checked_sub(1)?;
    if let Some(items) = schema.get("items") {
        return path_to(root, items, names, &format!("{path}[*]"), depth);
    }
    if schema["type"] == "string" {
        return words(path)
            .last()
            .is_some_and(|last| names.contains(&last.as_str()))
            .then(|| path.into());
    }
    let is_plain = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let mut members = properties(schema).filter(|(name, _)| is_plain(name));
    members.find_map(|(name, member)| path_to(root, member, names, &format!("{path}.{name}"), depth))
}

/// Follows a reference, and takes the first of several forms.
fn resolved<'a>(root: &'a Value, schema: &'a Value) -> &'a Value {
    let first = schema["anyOf"].get(0).or(schema["oneOf"].get(0)).unwrap_or(schema);
    let target = first["$ref"]
        .as_str()
        .and_then(|to| root.pointer(to.strip_prefix('#')?));
    target.unwrap_or(first)
}

fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

/// The words of a name in any case, each in the singular.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in name.chars() {
        let starts_a_word = c.is_uppercase() && spaced.ends_with(char::is_lowercase);
        spaced.extend(starts_a_word.then_some(' ').into_iter().chain([c]));
    }
    let singular = |word: &str| match word.strip_suffix("ies") {
        Some(stem) => format!("{stem}y"),
        None => word.strip_suffix('s').unwrap_or(word).into(),
    };
    let lower = spaced.to_lowercase();
    let words = lower.split(|c: char| !c.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(singular).collect()
}

fn toml(value: &Value) -> String {
    toml::Value::try_from(value).map_or(format!("\"{TO_DO}\""), |value| value.to_string())
}
