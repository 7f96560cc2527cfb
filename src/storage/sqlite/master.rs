//! Reads and changes `sqlite_master`, which has the SQL of every table, index, view and trigger.

use rusqlite::Connection;

use super::query::select;

/// A row of `sqlite_master`.
pub(super) struct SchemaEntry {
    pub kind: String,
    pub name: String,
    /// The table that an index or a trigger belongs to.
    pub table: String,
    pub sql: String,
}

/// Every table, index, view and trigger that has SQL of its own, by name.
pub(super) fn entries(connection: &Connection) -> rusqlite::Result<Vec<SchemaEntry>> {
    let mut entries = select(
        connection,
        "SELECT type, name, tbl_name, sql FROM sqlite_master WHERE sql NOTNULL",
        |row| {
            Ok(SchemaEntry {
                kind: row.get(0)?,
                name: row.get(1)?,
                table: row.get(2)?,
                sql: row.get(3)?,
            })
        },
    )?;
    entries.sort_by(|left, right| left.name.cmp(&right.name));
    Ok(entries)
}

/// Puts other SQL in place of a table's, or takes the table out of the schema. Its data stays as it is.
pub(super) fn redefine(connection: &Connection, table: &str, sql: Option<&str>) -> rusqlite::Result<()> {
    let version: i64 = connection.query_row("PRAGMA schema_version", [], |row| row.get(0))?;
    connection.execute_batch("PRAGMA writable_schema = ON")?;
    match sql {
        Some(sql) => connection.execute(
            "UPDATE sqlite_master SET sql = ?2 WHERE type = 'table' AND name = ?1",
            [table, sql],
        ),
        None => connection.execute("DELETE FROM sqlite_master WHERE type = 'table' AND name = ?1", [table]),
    }?;
    // The new version makes a store that is open read the schema again.
    connection.execute_batch(&format!(
        "PRAGMA schema_version = {}; PRAGMA writable_schema = RESET",
        version + 1
    ))
}
