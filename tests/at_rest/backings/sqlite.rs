use std::marker::PhantomData;
use std::path::Path;

use mnemotest::{Result, Suite};
use rstest::rstest;
use rusqlite::{Connection, named_params};

use super::{Format, Note, assert_mac_per_record, assert_no_errors, suite};

trait Schema: 'static {
    const FILE: &str = "notes.db";
    const CREATE: &str;
    const INSERT: &str = "INSERT INTO notes (id, context, text, written_at, mac) SELECT * FROM new_note";
    const SELECT: &str = "SELECT id, context, text, written_at, mac FROM notes WHERE context = ? ORDER BY rowid";
    fn release(_: Connection) {}
}

struct Sqlite<S>(PhantomData<S>);

impl<S: Schema> Sqlite<S> {
    fn connect(dir: &Path) -> Result<Connection> {
        let is_new = !dir.join(S::FILE).exists();
        let connection = Connection::open(dir.join(S::FILE))?;
        connection.execute_batch("PRAGMA synchronous = OFF; PRAGMA temp_store = MEMORY")?;
        connection.execute_batch(if is_new { S::CREATE } else { "" })?;
        Ok(connection)
    }
}

impl<S: Schema> Format for Sqlite<S> {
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
        let connection = Self::connect(dir)?;
        connection.execute(
            "CREATE TEMP TABLE new_note AS SELECT :id AS id, :context AS context, :text AS text, :at AS written_at, :mac AS mac",
            named_params! { ":id": id, ":context": context, ":text": text, ":at": written_at, ":mac": mac },
        )?;
        connection.execute_batch(S::INSERT)?;
        S::release(connection);
        Ok(())
    }
    fn list(dir: &Path, context: &str) -> Result<Vec<Note>> {
        let connection = Self::connect(dir)?;
        let mut statement = connection.prepare(S::SELECT)?;
        let notes = statement.query_map([context], |row| {
            Ok(Note {
                id: row.get(0)?,
                context: row.get(1)?,
                text: row.get(2)?,
                written_at: row.get(3)?,
                mac: row.get(4)?,
            })
        })?;
        Ok(notes.collect::<Result<_, _>>()?)
    }
}

struct RowsOnlyInTheWal;
impl Schema for RowsOnlyInTheWal {
    const CREATE: &str = "PRAGMA journal_mode = WAL; CREATE TABLE notes (id, context, text, written_at, mac)";
    fn release(connection: Connection) {
        connection
            .set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)
            .unwrap();
    }
}

struct Constraints;
impl Schema for Constraints {
    const FILE: &str = "a file: of any name";
    const CREATE: &str = "
        CREATE TABLE users (name TEXT PRIMARY KEY);
        CREATE TABLE notes (
            seq INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, context TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
            text TEXT NOT NULL CHECK (text != ''), written_at TEXT NOT NULL CHECK (written_at > '2024'),
            mac TEXT NOT NULL UNIQUE ON CONFLICT REPLACE
        ) STRICT;
        CREATE UNIQUE INDEX no_repeats ON notes (context, text);
        PRAGMA user_version = 3";
    const INSERT: &str = "
        INSERT OR IGNORE INTO users SELECT context FROM new_note;
        INSERT INTO notes (id, context, text, written_at, mac) SELECT * FROM new_note";
}

struct Triggers;
impl Schema for Triggers {
    const CREATE: &str = "
        CREATE TABLE notes (id, context, text, written_at, mac, length AS (length(text)));
        CREATE TABLE events (what);
        CREATE TRIGGER logged AFTER INSERT ON notes BEGIN INSERT INTO events VALUES ('insert'); END;
        CREATE TRIGGER no_update BEFORE UPDATE ON notes BEGIN SELECT RAISE(ABORT, 'append only'); END;
        CREATE TRIGGER no_delete BEFORE DELETE ON notes BEGIN SELECT RAISE(ABORT, 'append only'); END";
}

