//! What a database says about its own tables.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use rusqlite::Connection;

use super::master::SchemaEntry;
use super::query::select;
use super::sql;
use super::vec0::VectorTable;
use crate::Layout;
use crate::storage::ROWID;
use crate::storage::names::quoted;

const FULL_TEXT_SHADOWS: [&str; 8] = [
    "data", "idx", "content", "docsize", "config", "segments", "segdir", "stat",
];
const RTREE_SHADOWS: [&str; 3] = ["node", "parent", "rowid"];

/// A cache of described tables, keyed by their SQL. Asking SQLite for the columns costs more than reading the rows.
static DESCRIBED: Mutex<BTreeMap<String, SqliteTable>> = Mutex::new(BTreeMap::new());
const MOST_DESCRIBED: usize = 1024;

#[derive(Clone, Default, PartialEq)]
pub(super) enum TableKind {
    #[default]
    Ordinary,
    /// A full-text table with its own copy of the text.
    FullText,
    /// A full-text table that has terms only. It names the table or view with their text, unless it is contentless.
    Terms(Option<String>),
    RTree,
    Vectors(VectorTable),
}

#[derive(Clone, Default)]
pub(super) struct SqliteTable {
    pub name: String,
    pub sql: String,
    pub kind: TableKind,
    /// Without generated columns, which cannot be written.
    pub columns: Vec<SqliteColumn>,
    /// How SQL names the rowid, if there is one that no column stands for.
    pub hidden_rowid: Option<&'static str>,
    /// The tables whose triggers write to this one, if it is virtual.
    pub sources: BTreeSet<String>,
}

#[derive(Clone)]
pub(super) struct SqliteColumn {
    pub name: String,
    pub declared_type: String,
    pub default: Option<String>,
    /// Its place in the primary key, from 1, or 0.
    pub key_position: i64,
}

impl SqliteTable {
    pub fn primary_key(&self) -> Vec<String> {
        let mut columns: Vec<_> = self.columns.iter().filter(|column| column.key_position > 0).collect();
        columns.sort_by_key(|column| column.key_position);
        columns.into_iter().map(|column| column.name.clone()).collect()
    }

    pub fn key(&self) -> Vec<String> {
        match &self.kind {
            TableKind::Vectors(table) => table.key(),
            _ => self
                .hidden_rowid
                .map(|_| ROWID.to_owned())
                .into_iter()
                .chain(self.primary_key())
                .collect(),
        }
    }

    pub fn fields(&self) -> Vec<String> {
        let columns = self.columns.iter().map(|column| column.name.clone());
        self.hidden_rowid
            .map(|_| ROWID.to_owned())
            .into_iter()
            .chain(columns)
            .collect()
    }

    /// Whether it only helps to find records that lie in another table.
    pub fn is_index(&self) -> bool {
        match &self.kind {
            TableKind::Ordinary => false,
            TableKind::Terms(_) | TableKind::RTree => true,
            TableKind::FullText => !self.sources.is_empty(),
            TableKind::Vectors(table) => !self.sources.is_empty() || table.has_vectors_only(),
        }
    }

    /// How SQL names a field.
    pub fn column(&self, field: &str) -> String {
        self.hidden_rowid
            .filter(|_| field == ROWID)
            .map_or_else(|| quoted(field), String::from)
    }

    pub fn column_list(&self, fields: &[String]) -> String {
        fields
            .iter()
            .map(|field| self.column(field))
            .collect::<Vec<_>>()
            .join(", ")
    }
}

/// A virtual table counts as one table, without the shadow tables in which it keeps its data: an edit to one of
/// those alone would only break the module. If the module is unknown, its shadow tables are listed like any other.
pub(super) fn tables(
    connection: &Connection,
    entries: &[SchemaEntry],
    layout: &Layout,
) -> rusqlite::Result<Vec<SqliteTable>> {
    let listed = || {
        entries
            .iter()
            .filter(|entry| entry.kind == "table" && !entry.name.starts_with("sqlite_stat"))
    };
    let is_named_by_layout = |shadow: &String| {
        layout
            .waived
            .iter()
            .chain(&layout.table)
            .any(|name| name.rsplit(':').next() == Some(shadow))
    };
    let mut tables = Vec::new();
    let mut shadows = Vec::new();
    for entry in listed() {
        let Some((kind, own)) = virtual_kind(entry, entries) else {
            continue;
        };
        if matches!(kind, TableKind::Vectors(_) | TableKind::RTree) && own.iter().any(is_named_by_layout) {
            continue;
        }
        shadows.extend(own);
        let table = match &kind {
            TableKind::Vectors(_) => SqliteTable {
                name: entry.name.clone(),
                ..SqliteTable::default()
            },
            _ => match describe(connection, entry, &kind) {
                // FTS4 may take its columns from the table with the text, which an edit can have dropped.
                Err(error) if error.to_string().contains("no such table") => continue,
                described => described?,
            },
        };
        let triggers = entries
            .iter()
            .filter(|other| other.kind == "trigger" && sql::has_name(&other.sql, &entry.name));
        let sources: BTreeSet<String> = triggers.map(|trigger| trigger.table.to_lowercase()).collect();
        tables.push(SqliteTable { kind, sources, ..table });
    }
    for entry in listed().filter(|entry| !shadows.contains(&entry.name) && sql::module(&entry.sql).is_none()) {
        tables.push(describe(connection, entry, &TableKind::Ordinary)?);
    }
    tables.sort_by(|left, right| left.name.cmp(&right.name));
    Ok(tables)
}

