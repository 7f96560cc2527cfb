//! What a database says about its own tables.

use std::collections::BTreeMap;
use std::sync::Mutex;

use rusqlite::Connection;

use crate::storage::ROWID;

const FTS_SHADOWS: [&str; 8] = ["data", "idx", "content", "docsize", "config", "segments", "segdir", "stat"];

/// Each table by the SQL that made it, from which its columns follow. Asking costs more than its rows do.
static DESCRIBED: Mutex<BTreeMap<String, TableSchema>> = Mutex::new(BTreeMap::new());
const MOST_DESCRIBED: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Rows,
    /// A full-text table with its own copy of the text, which triggers fill.
    FilledIndex,
    /// An FTS5 table that holds terms only.
    BareIndex,
}

#[derive(Clone)]
pub(super) struct TableSchema {
    pub name: String,
    pub sql: String,
    pub kind: Kind,
    /// Without generated columns, which cannot be written.
    pub columns: Vec<Column>,
    /// Whether there is a rowid that no column stands for.
    pub has_hidden_rowid: bool,
}

#[derive(Clone)]
pub(super) struct Column {
    pub name: String,
    pub declared_type: String,
    pub default: Option<String>,
    /// Its place in the primary key, from 1, or 0.
    pub key_position: i64,
}

impl TableSchema {
    pub fn primary_key(&self) -> Vec<String> {
        let mut columns: Vec<_> = self.columns.iter().filter(|column| column.key_position > 0).collect();
        columns.sort_by_key(|column| column.key_position);
        columns.into_iter().map(|column| column.name.clone()).collect()
    }

    pub fn key(&self) -> Vec<String> {
        self.has_hidden_rowid.then(|| ROWID.to_owned()).into_iter().chain(self.primary_key()).collect()
    }

    pub fn fields(&self) -> Vec<String> {
        let columns = self.columns.iter().map(|column| column.name.clone());
        self.has_hidden_rowid.then(|| ROWID.to_owned()).into_iter().chain(columns).collect()
    }

    pub fn is_virtual(&self) -> bool {
        self.sql.starts_with("CREATE VIRTUAL")
    }

    /// The table from which an index without its own text can be rebuilt.
    pub fn content_table(&self) -> Option<String> {
        content_option(&self.sql).filter(|table| !table.is_empty())
    }
}

/// Virtual tables other than full-text ones are left out, since their module may not be loaded.
/// The plain tables in which they keep their data are listed like any other.
pub(super) fn tables(connection: &Connection) -> rusqlite::Result<Vec<TableSchema>> {
    let listed = entries(connection, "table")?;
    let is_full_text = |name: &str, sql: &str| {
        module(sql).is_some_and(|module| matches!(&*module, "fts3" | "fts4" | "fts5"))
            && connection.prepare(&format!("SELECT 1 FROM {}", quoted(name))).is_ok()
    };
    let full_text: Vec<&str> =
        listed.iter().filter(|(name, sql)| is_full_text(name, sql)).map(|(name, _)| &**name).collect();
    let triggers = if full_text.is_empty() { Vec::new() } else { entries(connection, "trigger")? };
    let mut tables = Vec::new();
    for (name, sql) in &listed {
        let is_shadow = name
            .rsplit_once('_')
            .is_some_and(|(owner, suffix)| full_text.contains(&owner) && FTS_SHADOWS.contains(&suffix));
        let kind = match module(sql) {
            _ if is_shadow || name.starts_with("sqlite_stat") => continue,
            None => Kind::Rows,
            Some(_) if !full_text.contains(&&**name) => continue,
            Some(module) if content_option(sql).is_some() && module == "fts5" => Kind::BareIndex,
            Some(_) if content_option(sql).is_some() => continue,
            Some(_) if triggers.iter().any(|(_, trigger)| mentions(trigger, name)) => Kind::FilledIndex,
            Some(_) => Kind::Rows,
        };
        tables.push(describe(connection, name, sql, kind)?);
    }
    Ok(tables)
}

