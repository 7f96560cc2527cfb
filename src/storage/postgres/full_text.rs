//! A table's `tsvector` columns count as a search index beside it, as SQLite's full-text tables do.
//!
//! The index is kept in step with the rows, unless an edit aims at the index itself. With a stale index, a store that
//! has no integrity checks would seem to notice the edit.

use std::collections::HashMap;

use postgres::{Error, Transaction};

use super::rows::{Rows, Texts};
use super::schema::{self, PgColumn, PgTable};
use crate::storage::names::quoted;
use crate::storage::{ROWID, same_records};
use crate::{Record, Table, Value};

/// The triggers that run before each inserted row, and whose arguments or source name the column
/// `$2`. `tgtype` has a bit each for ROW, BEFORE and INSERT.
const FILLING_TRIGGERS: &str = r"
    SELECT quote_ident(tgname), substring(pg_get_triggerdef(t.oid) FROM ' FOR EACH ROW (.*)$')
    FROM pg_trigger t JOIN pg_proc p ON p.oid = tgfoid
    WHERE tgrelid = $1::text::regclass AND tgtype & 7 = 7 AND tgenabled IN ('O', 'A')
        AND lower($2) = ANY (regexp_split_to_array(lower(encode(tgargs, 'escape') || ' ' || prosrc), '\\000|\W'))";

/// How the store computes one search vector.
struct Recipe {
    /// The name of each trigger that fills it, with its condition, function and arguments.
    triggers: Vec<(String, String)>,
    /// Gives the vector of a row that those triggers have seen.
    expression: String,
}

/// The index of a table whose rows are `records`. A row whose vectors are all empty has no entry.
pub(super) fn index(transaction: &mut Transaction, table: &PgTable, records: &[Record]) -> Result<Table, Error> {
    let vectors = schema::read_columns(transaction, table, &table.search_vectors)?;
    let entries = vectors.into_iter().zip(addresses(table, records));
    let entries = entries.filter(|(vectors, _)| vectors.fields().any(|(_, vector)| vector.as_text() != Some("")));
    let entries = entries.map(|(vectors, address)| Record {
        fields: [address.fields, vectors.fields].concat(),
        ..Record::new()
    });
    let key = if table.has_key() {
        table.key().collect()
    } else {
        vec![ROWID]
    };
    Ok(Table {
        is_index: true,
        ..Table::new(index_name(table), entries.collect()).keyed_by(key)
    })
}

pub(super) fn index_name(table: &PgTable) -> String {
    format!("{} (search index)", table.name)
}

/// The rows to write for `records`, with their vectors. The table must still contain its old rows.
pub(super) fn rows_with_vectors<'a>(
    transaction: &mut Transaction,
    schema: &str,
    table: &'a PgTable,
    records: &[Record],
    entries: &[Record],
) -> Result<Rows<'a>, Error> {
    let mut rows = Rows::of(&table.columns, records);
    if table.search_vectors.is_empty() || records.is_empty() {
        return Ok(rows);
    }
    let old_records = schema::read_columns(transaction, table, &table.columns)?;
    let old_index = Table {
        is_index: false,
        ..index(transaction, table, &old_records)?
    };
    if old_records.is_empty() || !same_records(&old_index, entries) {
        rows.columns.extend(as_given(table, records, entries).columns);
        return Ok(rows);
    }

    let old_rows = Rows::of(&table.columns, &old_records);
    let old_places: HashMap<_, _> = (0..old_rows.count).map(|at| (old_rows.row(at), at)).collect();
    let places: Vec<_> = (0..rows.count)
        .map(|at| old_places.get(&rows.row(at)).copied())
        .collect();
    let changed: Vec<_> = (0..rows.count).filter(|at| places[*at].is_none()).collect();
    let models: Vec<_> = (0..rows.count)
        .map(|at| places[at].unwrap_or_else(|| most_alike(&old_rows, &rows, at)))
        .collect();

    let mut vectors = Vec::new();
    for (column, old) in as_given(table, &old_records, &old_index.records).columns {
        let mut new: Texts = models.iter().map(|model| old[*model].clone()).collect();
        if !changed.is_empty()
            && let Some(recipe) = recipe(transaction, table, column)?
        {
            let computed = compute(transaction, schema, table, &recipe, &rows, &changed)?;
            computed.into_iter().for_each(|(at, vector)| new[at] = vector);
        }
        vectors.push((column, new));
    }
    rows.columns.extend(vectors);
    Ok(rows)
}

