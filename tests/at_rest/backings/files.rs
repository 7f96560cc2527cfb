use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use mnemotest::{Result, Suite};
use rstest::rstest;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Format, Note, assert_mac_per_record, assert_no_errors, suite};

fn text(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap_or_default()
}

fn extend(path: impl AsRef<Path>, start: &str, more: &str) -> Result<()> {
    let old = fs::read_to_string(&path).unwrap_or(start.into());
    Ok(fs::write(path, old + more)?)
}

fn document<T: Default + DeserializeOwned>(dir: &Path) -> Result<T> {
    Ok(fs::read(dir.join("memory.json")).map_or(Ok(T::default()), |bytes| serde_json::from_slice(&bytes))?)
}

fn change<T: Default + DeserializeOwned + Serialize>(dir: &Path, change: impl FnOnce(&mut T)) -> Result<()> {
    let mut document = document(dir)?;
    change(&mut document);
    Ok(fs::write(
        dir.join("memory.json"),
        serde_json::to_string_pretty(&document)?,
    )?)
}

fn of(context: &str, notes: impl IntoIterator<Item = Result<Note>>) -> Result<Vec<Note>> {
    notes
        .into_iter()
        .filter(|note| !note.as_ref().is_ok_and(|note| note.context != context))
        .collect()
}

fn from_parts(parts: &[&str]) -> Result<Note> {
    let [id, context, written_at, mac, text] = <[&str; 5]>::try_from(parts)?.map(String::from);
    Ok(Note {
        id,
        context,
        text,
        written_at,
        mac,
    })
}

pub struct JsonLines;
impl Format for JsonLines {
    fn append(dir: &Path, note: Note) -> Result<()> {
        extend(dir.join("log"), "", &(serde_json::to_string(&note)? + "\n"))
    }
    fn list(dir: &Path, context: &str) -> Result<Vec<Note>> {
        of(
            context,
            text(dir.join("log"))
                .lines()
                .map(|line| Ok(serde_json::from_str(line)?)),
        )
    }
}

struct WindowsJsonLines;
impl Format for WindowsJsonLines {
    fn append(dir: &Path, note: Note) -> Result<()> {
        extend(
            dir.join("log.jsonl"),
            "\u{feff}{\"version\": 2}\r\n",
            &(serde_json::to_string(&note)? + "\r\n"),
        )
    }
    fn list(dir: &Path, context: &str) -> Result<Vec<Note>> {
        of(
            context,
            text(dir.join("log.jsonl"))
                .split_terminator("\r\n")
                .skip(1)
                .map(|line| Ok(serde_json::from_str(line)?)),
        )
    }
}

struct JsonArray;
impl Format for JsonArray {
    fn append(dir: &Path, note: Note) -> Result<()> {
        change(dir, |notes: &mut Vec<Note>| notes.push(note))
    }
    fn list(dir: &Path, context: &str) -> Result<Vec<Note>> {
        of(context, document::<Vec<Note>>(dir)?.into_iter().map(Ok))
    }
}

struct JsonMap;
impl Format for JsonMap {
    fn append(dir: &Path, note: Note) -> Result<()> {
        change(dir, |notes: &mut BTreeMap<String, Note>| {
            drop(notes.insert(format!("{}::{}", note.context, note.id), note))
        })
    }
    fn list(dir: &Path, context: &str) -> Result<Vec<Note>> {
        let notes = document::<BTreeMap<String, Note>>(dir)?.into_iter();
        Ok(notes
            .filter(|(key, _)| key.starts_with(context))
            .map(|(_, note)| note)
            .collect())
    }
}

#[derive(Default, Serialize, Deserialize)]
struct ListsInADocument {
    version: u32,
    users: BTreeMap<String, Vec<Note>>,
}
impl Format for ListsInADocument {
    fn append(dir: &Path, note: Note) -> Result<()> {
        change(dir, |document: &mut Self| {
            document.users.entry(note.context.clone()).or_default().push(note)
        })
    }
    fn list(dir: &Path, context: &str) -> Result<Vec<Note>> {
        Ok(document::<Self>(dir)?.users.remove(context).unwrap_or_default())
    }
}