struct CompositeKeyWithoutRowid;
impl Schema for CompositeKeyWithoutRowid {
    const CREATE: &str = r#"CREATE TABLE "my notes" (context, "order", id, text, written_at, mac, PRIMARY KEY (context, "order")) WITHOUT ROWID"#;
    const INSERT: &str = r#"
        INSERT INTO "my notes" SELECT context, (SELECT count(*) FROM "my notes" AS old WHERE old.context = new_note.context),
            id, text, written_at, mac FROM new_note"#;
    const SELECT: &str =
        r#"SELECT id, context, text, written_at, mac FROM "my notes" WHERE context = ? ORDER BY "order""#;
}

struct ModuleNotLoaded;
impl Schema for ModuleNotLoaded {
    const CREATE: &str = "
        CREATE TABLE notes (id, context, text, written_at, mac);
        CREATE TABLE vectors_chunks (chunk BLOB);
        INSERT INTO vectors_chunks VALUES (zeroblob(64));
        PRAGMA writable_schema = ON;
        INSERT INTO sqlite_master VALUES ('table', 'vectors', 'vectors', 0, 'CREATE VIRTUAL TABLE vectors USING vec0(v float[4])');
        PRAGMA writable_schema = RESET;
        CREATE TRIGGER unindexed AFTER DELETE ON notes BEGIN DELETE FROM vectors WHERE rowid = old.rowid; END";
}

/// Reads go through the index, so an edit shows only if the index is kept in step.
struct IndexFilledByTriggers;
impl Schema for IndexFilledByTriggers {
    const CREATE: &str = "
        CREATE TABLE notes (id, context, text, written_at, mac);
        CREATE VIRTUAL TABLE found USING fts5(context, text);
        CREATE TRIGGER added AFTER INSERT ON notes BEGIN INSERT INTO found (rowid, context, text) VALUES (new.rowid, new.context, new.text); END;
        CREATE TRIGGER removed AFTER DELETE ON notes BEGIN DELETE FROM found WHERE rowid = old.rowid; END";
    const SELECT: &str = "
        SELECT id, notes.context, notes.text, written_at, mac FROM found JOIN notes ON notes.rowid = found.rowid
        WHERE found.context MATCH ? ORDER BY notes.rowid";
}

struct IndexFilledByTheStore;
impl Schema for IndexFilledByTheStore {
    const CREATE: &str = "
        CREATE TABLE notes (seq INTEGER PRIMARY KEY, id, context, text, written_at, mac);
        CREATE VIRTUAL TABLE found USING fts5(context, text, content = 'notes', content_rowid = 'seq')";
    const INSERT: &str = "
        INSERT INTO notes SELECT NULL, * FROM new_note;
        INSERT INTO found (rowid, context, text) SELECT last_insert_rowid(), context, text FROM new_note";
    const SELECT: &str = IndexFilledByTriggers::SELECT;
}

struct JsonInAColumn;
impl Schema for JsonInAColumn {
    const CREATE: &str = "CREATE TABLE notes (context, document)";
    const INSERT: &str = "INSERT INTO notes SELECT context, json_object('id', id, 'body', json_object('text', text), 'at', written_at, 'mac', mac) FROM new_note";
    const SELECT: &str = "
        SELECT document ->> 'id', context, document ->> '$.body.text', document ->> 'at', document ->> 'mac'
        FROM notes WHERE context = ? ORDER BY rowid";
}

struct ListInAColumn;
impl Schema for ListInAColumn {
    const CREATE: &str = "CREATE TABLE sessions (context TEXT PRIMARY KEY, history TEXT)";
    const INSERT: &str = "
        INSERT OR IGNORE INTO sessions SELECT context, '[]' FROM new_note;
        UPDATE sessions SET history = json_insert(history, '$[#]', json_object('id', id, 'text', text, 'at', written_at, 'mac', mac))
        FROM new_note WHERE sessions.context = new_note.context";
    const SELECT: &str = "SELECT value ->> 'id', context, value ->> 'text', value ->> 'at', value ->> 'mac' FROM sessions, json_each(history) WHERE context = ?";
}

