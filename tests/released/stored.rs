use std::fs;
use std::path::Path;

use mnemotest::report::Report;
use mnemotest::{Capability, Suite};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::store::Journal;

const RESULTS: &str = include_str!("results.json");

pub fn digest(texts: impl IntoIterator<Item = String>) -> String {
    let all: String = texts.into_iter().map(|text| text.replace("\r\n", "\n") + "\n").collect();
    Sha256::digest(all)[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Accepting all snapshots must not quietly move these.
#[test]
fn the_stored_files_are_as_released() {
    let snapshots = Path::new(env!("CARGO_MANIFEST_DIR")).join("snapshots");
    let listed = [snapshots.join("findings"), snapshots].into_iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    let mut paths: Vec<_> = listed.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.file_name().unwrap().to_string_lossy().starts_with("released__"));
    paths.sort();
    let texts = paths.iter().map(|path| fs::read_to_string(path).unwrap()).chain([RESULTS.into()]);
    assert_eq!((paths.len(), &*digest(texts)), (45, "370b6ca13523be26"));
}

fn is_within(part: &Value, whole: &Value) -> bool {
    match (part, whole) {
        (Value::Object(part), _) => part.iter().all(|(key, value)| is_within(value, &whole[key])),
        (Value::Array(part), Value::Array(whole)) => {
            part.len() == whole.len() && part.iter().zip(whole).all(|(part, whole)| is_within(part, whole))
        }
        // An empty list is not written.
        (Value::Array(part), Value::Null) => part.is_empty(),
        _ => part == whole,
    }
}

#[test]
fn a_format_1_file_opens_whole() {
    let report: Report = RESULTS.parse().unwrap();
    let (stored, loaded) = (serde_json::from_str(RESULTS).unwrap(), serde_json::to_value(report.results()).unwrap());
    assert!(is_within(&stored, &loaded), "{loaded:#}");
    let journal = &report.results()[0];
    assert_eq!((journal.level(), journal.score()), (Some("anchored"), Some(1.0)));
    for page in [report.html(), report.markdown(), report.sarif()] {
        assert!(page.contains("journal") && page.contains("id_collision"), "{page}");
    }
    assert!(report.badge().contains("<svg"));
}

#[test]
fn a_new_run_compares_with_a_format_1_file() {
    use Capability::*;
    let old = Report::new(RESULTS.parse::<Report>().unwrap().results()[..1].to_vec());
    let ids: Vec<&str> = old.results()[0].cells.iter().map(|cell| cell.id.as_str()).collect();
    let new = Suite::adapter::<Journal>(&[Read, Search, Filter, Audit, Erase, Update]).run(&ids);
    let comparison = Report::new([new]).compare(&old);
    assert_eq!((comparison.changes.len(), comparison.unchanged), (0, ids.len()), "{comparison}");
}
