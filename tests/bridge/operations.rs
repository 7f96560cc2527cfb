//! What a driver is sent in edition 2.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use crate::support::{Run, greeting};

#[test]
fn a_driver_that_lists_nothing_new_is_sent_nothing_new() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let answer_all = r#"while read -r request; do printf '%s\n' "$request" >>"$REQUESTS"; echo '{"ok": []}'; done"#;
    let cells = [
        "lifecycle::erase_all",
        "lifecycle::expiry",
        "lifecycle::maintain",
        "durability::same_time",
    ];
    let only = cells
        .into_iter()
        .chain(["isolation::id_collision::case"])
        .flat_map(|cell| ["--only", cell]);
    let arguments: Vec<_> = ["check", "--edition", "2"].into_iter().chain(only).collect();
    let run = Run::new(&arguments).env("REQUESTS", log.path().to_str().unwrap());
    run.shell(&format!("{}; {answer_all}", greeting(json!({"has": ["read"]}))));

    let log = fs::read_to_string(log).unwrap();
    let requests: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let operations: BTreeSet<_> = requests.iter().map(|request| request["op"].as_str().unwrap()).collect();
    assert_eq!(operations, ["close", "open", "read", "write"].into());
    for field in ["ttl", "owner", "stored_id"] {
        assert!(requests.iter().all(|request| request.get(field).is_none()), "{field}");
    }
}
