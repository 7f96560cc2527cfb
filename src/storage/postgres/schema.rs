//! Reads a schema's tables and sequences.

use postgres::{Error, Row, Transaction};

use crate::{Record, Table, Value};

/// Stands for the schema's sequences, which a copy of it would hold too. An unused one has no record.
pub(super) const SEQUENCES: &str = "(sequences)";
pub(super) const SEQUENCE_NAME: &str = "name";
pub(super) const LAST_VALUE: &str = "last_value";

/// Generated columns are left out, for they cannot be written.
const COLUMNS: &str = "
    SELECT c.relname::text, a.attname::text, format_type(a.atttypid, NULL), format_type(a.atttypid, -1),
        EXISTS (SELECT FROM pg_index i WHERE i.indrelid = c.oid AND i.indisprimary AND a.attnum = ANY (i.indkey))
    FROM pg_class c
        JOIN pg_namespace n ON n.oid = c.relnamespace
        JOIN pg_attribute a ON a.attrelid = c.oid
    WHERE n.nspname = $1 AND c.relkind = 'r' AND a.attnum > 0 AND NOT a.attisdropped AND a.attgenerated = ''
    ORDER BY c.relname, a.attnum";

pub(super) struct TableSchema {
    pub name: String,
    /// With its schema, and quoted.
    pub sql_name: String,
    pub columns: Vec<Column>,
}

pub(super) struct Column {
    pub name: String,
    type_name: String,
    /// Without a length, for a cast to a length would cut a value in silence.
    pub cast: String,
    pub is_key: bool,
}

impl Column {
    pub fn is_binary(&self) -> bool {
        self.type_name == "bytea"
    }

    pub fn is_time(&self) -> bool {
        self.type_name == "date" || self.type_name.starts_with("time")
    }

    fn value(&self, row: &Row, index: usize) -> Result<Value, Error> {
        if self.is_binary() {
            return Ok(row.try_get::<_, Option<Vec<u8>>>(index)?.map_or(Value::Null, Value::Bytes));
        }
        let Some(text) = row.try_get::<_, Option<String>>(index)? else { return Ok(Value::Null) };
        let typed = match self.type_name.as_str() {
            "boolean" => text.parse().ok().map(Value::Bool),
            "smallint" | "integer" | "bigint" => text.parse().ok().map(Value::Integer),
            "real" | "double precision" => text.parse().ok().filter(|real: &f64| real.is_finite()).map(Value::Real),
            _ => None,
        };
        Ok(typed.unwrap_or(Value::Text(text)))
    }
}

pub(super) fn describe(transaction: &mut Transaction, schema: &str) -> Result<Vec<TableSchema>, Error> {
    let rows = transaction.query(COLUMNS, &[&schema])?;
    let column = |row: &Row| Column { name: row.get(1), type_name: row.get(2), cast: row.get(3), is_key: row.get(4) };
    let tables = rows.chunk_by(|one, next| one.get::<_, &str>(0) == next.get::<_, &str>(0)).map(|rows| TableSchema {
        name: rows[0].get(0),
        sql_name: format!("{schema}.{}", quoted(rows[0].get(0))),
        columns: rows.iter().map(column).collect(),
    });
    Ok(tables.collect())
}

pub(super) fn load(transaction: &mut Transaction, schema: &str) -> Result<Vec<Table>, Error> {
    let mut tables = Vec::new();
    for table in describe(transaction, schema)? {
        let select = |column: &Column| quoted(&column.name) + if column.is_binary() { "" } else { "::text" };
        let list: Vec<_> = table.columns.iter().map(select).collect();
        let sql = format!("SELECT {} FROM ONLY {} ORDER BY ctid", list.join(", "), table.sql_name);
        let record = |row: &Row| {
            let mut columns = table.columns.iter().enumerate();
            columns
                .try_fold(Record::new(), |record, (at, column)| Ok(record.with(&column.name, column.value(row, at)?)))
        };
        let records = transaction.query_typed(&sql, &[])?.iter().map(record).collect::<Result<_, Error>>()?;
        let key = table.columns.iter().filter(|column| column.is_key).map(|column| &column.name);
        tables.push(Table::new(&table.name, records).keyed_by(key));
    }
    let sql = "SELECT sequencename::text, last_value FROM pg_sequences \
        WHERE schemaname = $1 AND last_value IS NOT NULL ORDER BY 1";
    let sequence =
        |row: &Row| Record::new().with(SEQUENCE_NAME, row.get::<_, &str>(0)).with(LAST_VALUE, row.get::<_, i64>(1));
    let sequences: Vec<_> = transaction.query(sql, &[&schema])?.iter().map(sequence).collect();
    tables.extend((!sequences.is_empty()).then(|| Table::new(SEQUENCES, sequences).keyed_by([SEQUENCE_NAME])));
    Ok(tables)
}

pub(super) fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}
