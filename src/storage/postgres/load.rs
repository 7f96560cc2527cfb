//! Reads every table of a schema, with its search indexes and its sequences.

use postgres::{Error, Row, Transaction};

use super::full_text;
use super::schema::{LAST_VALUE, SEQUENCE_NAME, SEQUENCES, describe, read};
use crate::{Record, Table};

pub(super) fn load(transaction: &mut Transaction, schema: &str) -> Result<Vec<Table>, Error> {
    let mut tables = Vec::new();
    let mut indexes = Vec::new();
    for table in describe(transaction, schema)? {
        let rows = read(transaction, &table)?;
        if !table.search_vectors.is_empty() {
            indexes.push(full_text::index(transaction, &table, &rows.records)?);
        }
        tables.push(rows);
    }
    tables.append(&mut indexes);

    let sql = "SELECT sequencename::text, last_value FROM pg_sequences \
        WHERE schemaname = $1 AND last_value IS NOT NULL ORDER BY 1";
    let sequence = |row: &Row| {
        Record::new()
            .with(SEQUENCE_NAME, row.get::<_, &str>(0))
            .with(LAST_VALUE, row.get::<_, i64>(1))
    };
    let sequences: Vec<_> = transaction.query(sql, &[&schema])?.iter().map(sequence).collect();
    tables.extend((!sequences.is_empty()).then(|| Table::new(SEQUENCES, sequences).keyed_by([SEQUENCE_NAME])));
    Ok(tables)
}