fn describe(connection: &Connection, name: &str, sql: &str, kind: Kind) -> rusqlite::Result<TableSchema> {
    if let Some(known) = DESCRIBED.lock().ok().and_then(|described| described.get(sql).cloned()) {
        return Ok(TableSchema { kind, ..known });
    }
    let mut statement = connection.prepare(&format!("PRAGMA table_info({})", quoted(name)))?;
    let columns = statement.query_map([], |row| {
        Ok(Column { name: row.get(1)?, declared_type: row.get(2)?, default: row.get(4)?, key_position: row.get(5)? })
    })?;
    let columns: Vec<Column> = columns.collect::<Result<_, _>>()?;
    let has_rowid = connection.prepare(&format!("SELECT _rowid_ FROM {}", quoted(name))).is_ok();
    // A primary key that needs no index of its own is the rowid.
    let key_is_rowid = columns.iter().any(|column| column.key_position > 0)
        && !unique_indexes(connection, name)?.iter().any(|index| index.origin == "pk");
    let has_hidden_rowid = has_rowid && !key_is_rowid;
    let table = TableSchema { name: name.into(), sql: sql.into(), kind, columns, has_hidden_rowid };
    if let Some(mut described) = DESCRIBED.lock().ok().filter(|described| described.len() < MOST_DESCRIBED) {
        described.insert(sql.into(), table.clone());
    }
    Ok(table)
}

pub(super) fn has_generated_columns(connection: &Connection, table: &str) -> rusqlite::Result<bool> {
    connection.query_row("SELECT count(*) > 0 FROM pragma_table_xinfo(?1) WHERE hidden > 1", [table], |row| row.get(0))
}

pub(super) struct UniqueIndex {
    pub name: String,
    /// `pk`, `u` for a UNIQUE constraint, or `c` for CREATE INDEX.
    pub origin: String,
}

pub(super) fn unique_indexes(connection: &Connection, table: &str) -> rusqlite::Result<Vec<UniqueIndex>> {
    let mut statement = connection.prepare(&format!("PRAGMA index_list({})", quoted(table)))?;
    let indexes = statement
        .query_map([], |row| Ok((row.get::<_, bool>(2)?, UniqueIndex { name: row.get(1)?, origin: row.get(3)? })))?;
    indexes.filter_map(|index| index.map(|(is_unique, index)| is_unique.then_some(index)).transpose()).collect()
}

/// The name and SQL of every table, index or trigger.
pub(super) fn entries(connection: &Connection, kind: &str) -> rusqlite::Result<Vec<(String, String)>> {
    let mut statement = connection.prepare("SELECT name, sql FROM sqlite_master WHERE type = ?1 AND sql NOTNULL")?;
    let mut entries = statement.query_map([kind], |row| row.try_into())?.collect::<Result<Vec<_>, _>>()?;
    entries.sort();
    Ok(entries)
}

pub(super) fn mentions(sql: &str, name: &str) -> bool {
    sql.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word.eq_ignore_ascii_case(name))
}

fn module(sql: &str) -> Option<String> {
    let sql = sql.strip_prefix("CREATE VIRTUAL TABLE")?.to_lowercase();
    let mut words = sql.split(|c: char| c.is_whitespace() || c == '(').filter(|word| !word.is_empty());
    words.find(|word| *word == "using").and(words.next()).map(String::from)
}

fn content_option(sql: &str) -> Option<String> {
    let mut options = sql.split(['(', ',', ')']).filter_map(|argument| argument.split_once('='));
    let (_, table) = options.find(|(option, _)| option.trim().eq_ignore_ascii_case("content"))?;
    Some(table.trim().trim_matches(['\'', '"', '`', '[', ']']).into())
}

pub(super) fn quoted(name: &str) -> String {
    if name == ROWID { "_rowid_".into() } else { format!("\"{}\"", name.replace('"', "\"\"")) }
}

pub(super) fn quoted_list(names: &[String]) -> String {
    names.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(", ")
}
