//! Writes rows as someone who owns the file would: past its triggers and constraints, but with its
//! search indexes kept in step.

use rusqlite::Connection;

use super::rows::{self, Writer};
use super::schema::{SqliteTable, TableKind};
use super::{constraints, full_text, sql};
use crate::storage::compare::without;
use crate::storage::names::quoted;
use crate::storage::{StorageError, search_index};
use crate::{Record, Table};

const SEQUENCES: &str = "sqlite_sequence";

/// One table, before the edit and after it.
pub(super) struct Versions<'a> {
    pub schema: &'a SqliteTable,
    pub old: &'a Table,
    pub new: &'a Table,
}

impl Versions<'_> {
    fn is_edited(&self) -> bool {
        self.new.is_dropped || self.old.records != self.new.records
    }
}

pub(super) fn build_index_again(connection: &Connection, table: &Versions<'_>) -> rusqlite::Result<()> {
    let schema = table.schema;
    match schema.kind {
        TableKind::Ordinary => connection.execute_batch(&format!("REINDEX {}", quoted(&schema.name))),
        TableKind::Terms(_) => {
            let rows =
                external_text(connection, schema).map(|it| full_text::rows_to_index(it, &table.old.records, &[]));
            full_text::refill(connection, schema, rows.as_ref().unwrap_or(&table.old.records))
        }
        _ => full_text::command(connection, schema, "rebuild"),
    }
}

pub(super) fn save_tables(connection: &Connection, tables: &[Versions<'_>], rewrite: bool) -> Result<(), StorageError> {
    let indexes = tables
        .iter()
        .filter(|table| table.schema.is_index() && !table.is_edited());
    let indexes: Vec<_> = indexes
        .map(|index| (index, external_text(connection, index.schema)))
        .collect();

    let mut in_order: Vec<_> = tables.iter().filter(|table| table.schema.name != SEQUENCES).collect();
    // An index may be made of the text in another table.
    in_order.sort_by_key(|table| table.schema.is_index());
    for table in in_order {
        // An index of another table's text is rewritten below. FTS4 does not give back the order of its terms.
        let is_rewritten = match table.schema.kind {
            TableKind::Terms(Some(_)) => false,
            TableKind::Terms(None) => rewrite && sql::is_fts5(&table.schema.sql),
            _ => rewrite,
        };
        if table.new.is_dropped {
            remove(connection, table.schema)?;
        } else if table.is_edited() || is_rewritten {
            write(
                connection,
                table.schema,
                &table.old.records,
                &table.new.records,
                rewrite,
            )?;
        }
    }

    let edited: Vec<&Versions<'_>> = tables
        .iter()
        .filter(|table| table.is_edited() && !table.new.is_dropped)
        .collect();
    for (index, old_text) in indexes {
        match (old_text, external_text(connection, index.schema)) {
            (Some(old_text), Some(text)) => {
                let touched: Vec<&Record> = edited
                    .iter()
                    .flat_map(|it| without(&it.new.records, &it.old.records))
                    .collect();
                let text = full_text::rows_to_index(text, &index.old.records, &touched);
                if rewrite || text != full_text::rows_to_index(old_text, &index.old.records, &[]) {
                    full_text::refill(connection, index.schema, &text)?;
                }
            }
            _ => follow_sources(connection, index, &edited)?,
        }
    }

    // The counters are restored last, because inserting and dropping have moved them.
    if let Some(sequences) = tables.iter().find(|table| table.schema.name == SEQUENCES) {
        connection.execute_batch(&format!("DELETE FROM {SEQUENCES}"))?;
        Writer::new(connection, sequences.schema, &[])?.insert(&sequences.new.records)?;
    }
    Ok(())
}

/// The text that an index is made of, if it lies in a table or a view that this connection can read.
fn external_text(connection: &Connection, index: &SqliteTable) -> Option<Vec<Record>> {
    matches!(index.kind, TableKind::Terms(Some(_))).then(|| rows::read(connection, index).ok())?
}

/// Does for an index what the store's triggers would. They are not fired, because they may do other jobs too, call
/// what only the store has, or exist for inserts alone.
fn follow_sources(connection: &Connection, index: &Versions<'_>, edited: &[&Versions<'_>]) -> Result<(), StorageError> {
    let is_source = |table: &&&Versions<'_>| {
        index.schema.sources.contains(&table.schema.name.to_lowercase())
            || matches!(index.schema.kind, TableKind::Terms(Some(_))) && !table.schema.is_index()
    };
    let mut followed = index.old.clone();
    for source in edited.iter().filter(is_source) {
        followed.records = search_index::in_step(&followed, source.old, &source.new.records);
    }
    if followed.records == index.old.records {
        return Ok(());
    }
    write(connection, index.schema, &index.old.records, &followed.records, false)
}

fn write(
    connection: &Connection,
    schema: &SqliteTable,
    old: &[Record],
    new: &[Record],
    rewrite: bool,
) -> Result<(), StorageError> {
    match &schema.kind {
        TableKind::Terms(_) => {
            let text = external_text(connection, schema).unwrap_or_default();
            Ok(full_text::refill(
                connection,
                schema,
                &full_text::with_true_text(new, &text),
            )?)
        }
        TableKind::Vectors(table) => table.write(connection, new),
        _ => constraints::change(&Writer::new(connection, schema, old)?, old, new, rewrite),
    }
}

fn remove(connection: &Connection, schema: &SqliteTable) -> rusqlite::Result<()> {
    match &schema.kind {
        TableKind::Vectors(table) => table.remove(connection),
        _ => connection.execute_batch(&format!("DROP TABLE {}", quoted(&schema.name))),
    }
}
