//! The SQLite backing. It keeps to what rusqlite has offered since 0.29.

mod constraints;
mod full_text;
mod master;
mod query;
mod rows;
mod save;
mod schema;
mod sql;
mod unregistered;
mod vec0;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use super::compare::table_named;
use save::Versions;
use schema::{SqliteTable, TableKind};

use super::StorageError;
use super::names::{HEADER, quoted};
use crate::{Layout, Record, Sandbox, Table};

const USER_VERSION: &str = "user_version";
/// How SQLite says that a connection lacks something.
const NOT_REGISTERED: [&str; 5] = [
    "no such function",
    "unknown function",
    "no such collation",
    "no such module",
    "tokenizer",
];

/// One SQLite file in a sandbox.
pub(super) struct Database<'a> {
    sandbox: &'a Sandbox,
    layout: &'a Layout,
    file: &'a str,
}

impl<'a> Database<'a> {
    pub fn new(sandbox: &'a Sandbox, layout: &'a Layout, file: &'a str) -> Self {
        Self { sandbox, layout, file }
    }

    pub fn opens(&self) -> bool {
        self.connect()
            .and_then(|connection| connection.execute_batch("SELECT 1 FROM sqlite_master LIMIT 0"))
            .is_ok()
    }

    pub fn load(&self) -> Result<Vec<Table>, StorageError> {
        self.read().map_err(|error| self.explained(error.into()))
    }

    pub fn save(&self, before: &[Table], after: &[Table], rewrite: bool) -> Result<(), StorageError> {
        self.write(before, after, rewrite)
            .map_err(|error| self.explained(error))
    }

    /// The tables and indexes that saving redefines, because they use something that only the store's connection has.
    pub fn redefined(&self) -> Result<Vec<String>, StorageError> {
        let connection = self.connect()?;
        connection.execute_batch("BEGIN")?;
        let (entries, tables) = unregistered::redefine_tables(&connection)?;
        let indexes = unregistered::substitute_indexes(&connection, &entries, &tables);
        let names = tables
            .iter()
            .map(|it| it.table.as_str())
            .chain(indexes.iter().map(|(index, _)| *index));
        Ok(names.map(|name| self.table_name(name)).collect())
    }

    fn read(&self) -> rusqlite::Result<Vec<Table>> {
        let connection = self.connect()?;
        // All statements share one transaction. It is never committed, which undoes any change to the schema.
        connection.execute_batch("BEGIN")?;
        let (entries, _) = unregistered::redefine_tables(&connection)?;

        let mut tables = Vec::new();
        for schema in schema::tables(&connection, &entries, self.layout)? {
            let records = match &schema.kind {
                TableKind::Terms(_) => full_text::read(&connection, &schema)?,
                TableKind::Vectors(table) => table.read(&connection)?,
                _ => rows::read(&connection, &schema)?,
            };
            tables.push(self.table(&schema, records));
        }
        let version: i64 = connection.query_row("PRAGMA user_version", [], |row| row.get(0))?;
        if version != 0 {
            tables.push(Table::new(
                self.table_name(HEADER),
                vec![Record::new().with(USER_VERSION, version)],
            ));
        }
        Ok(tables)
    }

    fn write(&self, before: &[Table], after: &[Table], rewrite: bool) -> Result<(), StorageError> {
        let connection = self.connect()?;
        // An edit need not survive a crash. Only WAL mode is recorded in the file, and must stay.
        if connection.query_row("PRAGMA journal_mode", [], |row| row.get::<_, String>(0))? != "wal" {
            connection.query_row("PRAGMA journal_mode = MEMORY", [], |_| Ok(()))?;
        }
        connection.execute_batch("BEGIN IMMEDIATE")?;

        let (entries, redefinitions) = unregistered::redefine_tables(&connection)?;
        for (index, substitute) in unregistered::substitute_indexes(&connection, &entries, &redefinitions) {
            connection.execute_batch(&format!("DROP INDEX {}; {substitute}", quoted(index)))?;
        }
        let schemas = schema::tables(&connection, &entries, self.layout)?;
        let tables: Vec<Versions<'_>> = schemas
            .iter()
            .filter_map(|schema| {
                let name = self.table_name(&schema.name);
                Some(Versions {
                    schema,
                    old: table_named(before, &name)?,
                    new: table_named(after, &name)?,
                })
            })
            .collect();
        for table in &tables {
            if redefinitions
                .iter()
                .any(|it| it.table == table.schema.name && it.needs_new_index())
            {
                save::build_index_again(&connection, table)?;
            }
        }

        save::save_tables(&connection, &tables, rewrite)?;
        if let Some(header) = table_named(after, &self.table_name(HEADER)) {
            let version = header
                .records
                .first()
                .and_then(|record| record.get(USER_VERSION)?.as_integer());
            connection.execute_batch(&format!("PRAGMA user_version = {}", version.unwrap_or(0)))?;
        }
        unregistered::restore_tables(&connection, &redefinitions)?;
        Ok(connection.execute_batch("COMMIT")?)
    }

    fn table(&self, schema: &SqliteTable, records: Vec<Record>) -> Table {
        let sources = match schema.kind {
            TableKind::Ordinary | TableKind::Terms(Some(_)) => None,
            _ => Some(schema.sources.iter().map(|source| self.table_name(source)).collect()),
        };
        Table {
            is_index: schema.is_index(),
            is_tokenized: schema.is_index() && matches!(schema.kind, TableKind::FullText | TableKind::Terms(_)),
            sources,
            ..Table::new(self.table_name(&schema.name), records).keyed_by(schema.key())
        }
    }

    /// The last colon separates the file from the table, so a colon in the table's own name is escaped.
    fn table_name(&self, table: &str) -> String {
        format!("{}:{}", self.file, table.replace(':', "%3A"))
    }

    fn connect(&self) -> rusqlite::Result<Connection> {
        // Even loading needs write access, because rows that lie only in a `-wal` file must be recovered from it.
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(self.sandbox.dir().join(self.file), flags)?;
        connection.busy_timeout(std::time::Duration::from_millis(500))?;
        if let Some(key) = &self.layout.sqlite_key {
            connection.pragma_update(None, "key", key(self.sandbox))?;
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
    fn explained(&self, error: StorageError) -> StorageError {
        let StorageError::Sqlite(error) = error else {
            return error;
        };
        let mut message = format!("{}: {error}", self.file);
        if NOT_REGISTERED.iter().any(|words| error.to_string().contains(words)) {
            message += &format!(
                ". The harness's own connection lacks it: {}",
                self.layout.how_to_share_extensions()
            );
        } else if error.to_string().contains("unrecognized option") {
            let version = rusqlite::version();
            message +=
                &format!(". The harness has SQLite {version}: build it with a newer one, as by `sqlite-bundled`");
        }
        StorageError::Database(message)
    }
}
