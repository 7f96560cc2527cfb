use std::fs;
use std::path::{Path, PathBuf};

use mnemotest::report::Report;
use mnemotest_seal::{Error, FileWitness, Sealer};
use serde_json::Value;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::library::suite;
use crate::store::{Note, Store};

const HERE: &str = "tests/released/second";
const RESULTS: &str = include_str!("results.json");
const KEY: [u8; 32] = [7; 32];

fn files(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut found: Vec<_> = paths.flat_map(|path| if path.is_dir() { files(path) } else { vec![path] }).collect();
    found.sort();
    found
}

/// Accepting all snapshots must not quietly move these.
#[test]
fn the_stored_files_are_as_released() {
    let mut paths = files("snapshots");
    paths.retain(|path| path.file_name().unwrap().to_string_lossy().starts_with("released_second__"));
    paths.extend(["answers.jsonl", "results.json", "mapping.toml"].map(|name| Path::new(HERE).join(name)));
    let texts = paths.iter().map(|path| fs::read_to_string(path).unwrap().replace("\r\n", "\n").into_bytes());
    let sealed = files(Path::new(HERE).join("sealed")).into_iter().map(|path| fs::read(path).unwrap());
    let all: Vec<Vec<u8>> = texts.chain(sealed).collect();
    let digest = base16ct::lower::encode_string(&Sha256::digest(all.join(&b'\n'))[..8]);
    assert_eq!((all.len(), &*digest), (52, "5908e8ba067f81dd"));
}

fn is_within(part: &Value, whole: &Value) -> bool {
    match (part, whole) {
        // `build` only tells a suite's tests which cells of its file are current.
        (Value::Object(part), _) => part.iter().all(|(key, value)| key == "build" || is_within(value, &whole[key])),
        (Value::Array(part), Value::Array(whole)) => {
            part.len() == whole.len() && part.iter().zip(whole).all(|(part, whole)| is_within(part, whole))
        }
        _ => part == whole,
    }
}

#[test]
fn the_results_open_whole() {
    let report: Report = RESULTS.parse().unwrap();
    let (stored, loaded) = (serde_json::from_str(RESULTS).unwrap(), serde_json::to_value(report.results()).unwrap());
    assert!(is_within(&stored, &loaded), "{loaded:#}");
    let cells = || report.results().iter().flat_map(|results| &results.cells);
    assert!(cells().any(|cell| cell.known.is_some()) && cells().any(|cell| cell.cause.is_some()));
    for page in [report.summary(), report.html(), report.markdown(), report.sarif(), report.w3c()] {
        assert!(page.contains("diary"), "{page}");
    }
}

#[test]
fn a_new_run_compares_with_the_results() {
    let old = Report::new(RESULTS.parse::<Report>().unwrap().results()[..1].to_vec());
    let ids: Vec<&str> = old.results()[0].cells.iter().map(|cell| cell.id.as_str()).collect();
    let comparison = Report::new([suite().run(&ids)]).compare(&old);
    // One cell is n/a.
    assert_eq!((comparison.changes.len(), comparison.unchanged), (0, ids.len() - 1), "{comparison}");
}

/// It was adopted with one note, and has since had writes, an update and erasures.
fn copy_of_the_sealed_store() -> (TempDir, Store) {
    let (stored, copy) = (Path::new(HERE).join("sealed"), tempfile::tempdir().unwrap());
    for file in files(&stored) {
        let target = copy.path().join(file.strip_prefix(&stored).unwrap());
        fs::create_dir_all(target.parent().unwrap()).unwrap();
        fs::copy(file, target).unwrap();
    }
    let store = Store::open(&copy.path().join("data"), &KEY, &copy.path().join("witness")).unwrap();
    (copy, store)
}

fn texts(store: &Store, owner: &str) -> Vec<String> {
    store.list(owner).unwrap().into_iter().map(|note| note.text).collect()
}

#[test]
fn the_sealed_store_opens_whole_and_takes_more() {
    let (_folder, store) = copy_of_the_sealed_store();
    assert_eq!(store.owners().unwrap(), ["ann", "gone", "zoë"]);
    assert_eq!(texts(&store, "ann"), ["Ann likes tea.", "The gate code is 4711."]);
    assert!(texts(&store, "gone").is_empty());
    store.add("zoë", Note { text: "A later note.".into(), ..Note::default() }).unwrap();
    assert_eq!(texts(&store, "zoë"), ["Zoë trinkt Kaffee ☕", "A later note."]);
}

#[test]
fn the_sealed_store_notices_a_lost_note() {
    let (_folder, store) = copy_of_the_sealed_store();
    store.save("ann", &store.load("ann").unwrap()[..1]).unwrap();
    assert!(matches!(store.list("ann").unwrap_err().downcast_ref(), Some(Error::Tampered(_))));
}

#[test]
fn the_sealed_store_moves_to_a_new_key() {
    let (folder, old) = copy_of_the_sealed_store();
    let (new_key, witness) = ([8; 32], folder.path().join("witness"));
    let sealer = Sealer::change_key(&KEY, &new_key, FileWitness::open(&witness).unwrap()).unwrap();
    let moving = Store { sealer, folder: old.folder.clone() };
    for owner in moving.owners().unwrap() {
        moving.change(&owner, |_| ()).unwrap();
    }
    moving.sealer.retire_old_key().unwrap();
    assert_eq!(texts(&Store::open(&old.folder, &new_key, &witness).unwrap(), "ann").len(), 2);
    assert!(matches!(Sealer::open(&KEY, FileWitness::open(&witness).unwrap()), Err(Error::WrongKey)));
}
