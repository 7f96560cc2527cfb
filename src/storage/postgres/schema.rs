//! Describes a schema's tables, and reads their rows.

use postgres::{Error, Row, Transaction};

use crate::storage::names::quoted;
use crate::{Record, Table, Value};

/// The table that stands for the schema's sequences, which a dump would include too. An unused one has no record.
pub(super) const SEQUENCES: &str = "(sequences)";
pub(super) const SEQUENCE_NAME: &str = "name";
pub(super) const LAST_VALUE: &str = "last_value";

/// A partitioned table is one table, so that an edited row goes to the partition that it belongs in.
/// A domain counts as its base type. Generated columns are left out, because they cannot be written.
const COLUMNS: &str = "
    SELECT c.relname::text, c.relkind = 'p', a.attname::text, format_type(type, NULL), format_type(type, -1),
        a.attnum = ANY (SELECT unnest(indkey) FROM pg_index WHERE indrelid = c.oid AND indisprimary)
    FROM pg_class c
        JOIN pg_attribute a ON a.attrelid = c.oid,
        LATERAL (
            WITH RECURSIVE bases (type, depth) AS (
                SELECT a.atttypid, 0
                UNION ALL
                SELECT (SELECT nullif(typbasetype, 0) FROM pg_type WHERE oid = type), depth + 1
                FROM bases WHERE type IS NOT NULL)
            SELECT type FROM bases WHERE type IS NOT NULL ORDER BY depth DESC LIMIT 1) AS base
    WHERE c.relnamespace = (SELECT to_regnamespace($1)) AND c.relkind IN ('r', 'p') AND NOT c.relispartition
        AND a.attnum > 0 AND NOT a.attisdropped AND a.attgenerated = ''
    ORDER BY c.relname, a.attnum";

pub(super) struct PgTable {
    pub name: String,
    /// With its schema, and quoted.
    pub sql_name: String,
    pub is_partitioned: bool,
    /// The columns that are a record's fields.
    pub columns: Vec<PgColumn>,
    pub search_vectors: Vec<PgColumn>,
}

pub(super) struct PgColumn {
    pub name: String,
    type_name: String,
    /// The type to cast to. It has no length, because a cast to a length would silently cut a value.
    pub cast: String,
    is_key: bool,
}

impl PgTable {
    pub fn key(&self) -> impl Iterator<Item = &str> {
        self.columns
            .iter()
            .filter(|column| column.is_key)
            .map(|column| column.name.as_str())
    }

    pub fn has_key(&self) -> bool {
        self.key().next().is_some()
    }

    /// Names its own rows: those of its partitions, and not those of tables that inherit from it.
    pub fn own_rows(&self) -> String {
        format!("{}{}", if self.is_partitioned { "" } else { "ONLY " }, self.sql_name)
    }
}

impl PgColumn {
    pub fn is_binary(&self) -> bool {
        self.type_name == "bytea"
    }

    pub fn has_words(&self) -> bool {
        matches!(self.type_name.as_str(), "text" | "character varying" | "json" | "jsonb")
    }

    fn value(&self, row: &Row, index: usize) -> Result<Value, Error> {
        if self.is_binary() {
            return Ok(row
                .try_get::<_, Option<Vec<u8>>>(index)?
                .map_or(Value::Null, Value::Bytes));
        }
        let Some(text) = row.try_get::<_, Option<String>>(index)? else {
            return Ok(Value::Null);
        };
        let typed = match self.type_name.as_str() {
            "boolean" => text.parse().ok().map(Value::Bool),
            "smallint" | "integer" | "bigint" => text.parse().ok().map(Value::Integer),
            "real" | "double precision" => text.parse().ok().filter(|real: &f64| real.is_finite()).map(Value::Real),
            _ => None,
        };
        Ok(typed.unwrap_or(Value::Text(text)))
    }
}

pub(super) fn describe(transaction: &mut Transaction, schema: &str) -> Result<Vec<PgTable>, Error> {
    let rows = transaction.query(COLUMNS, &[&schema])?;
    let column = |row: &Row| PgColumn {
        name: row.get(2),
        type_name: row.get(3),
        cast: row.get(4),
        is_key: row.get(5),
    };
    let tables = rows
        .chunk_by(|one, next| one.get::<_, &str>(0) == next.get::<_, &str>(0))
        .map(|rows| {
            let name: String = rows[0].get(0);
            let sql_name = format!("{schema}.{}", quoted(&name));
            let (search_vectors, columns) = rows
                .iter()
                .map(column)
                .partition(|column| column.type_name == "tsvector" && !column.is_key);
            PgTable {
                name,
                sql_name,
                is_partitioned: rows[0].get(1),
                columns,
                search_vectors,
            }
        });
    Ok(tables.collect())
}

pub(super) fn read(transaction: &mut Transaction, table: &PgTable) -> Result<Table, Error> {
    Ok(Table::new(&table.name, read_columns(transaction, table, &table.columns)?).keyed_by(table.key()))
}

pub(super) fn read_columns(
    transaction: &mut Transaction,
    table: &PgTable,
    columns: &[PgColumn],
) -> Result<Vec<Record>, Error> {
    let select = |column: &PgColumn| quoted(&column.name) + if column.is_binary() { "" } else { "::text" };
    let list: Vec<_> = columns.iter().map(select).collect();
    // Rows in different partitions have no common place, so they come in the order in which they were written.
    let order = if table.is_partitioned {
        "age(xmin) DESC, cmin::text::bigint, tableoid, ctid"
    } else {
        "ctid"
    };
    let sql = format!("SELECT {} FROM {} ORDER BY {order}", list.join(", "), table.own_rows());
    let record = |row: &Row| {
        let mut columns = columns.iter().enumerate();
        columns.try_fold(Record::new(), |record, (at, column)| {
            Ok(record.with(&column.name, column.value(row, at)?))
        })
    };
    transaction.query_typed(&sql, &[])?.iter().map(record).collect()
}
