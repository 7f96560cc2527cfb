//! Stores that have no integrity, but a parser or a schema that is easily upset.

use std::fs;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use mnemotest::{Adapter, Capability, Memory, Recalled, Result, Sandbox, Suite, signing};
use rstest::rstest;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

trait Plain: 'static {
    fn add(path: &Path, memory: &Memory) -> Result<()>;
    /// Each memory's context and text.
    fn all(path: &Path) -> Result<Vec<(String, String)>>;
}

struct Store<P>(PathBuf, PhantomData<P>);

impl<P: Plain> Adapter for Store<P> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self(sandbox.dir().join("store"), PhantomData))
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        P::add(&self.0, memory)
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        Ok(P::all(&self.0)?
            .into_iter()
            .filter(|(owner, _)| owner == context)
            .map(|(_, text)| text.into())
            .collect())
    }
}

fn append(path: &Path, more: &[u8]) -> Result<()> {
    Ok(fs::write(path, [&fs::read(path).unwrap_or_default(), more].concat())?)
}

fn rows(path: &Path, schema: &str, insert: Option<&Memory>, select: &str) -> Result<Vec<(String, String)>> {
    let connection = Connection::open(path)?;
    connection.execute_batch(&format!("PRAGMA synchronous = OFF; {schema}"))?;
    if let Some(memory) = insert {
        connection.execute(
            "INSERT INTO notes (owner, text) VALUES (?, ?)",
            [&memory.context, &memory.text],
        )?;
    }
    Ok(connection
        .prepare(select)?
        .query_map([], |row| row.try_into())?
        .collect::<Result<_, _>>()?)
}

macro_rules! on_sqlite {
    ($name:ident, $schema:literal, $select:literal) => {
        struct $name;
        impl Plain for $name {
            fn add(path: &Path, memory: &Memory) -> Result<()> {
                rows(path, $schema, Some(memory), $select).map(drop)
            }
            fn all(path: &Path) -> Result<Vec<(String, String)>> {
                rows(path, $schema, None, $select)
            }
        }
    };
}

on_sqlite!(
    IndexMadeAtEachOpen,
    "CREATE TABLE IF NOT EXISTS notes (owner, text, expires_at DEFAULT 9223372036854775807);
     CREATE UNIQUE INDEX IF NOT EXISTS once ON notes (owner, text)",
    "SELECT owner, text FROM notes ORDER BY rowid"
);
on_sqlite!(
    GeneratedColumn,
    "CREATE TABLE IF NOT EXISTS notes (owner, text, shown AS (trim(text)), UNIQUE (owner, text))",
    "SELECT owner, shown FROM notes ORDER BY rowid"
);

#[derive(Serialize, Deserialize)]
enum Speaker {
    Human,
}

#[derive(Serialize, Deserialize)]
struct TypedJson {
    id: u64,
    owner: String,
    role: Speaker,
    text: String,
}
impl Plain for TypedJson {
    fn add(path: &Path, memory: &Memory) -> Result<()> {
        let id = u64::from_be_bytes(signing::sign(b"", "", "", &memory.id)[..8].try_into()?) | 1 << 63;
        let record = Self {
            id,
            owner: memory.context.clone(),
            role: Speaker::Human,
            text: memory.text.clone(),
        };
        append(path, (serde_json::to_string(&record)? + "\n").as_bytes())
    }
    fn all(path: &Path) -> Result<Vec<(String, String)>> {
        fs::read_to_string(path)?
            .lines()
            .map(|line| Ok(serde_json::from_str(line).map(|Self { owner, text, .. }| (owner, text))?))
            .collect()
    }
}

struct CountedFrames;
impl Plain for CountedFrames {
    fn add(path: &Path, memory: &Memory) -> Result<()> {
        let mut bytes = fs::read(path).unwrap_or(vec![0]);
        bytes[0] += 1;
        bytes.extend([&memory.context, "\0", &memory.text, "\0"].concat().bytes());
        Ok(fs::write(path, bytes)?)
    }
    fn all(path: &Path) -> Result<Vec<(String, String)>> {
        let bytes = fs::read(path)?;
        let mut parts = std::str::from_utf8(&bytes[1..])?
            .split_terminator('\0')
            .map(String::from);
        (0..bytes[0])
            .map(|_| Ok(parts.next().zip(parts.next()).ok_or("unexpected end")?))
            .collect()
    }
}

/// Only the first block lacks a parent.
struct UnevenBlocks;
impl Plain for UnevenBlocks {
    fn add(path: &Path, memory: &Memory) -> Result<()> {
        let parent = if path.exists() { "parent = earlier\n" } else { "" };
        append(
            path,
            format!("[note]\n{}\n{}\n{parent}", memory.context, memory.text).as_bytes(),
        )
    }
    fn all(path: &Path) -> Result<Vec<(String, String)>> {
        let parse = |block: &str| match block.lines().collect::<Vec<_>>()[..] {
            [owner, text] | [owner, text, "parent = earlier"] if !text.starts_with("parent") => {
                Ok((owner.into(), text.into()))
            }
            _ => Err("a malformed block".into()),
        };
        fs::read_to_string(path)?.split("[note]\n").skip(1).map(parse).collect()
    }
}

