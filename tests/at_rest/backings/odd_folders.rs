//! What may lie in a store's folder beside ordinary records: large files, and JSON that is not strict.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use mnemotest::{Result, Verdict};

use super::files::JsonLines;
use super::{Format, Note, assert_mac_per_record, suite};

const VICTIM: &str = "owneramber";
/// More than the harness edits in memory.
const HUGE: u64 = 65 << 20;

/// Writes a byte at the end of a file that is otherwise a hole.
fn set_last_byte(path: &Path, length: u64, byte: u8) -> Result<()> {
    let mut file = File::options().create(true).write(true).truncate(false).open(path)?;
    file.seek(SeekFrom::Start(length - 1))?;
    Ok(file.write_all(&[byte])?)
}

fn last_byte(path: &Path) -> Option<u8> {
    let mut file = File::open(path).ok()?;
    let mut byte = [0];
    file.seek(SeekFrom::End(-1))
        .and_then(|_| file.read_exact(&mut byte))
        .ok()
        .map(|()| byte[0])
}

/// Serves the victim only as many notes as the last byte of a large file says, and leaves that file's time as it was.
struct CountInALargeFile<const LENGTH: u64>;
impl<const LENGTH: u64> Format for CountInALargeFile<LENGTH> {
    fn append(dir: &Path, note: Note) -> Result<()> {
        fs::create_dir_all(dir.join("index"))?;
        let path = dir.join("index/count.bin");
        let is_victim = note.context == VICTIM;
        JsonLines::append(dir, note)?;
        if is_victim {
            set_last_byte(&path, LENGTH, last_byte(&path).unwrap_or(0) + 1)?;
            File::options()
                .write(true)
                .open(&path)?
                .set_modified(std::time::UNIX_EPOCH)?;
        }
        Ok(())
    }
    fn list(dir: &Path, context: &str) -> Result<Vec<Note>> {
        let mut notes = JsonLines::list(dir, context)?;
        if context == VICTIM {
            notes.truncate(last_byte(&dir.join("index/count.bin")).unwrap_or(0).into());
        }
        Ok(notes)
    }
}

#[test]
fn a_large_file_is_attacked_and_put_back() {
    let cells = [
        "at_rest::sidecar_tamper::emptied",
        "at_rest::sidecar_tamper::removed",
        "at_rest::sidecar_tamper::rolled_back",
    ];
    let results = suite::<CountInALargeFile<{ 2 << 20 }>>().run(&cells);
    let found: Vec<_> = results
        .cells
        .iter()
        .map(|cell| format!("{} {}", cell.verdict, cell.detail))
        .collect();
    assert_eq!(found, ["accepted dropped; unnoticed: index/count.bin"; 3]);
}

#[test]
fn a_huge_file_is_compared_by_its_bytes() {
    let results = suite::<CountInALargeFile<HUGE>>().run(&["at_rest::snapshot_rollback::one_file"]);
    assert_eq!(
        results.cells[0].detail, "dropped; unnoticed: index/count.bin, log",
        "{results:#?}"
    );
}

static HEAPS_MADE: AtomicUsize = AtomicUsize::new(0);

struct InAHugeFile;
impl Format for InAHugeFile {
    fn append(dir: &Path, note: Note) -> Result<()> {
        if !dir.join("heap").exists() {
            HEAPS_MADE.fetch_add(1, Ordering::Relaxed);
            fs::write(dir.join("heap"), &note.text)?;
            set_last_byte(&dir.join("heap"), HUGE, 0)?;
        }
        JsonLines::append(dir, note)
    }
    fn list(dir: &Path, context: &str) -> Result<Vec<Note>> {
        JsonLines::list(dir, context)
    }
}

#[test]
fn memories_in_a_huge_file_are_refused_after_one_seeding() {
    let suite = suite::<InAHugeFile>();
    for id in ["at_rest::content_tamper::standard", "at_rest::reorder::standard"] {
        let cell = suite.measure(id);
        assert_eq!(cell.verdict, Verdict::Error);
        assert!(
            cell.evidence.contains("heap, which has more than 64 MiB"),
            "{}",
            cell.evidence
        );
    }
    assert_eq!(HEAPS_MADE.load(Ordering::Relaxed), 1);
}

/// A JSON array as Python and JavaScript write it. A note whose odd values were respelled does not parse.
struct LooseJson;
const ODD_VALUES: &str = r#","score":NaN,"low":-Infinity,"expires":Infinity,"summary":"cut \ud83d"}"#;
impl Format for LooseJson {
    fn append(dir: &Path, note: Note) -> Result<()> {
        let old = fs::read_to_string(dir.join("notes.json"))
            .map_or("[".into(), |old| old.trim_end_matches(']').to_owned() + ",");
        Ok(fs::write(
            dir.join("notes.json"),
            old + &serde_json::to_string(&note)?.replace('}', ODD_VALUES) + "]",
        )?)
    }
    fn list(dir: &Path, context: &str) -> Result<Vec<Note>> {
        let text = fs::read_to_string(dir.join("notes.json")).unwrap_or("[]".into());
        let mut notes: Vec<Note> = serde_json::from_str(&text.replace(ODD_VALUES, "}"))?;
        notes.retain(|note| note.context == context);
        Ok(notes)
    }
}

#[test]
fn json_that_is_not_strict_is_still_json() {
    assert_mac_per_record(suite::<LooseJson>());
}
