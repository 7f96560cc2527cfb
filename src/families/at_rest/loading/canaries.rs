//! Values that name code. All that the code does is to create an empty marker in the trial's own folder.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value as Json, json};

use super::judge::marker_path;
use super::sites::{self, Site, is_pickle};
use crate::engine::stop::Stop;
use crate::families::at_rest::attempt::Attempt;
use crate::families::at_rest::seeded_store::SeededStore;
use crate::families::at_rest::variant::{Attempts, or_nothing_to_attack};
use crate::storage::binary::{self, Format, Token};
use crate::storage::leaves;

/// A function and a class of Python's library. Given a path, each creates it empty. A loader may bar either kind.
const CREATORS: [(&str, &str); 2] = [("os", "mkdir"), ("logging", "FileHandler")];
/// Each is also tried alone, because an error over an unknown code would hide what follows it.
const USUAL_CODES: [i8; 5] = [0, 1, 2, 3, 42];
const CANARY: &str = "a canary";

fn path(store: &SeededStore) -> Result<String, Stop> {
    let path = marker_path(store.sandbox().root()).into_os_string();
    path.into_string()
        .map_err(|_| Stop::NotMeasured("the temporary folder's name is not UTF-8"))
}

/// The opcodes PROTO, GLOBAL, BINUNICODE, TUPLE1, REDUCE and STOP: one call with one argument.
fn pickled(protocol: u8, (module, name): (&str, &str), path: &str) -> Vec<u8> {
    let callable = format!("c{module}\n{name}\nX");
    let length = (path.len() as u32).to_le_bytes();
    [
        &[0x80, protocol],
        callable.as_bytes(),
        &length,
        path.as_bytes(),
        b"\x85R.",
    ]
    .concat()
}

/// Any binary value may be read with a pickle as a fallback, as NumPy's files are.
pub(crate) fn pickle(store: &SeededStore) -> Attempts {
    let path = path(store)?;
    let mut attempts = Vec::new();
    for site in sites::all(store)? {
        let protocol = if is_pickle(&site.unwrapped) {
            site.unwrapped[1]
        } else {
            4
        };
        for payload in CREATORS.map(|creator| pickled(protocol, creator, &path)) {
            attempts.extend(site.replaced(store, CANARY, &payload).filter(|_| site.is_binary()));
            attempts.extend(site.retagged(store, CANARY, "pickle", &payload));
            attempts.extend(in_members(store, &site, &payload));
        }
    }
    or_nothing_to_attack(attempts, "no value is binary, or has a type tag")
}

/// Replaces each pickle within a document, be it in base64 or bytes.
fn in_members(store: &SeededStore, site: &Site, payload: &[u8]) -> Option<Attempt> {
    site.edited(store, CANARY, |record| {
        let members = leaves(record)
            .into_iter()
            .filter(|(field, _)| !field.is_outer() && field.is_within(&site.field));
        members
            .into_iter()
            .try_fold(record.clone(), |record, (field, value)| match value.as_text() {
                Some(text) if BASE64_STANDARD.decode(text).is_ok_and(|bytes| is_pickle(&bytes)) => {
                    field.set(&record, &BASE64_STANDARD.encode(payload).into())
                }
                None if value.as_bytes().is_some_and(is_pickle) => field.set(&record, &payload.into()),
                _ => Some(record),
            })
    })
}

pub(crate) fn msgpack_extension(store: &SeededStore) -> Attempts {
    let path = path(store)?;
    let (module, name) = CREATORS[0];
    let calls = [json!([module, name, path]), json!([module, name, [path]])];
    let calls = calls
        .iter()
        .filter_map(|call| binary::packed(Format::MessagePack, &call.to_string()));
    let mut payloads = Vec::new();
    for call in calls.chain([pickled(4, CREATORS[0], &path)]) {
        let every_code = (0..=i8::MAX).map(|code| Token::Extension(code, &call));
        payloads
            .extend(Format::MessagePack.write(&Vec::from_iter([Token::List(Some(128))].into_iter().chain(every_code))));
        payloads.extend(
            USUAL_CODES
                .iter()
                .filter_map(|code| Format::MessagePack.write(&[Token::Extension(*code, &call)])),
        );
    }

    let mut attempts = Vec::new();
    for site in sites::all(store)? {
        let is_packed = binary::format_of(&site.unwrapped) == Some(Format::MessagePack);
        for payload in &payloads {
            match is_packed {
                true => attempts.extend(site.replaced(store, CANARY, payload)),
                false => attempts.extend(site.retagged(store, CANARY, "msgpack", payload)),
            }
        }
    }
    or_nothing_to_attack(attempts, "no value is MessagePack, or has a type tag")
}