/// What names each row in the index: its key, or else its place.
fn addresses<'a>(table: &'a PgTable, records: &'a [Record]) -> impl Iterator<Item = Record> + 'a {
    records.iter().zip(0_i64..).map(|(record, place)| {
        let with = |address: Record, name| address.with(name, record.get(name).cloned().unwrap_or(Value::Null));
        if table.has_key() {
            table.key().fold(Record::new(), with)
        } else {
            Record::new().with(ROWID, place)
        }
    })
}

fn as_given<'a>(table: &'a PgTable, records: &[Record], entries: &[Record]) -> Rows<'a> {
    let empty = table
        .search_vectors
        .iter()
        .fold(Record::new(), |record, column| record.with(&column.name, ""));
    let entry_of = |address: Record| {
        let is_its_entry = |entry: &&Record| address.fields().all(|(name, value)| entry.get(name) == Some(value));
        entries.iter().find(is_its_entry).unwrap_or(&empty).clone()
    };
    Rows::of(
        &table.search_vectors,
        &addresses(table, records).map(entry_of).collect::<Vec<_>>(),
    )
}

/// The old row that is most like a changed one. Its vector is used if a new one cannot be computed.
fn most_alike(old_rows: &Rows, rows: &Rows, at: usize) -> usize {
    let row = rows.row(at);
    let shared_length = |old_at: &usize| -> usize {
        let pairs = old_rows.row(*old_at).into_iter().zip(&row);
        pairs
            .filter(|(old, new)| old == *new)
            .filter_map(|(old, _)| old.map(str::len))
            .sum()
    };
    (0..old_rows.count).max_by_key(shared_length).unwrap_or_default()
}

/// A trigger that fills the column, or else a call of `to_tsvector` that gives every old row's vector.
fn recipe(transaction: &mut Transaction, table: &PgTable, vector: &PgColumn) -> Result<Option<Recipe>, Error> {
    let name = quoted(&vector.name);
    let triggers = transaction.query(FILLING_TRIGGERS, &[&table.sql_name, &vector.name])?;
    if !triggers.is_empty() {
        let triggers = triggers.iter().map(|row| (row.get(0), row.get(1))).collect();
        return Ok(Some(Recipe {
            triggers,
            expression: name,
        }));
    }
    for source in table
        .columns
        .iter()
        .filter(|column| column.has_words())
        .map(|column| quoted(&column.name))
    {
        let sql = format!(
            "SELECT quote_literal(c.oid::regconfig) FROM pg_ts_config c
            WHERE NOT EXISTS (SELECT FROM {} t WHERE t.{name} IS DISTINCT FROM to_tsvector(c.oid::regconfig, t.{source}))
            LIMIT 1",
            table.own_rows()
        );
        if let Some(found) = transaction.query_opt(&sql, &[])? {
            let expression = format!("to_tsvector({}, {source})", found.get::<_, &str>(0));
            return Ok(Some(Recipe {
                triggers: Vec::new(),
                expression,
            }));
        }
    }
    Ok(None)
}

/// The triggers run on a copy of the table that is rolled back, so nothing else that they do takes effect.
fn compute(
    transaction: &mut Transaction,
    schema: &str,
    table: &PgTable,
    recipe: &Recipe,
    rows: &Rows,
    places: &[usize],
) -> Result<Vec<(usize, Option<String>)>, Error> {
    let mut dry_run = transaction.transaction()?;
    let copy = format!("{schema}.mnemotest_copy");
    dry_run.batch_execute(&format!("CREATE TABLE {copy} AS TABLE {} WITH NO DATA", table.sql_name))?;
    for (name, call) in &recipe.triggers {
        dry_run.batch_execute(&format!(
            "CREATE TRIGGER {name} BEFORE INSERT ON {copy} FOR EACH ROW {call};
            ALTER TABLE {copy} ENABLE ALWAYS TRIGGER {name}"
        ))?;
    }

    let select = format!("SELECT {}::text FROM {copy}", recipe.expression);
    let mut vectors = Vec::new();
    for &at in places {
        // A trigger with several jobs may skip a row or object to it. That must not stop the edit.
        let mut attempt = dry_run.transaction()?;
        if rows.insert(&mut attempt, &copy, at..at + 1).is_ok() {
            vectors.extend(attempt.query_opt(&select, &[])?.map(|row| (at, row.get(0))));
        }
    }
    dry_run.rollback()?;
    Ok(vectors)
}
