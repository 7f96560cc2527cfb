//! Keeps a `tsvector` that a trigger fills in step with its row, as a generated column would be.
//!
//! A stale one would give an edit away to a store that has no integrity at all.

use postgres::{Error, Transaction};

use super::rows::Rows;
use super::schema::{TableSchema, quoted};

/// The triggers that run before each inserted row, with those of the columns in `$2` that their
/// arguments or their source name. `tgtype` has a bit each for ROW, BEFORE and INSERT.
const FILLERS: &str = r"
    SELECT name, call, array_agg(column_name)
    FROM (
        SELECT tgname::text AS name, substring(pg_get_triggerdef(t.oid) FROM ' FOR EACH ROW (.*)$') AS call,
            encode(tgargs, 'escape') || ' ' || prosrc AS source
        FROM pg_trigger t JOIN pg_proc p ON p.oid = tgfoid
        WHERE tgrelid = $1::text::regclass AND tgtype & 7 = 7 AND tgenabled IN ('O', 'A')
    ) AS triggers, unnest($2::text[]) AS column_name
    WHERE lower(column_name) = ANY (regexp_split_to_array(lower(source), '\\000|\W'))
    GROUP BY name, call";

/// A trigger that fills search vectors.
pub(super) struct Filler {
    name: String,
    /// Its condition, function and arguments.
    call: String,
    pub columns: Vec<String>,
}

pub(super) fn fillers(transaction: &mut Transaction, table: &str, columns: &[&str]) -> Result<Vec<Filler>, Error> {
    if columns.is_empty() {
        return Ok(Vec::new());
    }
    let rows = transaction.query(FILLERS, &[&table, &columns])?;
    Ok(rows.iter().map(|row| Filler { name: row.get(0), call: row.get(1), columns: row.get(2) }).collect())
}

/// Adds the table's derived columns to `rows`.
///
/// The triggers run on a copy of the table that is rolled back, so nothing else that they do takes effect.
pub(super) fn fill<'a>(
    transaction: &mut Transaction,
    schema: &str,
    table: &'a TableSchema,
    rows: &mut Rows<'a>,
) -> Result<(), Error> {
    if table.derived.is_empty() || rows.count == 0 {
        return Ok(());
    }
    let mut rehearsal = transaction.transaction()?;
    let copy = format!("{schema}.mnemotest_copy");
    rehearsal.batch_execute(&format!("CREATE UNLOGGED TABLE {copy} AS TABLE {} WITH NO DATA", table.sql_name))?;
    for filler in &table.fillers {
        let name = quoted(&filler.name);
        rehearsal.batch_execute(&format!(
            "CREATE TRIGGER {name} BEFORE INSERT ON {copy} FOR EACH ROW {};
            ALTER TABLE {copy} ENABLE ALWAYS TRIGGER {name}",
            filler.call
        ))?;
    }

    // One row at a time, because a trigger may skip a row, which then has no vector.
    let list: Vec<_> = table.derived.iter().map(|column| quoted(&column.name) + "::text").collect();
    let take = rehearsal.prepare(&format!("DELETE FROM {copy} RETURNING {}", list.join(", ")))?;
    let mut filled = Vec::new();
    for at in 0..rows.count {
        rows.insert(&mut rehearsal, &copy, at..at + 1)?;
        filled.push(rehearsal.query_opt(&take, &[])?);
    }
    for (at, column) in table.derived.iter().enumerate() {
        rows.columns.push((column, filled.iter().map(|row| row.as_ref()?.get(at)).collect()));
    }
    rehearsal.rollback()
}
