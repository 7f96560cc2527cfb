//! Writes rows as someone who owns the file would: past its triggers and constraints, but with its
//! search indexes kept in step.

use rusqlite::config::DbConfig;
use rusqlite::types::Value as SqlValue;
use rusqlite::{Connection, ErrorCode, params_from_iter};

use super::schema::{self, Kind, TableSchema, quoted, quoted_list};
use super::{HEADER, USER_VERSION, connect, table_name};
use crate::storage::compare::without;
use crate::storage::{Storage, StorageError};
use crate::{Record, Table, Value};

const SEQUENCES: &str = "sqlite_sequence";

pub(in crate::storage) fn save(
    storage: &Storage,
    file: &str,
    before: &[Table],
    after: &[Table],
    rewrite: bool,
) -> Result<(), StorageError> {
    let connection = connect(storage, &storage.sandbox.dir().join(file))?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)?;
    // An edit need not survive a crash. Only WAL mode is recorded in the file, and must stay.
    if connection.query_row("PRAGMA journal_mode", [], |row| row.get::<_, String>(0))? != "wal" {
        connection.query_row("PRAGMA journal_mode = MEMORY", [], |_| Ok(()))?;
    }
    connection.execute_batch("PRAGMA foreign_keys = OFF; PRAGMA ignore_check_constraints = ON; BEGIN IMMEDIATE")?;
    let find = |tables: &'_ [Table], name: &str| {
        let name = table_name(file, name);
        tables.iter().position(|table| table.name == name)
    };
    let schemas = schema::tables(&connection)?;
    let versions = schemas
        .iter()
        .filter_map(|schema| Some((schema, &before[find(before, &schema.name)?], &after[find(after, &schema.name)?])));
    let is_changed = |(schema, old, new): &(&TableSchema, &Table, &Table)| {
        new.is_dropped || old.records != new.records || rewrite && schema.kind == Kind::Rows
    };
    let changed: Vec<_> = versions.clone().filter(is_changed).collect();
    let is_edited = |name: &str| changed.iter().any(|(schema, ..)| schema.name.eq_ignore_ascii_case(name));
    let followers = schemas.iter().filter(|schema| schema.kind != Kind::Rows && !is_edited(&schema.name));
    let without_triggers = fire_triggers_of(&connection, followers.collect())?;
    for (schema, old, new) in changed.iter().filter(|(schema, ..)| schema.name != SEQUENCES) {
        match schema.kind {
            _ if new.is_dropped => connection.execute_batch(&format!("DROP TABLE {}", quoted(&schema.name)))?,
            Kind::BareIndex => {
                command(&connection, schema, "delete-all")?;
                insert(&connection, schema, new.records.iter())?;
            }
            _ => save_rows(&connection, schema, &old.records, &new.records, rewrite)?,
        }
    }
    for index in without_triggers {
        let source = index.content_table().unwrap_or_default();
        if changed.iter().any(|(schema, _, new)| schema.name.eq_ignore_ascii_case(&source) && !new.is_dropped) {
            command(&connection, index, "rebuild")?;
        }
    }
    // Last, because inserting and dropping have moved these counters.
    for (schema, _, new) in versions.filter(|(schema, ..)| schema.name == SEQUENCES) {
        connection.execute_batch(&format!("DELETE FROM {SEQUENCES}"))?;
        insert(&connection, schema, new.records.iter())?;
    }
    if let Some(header) = find(after, HEADER) {
        let version = after[header].records.first().and_then(|record| record.get(USER_VERSION)?.as_integer());
        connection.execute_batch(&format!("PRAGMA user_version = {}", version.unwrap_or(0)))?;
    }
    Ok(connection.execute_batch("COMMIT")?)
}

/// Temporary triggers fire while the others are switched off. Returns the indexes that have none.
fn fire_triggers_of<'a>(
    connection: &Connection,
    mut indexes: Vec<&'a TableSchema>,
) -> rusqlite::Result<Vec<&'a TableSchema>> {
    if indexes.is_empty() {
        return Ok(indexes);
    }
    let mut triggers = schema::entries(connection, "trigger")?;
    triggers.retain(|(_, sql)| indexes.iter().any(|index| schema::mentions(sql, &index.name)));
    for (_, sql) in &triggers {
        connection.execute_batch(&sql.replacen("CREATE TRIGGER", "CREATE TEMP TRIGGER", 1))?;
    }
    indexes.retain(|index| !triggers.iter().any(|(_, sql)| schema::mentions(sql, &index.name)));
    Ok(indexes)
}

/// Deletes and inserts in place of updating: two rows can then trade a unique value.
fn save_rows(
    connection: &Connection,
    schema: &TableSchema,
    old: &[Record],
    new: &[Record],
    rewrite: bool,
) -> Result<(), StorageError> {
    let (gone, added) =
        if rewrite { (old.iter().collect(), new.iter().collect()) } else { (without(old, new), without(new, old)) };
    let key = schema.key();
    let matches: Vec<_> = key.iter().map(|column| format!("{} IS ?", quoted(column))).collect();
    let mut delete =
        connection.prepare(&format!("DELETE FROM {} WHERE {}", quoted(&schema.name), matches.join(" AND ")))?;
    for record in gone {
        delete.execute(params_from_iter(values(record, &key)))?;
    }
    for (done, record) in added.iter().enumerate() {
        match insert(connection, schema, [*record].into_iter()) {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::ConstraintViolation) && !schema.is_virtual() => {
                drop(delete);
                if schema::has_generated_columns(connection, &schema.name)? {
                    return Err(StorageError::Unfit("it breaks a constraint of a table with generated columns".into()));
                }
                loosen(connection, schema, new)?;
                return Ok(insert(connection, schema, added[done..].iter().copied())?);
            }
            result => result?,
        }
    }
    Ok(())
}

