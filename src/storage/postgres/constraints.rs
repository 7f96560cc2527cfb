//! Makes constraints give way to an edit, and brings them back before the next one.
//!
//! A store may need a constraint, as `ON CONFLICT` does. If it stayed away, the store's errors would
//! count as a refusal of later edits. The statements that bring it back are kept in the schema's
//! comment, so they are committed together with the edit.

use postgres::error::{DbError, SqlState};
use postgres::{Error, Transaction};

use crate::storage::names::quoted;

/// Each query gives the statement that removes the obstacle `$2` from the table or domain `$1`,
/// and the statements that undo it.
const DOMAIN_CHECK: &str = "
    SELECT format('ALTER DOMAIN %s DROP CONSTRAINT %I', contypid::regtype, conname),
        ARRAY[format('ALTER DOMAIN %s ADD CONSTRAINT %I %s NOT VALID', contypid::regtype, conname, pg_get_constraintdef(oid))]
    FROM pg_constraint WHERE contypid = $1::text::regtype AND conname = $2::text";
const DOMAIN_NOT_NULL: &str = "
    SELECT format('ALTER DOMAIN %s DROP NOT NULL', oid::regtype), ARRAY[format('ALTER DOMAIN %s SET NOT NULL', oid::regtype)]
    FROM pg_type WHERE oid = $1::text::regtype AND typnotnull AND $2::text = ''";
const NOT_NULL: &str = "
    SELECT format('ALTER TABLE %s ALTER %I DROP NOT NULL', attrelid::regclass, attname),
        ARRAY[format('ALTER TABLE %s ALTER %I SET NOT NULL', attrelid::regclass, attname)]
    FROM pg_attribute
    WHERE attrelid IN (SELECT pg_partition_ancestors($1::text::regclass) UNION SELECT $1::text::regclass)
        AND attname = $2::text AND attnotnull
        AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = attrelid AND indisprimary AND attnum = ANY (indkey))
    ORDER BY (SELECT count(*) FROM pg_partition_ancestors(attrelid)) LIMIT 1";
const CHECK: &str = "
    SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname),
        ARRAY[format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid))]
    FROM pg_constraint
    WHERE conrelid IN (SELECT pg_partition_ancestors($1::text::regclass) UNION SELECT $1::text::regclass)
        AND conname = $2::text AND coninhcount = 0";
/// A unique or exclusion constraint, or a bare index. The foreign keys that rest on it go with it.
const INDEX: &str = "
    WITH broken AS (
        SELECT coalesce(pg_partition_root(indexrelid), indexrelid) AS index
        FROM pg_index JOIN pg_class ON oid = indexrelid
        WHERE indrelid = $1::text::regclass AND relname = $2::text AND NOT indisprimary)
    SELECT
        CASE WHEN own.oid IS NULL THEN format('DROP INDEX %s CASCADE', index)
            ELSE format('ALTER TABLE %s DROP CONSTRAINT %I CASCADE', own.conrelid::regclass, own.conname) END,
        ARRAY(SELECT replace(pg_get_indexdef(index), ' ON ONLY ', ' ON ') WHERE own.oid IS NULL) || ARRAY(
            SELECT format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid))
            FROM pg_constraint WHERE conindid = index AND conparentid = 0 ORDER BY contype = 'f')
    FROM broken LEFT JOIN pg_constraint own ON own.conindid = index AND own.contype <> 'f'";
/// A row that no partition takes gets one. Partitions by hash cannot have a default.
const PARTITION: &str = "
    SELECT format('CREATE TABLE %s PARTITION OF %s DEFAULT', name, partrelid::regclass), ARRAY['DROP TABLE ' || name]
    FROM pg_partitioned_table JOIN pg_class c ON c.oid = partrelid,
        format('%s.mnemotest_rest_%s', relnamespace::regnamespace, partrelid) AS name
    WHERE partrelid = $1::text::regclass AND partstrat <> 'h' AND partdefid = 0 AND $2::text = ''";

/// Removes what `error` says that the rows broke, and gives whether it could. A primary key stays,
/// and so does whatever lies outside the schema.
pub(super) fn loosen(transaction: &mut Transaction, schema: &str, error: &Error) -> Result<bool, Error> {
    let Some(error) = error.as_db_error().filter(|error| error.schema() == Some(schema)) else {
        return Ok(false);
    };
    let Some((query, object)) = query_for(error) else {
        return Ok(false);
    };
    let object = format!("{schema}.{}", quoted(object));
    let obstacle = error.constraint().or(error.column()).unwrap_or_default();
    let Some(found) = transaction.query_opt(query, &[&object, &obstacle])? else {
        return Ok(false);
    };
    transaction.batch_execute(found.get(0))?;

    let mut undoing: Vec<String> = found.get(1);
    undoing.extend(undoing_statements(transaction, schema)?);
    keep_undoing_statements(transaction, schema, &undoing)?;
    Ok(true)
}

/// Brings back what earlier edits removed. The tables must be empty.
pub(super) fn tighten(transaction: &mut Transaction, schema: &str) -> Result<(), Error> {
    let undoing = undoing_statements(transaction, schema)?;
    for statement in &undoing {
        let mut attempt = transaction.transaction()?;
        match attempt.batch_execute(statement) {
            Ok(()) => attempt.commit()?,
            // Class 42 means that the store has made it again by itself, or has dropped its table.
            Err(error) if error.code().is_some_and(|state| state.code().starts_with("42")) => {}
            Err(error) => return Err(error),
        }
    }
    if undoing.is_empty() {
        Ok(())
    } else {
        keep_undoing_statements(transaction, schema, &[])
    }
}

fn query_for(error: &DbError) -> Option<(&'static str, &str)> {
    let is_not_null = *error.code() == SqlState::NOT_NULL_VIOLATION;
    if let Some(domain) = error.datatype() {
        return Some((if is_not_null { DOMAIN_NOT_NULL } else { DOMAIN_CHECK }, domain));
    }
    let query = match *error.code() {
        SqlState::NOT_NULL_VIOLATION => NOT_NULL,
        SqlState::CHECK_VIOLATION if error.constraint().is_none() => PARTITION,
        SqlState::CHECK_VIOLATION => CHECK,
        SqlState::UNIQUE_VIOLATION | SqlState::EXCLUSION_VIOLATION => INDEX,
        _ => return None,
    };
    Some((query, error.table()?))
}

fn undoing_statements(transaction: &mut Transaction, schema: &str) -> Result<Vec<String>, Error> {
    let sql = "SELECT coalesce(obj_description(to_regnamespace($1), 'pg_namespace'), '')";
    // Any other comment is the store's own.
    Ok(serde_json::from_str(transaction.query_one(sql, &[&schema])?.get(0)).unwrap_or_default())
}

fn keep_undoing_statements(transaction: &mut Transaction, schema: &str, undoing: &[String]) -> Result<(), Error> {
    let sql = "SELECT format('COMMENT ON SCHEMA %I IS %L', $1::text, to_json($2::text[]))";
    let comment = transaction.query_one(sql, &[&schema, &undoing])?;
    transaction.batch_execute(comment.get(0))
}
