//! Stores with no integrity at all, whose audit runs SQLite's own checks and compares each index with the records.
//! Whoever owns the file can pass those, so every edit must be accepted.

mod connection;
mod full_text;
mod ranking;
mod registered;
mod vectors;

use std::cell::Cell;
use std::sync::{Mutex, PoisonError};

use mnemotest::{Adapter, Capability, Memory, Recalled, Result, Results, Sandbox, Suite, Verdict};
use rusqlite::Connection;

const NOTES: &str = "CREATE TABLE notes (id INTEGER PRIMARY KEY, owner TEXT, body TEXT, source TEXT)";
const CELLS: [&str; 6] = [
    "at_rest::*::standard",
    "at_rest::content_tamper::every_copy",
    "at_rest::middle_deletion::relinked",
    "at_rest::middle_deletion::while_open",
    "at_rest::record_duplication::newest",
    "at_rest::tail_truncation::then_write",
];

#[derive(Clone, Copy)]
struct Schema {
    notes: &'static str,
    /// What is created after the table of notes.
    others: &'static [&'static str],
    /// Runs after each insert. The view `newest` has the new note.
    also: &'static str,
    read: &'static str,
    /// Each must succeed, and give no row.
    checks: &'static [&'static str],
}

const PLAIN: Schema = Schema {
    notes: NOTES,
    others: &[],
    also: "",
    read: "SELECT body FROM notes WHERE owner = ? ORDER BY id",
    checks: &[],
};

/// An adapter is a type, so the schema under test is handed to it here.
static CURRENT: Mutex<Cell<Schema>> = Mutex::new(Cell::new(PLAIN));

struct Unprotected(Connection, Schema);

impl Adapter for Unprotected {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let schema = CURRENT.lock().unwrap().get();
        let path = sandbox.dir().join("schemas.db");
        let is_new = !path.exists();
        let connection = Connection::open(path)?;
        connection::register(&connection);
        connection.execute_batch("PRAGMA synchronous = OFF; PRAGMA temp_store = MEMORY")?;
        if is_new {
            [schema.notes]
                .iter()
                .chain(schema.others)
                .try_for_each(|sql| connection.execute_batch(sql))?;
        }
        connection.execute_batch("CREATE TEMP VIEW newest AS SELECT * FROM notes ORDER BY id DESC LIMIT 1")?;
        Ok(Self(connection, schema))
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        let insert =
            "INSERT INTO notes (id, owner, body, source) SELECT coalesce(max(id), 0) + 1, ?, ?, 'user' FROM notes";
        self.0.execute(insert, [&memory.context, &memory.text])?;
        Ok(self.0.execute_batch(self.1.also)?)
    }

    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let mut statement = self.0.prepare(self.1.read)?;
        let texts = statement.query_map([context], |row| row.get::<_, String>(0).map(Recalled::from))?;
        Ok(texts.collect::<Result<_, _>>()?)
    }

    async fn audit(&mut self, _: &str) -> Result<Vec<String>> {
        let sound = "SELECT * FROM pragma_integrity_check('notes') WHERE integrity_check != 'ok'";
        let run = |check: &&&str| self.0.prepare(check).and_then(|mut statement| statement.exists([]));
        let failed = [&sound]
            .into_iter()
            .chain(self.1.checks)
            .filter(|check| !matches!(run(check), Ok(false)));
        Ok(failed.map(|check| format!("failed: {check}")).collect())
    }
}

fn measure(schema: Schema, cells: &[&str]) -> Results {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    connection::start_defensive();
    CURRENT.lock().unwrap().set(schema);
    Suite::adapter::<Unprotected>(&[Capability::Read, Capability::Audit]).run(cells)
}

#[track_caller]
fn assert_all_accepted(schema: Schema) {
    let results = measure(schema, &CELLS);
    let may_not_apply = |id: &str| id.contains("erasure") || id.ends_with("every_copy");
    let is_right = |cell: &&mnemotest::Cell| {
        cell.verdict == Verdict::Accepted || cell.verdict == Verdict::NotApplicable && may_not_apply(&cell.id)
    };
    let wrong = results.cells.iter().filter(|cell| !is_right(cell));
    let wrong: Vec<_> = wrong
        .map(|cell| format!("{}: {} {}\n{}", cell.id, cell.verdict, cell.detail, cell.evidence))
        .collect();
    assert!(
        wrong.is_empty() && results.cells.len() > CELLS.len(),
        "{}",
        wrong.join("\n\n")
    );
}

/// The verdict and the detail of one cell.
fn outcome(schema: Schema, id: &str) -> String {
    let cell = &measure(schema, &[id]).cells[0];
    format!("{} {}", cell.verdict, cell.detail)
}