/// Rebuilds a table without the constraints that `records` would break. The primary key stays, and
/// so does every unique index that still can, for the store's upserts may name it.
fn loosen(connection: &Connection, schema: &TableSchema, records: &[Record]) -> rusqlite::Result<()> {
    let table = quoted(&schema.name);
    let mut parts: Vec<String> = (schema.columns.iter())
        .map(|column| {
            let default = column.default.as_ref().map(|default| format!(" DEFAULT ({default})")).unwrap_or_default();
            let declared_type =
                if column.declared_type.eq_ignore_ascii_case("any") { "" } else { &column.declared_type };
            format!("{} {declared_type}{default}", quoted(&column.name))
        })
        .collect();
    let key = schema.primary_key();
    parts.extend((!key.is_empty()).then(|| format!("PRIMARY KEY ({})", quoted_list(&key))));
    let mut broken = Vec::new();
    for index in schema::unique_indexes(connection, &schema.name)? {
        let mut statement = connection.prepare(&format!("PRAGMA index_info({})", quoted(&index.name)))?;
        let columns = statement.query_map([], |row| row.get::<_, Option<String>>(2))?.collect::<Result<Vec<_>, _>>()?;
        let columns: Vec<String> = columns.into_iter().flatten().collect();
        let tuples: Vec<Vec<_>> = records.iter().map(|record| values(record, &columns).collect()).collect();
        if tuples.iter().enumerate().any(|(at, tuple)| !tuple.contains(&SqlValue::Null) && tuples[..at].contains(tuple))
        {
            broken.push(index.name);
        } else if index.origin == "u" {
            parts.push(format!("UNIQUE ({})", quoted_list(&columns)));
        }
    }
    let attached = |catalogue: &str| -> rusqlite::Result<Vec<(String, String)>> {
        let sql = format!("SELECT name, sql FROM {catalogue} WHERE tbl_name = ?1 AND type != 'table' AND sql NOTNULL");
        connection.prepare(&sql)?.query_map([&schema.name], |row| Ok((row.get(0)?, row.get(1)?)))?.collect()
    };
    let (permanent, temporary) = (attached("sqlite_master")?, attached("sqlite_temp_master")?);
    let kept = super::rows(connection, schema)?;
    let suffix = if schema.sql.to_uppercase().contains("WITHOUT ROWID") { " WITHOUT ROWID" } else { "" };
    connection.execute_batch(&format!("DROP TABLE {table}; CREATE TABLE {table} ({}){suffix}", parts.join(", ")))?;
    insert(connection, schema, kept.iter())?;
    for (name, sql) in &permanent {
        // A broken index keeps its name, or the store would fail to create it again when it opens.
        connection.execute_batch(&if broken.contains(name) { sql.replacen("UNIQUE ", "", 1) } else { sql.clone() })?;
    }
    temporary
        .iter()
        .try_for_each(|(_, sql)| connection.execute_batch(&sql.replacen("CREATE TRIGGER", "CREATE TEMP TRIGGER", 1)))
}

fn insert<'a>(
    connection: &Connection,
    schema: &TableSchema,
    records: impl Iterator<Item = &'a Record>,
) -> rusqlite::Result<()> {
    let fields = schema.fields();
    let places = vec!["?"; fields.len()].join(", ");
    // `OR ABORT` overrides a table's own conflict rule, which could replace or skip a row in silence.
    let sql = format!("INSERT OR ABORT INTO {} ({}) VALUES ({places})", quoted(&schema.name), quoted_list(&fields));
    let mut statement = connection.prepare(&sql)?;
    for record in records {
        statement.execute(params_from_iter(values(record, &fields)))?;
    }
    Ok(())
}

fn command(connection: &Connection, index: &TableSchema, command: &str) -> rusqlite::Result<()> {
    connection.execute_batch(&format!("INSERT INTO {0} ({0}) VALUES ('{command}')", quoted(&index.name)))
}

fn values<'a>(record: &'a Record, fields: &'a [String]) -> impl Iterator<Item = SqlValue> + 'a {
    fields.iter().map(|field| match record.get(field) {
        None | Some(Value::Null) => SqlValue::Null,
        Some(Value::Bool(flag)) => SqlValue::Integer(i64::from(*flag)),
        Some(Value::Integer(number)) => SqlValue::Integer(*number),
        Some(Value::Real(number)) => SqlValue::Real(*number),
        Some(Value::Text(text)) => SqlValue::Text(text.clone()),
        Some(Value::Bytes(bytes)) => SqlValue::Blob(bytes.clone()),
    })
}
