//! The crate gives the bytes of `vectors.json`, as the Python package does.

use std::collections::BTreeMap;
use std::fs;

use mnemotest_seal::{Encoder, Error, Fields, FileWitness, Record, Sealer, Value};
use serde_json::{Value as Json, json};

/// A value of the vectors: an object whose one member names its type, or null.
struct Typed<'a>(&'a Json);

impl Value for Typed<'_> {
    fn encode(&self, encoder: &mut Encoder) {
        let Some((kind, value)) = self.0.as_object().and_then(|typed| typed.iter().next()) else {
            return None::<bool>.encode(encoder);
        };
        let text = || value.as_str().unwrap();
        let items = || value.as_array().unwrap().iter();
        match kind.as_str() {
            "flag" => value.as_bool().unwrap().encode(encoder),
            "integer" => text().parse::<i128>().unwrap().encode(encoder),
            "float" => text().parse::<f64>().unwrap().encode(encoder),
            "text" => text().encode(encoder),
            "bytes" => bytes(value).encode(encoder),
            "vector" => Vec::from_iter(items().map(|item| item.as_f64().unwrap() as f32)).encode(encoder),
            "list" => Vec::from_iter(items().map(Typed)).encode(encoder),
            "map" => {
                let members = value.as_object().unwrap().iter();
                BTreeMap::from_iter(members.map(|(key, value)| (key.clone(), Typed(value)))).encode(encoder);
            }
            other => panic!("{other} is no type"),
        }
    }
}

/// A list of names and values, and a seal.
#[derive(Clone)]
struct Row<'a>(&'a Json, String);

impl Record for Row<'_> {
    fn fields(&self, fields: &mut Fields) {
        for field in self.0.as_array().unwrap() {
            fields.add(
                field[0].as_str().unwrap(),
                field[1].is_object().then_some(Typed(&field[1])),
            );
        }
    }

    fn seal(&self) -> &str {
        &self.1
    }

    fn set_seal(&mut self, seal: String) {
        self.1 = seal;
    }
}

fn bytes(digits: &Json) -> Vec<u8> {
    base16ct::lower::decode_vec(digits.as_str().unwrap()).unwrap()
}

#[test]
fn the_history_gives_the_same_seals_and_files() -> Result<(), Error> {
    let vectors: Json = serde_json::from_str(include_str!("../vectors.json")).unwrap();
    let folder = tempfile::tempdir()?;
    let path = |name: &str| folder.path().join(format!("{name}.witness"));
    fs::write(path("instance"), bytes(&vectors["instance_file"]))?;

    let key = bytes(&vectors["key"]);
    let owner = vectors["owner"].as_str().unwrap();
    let mut sealer = Sealer::open(&key, FileWitness::open(&folder)?)?;
    let mut rows: Vec<Row> = Vec::new();
    for step in vectors["history"].as_array().unwrap() {
        let new = Row(&step["fields"], String::new());
        let index = step["index"].as_u64().unwrap_or_default() as usize;
        match step["change"].as_str().unwrap() {
            "change_key" => sealer = Sealer::change_key(&key, &bytes(&step["key"]), FileWitness::open(&folder)?)?,
            "retire_old_key" => sealer = sealer.retire_old_key()?,
            change => {
                let chain = sealer.lock(owner)?;
                let pending = if change == "append" {
                    let mut new = new;
                    let pending = chain.append(&rows, &mut new)?;
                    rows.push(new);
                    pending
                } else {
                    let (edited, pending) = chain.edit(rows, |rows| match change {
                        "update" => rows[index] = new,
                        "erase" => drop(rows.remove(index)),
                        "erase_all" => rows.clear(),
                        _ => assert_eq!(change, "reseal"),
                    })?;
                    rows = edited.records().into();
                    pending
                };
                if step["confirmed"] == true {
                    pending.confirm()?;
                }
            }
        }

        assert_eq!(json!(Vec::from_iter(rows.iter().map(Row::seal))), step["seals"]);
        for (name, file) in step["files"].as_object().unwrap() {
            assert_eq!(fs::read(path(name))?, bytes(file), "{name} after {}", step["change"]);
        }
    }
    Ok(())
}

#[cfg(feature = "json")]
#[test]
fn json_is_sealed_as_the_values_that_it_means() -> Result<(), Error> {
    struct Labelled {
        labels: Json,
        seal: String,
    }
    mnemotest_seal::record!(Labelled { labels; seal });

    let list = json!([null, {"flag": true}, {"integer": "-1"}, {"float": "0.21291890726713458"}, {"text": "x"}]);
    let fields = json!([["labels", {"map": {"a": {"list": list}, "b": {"integer": "18446744073709551615"}}}]]);
    let mut row = [Row(&fields, String::new())];
    let sealer = crate::support::Store::with(0).sealer;
    sealer.lock("ann")?.vouch_for(&mut row)?.confirm()?;

    let text = r#"{ "b": 18446744073709551615, "a": [null, true, -1, 0.21291890726713458, "\u0078"] }"#;
    sealer.lock("ann")?.verify_all(&[Labelled {
        labels: serde_json::from_str(text).unwrap(),
        seal: row[0].1.clone(),
    }])
}
