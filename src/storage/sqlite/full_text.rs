//! Full-text tables that contain no text. They have no rows to read, so each document's terms stand in for its text.

use std::collections::{BTreeMap, HashSet};

use rusqlite::{Connection, Row};

use super::query::select;
use super::rows::{self, Writer};
use super::schema::SqliteTable;
use super::sql;
use crate::storage::names::quoted;
use crate::storage::{ROWID, marker};
use crate::{Record, Value};

/// One occurrence of a term.
struct Occurrence {
    document: i64,
    column: String,
    term: String,
    /// Whether its position is known, and so the order of the terms is that of the text.
    is_in_order: bool,
}

pub(super) fn read(connection: &Connection, schema: &SqliteTable) -> rusqlite::Result<Vec<Record>> {
    let occurrences = if sql::is_fts5(&schema.sql) {
        of_fts5(connection, schema)?
    } else {
        of_fts4(connection, schema)?
    };
    let has_trigrams = sql::option(&schema.sql, "tokenize").is_some_and(|tokenizer| tokenizer.contains("trigram"));
    let blank = |document: i64| {
        schema
            .columns
            .iter()
            .fold(Record::new().with(ROWID, document), |record, column| {
                record.with(&column.name, "")
            })
    };
    let mut documents = BTreeMap::new();
    if sql::option(&schema.sql, "contentless_unindexed").is_some() {
        for mut record in rows::read(connection, schema)? {
            record
                .fields
                .iter_mut()
                .filter(|(_, value)| *value == Value::Null)
                .for_each(|(_, it)| *it = "".into());
            documents.extend(
                record
                    .get(ROWID)
                    .and_then(Value::as_integer)
                    .map(|document| (document, record)),
            );
        }
    }

    for Occurrence {
        document,
        column,
        term,
        is_in_order,
    } in occurrences
    {
        let record = documents.entry(document).or_insert_with(|| blank(document));
        let Some((_, Value::Text(text))) = record.fields.iter_mut().find(|(name, _)| *name == column) else {
            continue;
        };
        if text.is_empty() {
            *text = term;
        } else if has_trigrams && is_in_order {
            // Each trigram repeats two characters of the one before it.
            text.extend(term.chars().last());
        } else {
            text.extend([" ", &term]);
        }
    }
    Ok(documents.into_values().collect())
}

fn of_fts5(connection: &Connection, schema: &SqliteTable) -> rusqlite::Result<Vec<Occurrence>> {
    open_vocabulary(
        connection,
        &format!("fts5vocab(main, {}, instance)", quoted(&schema.name)),
    )?;
    // With `detail = none` the index does not say which column a term is in.
    let arguments = sql::definitions(&schema.sql);
    let first_indexed = arguments
        .iter()
        .find(|argument| argument.len() == 1)
        .map(|column| column[0].unquoted());
    select(
        connection,
        "SELECT doc, col, term, \"offset\" FROM temp.terms ORDER BY 1, 4",
        |row| {
            Ok(Occurrence {
                document: row.get(0)?,
                column: row
                    .get::<_, Option<String>>(1)?
                    .or_else(|| first_indexed.clone())
                    .unwrap_or_default(),
                term: term_in(row, 2)?,
                is_in_order: row.get::<_, Option<i64>>(3)?.is_some(),
            })
        },
    )
}

/// FTS4 lists its terms without their documents, so each term is searched for.
fn of_fts4(connection: &Connection, schema: &SqliteTable) -> rusqlite::Result<Vec<Occurrence>> {
    open_vocabulary(connection, &format!("fts4aux(main, {})", quoted(&schema.name)))?;
    let mut occurrences = Vec::new();
    for (number, column) in schema.columns.iter().enumerate() {
        let search = format!(
            "SELECT docid FROM {} WHERE {} MATCH ?1",
            quoted(&schema.name),
            quoted(&column.name)
        );
        let mut search = connection.prepare(&search)?;
        let terms = format!("SELECT term FROM temp.terms WHERE col = {number}");
        for term in select(connection, &terms, |row| term_in(row, 0))? {
            for document in search.query_map([term.replace('"', " ")], |row| row.get(0))? {
                let column = column.name.clone();
                occurrences.push(Occurrence {
                    document: document?,
                    column,
                    term: term.clone(),
                    is_in_order: false,
                });
            }
        }
    }
    Ok(occurrences)
}

fn term_in(row: &Row<'_>, column: usize) -> rusqlite::Result<String> {
    Ok(String::from_utf8_lossy(row.get_ref(column)?.as_bytes()?).into())
}

fn open_vocabulary(connection: &Connection, module: &str) -> rusqlite::Result<()> {
    connection.execute_batch(&format!(
        "DROP TABLE IF EXISTS temp.terms; CREATE VIRTUAL TABLE temp.terms USING {module}"
    ))
}

/// Empties the index and fills it with these documents. Removing just one would need the text that it was made of.
pub(super) fn refill(connection: &Connection, schema: &SqliteTable, documents: &[Record]) -> rusqlite::Result<()> {
    if sql::is_fts5(&schema.sql) {
        command(connection, schema, "delete-all")?;
    } else {
        let has_sizes = sql::option(&schema.sql, "matchinfo").is_none();
        for shadow in ["segments", "segdir", "stat"]
            .into_iter()
            .chain(has_sizes.then_some("docsize"))
        {
            connection.execute_batch(&format!("DELETE FROM {}", quoted(&format!("{}_{shadow}", schema.name))))?;
        }
    }
    Writer::new(connection, schema, &[])?.insert(documents)
}

pub(super) fn command(connection: &Connection, schema: &SqliteTable, command: &str) -> rusqlite::Result<()> {
    connection.execute_batch(&format!(
        "INSERT INTO {0} ({0}) VALUES ('{command}')",
        quoted(&schema.name)
    ))
}

/// The rows of the table with the text, without the memories that the store has itself taken out of the index.
/// `touched` has the rows that the edit changed.
pub(super) fn rows_to_index(rows: Vec<Record>, indexed: &[Record], touched: &[&Record]) -> Vec<Record> {
    let indexed: HashSet<_> = indexed
        .iter()
        .filter_map(|document| document.get(ROWID)?.as_integer())
        .collect();
    let touched: HashSet<_> = touched.iter().filter_map(|row| marker::first_in(row)).collect();
    let is_left_out = |row: &Record| {
        marker::first_in(row).is_some_and(|marker| !touched.contains(marker))
            && row
                .get(ROWID)
                .and_then(Value::as_integer)
                .is_some_and(|rowid| !indexed.contains(&rowid))
    };
    rows.into_iter().filter(|row| !is_left_out(row)).collect()
}

/// The documents, each replaced by its row in the table with the text if that row has the same memory. SQLite's
/// integrity check compares the two, and the terms alone would not reproduce the text.
pub(super) fn with_true_text(documents: &[Record], rows: &[Record]) -> Vec<Record> {
    let true_text = |document: &Record| {
        let row = rows.iter().find(|row| row.get(ROWID) == document.get(ROWID));
        let is_same =
            |row: &&Record| marker::first_in(document).is_none_or(|marker| marker::first_in(row) == Some(marker));
        row.filter(is_same).unwrap_or(document).clone()
    };
    documents.iter().map(true_text).collect()
}
