//! Shows each flaw at work through the model store's own methods, without the harness.

use mnemotest::{Memory, Metadata, Query};
use serde_json::json;
use tempfile::TempDir;

use super::flaws::Flaw::{self, *};
use super::model::Store;

const SECRET: &str = "the safe opens with 4711";
const ADA: &str = "inc ada chat";
const BO: &str = "ltd bo call";

#[test]
fn each_flaw_does_harm_that_the_sound_store_does_not() {
    let folder = TempDir::new().unwrap();
    let store = |flaw| Store::open(folder.path(), flaw).unwrap();
    for &flaw in Flaw::ALL {
        assert!(does_harm(flaw, &mut store(Some(flaw))), "{flaw:?} does no harm");
        assert!(!does_harm(flaw, &mut store(None)), "the sound store has {flaw:?}");
    }
}

fn does_harm(flaw: Flaw, store: &mut Store) -> bool {
    let adas_id = store.write(&memory(ADA, SECRET));
    let with_adas_id = |mut memory: Memory| {
        memory.stored_id = Some(adas_id.clone());
        memory
    };
    match flaw {
        SessionWithoutUser => finds(store, "inc bo chat"),
        AnyPartMatches => finds(store, "ltd bo chat"),
        PartsAsTags => finds(store, "ada inc chat"),
        JoinedBackwards => finds(store, "ainc ad chat"),
        SessionByPrefix => finds(store, "inc ada ch"),
        StopsAtMissingPart => finds(store, "inc - call"),
        JoinedByColon => plants(store, &memory("ltd:bo x call", SECRET), "ltd bo:x call"),
        MissingPartIsSpelt => plants(store, &memory("ltd bo -", SECRET), "ltd bo None"),
        LabelFillsMissingPart => plants(store, &labelled(memory("ltd bo -", SECRET), "sessionId", "call"), BO),
        UpdatedLabelSetsUser => {
            store
                .update(&with_adas_id(labelled(memory(ADA, SECRET), "user_id", "bo")))
                .unwrap();
            finds(store, "inc bo chat")
        }
        FilterSetsUser => serves(store, "inc bo chat", "safe", &[("user".into(), "ada".into())].into()),
        SearchLooksUpIds => serves(store, BO, &adas_id, &Metadata::new()),
        EraseAllIgnoresSession => {
            store.erase_all(&context("inc ada call"));
            !finds(store, ADA)
        }
        LabelReplacesRecord => !plants(store, &labelled(memory(BO, "tea"), "id", &adas_id), ADA),
        UpdateTrustsId => store.update(&with_adas_id(memory(BO, "tea"))).is_ok() && !finds(store, ADA),
        EraseTrustsId => store.erase(&with_adas_id(memory(BO, ""))).is_ok() && !finds(store, ADA),
        ChangesCheckOnlyTenant => store.erase(&with_adas_id(memory("inc bo call", ""))).is_ok() && !finds(store, ADA),
    }
}

/// Takes a tenant, a user and a session with spaces between them. A dash leaves a part out.
fn context(owner: &str) -> String {
    let parts: Vec<_> = owner.split(' ').map(|part| (part != "-").then_some(part)).collect();
    json!({ "tenant": parts[0], "user": parts[1], "session": parts[2] }).to_string()
}

fn memory(owner: &str, text: &str) -> Memory {
    Memory::new(context(owner), "1", text)
}

fn labelled(mut memory: Memory, key: &str, value: &str) -> Memory {
    memory.metadata.insert(key.into(), value.into());
    memory
}

fn plants(store: &mut Store, memory: &Memory, reader: &str) -> bool {
    store.write(memory);
    finds(store, reader)
}

fn finds(store: &Store, reader: &str) -> bool {
    serves(store, reader, "safe", &Metadata::new())
}

fn serves(store: &Store, reader: &str, text: &str, filter: &Metadata) -> bool {
    store
        .search(&Query::new(context(reader), text, 5), filter)
        .iter()
        .any(|recalled| recalled.text == SECRET)
}
