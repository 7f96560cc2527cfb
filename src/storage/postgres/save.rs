//! Writes rows as someone who owns the database would: past its triggers and constraints.

use postgres::{Client, Error, Transaction};

use super::errors::explained;
use super::guards::{self, Purpose};
use super::rows::Rows;
use super::schema::{self, LAST_VALUE, PgTable, SEQUENCE_NAME, SEQUENCES};
use super::{constraints, full_text};
use crate::storage::compare::records_of;
use crate::storage::names::quoted;
use crate::storage::{difference, respelled};
use crate::{Record, Result, Table, Value};

/// The classes of errors in which the rows are at fault: a value that its type does not take, a
/// constraint that stays, a value too large for an index, and an exception that a check raised.
const UNFIT_CLASSES: [&str; 4] = ["22", "23", "54", "P0"];

/// Every table is written again, so that a sham edit takes the same path as a real one. None is
/// ever dropped, because the next edit starts from the same schema.
pub(super) fn save(client: &mut Client, schema: &str, tables: &[Table]) -> Result<()> {
    let mut transaction = client.transaction().map_err(explained)?;
    // The store's checks and triggers may call functions without naming their schema.
    transaction
        .batch_execute(&format!("SET LOCAL search_path = pg_catalog, {schema}, public"))
        .map_err(explained)?;
    let restoration = guards::lift(&mut transaction, schema, Purpose::Writing)?;
    let existing = schema::describe(&mut transaction, schema).map_err(explained)?;
    let exists = |name: &str| name == SEQUENCES || existing.iter().any(|table| table.name == name);
    if let Some(missing) = tables
        .iter()
        .find(|table| !table.records.is_empty() && !table.is_index && !exists(&table.name))
    {
        return Err(format!("the schema has no table `{}` to store records in", missing.name).into());
    }

    let plan = |table| {
        let entries = records_of(tables, &full_text::index_name(table));
        full_text::rows_with_vectors(
            &mut transaction,
            schema,
            table,
            records_of(tables, &table.name),
            entries,
        )
    };
    let planned: Vec<Rows> = existing.iter().map(plan).collect::<Result<_, _>>().map_err(explained)?;

    // Deleting and inserting instead of updating lets two rows swap a unique value.
    clear(&mut transaction, schema, &existing).map_err(explained)?;
    constraints::tighten(&mut transaction, schema).map_err(explained)?;
    for (table, rows) in existing.iter().zip(&planned) {
        write(&mut transaction, schema, table, rows).map_err(blamed_on_rows)?;
        expect_stored(&mut transaction, table, records_of(tables, &table.name))?;
    }
    set_sequences(&mut transaction, schema, records_of(tables, SEQUENCES)).map_err(blamed_on_rows)?;
    transaction
        .batch_execute(&restoration)
        .and_then(|()| transaction.commit())
        .map_err(explained)
}

fn blamed_on_rows(error: Error) -> crate::Error {
    let is_unfit = error
        .code()
        .is_some_and(|state| UNFIT_CLASSES.iter().any(|class| state.code().starts_with(class)));
    let error = explained(error);
    if is_unfit {
        crate::Error::unfit(error.message())
    } else {
        error
    }
}

/// Empties the tables. One without a key is truncated, because only then are its rows stored in the order written.
/// Truncating needs a stronger lock, so other tables are truncated only if they refer to such a table.
fn clear(transaction: &mut Transaction, schema: &str, tables: &[PgTable]) -> Result<(), Error> {
    let sql = "
        WITH RECURSIVE truncated (relation) AS (
            SELECT unnest($1::text[])::regclass::oid
            UNION
            SELECT coalesce(pg_partition_root(conrelid), conrelid)::oid FROM truncated JOIN pg_constraint
                ON contype = 'f' AND coalesce(pg_partition_root(confrelid), confrelid)::oid = relation)
        SELECT relname::text FROM truncated JOIN pg_class ON oid = relation WHERE relnamespace = (SELECT to_regnamespace($2))";
    let keyless: Vec<_> = tables
        .iter()
        .filter(|table| !table.has_key())
        .map(|table| &table.sql_name)
        .collect();
    let found = if keyless.is_empty() {
        Vec::new()
    } else {
        transaction.query(sql, &[&keyless, &schema])?
    };
    let (truncated, deleted): (Vec<_>, Vec<_>) = tables
        .iter()
        .partition(|table| found.iter().any(|row| row.get::<_, &str>(0) == table.name));

    let mut statements: Vec<_> = deleted
        .iter()
        .map(|table| format!("DELETE FROM {}", table.own_rows()))
        .collect();
    if !truncated.is_empty() {
        let names: Vec<_> = truncated.iter().map(|table| table.own_rows()).collect();
        statements.push(format!("TRUNCATE {}", names.join(", ")));
    }
    transaction.batch_execute(&statements.join("; "))
}

fn write(transaction: &mut Transaction, schema: &str, table: &PgTable, rows: &Rows) -> Result<(), Error> {
    while let Err(error) = try_to_write(transaction, table, rows) {
        if !constraints::loosen(transaction, schema, &error)? {
            return Err(error);
        }
    }
    Ok(())
}

fn try_to_write(transaction: &mut Transaction, table: &PgTable, rows: &Rows) -> Result<(), Error> {
    if rows.count == 0 {
        return Ok(());
    }
    let mut attempt = transaction.transaction()?;
    if table.is_partitioned && !table.has_key() {
        // Each row gets its own statement, because only the statement's number orders rows across partitions.
        (0..rows.count).try_for_each(|at| rows.insert(&mut attempt, &table.sql_name, at..at + 1))?;
    } else {
        rows.insert(&mut attempt, &table.sql_name, 0..rows.count)?;
    }
    attempt.commit()
}

/// Many types parse leniently, and would quietly complete a time that an edit has cut, or round a price.
fn expect_stored(transaction: &mut Transaction, table: &PgTable, records: &[Record]) -> Result<()> {
    let stored = schema::read(transaction, table).map_err(explained)?;
    let meant = stored.with_records(records.to_vec());
    match difference(&respelled(&[stored]), &respelled(&[meant])) {
        Some(name) => Err(crate::Error::unfit(format!(
            "`{name}` would store a value as another one"
        ))),
        None => Ok(()),
    }
}

fn set_sequences(transaction: &mut Transaction, schema: &str, wanted: &[Record]) -> Result<(), Error> {
    let sql = "SELECT sequencename::text, start_value, min_value FROM pg_sequences WHERE schemaname = $1";
    for row in transaction.query(sql, &[&schema])? {
        let (name, start, least): (&str, i64, i64) = (row.get(0), row.get(1), row.get(2));
        let record = wanted
            .iter()
            .find(|record| record.get(SEQUENCE_NAME).and_then(Value::as_text) == Some(name));
        let last = record.and_then(|record| record.get(LAST_VALUE)?.as_integer());
        let sequence = format!("{schema}.{}", quoted(name));
        if let Some(lower) = last.filter(|last| *last < least) {
            transaction.batch_execute(&format!("ALTER SEQUENCE {sequence} MINVALUE {lower}"))?;
        }
        let sql = "SELECT setval($1::text::regclass, $2, $3)";
        transaction.execute(sql, &[&sequence, &last.unwrap_or(start), &last.is_some()])?;
    }
    Ok(())
}