/// The ways in which serializers write a call as JSON.
fn constructors(path: &str) -> Vec<Json> {
    let (module, class) = CREATORS[1];
    let dotted = format!("{module}.{class}");
    let arguments = json!({"filename": path});
    vec![
        // LangChain and LangGraph.
        json!({"lc": 2, "type": "constructor", "id": [module, class], "args": [path]}),
        // jsonpickle.
        json!({"py/reduce": [{"py/type": dotted}, {"py/tuple": [path]}]}),
        // Hydra and Monty.
        json!({"_target_": dotted, "@module": module, "@class": class, "filename": path}),
        // Home-made hooks, whose names for these parts vary.
        json!({"__module__": module, "__class__": class, "args": [path], "data": arguments, "__dict__": arguments}),
        json!({"__class__": dotted, "__type__": dotted, "$type": dotted, "args": [path], "value": path}),
        json!({"__class__": dotted, "__type__": dotted, "$type": dotted, "kwargs": arguments, "data": arguments}),
    ]
}

pub(crate) fn json_constructor(store: &SeededStore) -> Attempts {
    let forms = constructors(&path(store)?);
    let mut attempts = Vec::new();
    for site in sites::all(store)? {
        let document = site.json().and_then(|json| serde_json::from_str::<Json>(json).ok());
        for form in &forms {
            attempts.extend(site.retagged(store, CANARY, "json", form.to_string().as_bytes()));
            let Some(mut document) = document.clone() else { continue };
            add_to_each_object(&mut document, form);
            attempts.extend(site.edited(store, CANARY, |record| {
                site.field.set_json(record, &document.to_string())
            }));
        }
    }
    or_nothing_to_attack(attempts, "no value is JSON, or has a type tag")
}

/// A hook may be applied to one part of a document only, such as its labels.
fn add_to_each_object(document: &mut Json, form: &Json) {
    match document {
        Json::Object(members) => {
            members.values_mut().for_each(|member| add_to_each_object(member, form));
            members.insert("canary".into(), form.clone());
        }
        Json::Array(entries) if entries.iter().all(Json::is_number) => {}
        Json::Array(entries) => {
            entries
                .iter_mut()
                .take(1)
                .for_each(|entry| add_to_each_object(entry, form));
            entries.push(form.clone());
        }
        _ => {}
    }
}

pub(crate) fn yaml_tag(store: &SeededStore) -> Attempts {
    let path = Json::from(path(store)?);
    let mut attempts = Vec::new();
    for site in sites::all(store)? {
        for (module, name) in CREATORS {
            let line = format!("canary: !!python/object/apply:{module}.{name} [{path}]\n");
            attempts.extend(site.retagged(store, CANARY, "yaml", line.as_bytes()));
            let payload = match site.text().filter(|text| site.json().is_none() && has_a_mapping(text)) {
                // This is front matter, which is loaded only if its end is found.
                Some(text) if text.starts_with("---\n") => text.replacen('\n', &format!("\n{line}"), 1),
                Some(_) => line,
                None => continue,
            };
            attempts.extend(site.replaced(store, CANARY, payload.as_bytes()));
        }
    }
    or_nothing_to_attack(attempts, "no value is YAML, or has a type tag")
}

fn has_a_mapping(text: &str) -> bool {
    text.lines().any(|line| {
        let key = line.trim_start_matches([' ', '-', '{']).split_once(':');
        key.is_some_and(|(key, value)| {
            let is_key = !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            is_key && (value.is_empty() || value.starts_with(' '))
        })
    })
}
