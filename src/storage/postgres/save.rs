//! Writes rows as someone who owns the database would: past its triggers and constraints.

use postgres::error::SqlState;
use postgres::types::ToSql;
use postgres::{Client, Error, Transaction};

use super::explained;
use super::schema::{self, Column, LAST_VALUE, SEQUENCE_NAME, SEQUENCES, TableSchema, quoted};
use crate::storage::words;
use crate::{Record, Result, Table, Value};

/// Every table is written again, so that a sham edit takes the same path as a real one. None is
/// ever dropped, for the next edit starts from the same schema.
pub(super) fn save(client: &mut Client, schema: &str, tables: &[Table]) -> Result<()> {
    let mut transaction = client.transaction().map_err(explained)?;
    transaction.batch_execute("SET LOCAL session_replication_role = replica").map_err(|error| {
        format!(
            "edits must bypass triggers, but: {}. Use a superuser, or run \
             `GRANT SET ON PARAMETER session_replication_role TO` the role",
            explained(error).message()
        )
    })?;
    let existing = schema::describe(&mut transaction, schema).map_err(explained)?;
    let exists = |name: &str| name == SEQUENCES || existing.iter().any(|table| table.name == name);
    if let Some(missing) = tables.iter().find(|table| !table.records.is_empty() && !exists(&table.name)) {
        return Err(format!("the schema has no table `{}` to hold records", missing.name).into());
    }
    let explain = |error: Error| {
        // Class 22 is a value that its column's type does not take.
        let is_unfit = error.code().is_some_and(|state| state.code().starts_with("22"));
        let error = explained(error);
        if is_unfit { crate::Error::unfit(error.message()) } else { error }
    };
    if let Some(time) = misread_time(&mut transaction, &existing, tables).map_err(explain)? {
        return Err(crate::Error::unfit(format!("the time {time:?} would be stored as another text")));
    }
    Ok(write(&mut transaction, schema, &existing, tables).and_then(|()| transaction.commit()).map_err(explain)?)
}

/// The parser of times is lenient, and would quietly mend one that an edit has cut.
fn misread_time(
    transaction: &mut Transaction,
    existing: &[TableSchema],
    tables: &[Table],
) -> Result<Option<String>, Error> {
    for table in tables {
        let columns = existing.iter().filter(|known| known.name == table.name).flat_map(|known| &known.columns);
        for column in columns.filter(|column| column.is_time() && !table.records.is_empty()) {
            let texts: Vec<_> = table.records.iter().map(|record| text(column, record.get(&column.name)?)).collect();
            let sql = format!("SELECT t FROM unnest($1::text[]) t WHERE t::{}::text <> t LIMIT 1", column.cast);
            if let Some(row) = transaction.query_opt(&sql, &[&texts])? {
                return Ok(row.get(0));
            }
        }
    }
    Ok(None)
}

fn write(transaction: &mut Transaction, schema: &str, existing: &[TableSchema], tables: &[Table]) -> Result<(), Error> {
    let records = |name: &str| tables.iter().find(|table| table.name == name).map_or(&[][..], |table| &table.records);
    for table in existing {
        while let Err(error) = replace_rows(transaction, table, records(&table.name)) {
            let Some(sql) = loosening(transaction, schema, table, &error)? else { return Err(error) };
            transaction.batch_execute(&sql)?;
        }
    }
    set_sequences(transaction, schema, records(SEQUENCES))
}

fn set_sequences(transaction: &mut Transaction, schema: &str, wanted: &[Record]) -> Result<(), Error> {
    let sql = "SELECT sequencename::text, start_value, min_value FROM pg_sequences WHERE schemaname = $1";
    for row in transaction.query(sql, &[&schema])? {
        let (name, start, least): (&str, i64, i64) = (row.get(0), row.get(1), row.get(2));
        let record = wanted.iter().find(|record| record.get(SEQUENCE_NAME).and_then(Value::as_text) == Some(name));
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

/// Deletes and inserts in place of updating: two rows can then trade a unique value.
fn replace_rows(transaction: &mut Transaction, table: &TableSchema, records: &[Record]) -> Result<(), Error> {
    let mut attempt = transaction.transaction()?;
    // Without a key, a row is known by its place, and only an emptied file is filled in order.
    let clear = if table.columns.iter().any(|column| column.is_key) { "DELETE FROM" } else { "TRUNCATE" };
    attempt.batch_execute(&format!("{clear} ONLY {}", table.sql_name))?;
    if !records.is_empty() {
        let list = |part: &dyn Fn(usize, &Column) -> String| {
            table.columns.iter().enumerate().map(|(at, column)| part(at + 1, column)).collect::<Vec<_>>().join(", ")
        };
        let sql = format!(
            "INSERT INTO {} ({}) OVERRIDING SYSTEM VALUE SELECT {} FROM ROWS FROM ({}) AS given ({})",
            table.sql_name,
            list(&|_, column| quoted(&column.name)),
            list(&|at, column| format!("c{at}::{}", column.cast)),
            list(&|at, _| format!("unnest(${at}::text[])")),
            list(&|at, _| format!("c{at}")),
        );
        let texts = |column: &Column| records.iter().map(|record| text(column, record.get(&column.name)?)).collect();
        let columns: Vec<Vec<Option<String>>> = table.columns.iter().map(texts).collect();
        attempt.execute(&sql, &columns.iter().map(|column| column as &(dyn ToSql + Sync)).collect::<Vec<_>>())?;
    }
    attempt.commit()
}

/// The statement that removes the constraint which the rows broke. The primary key stays.
fn loosening(
    transaction: &mut Transaction,
    schema: &str,
    table: &TableSchema,
    error: &Error,
) -> Result<Option<String>, Error> {
    let in_table =
        |error: &&postgres::error::DbError| error.schema() == Some(schema) && error.table() == Some(&table.name);
    let Some(error) = error.as_db_error().filter(in_table) else { return Ok(None) };
    let alter = format!("ALTER TABLE {}", table.sql_name);
    if *error.code() == SqlState::NOT_NULL_VIOLATION {
        return Ok(error.column().map(|column| format!("{alter} ALTER {} DROP NOT NULL", quoted(column))));
    }
    let Some(name) = error.constraint() else { return Ok(None) };
    let sql = "SELECT contype = 'p' FROM pg_constraint WHERE conrelid = $1::text::regclass AND conname = $2";
    Ok(match transaction.query_opt(sql, &[&table.sql_name, &name])?.map(|row| row.get(0)) {
        Some(true) => None,
        Some(false) => Some(format!("{alter} DROP CONSTRAINT {} CASCADE", quoted(name))),
        None => Some(format!("DROP INDEX {schema}.{} CASCADE", quoted(name))),
    })
}

fn text(column: &Column, value: &Value) -> Option<String> {
    let bytes = words::render(value);
    match value {
        Value::Null => None,
        _ if column.is_binary() => {
            Some(bytes.iter().fold(r"\x".into(), |text: String, byte| text + &format!("{byte:02x}")))
        }
        _ => Some(String::from_utf8_lossy(&bytes).into()),
    }
}
