//! The SQLite backing. It keeps to what rusqlite has offered since 0.29.

mod constraints;
mod full_text;
mod rows;
mod save;
mod schema;
mod sql;
mod unregistered;
mod vec0;

use std::path::Path;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use schema::{Kind, TableSchema};

use super::{HEADER, Storage, StorageError};
use crate::{Record, Table};

const USER_VERSION: &str = "user_version";
/// How SQLite says that a connection lacks something.
const NOT_REGISTERED: [&str; 5] =
    ["no such function", "unknown function", "no such collation", "no such module", "tokenizer"];

pub(super) fn opens(storage: &Storage, path: &Path) -> bool {
    connect(storage, path)
        .and_then(|connection| connection.execute_batch("SELECT 1 FROM sqlite_master LIMIT 0"))
        .is_ok()
}

pub(super) fn load(storage: &Storage, file: &str) -> Result<Vec<Table>, StorageError> {
    read(storage, file).map_err(|error| explained(storage, file, error.into()))
}

pub(super) fn save(
    storage: &Storage,
    file: &str,
    before: &[Table],
    after: &[Table],
    rewrite: bool,
) -> Result<(), StorageError> {
    save::save(storage, file, before, after, rewrite).map_err(|error| explained(storage, file, error))
}

/// The tables and indexes that saving redefines, because they use something that only the store's connection has.
pub(super) fn redefined(storage: &Storage, file: &str) -> Result<Vec<String>, StorageError> {
    let connection = connect(storage, &storage.sandbox.dir().join(file))?;
    connection.execute_batch("BEGIN")?;
    let mut entries = schema::entries(&connection)?;
    let tables = unregistered::redefine_tables(&connection, &mut entries)?;
    let indexes = unregistered::substitute_indexes(&connection, &entries, &tables);
    let names = tables.iter().map(|it| it.table.as_str()).chain(indexes.iter().map(|(index, _)| *index));
    Ok(names.map(|name| table_name(file, name)).collect())
}

fn read(storage: &Storage, file: &str) -> rusqlite::Result<Vec<Table>> {
    let connection = connect(storage, &storage.sandbox.dir().join(file))?;
    // One lock for all the statements. Closing ends it, and takes back any change to the schema.
    connection.execute_batch("BEGIN")?;
    let mut entries = schema::entries(&connection)?;
    unregistered::redefine_tables(&connection, &mut entries)?;

    let mut tables = Vec::new();
    for schema in schema::tables(&connection, &entries, &storage.layout)? {
        let records = match &schema.kind {
            Kind::Terms(_) => full_text::read(&connection, &schema)?,
            Kind::Vectors(table) => table.read(&connection)?,
            _ => rows::read(&connection, &schema)?,
        };
        tables.push(table(file, &schema, records));
    }
    let version: i64 = connection.query_row("PRAGMA user_version", [], |row| row.get(0))?;
    if version != 0 {
        tables.push(Table::new(table_name(file, HEADER), vec![Record::new().with(USER_VERSION, version)]));
    }
    Ok(tables)
}

fn table(file: &str, schema: &TableSchema, records: Vec<Record>) -> Table {
    let sources = match schema.kind {
        Kind::Ordinary | Kind::Terms(Some(_)) => None,
        _ => Some(schema.sources.iter().map(|source| table_name(file, source)).collect()),
    };
    Table {
        is_index: schema.is_index(),
        is_tokenized: schema.is_index() && matches!(schema.kind, Kind::FullText | Kind::Terms(_)),
        sources,
        ..Table::new(table_name(file, &schema.name), records).keyed_by(schema.key())
    }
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
    // The SQLite of macOS starts in defensive mode, which guards the schema and the shadow tables.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, false)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)?;
    connection.execute_batch(
        "PRAGMA synchronous = OFF; PRAGMA temp_store = MEMORY; \
         PRAGMA foreign_keys = OFF; PRAGMA ignore_check_constraints = ON",
    )?;
    Ok(connection)
}

/// Names the file, and says what to do if the harness's connection lacks something.
fn explained(storage: &Storage, file: &str, error: StorageError) -> StorageError {
    let StorageError::Sqlite(error) = error else { return error };
    let mut message = format!("{file}: {error}");
    if NOT_REGISTERED.iter().any(|words| error.to_string().contains(words)) {
        message += &format!(". The harness's own connection lacks it: {}", storage.layout.how_to_share_extensions());
    } else if error.to_string().contains("unrecognized option") {
        let version = rusqlite::version();
        message += &format!(". The harness has SQLite {version}: build it with a newer one, as by `sqlite-bundled`");
    }
    StorageError::Database(message)
}