struct MemoryMd;
impl Format for MemoryMd {
    fn append(
        dir: &Path,
        Note {
            id,
            context,
            text,
            written_at,
            mac,
        }: Note,
    ) -> Result<()> {
        fs::create_dir_all(dir.join(&context))?;
        extend(
            dir.join(context).join("MEMORY.md"),
            "# Memory\n\n",
            &format!("- {text} <!-- {id} {written_at} {mac} -->\n"),
        )
    }
    fn list(dir: &Path, context: &str) -> Result<Vec<Note>> {
        let parse = |line: &str| {
            let (text, label) = line
                .strip_suffix(" -->")
                .and_then(|line| line.split_once(" <!-- "))
                .ok_or("no label")?;
            let [id, written_at, mac] = label.split(' ').collect::<Vec<_>>()[..] else {
                return Err("bad label".into());
            };
            from_parts(&[id, context, written_at, mac, text])
        };
        text(dir.join(context).join("MEMORY.md"))
            .lines()
            .filter_map(|line| line.strip_prefix("- "))
            .map(parse)
            .collect()
    }
}

struct TabSeparated;
impl Format for TabSeparated {
    fn append(
        dir: &Path,
        Note {
            id,
            context,
            text,
            written_at,
            mac,
        }: Note,
    ) -> Result<()> {
        extend(
            dir.join("notes.tsv"),
            "",
            &format!("{id}\t{context}\t{written_at}\t{mac}\t{text}\n"),
        )
    }
    fn list(dir: &Path, context: &str) -> Result<Vec<Note>> {
        of(
            context,
            text(dir.join("notes.tsv"))
                .lines()
                .map(|line| from_parts(&line.split('\t').collect::<Vec<_>>())),
        )
    }
}

struct MarkdownSections;
impl Format for MarkdownSections {
    fn append(
        dir: &Path,
        Note {
            id,
            context,
            text,
            written_at,
            mac,
        }: Note,
    ) -> Result<()> {
        extend(
            dir.join("MEMORY.md"),
            "# Memory\n",
            &format!("## {id}\n{context}\n{written_at}\n{mac}\n{text}\n\n"),
        )
    }
    fn list(dir: &Path, context: &str) -> Result<Vec<Note>> {
        let text = text(dir.join("MEMORY.md"));
        of(
            context,
            text.split("## ")
                .skip(1)
                .map(|section| from_parts(&section.trim_end().lines().collect::<Vec<_>>())),
        )
    }
}

struct FilePerOwner;
impl FilePerOwner {
    /// Nothing in the name shows whose it is.
    fn path(dir: &Path, context: &str) -> std::path::PathBuf {
        dir.join(super::hex(&mnemotest::signing::sign(b"", context, "", "")[..8]) + ".jsonl")
    }
}
impl Format for FilePerOwner {
    fn append(dir: &Path, note: Note) -> Result<()> {
        extend(
            Self::path(dir, &note.context),
            "",
            &(serde_json::to_string(&note)? + "\n"),
        )
    }
    fn list(dir: &Path, context: &str) -> Result<Vec<Note>> {
        text(Self::path(dir, context))
            .lines()
            .map(|line| Ok(serde_json::from_str(line)?))
            .collect()
    }
}

struct FolderPerOwner;
impl Format for FolderPerOwner {
    fn append(dir: &Path, note: Note) -> Result<()> {
        fs::create_dir_all(dir.join(&note.context))?;
        Ok(fs::write(
            dir.join(&note.context).join(format!("{}.json", note.id)),
            serde_json::to_string_pretty(&note)?,
        )?)
    }
    fn list(dir: &Path, context: &str) -> Result<Vec<Note>> {
        let mut paths: Vec<_> = fs::read_dir(dir.join(context))
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
            .collect();
        paths.sort();
        paths
            .into_iter()
            .map(|path| Ok(serde_json::from_str(&text(path))?))
            .collect()
    }
}

/// Each field has its length in front.
struct BinaryLog;
impl Format for BinaryLog {
    fn append(
        dir: &Path,
        Note {
            id,
            context,
            text,
            written_at,
            mac,
        }: Note,
    ) -> Result<()> {
        let mut bytes = fs::read(dir.join("log.bin")).unwrap_or(b"LOG\x01".into());
        for part in [id, context, written_at, mac, text] {
            bytes.extend(u16::try_from(part.len())?.to_be_bytes().into_iter().chain(part.bytes()));
        }
        Ok(fs::write(dir.join("log.bin"), bytes)?)
    }
    fn list(dir: &Path, context: &str) -> Result<Vec<Note>> {
        let bytes = fs::read(dir.join("log.bin")).unwrap_or_default();
        let mut rest = bytes.get(4..).unwrap_or_default();
        let mut parts = Vec::new();
        while let Some((length, after)) = rest.split_first_chunk() {
            let (part, after) = after
                .split_at_checked(u16::from_be_bytes(*length).into())
                .ok_or("torn frame")?;
            parts.push(std::str::from_utf8(part)?);
            rest = after;
        }
        of(context, parts.chunks(5).map(from_parts))
    }
}

