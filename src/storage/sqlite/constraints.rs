//! Changes rows and takes away the constraints that this would break, as someone who owns the file would.

use rusqlite::ErrorCode;

use super::query::select;
use super::rows::{self, Writer};
use super::schema::{self, SqliteColumn, TableKind};
use super::{master, sql};
use crate::storage::StorageError;
use crate::storage::compare::without;
use crate::storage::names::quoted;
use crate::{Record, Value};

/// Deletes and inserts rows instead of updating them, so that two rows can swap a unique value.
pub(super) fn change(writer: &Writer<'_>, old: &[Record], new: &[Record], rewrite: bool) -> Result<(), StorageError> {
    writer.delete(if rewrite {
        old.iter().collect()
    } else {
        without(old, new)
    })?;
    let added = if rewrite {
        new.iter().collect()
    } else {
        without(new, old)
    };
    for (done, record) in added.iter().enumerate() {
        match writer.insert([*record]) {
            Err(error) if breaks_a_constraint(&error) && writer.schema.kind == TableKind::Ordinary => {
                loosen(writer, new)?;
                return writer
                    .insert(added[done..].iter().copied())
                    .map_err(unfit_if_constrained);
            }
            result => result.map_err(unfit_if_constrained)?,
        }
    }
    Ok(())
}

fn breaks_a_constraint(error: &rusqlite::Error) -> bool {
    error.sqlite_error_code() == Some(ErrorCode::ConstraintViolation)
}

fn unfit_if_constrained(error: rusqlite::Error) -> StorageError {
    if breaks_a_constraint(&error) {
        StorageError::Unfit(error.to_string())
    } else {
        error.into()
    }
}

/// Rebuilds a table without the constraints that `records` would break. The primary key stays, and so does every
/// unique index that still can, because the store's upserts may name it.
fn loosen(writer: &Writer<'_>, records: &[Record]) -> Result<(), StorageError> {
    let Writer { connection, schema, .. } = writer;
    if sql::definitions(&schema.sql)
        .iter()
        .any(|column| sql::generation(column).is_some())
    {
        return Err(StorageError::Unfit(
            "it breaks a constraint of a table with generated columns".into(),
        ));
    }
    let mut parts: Vec<String> = schema.columns.iter().map(definition).collect();
    let key = schema.primary_key();
    parts.extend((!key.is_empty()).then(|| format!("PRIMARY KEY ({})", schema.column_list(&key))));

    let mut broken = Vec::new();
    for index in schema::unique_indexes(connection, &schema.name)? {
        let sql = format!("PRAGMA index_info({})", quoted(&index.name));
        let columns: Vec<Option<String>> = select(connection, &sql, |row| row.get(2))?;
        let columns: Vec<String> = columns.into_iter().flatten().collect();
        if may_repeat(records, &columns) {
            broken.push(index.name);
        } else if index.origin == "u" {
            parts.push(format!("UNIQUE ({})", schema.column_list(&columns)));
        }
    }

    let mut attached = master::entries(connection)?;
    attached.retain(|entry| entry.kind != "table" && entry.table.eq_ignore_ascii_case(&schema.name));
    let kept = rows::read(connection, schema)?;
    let table = quoted(&schema.name);
    let suffix = if sql::tokens(&schema.sql).iter().any(|token| token.is("without")) {
        " WITHOUT ROWID"
    } else {
        ""
    };
    connection.execute_batch(&format!(
        "DROP TABLE {table}; CREATE TABLE {table} ({}){suffix}",
        parts.join(", ")
    ))?;
    writer.insert(&kept)?;
    for entry in attached {
        // An index that is no longer unique keeps its name, or the store would fail to create it when it opens.
        let sql = if broken.contains(&entry.name) {
            entry.sql.replacen("UNIQUE ", "", 1)
        } else {
            entry.sql
        };
        connection.execute_batch(&sql)?;
    }
    Ok(())
}

/// A column with its type and its default.
fn definition(column: &SqliteColumn) -> String {
    let default = column
        .default
        .as_ref()
        .map(|default| format!(" DEFAULT ({default})"))
        .unwrap_or_default();
    let declared_type = if column.declared_type.eq_ignore_ascii_case("any") {
        ""
    } else {
        &column.declared_type
    };
    format!("{} {declared_type}{default}", quoted(&column.name))
}

/// Whether two records agree in all of these columns. An index of expressions has none, and so may repeat.
fn may_repeat(records: &[Record], columns: &[String]) -> bool {
    let tuples: Vec<Vec<_>> = records
        .iter()
        .map(|record| columns.iter().map(|it| record.get(it)).collect())
        .collect();
    tuples
        .iter()
        .enumerate()
        .any(|(at, tuple)| !tuple.contains(&Some(&Value::Null)) && tuples[..at].contains(tuple))
}