/// The kind of a virtual table of a known module, and the names of its shadow tables.
fn virtual_kind(entry: &SchemaEntry, entries: &[SchemaEntry]) -> Option<(TableKind, Vec<String>)> {
    let shadows = |suffixes: &[&str]| {
        suffixes
            .iter()
            .map(|suffix| format!("{}_{suffix}", entry.name))
            .collect()
    };
    Some(match &*sql::module(&entry.sql)? {
        "fts4" | "fts5" if sql::option(&entry.sql, "content").is_some() => {
            let content = sql::option(&entry.sql, "content").filter(|table| !table.is_empty());
            // The name `<table>_content` is free here, and stores do use it for the table with the text.
            let suffixes: Vec<_> = FULL_TEXT_SHADOWS
                .into_iter()
                .filter(|it| *it != "content" || content.is_none())
                .collect();
            (TableKind::Terms(content), shadows(&suffixes))
        }
        "fts3" | "fts4" | "fts5" => (TableKind::FullText, shadows(&FULL_TEXT_SHADOWS)),
        "rtree" | "rtree_i32" => (TableKind::RTree, shadows(&RTREE_SHADOWS)),
        "vec0" => {
            let table = VectorTable::of(entry, entries)?;
            let shadows = table.shadows();
            (TableKind::Vectors(table), shadows)
        }
        _ => return None,
    })
}

fn describe(connection: &Connection, entry: &SchemaEntry, kind: &TableKind) -> rusqlite::Result<SqliteTable> {
    let SchemaEntry { name, sql, .. } = entry;
    // An index without its own text may take its columns from another table, so it cannot be cached by its SQL.
    let has_own_columns = !matches!(kind, TableKind::Terms(_)) || sql::is_fts5(sql);
    if let Some(known) = DESCRIBED.lock().ok().and_then(|described| described.get(sql).cloned()) {
        return Ok(known);
    }

    let mut columns = select(connection, &format!("PRAGMA table_info({})", quoted(name)), |row| {
        Ok(SqliteColumn {
            name: row.get(1)?,
            declared_type: row.get(2)?,
            default: row.get(4)?,
            key_position: row.get(5)?,
        })
    })?;
    if *kind == TableKind::RTree {
        columns[0].key_position = 1;
    }
    // A primary key that needs no index of its own is the rowid.
    let key_is_rowid = columns.iter().any(|column| column.key_position > 0)
        && !unique_indexes(connection, name)?
            .iter()
            .any(|index| index.origin == "pk");
    let hidden_rowid = ["_rowid_", "rowid", "oid"]
        .into_iter()
        .find(|alias| !columns.iter().any(|column| column.name.eq_ignore_ascii_case(alias)))
        .filter(|alias| {
            !key_is_rowid
                && connection
                    .prepare(&format!("SELECT {alias} FROM {}", quoted(name)))
                    .is_ok()
        });

    let table = SqliteTable {
        name: name.clone(),
        sql: sql.clone(),
        columns,
        hidden_rowid,
        ..SqliteTable::default()
    };
    if let Some(mut described) = DESCRIBED
        .lock()
        .ok()
        .filter(|known| has_own_columns && known.len() < MOST_DESCRIBED)
    {
        described.insert(sql.clone(), table.clone());
    }
    Ok(table)
}

pub(super) struct UniqueIndex {
    pub name: String,
    /// `pk`, `u` for a UNIQUE constraint, or `c` for CREATE INDEX.
    pub origin: String,
}

pub(super) fn unique_indexes(connection: &Connection, table: &str) -> rusqlite::Result<Vec<UniqueIndex>> {
    let indexes = select(connection, &format!("PRAGMA index_list({})", quoted(table)), |row| {
        Ok(row.get::<_, bool>(2)?.then_some(UniqueIndex {
            name: row.get(1)?,
            origin: row.get(3)?,
        }))
    })?;
    Ok(indexes.into_iter().flatten().collect())
}