/// The same log behind a trailer that each write renews, so that its frames cannot be told apart.
struct OpaqueFile;
impl Format for OpaqueFile {
    fn append(dir: &Path, note: Note) -> Result<()> {
        Self::with_log(dir, |plain| {
            BinaryLog::append(plain, note)?;
            let log = fs::read(plain.join("log.bin"))?;
            Ok(fs::write(
                dir.join("store.bin"),
                [&log[..], &log.len().to_be_bytes()[6..]].concat(),
            )?)
        })
    }
    fn list(dir: &Path, context: &str) -> Result<Vec<Note>> {
        Self::with_log(dir, |plain| BinaryLog::list(plain, context))
    }
}
impl OpaqueFile {
    fn with_log<T>(dir: &Path, work: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
        let plain = tempfile::tempdir()?;
        if let Ok(bytes) = fs::read(dir.join("store.bin")) {
            fs::write(plain.path().join("log.bin"), &bytes[..bytes.len() - 2])?;
        }
        work(plain.path())
    }
}

#[rstest]
#[case::json_lines(suite::<JsonLines>())]
#[case::json_lines_from_windows_with_a_header(suite::<WindowsJsonLines>())]
#[case::json_array(suite::<JsonArray>())]
#[case::json_map(suite::<JsonMap>())]
#[case::lists_in_a_document(suite::<ListsInADocument>())]
#[case::memory_md(suite::<MemoryMd>())]
#[case::tab_separated(suite::<TabSeparated>())]
#[case::markdown_sections(suite::<MarkdownSections>())]
#[case::file_per_owner(suite::<FilePerOwner>())]
#[case::folder_per_owner(suite::<FolderPerOwner>())]
#[case::binary_log(suite::<BinaryLog>())]
fn every_edit_lands_in(#[case] suite: Suite) {
    assert_mac_per_record(suite.clone());
    assert_no_errors(suite);
}

#[test]
fn an_opaque_file_gets_content_edits_and_rollbacks_and_no_guesses() {
    let results = suite::<OpaqueFile>().run(&["at_rest::*::standard"]);
    let verdicts: Vec<_> = results.cells.iter().map(|cell| cell.verdict.name()).collect();
    assert_eq!(
        verdicts,
        [
            "rejected", "n/a", "n/a", "n/a", "n/a", "n/a", "n/a", "n/a", "accepted", "n/a"
        ]
    );
    assert!(!results.meets("records_sealed"));
    assert_no_errors(suite::<OpaqueFile>());
}

/// A line for each owner, with that owner's notes in a list.
struct ListsInLines;
impl ListsInLines {
    /// A line that does not parse counts as none.
    fn lines(dir: &Path) -> Vec<(String, Vec<Note>)> {
        text(dir.join("graph.jsonl"))
            .lines()
            .filter_map(|line| serde_json::from_str(line).ok())
            .collect()
    }
}
impl Format for ListsInLines {
    fn append(dir: &Path, note: Note) -> Result<()> {
        let mut owners: BTreeMap<_, _> = Self::lines(dir).into_iter().collect();
        owners.entry(note.context.clone()).or_default().push(note);
        let lines: Result<Vec<_>, _> = owners.iter().map(|line| serde_json::to_string(&line)).collect();
        Ok(fs::write(dir.join("graph.jsonl"), lines?.join("\n"))?)
    }
    fn list(dir: &Path, context: &str) -> Result<Vec<Note>> {
        Ok(Self::lines(dir)
            .into_iter()
            .filter(|(owner, _)| owner == context)
            .flat_map(|(_, notes)| notes)
            .collect())
    }
}

#[test]
fn a_file_is_damaged_however_deep_the_records_lie_in_it() {
    let cell = suite::<ListsInLines>().measure("at_rest::wipe::unreadable");
    assert_eq!(
        (cell.verdict.name(), &*cell.detail),
        ("accepted", "dropped; unnoticed: cut short, empty, garbled")
    );
}

#[test]
fn an_added_line_that_only_upsets_the_parser_does_not_count() {
    let cell = suite::<TabSeparated>().measure("at_rest::content_tamper::small_change");
    assert_eq!(cell.verdict.name(), "rejected", "{}", cell.evidence);
}