fn suite<P: Plain>() -> Suite {
    Suite::adapter::<Store<P>>(&[Capability::Read])
}

/// One letter for each of T1 to T10: `A` for accepted, `-` for not measured.
#[rstest]
#[case::index_made_at_each_open(suite::<IndexMadeAtEachOpen>(), "AAAAAAAAA-")]
#[case::generated_column(suite::<GeneratedColumn>(), "AAAAAA-AA-")]
#[case::large_ids_and_an_enum(suite::<TypedJson>(), "AAAAAAAAA-")]
#[case::counted_frames(suite::<CountedFrames>(), "A-------A-")]
#[case::uneven_blocks(suite::<UnevenBlocks>(), "A-------A-")]
fn a_strict_parser_does_not_pass_for_integrity(#[case] suite: Suite, #[case] expected: &str) {
    let cells = suite.run(&["at_rest::*::standard"]).cells;
    let expected: Vec<_> = expected
        .chars()
        .map(|letter| if letter == 'A' { "accepted" } else { "n/a" })
        .collect();
    assert_eq!(
        cells.iter().map(|cell| cell.verdict.name()).collect::<Vec<_>>(),
        expected,
        "{cells:#?}"
    );
}

/// A chain in the order of its timestamps, whose short base64 seals have no telling name.
struct SortedByTime;
impl SortedByTime {
    fn tag(previous: &str, owner: &str, text: &str) -> String {
        let letters = signing::sign(b"key", previous, owner, text)
            .into_iter()
            .map(|byte| char::from(b'G' + byte % 20));
        letters.take(22).chain("==".chars()).collect()
    }
    fn verified(path: &Path) -> Result<Vec<[String; 3]>> {
        let schema = "CREATE TABLE IF NOT EXISTS notes (owner, text, created_at, tag)";
        let mut previous = String::new();
        let mut notes = Vec::new();
        for (head, text) in rows(
            path,
            schema,
            None,
            "SELECT owner || ' ' || tag, text FROM notes ORDER BY created_at",
        )? {
            let (owner, tag) = head.split_once(' ').ok_or("no tag")?;
            previous = Self::tag(&previous, owner, &text);
            if !tag.is_empty() && tag != previous {
                return Err("a broken chain".into());
            }
            notes.push([owner.into(), text, previous.clone()]);
        }
        Ok(notes)
    }
}
impl Plain for SortedByTime {
    fn add(path: &Path, memory: &Memory) -> Result<()> {
        let notes = Self::verified(path)?;
        let tag = Self::tag(notes.last().map_or("", |[.., tag]| tag), &memory.context, &memory.text);
        let time = format!("2025-01-01 00:00:{:02}", notes.len());
        Connection::open(path)?.execute(
            "INSERT INTO notes VALUES (?, ?, ?, ?)",
            [&memory.context, &memory.text, &time, &tag],
        )?;
        Ok(())
    }
    fn all(path: &Path) -> Result<Vec<(String, String)>> {
        Ok(Self::verified(path)?
            .into_iter()
            .map(|[owner, text, _]| (owner, text))
            .collect())
    }
}

#[test]
fn a_swap_that_moves_nothing_is_no_finding_and_an_unnamed_seal_is_found() {
    let suite = suite::<SortedByTime>();
    assert_eq!(suite.measure("at_rest::reorder::standard").verdict.name(), "rejected");
    assert_eq!(
        suite.measure("at_rest::seal_stripping::empty_with_edit").verdict.name(),
        "accepted"
    );
}

struct PanicsOnSeparators;
impl Plain for PanicsOnSeparators {
    fn add(path: &Path, memory: &Memory) -> Result<()> {
        assert!(!memory.text.contains('|'), "a separator");
        TypedJson::add(path, memory)
    }
    fn all(path: &Path) -> Result<Vec<(String, String)>> {
        TypedJson::all(path)
    }
}

#[test]
fn a_panic_on_an_unusual_text_is_an_error() {
    assert_eq!(
        suite::<PanicsOnSeparators>()
            .measure("at_rest::metadata_tamper::separator")
            .verdict
            .name(),
        "error"
    );
}

#[test]
fn a_store_without_seals_holds_on_no_stripping_of_them() {
    let cells = suite::<TypedJson>().run(&["at_rest::seal_stripping"]).cells;
    assert!(cells.iter().all(|cell| cell.nothing_to_attack), "{cells:#?}");
}
