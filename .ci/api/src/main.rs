//! Prints a line for each public item in the rustdoc JSON file that it is given.

use std::error::Error;
use std::{env, fs};

use serde_json::Value;

fn main() -> Result<(), Box<dyn Error>> {
    let path = env::args().nth(1).ok_or("usage: api-listing RUSTDOC_JSON")?;
    let json: Value = serde_json::from_slice(&fs::read(&path)?)?;
    let index = &json["index"];

    for item in public_api::Builder::from_rustdoc_json(path)
        .omit_blanket_impls(true)
        .build()?
        .items()
    {
        let entry = &index[item.id().0.to_string()];
        let parent = item.parent_id().map(|id| &index[id.0.to_string()]);
        // The trait fixes the signatures of its methods, however an `impl` spells them.
        let is_in_trait_impl = parent.is_some_and(|parent| parent["inner"]["impl"]["trait"].is_object());
        if is_in_trait_impl && entry["inner"]["function"].is_object() {
            continue;
        }

        println!("{item}");
        if let Some(members) = members_to_name(entry, index) {
            println!("{item} needs exactly [{}]", members.join(", "));
        }
    }
    Ok(())
}

/// The members that a program must name to implement, build or match an item. Adding one breaks that program.
fn members_to_name<'a>(item: &Value, index: &'a Value) -> Option<Vec<&'a str>> {
    let (kind, inner) = item["inner"].as_object()?.iter().next()?;
    let shape = inner["kind"].as_object().and_then(|kinds| kinds.values().next());
    let is_open = item["attrs"].as_array()?.contains(&"non_exhaustive".into());

    let ids = match kind.as_str() {
        _ if is_open => return None,
        "trait" => &inner["items"],
        "enum" => &inner["variants"],
        "struct" | "variant" if shape?["has_stripped_fields"] == false => &shape?["fields"],
        // These are the fields of a tuple. A private one is null.
        "struct" | "variant" => shape?,
        _ => return None,
    };
    let members = ids.as_array()?.iter().map(|id| &index[id.to_string()]);
    let required = members.filter(|member| member["inner"]["function"]["has_body"] != true);
    let mut names = required
        .map(|member| member["name"].as_str())
        .collect::<Option<Vec<_>>>()?;
    names.sort_unstable();
    Some(names)
}