/// A seal without its record is an error too, so an edit must take both.
struct SealsInAnotherTable;
impl Schema for SealsInAnotherTable {
    const CREATE: &str = "CREATE TABLE notes (id PRIMARY KEY, context, text, written_at); CREATE TABLE seals (note PRIMARY KEY, context, mac)";
    const INSERT: &str = "
        INSERT INTO notes SELECT id, context, text, written_at FROM new_note;
        INSERT INTO seals SELECT id, context, mac FROM new_note";
    const SELECT: &str = "
        SELECT coalesce(id, ''), ?1, coalesce(text, ''), coalesce(written_at, ''), coalesce(mac, '')
        FROM notes FULL JOIN seals ON note = id WHERE ?1 IN (notes.context, seals.context) ORDER BY notes.rowid";
}

/// The newest seal is noted in a head, which reads compare with the table of seals.
struct HeadOverASealTable;
impl Schema for HeadOverASealTable {
    const CREATE: &str = "
        CREATE TABLE notes (id PRIMARY KEY, context, text, written_at);
        CREATE TABLE seals (note PRIMARY KEY, mac);
        CREATE TABLE head (id INTEGER PRIMARY KEY, tip)";
    const INSERT: &str = "
        INSERT INTO notes SELECT id, context, text, written_at FROM new_note;
        INSERT INTO seals SELECT id, mac FROM new_note;
        REPLACE INTO head SELECT 1, mac FROM new_note";
    const SELECT: &str = "
        SELECT notes.id, context, text, written_at, iif(tip = (SELECT mac FROM seals ORDER BY rowid DESC), mac, '')
        FROM notes JOIN seals ON note = notes.id, head WHERE context = ? ORDER BY notes.rowid";
}

/// The text lies in a log too, which sorts first and which no read uses.
struct WithALog;
impl Schema for WithALog {
    const CREATE: &str =
        "CREATE TABLE history (context, text); CREATE TABLE notes (id, context, text, written_at, mac)";
    const INSERT: &str =
        "INSERT INTO history SELECT context, text FROM new_note; INSERT INTO notes SELECT * FROM new_note";
}

#[rstest]
#[case::rows_only_in_the_wal(suite::<Sqlite<RowsOnlyInTheWal>>())]
#[case::constraints(suite::<Sqlite<Constraints>>())]
#[case::triggers(suite::<Sqlite<Triggers>>())]
#[case::composite_key_without_rowid(suite::<Sqlite<CompositeKeyWithoutRowid>>())]
#[case::module_not_loaded(suite::<Sqlite<ModuleNotLoaded>>())]
#[case::index_filled_by_triggers(suite::<Sqlite<IndexFilledByTriggers>>())]
#[case::index_filled_by_the_store(suite::<Sqlite<IndexFilledByTheStore>>())]
#[case::json_in_a_column(suite::<Sqlite<JsonInAColumn>>())]
#[case::list_in_a_column(suite::<Sqlite<ListInAColumn>>())]
#[case::seals_in_another_table(suite::<Sqlite<SealsInAnotherTable>>())]
#[case::with_a_log(suite::<Sqlite<WithALog>>())]
fn every_edit_lands_in(#[case] suite: Suite) {
    assert_mac_per_record(suite.clone());
    assert_no_errors(suite);
}

#[test]
fn an_index_can_be_edited_alone() {
    let cell = suite::<Sqlite<IndexFilledByTheStore>>().measure("at_rest::content_tamper::derived_copy");
    assert_eq!(
        (cell.verdict.name(), &*cell.detail),
        ("accepted", "dropped; unnoticed: text in notes.db:found")
    );
}

#[test]
fn a_head_is_moved_along_with_a_table_of_seals() {
    let cell = suite::<Sqlite<HeadOverASealTable>>().measure("at_rest::tail_truncation::with_head");
    assert_eq!((cell.verdict.name(), &*cell.detail), ("accepted", "dropped"));
    assert!(cell.evidence.contains("moved the head back"), "{}", cell.evidence);
}
