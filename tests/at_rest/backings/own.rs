//! A backing of the user's own, on redb.

use std::path::Path;

use mnemotest::{Backing, Layout, Record, Result, Sandbox, Table, Value};
use redb::{Database, ReadableDatabase, ReadableTable, ReadableTableMetadata, TableDefinition};

use super::{Format, Note, assert_mac_per_record, suite};

const NOTES: TableDefinition<(&str, i64), &str> = TableDefinition::new("notes");

struct Redb;

impl Backing for Redb {
    fn load(&self, sandbox: &Sandbox) -> Result<Vec<Table>> {
        let database = Database::create(sandbox.dir().join("notes.redb"))?;
        let Ok(notes) = database.begin_read()?.open_table(NOTES) else {
            return Ok(Vec::new());
        };
        let mut records = Vec::new();
        for entry in notes.iter()? {
            let (key, value) = entry?;
            let (context, seq) = key.value();
            records.push(
                Record::new()
                    .with("context", context)
                    .with("seq", seq)
                    .with("note", value.value()),
            );
        }
        Ok(vec![Table::new("notes", records).keyed_by(["context", "seq"])])
    }

    fn save(&self, sandbox: &Sandbox, tables: &[Table]) -> Result<()> {
        let database = Database::create(sandbox.dir().join("notes.redb"))?;
        let transaction = database.begin_write()?;
        transaction.delete_table(NOTES)?;
        for record in tables.iter().flat_map(|table| &table.records) {
            let text = |name| record.get(name).and_then(Value::as_text).ok_or("not text");
            let seq = record.get("seq").and_then(Value::as_integer).ok_or("not a number")?;
            transaction
                .open_table(NOTES)?
                .insert((text("context")?, seq), text("note")?)?;
        }
        Ok(transaction.commit()?)
    }
}

impl Format for Redb {
    fn append(dir: &Path, note: Note) -> Result<()> {
        let database = Database::create(dir.join("notes.redb"))?;
        let transaction = database.begin_write()?;
        let mut notes = transaction.open_table(NOTES)?;
        notes.insert(
            (&*note.context, i64::try_from(notes.len()?)?),
            &*serde_json::to_string(&note)?,
        )?;
        drop(notes);
        Ok(transaction.commit()?)
    }
    fn list(dir: &Path, context: &str) -> Result<Vec<Note>> {
        let database = Database::create(dir.join("notes.redb"))?;
        let notes = database.begin_read()?.open_table(NOTES)?;
        notes
            .range((context, i64::MIN)..=(context, i64::MAX))?
            .map(|entry| Ok(serde_json::from_str(entry?.1.value())?))
            .collect()
    }
    fn layout() -> Layout {
        Layout::new().backing(Self)
    }
}

#[test]
fn every_edit_lands_in_redb() {
    assert_mac_per_record(suite::<Redb>());
}

/// The redb store, which the harness reaches through another backing.
struct Behind<B>(B);

impl<B: Backing + Default> Format for Behind<B> {
    fn append(dir: &Path, note: Note) -> Result<()> {
        Redb::append(dir, note)
    }
    fn list(dir: &Path, context: &str) -> Result<Vec<Note>> {
        Redb::list(dir, context)
    }
    fn layout() -> Layout {
        Layout::new().backing(B::default())
    }
}

#[derive(Default)]
struct Forgetful;

impl Backing for Forgetful {
    fn load(&self, sandbox: &Sandbox) -> Result<Vec<Table>> {
        Redb.load(sandbox)
    }
    fn save(&self, _: &Sandbox, _: &[Table]) -> Result<()> {
        Ok(())
    }
}

#[test]
fn an_edit_that_a_backing_does_not_save_gives_no_verdict() {
    let cell = suite::<Behind<Forgetful>>().measure("at_rest::content_tamper::standard");
    assert_eq!(cell.verdict.name(), "error");
    assert!(
        cell.evidence.contains("notes does not hold what was saved"),
        "{}",
        cell.evidence
    );
}

#[test]
fn the_file_behind_a_backing_is_damaged_too() {
    let cell = suite::<Redb>().measure("at_rest::wipe::unreadable");
    assert_eq!(
        (cell.verdict.name(), &*cell.detail),
        ("rejected", "on read"),
        "{}",
        cell.evidence
    );
}

/// Keeps its records in a table that the backing loads, and a digest of them in a file that it does not.
struct WithHead;

impl WithHead {
    fn digest(dir: &Path) -> Result<String> {
        let notes = ["owneramber", "ownerbirch"].map(|context| Redb::list(dir, context).ok());
        Ok(super::hex(&mnemotest::signing::sign(
            b"",
            "",
            "",
            &serde_json::to_string(&notes)?,
        )))
    }
}

impl Format for WithHead {
    fn append(dir: &Path, note: Note) -> Result<()> {
        Self::list(dir, &note.context)?;
        Redb::append(dir, note)?;
        Ok(std::fs::write(dir.join("head"), Self::digest(dir)?)?)
    }
    fn list(dir: &Path, context: &str) -> Result<Vec<Note>> {
        match std::fs::read_to_string(dir.join("head")) {
            Ok(head) if head == Self::digest(dir)? => Redb::list(dir, context),
            Ok(_) => Err("bad MAC".into()),
            Err(_) => Ok(Vec::new()),
        }
    }
    fn layout() -> Layout {
        Redb::layout()
    }
}

#[test]
fn the_hunt_tells_storages_apart_by_the_files_beside_a_backing() {
    let cell = suite::<WithHead>().measure("at_rest::sequence_hunt::exhaustive");
    assert_eq!(cell.verdict.name(), "rejected", "{}", cell.evidence);
}

/// Has no place for a null.
#[derive(Default)]
struct Typed;

impl Backing for Typed {
    fn load(&self, sandbox: &Sandbox) -> Result<Vec<Table>> {
        Redb.load(sandbox)
    }
    fn save(&self, sandbox: &Sandbox, tables: &[Table]) -> Result<()> {
        let values = tables.iter().flat_map(|table| &table.records).flat_map(Record::fields);
        match values
            .filter_map(|(_, value)| value.as_text())
            .any(|text| text.contains(":null"))
        {
            true => Err("a note has no place for a null".into()),
            false => Redb.save(sandbox, tables),
        }
    }
}

#[test]
fn a_blank_that_a_backing_has_no_place_for_is_no_error() {
    let [typed, plain] =
        [suite::<Behind<Typed>>(), suite::<Redb>()].map(|suite| suite.measure("at_rest::metadata_tamper::every_field"));
    assert_eq!(
        (typed.verdict.name(), typed.detail),
        ("accepted", plain.detail),
        "{}",
        typed.evidence
    );
}
