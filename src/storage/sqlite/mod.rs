//! The SQLite backing. It keeps to what rusqlite has offered since 0.29.

mod save;
mod schema;

use std::path::Path;

use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};

pub(super) use save::save;
use schema::{Kind, TableSchema, quoted, quoted_list};

use super::{HEADER, ROWID, Storage, StorageError};
use crate::{Record, Table, Value};

const USER_VERSION: &str = "user_version";

pub(super) fn opens(storage: &Storage, path: &Path) -> bool {
    connect(storage, path)
        .and_then(|connection| connection.execute_batch("SELECT 1 FROM sqlite_master LIMIT 0"))
        .is_ok()
}

pub(super) fn load(storage: &Storage, file: &str) -> Result<Vec<Table>, StorageError> {
    let connection = connect(storage, &storage.sandbox.dir().join(file))?;
    // One lock for all the statements. Closing ends it.
    connection.execute_batch("BEGIN")?;
    let mut tables = Vec::new();
    for schema in schema::tables(&connection)? {
        let records = match schema.kind {
            Kind::BareIndex => indexed_terms(&connection, &schema)?,
            _ => rows(&connection, &schema)?,
        };
        let table = Table::new(table_name(file, &schema.name), records).keyed_by(schema.key());
        tables.push(Table { is_index: schema.kind != Kind::Rows, ..table });
    }
    let version: i64 = connection.query_row("PRAGMA user_version", [], |row| row.get(0))?;
    if version != 0 {
        tables.push(Table::new(table_name(file, HEADER), vec![Record::new().with(USER_VERSION, version)]));
    }
    Ok(tables)
}

/// The last colon parts the file from the table, so the table's own name must not bring one.
fn table_name(file: &str, table: &str) -> String {
    format!("{file}:{}", table.replace(':', "%3A"))
}

fn connect(storage: &Storage, path: &Path) -> rusqlite::Result<Connection> {
    // Writable even to load: rows that lie only in a `-wal` file need it recovered.
    let connection =
        Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    connection.busy_timeout(std::time::Duration::from_millis(500))?;
    if let Some(key) = &storage.layout.sqlite_key {
        connection.pragma_update(None, "key", key(&storage.sandbox))?;
    }
    connection.execute_batch("PRAGMA synchronous = OFF; PRAGMA temp_store = MEMORY")?;
    Ok(connection)
}

fn rows(connection: &Connection, schema: &TableSchema) -> rusqlite::Result<Vec<Record>> {
    let fields = schema.fields();
    let order = quoted_list(&schema.key());
    let sql = format!("SELECT {} FROM {} ORDER BY {order}", quoted_list(&fields), quoted(&schema.name));
    let mut statement = connection.prepare(&sql)?;
    let records = statement.query_map([], |row| {
        let fields = fields.iter().enumerate().map(|(index, name)| Ok((name.clone(), value(row.get_ref(index)?))));
        Ok(Record { fields: fields.collect::<rusqlite::Result<_>>()? })
    })?;
    records.collect()
}

/// An index without a copy of the text has no rows to read, so its terms stand in for them.
fn indexed_terms(connection: &Connection, schema: &TableSchema) -> rusqlite::Result<Vec<Record>> {
    connection.execute_batch(&format!(
        "DROP TABLE IF EXISTS temp.terms; CREATE VIRTUAL TABLE temp.terms USING fts5vocab(main, {}, instance)",
        quoted(&schema.name)
    ))?;
    let mut statement =
        connection.prepare("SELECT doc, col, term FROM temp.terms WHERE col NOTNULL ORDER BY doc, \"offset\"")?;
    let (mut terms, mut records) = (statement.query([])?, Vec::<Record>::new());
    while let Some(row) = terms.next()? {
        let (document, column, term) = (Value::Integer(row.get(0)?), row.get::<_, String>(1)?, value(row.get_ref(2)?));
        if records.last().is_none_or(|record| record.get(ROWID) != Some(&document)) {
            let blank = Record::new().with(ROWID, document);
            records.push(schema.columns.iter().fold(blank, |record, column| record.with(&column.name, "")));
        }
        let field = records.last_mut().and_then(|record| record.fields.iter_mut().find(|(name, _)| *name == column));
        if let (Some((_, Value::Text(text))), Value::Text(term)) = (field, term) {
            text.extend([if text.is_empty() { "" } else { " " }, &term]);
        }
    }
    Ok(records)
}

fn value(value: ValueRef<'_>) -> Value {
    match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => Value::Integer(number),
        ValueRef::Real(number) => Value::Real(number),
        ValueRef::Text(text) => std::str::from_utf8(text).map_or_else(|_| text.into(), Value::from),
        ValueRef::Blob(bytes) => bytes.into(),
    }
}
