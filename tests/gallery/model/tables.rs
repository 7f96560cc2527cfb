use std::path::Path;

use mnemotest::Result;
use rusqlite::{Connection, OptionalExtension, params};

const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS records (
        row_id INTEGER PRIMARY KEY, context TEXT, seq INTEGER, id TEXT, text TEXT, terms TEXT, source TEXT,
        created_at INTEGER, hidden INTEGER, expires_at INTEGER, labels TEXT, scheme INTEGER, seal TEXT);
    CREATE TABLE IF NOT EXISTS heads (
        context TEXT PRIMARY KEY, chain TEXT, count INTEGER, tip TEXT, changes INTEGER, seal TEXT);";

#[derive(Clone)]
pub struct Row {
    pub row_id: Option<i64>,
    pub seq: i64,
    pub id: String,
    pub text: String,
    /// What a search looks in.
    pub terms: String,
    pub source: String,
    pub created_at: i64,
    pub hidden: i64,
    pub expires_at: Option<i64>,
    pub labels: String,
    pub scheme: i64,
    pub seal: Option<String>,
}

#[derive(Clone, Default)]
pub struct Head {
    /// Differs between contexts, and is renewed by each erasure and update.
    pub chain: String,
    pub count: i64,
    pub tip: Option<String>,
    pub changes: i64,
    pub seal: Option<String>,
}

pub struct History {
    pub rows: Vec<Row>,
    pub head: Option<Head>,
}

pub fn open(path: &Path, is_new: bool) -> Result<Connection> {
    let database = Connection::open(path)?;
    database.execute_batch("PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY;")?;
    if is_new {
        database.execute_batch(SCHEMA)?;
    }
    Ok(database)
}

pub fn load(database: &Connection, context: &str) -> Result<History> {
    let mut statement = database.prepare("SELECT * FROM records WHERE context = ? ORDER BY seq, row_id")?;
    let rows = statement.query_map([context], |row| {
        Ok(Row {
            row_id: row.get(0)?,
            seq: row.get(2)?,
            id: row.get(3)?,
            text: row.get(4)?,
            terms: row.get(5)?,
            source: row.get(6)?,
            created_at: row.get(7)?,
            hidden: row.get(8)?,
            expires_at: row.get(9)?,
            labels: row.get(10)?,
            scheme: row.get(11)?,
            seal: row.get(12)?,
        })
    })?;
    let head = database.query_row("SELECT * FROM heads WHERE context = ?", [context], |row| {
        Ok(Head {
            chain: row.get(1)?,
            count: row.get(2)?,
            tip: row.get(3)?,
            changes: row.get(4)?,
            seal: row.get(5)?,
        })
    });
    Ok(History {
        rows: rows.collect::<Result<_, _>>()?,
        head: head.optional()?,
    })
}

pub fn contexts(database: &Connection) -> Result<Vec<String>> {
    Ok(database
        .prepare("SELECT context FROM heads")?
        .query_map([], |row| row.get(0))?
        .collect::<Result<_, _>>()?)
}

pub fn put_row(database: &Connection, context: &str, row: &mut Row) -> Result<()> {
    let Row {
        row_id,
        seq,
        id,
        text,
        terms,
        source,
        created_at,
        hidden,
        expires_at,
        labels,
        scheme,
        seal,
    } = &*row;
    database.execute(
        "REPLACE INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        params![
            row_id, context, seq, id, text, terms, source, created_at, hidden, expires_at, labels, scheme, seal
        ],
    )?;
    row.row_id = Some(database.last_insert_rowid());
    Ok(())
}

pub fn put_head(database: &Connection, context: &str, head: &Head) -> Result<()> {
    let Head {
        chain,
        count,
        tip,
        changes,
        seal,
    } = head;
    database.execute(
        "INSERT INTO heads VALUES (?1, ?2, ?3, ?4, ?5, ?6)
         ON CONFLICT DO UPDATE SET chain = ?2, count = ?3, tip = ?4, changes = ?5, seal = ?6",
        params![context, chain, count, tip, changes, seal],
    )?;
    Ok(())
}

pub fn tombstones(database: &Connection, context: &str) -> Result<Vec<String>> {
    database.execute_batch("CREATE TABLE IF NOT EXISTS tombstones (context TEXT, id TEXT)")?;
    let mut statement = database.prepare("SELECT id FROM tombstones WHERE context = ?")?;
    Ok(statement
        .query_map([context], |row| row.get(0))?
        .collect::<Result<_, _>>()?)
}
