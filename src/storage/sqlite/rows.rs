//! Reads and writes the rows of one table.

use rusqlite::{Connection, params_from_iter};

use super::query::{parameter, select, value};
use super::schema::SqliteTable;
use crate::storage::names::quoted;
use crate::{Record, Value};

pub(super) fn read(connection: &Connection, schema: &SqliteTable) -> rusqlite::Result<Vec<Record>> {
    let fields = schema.fields();
    let order = schema.column_list(&schema.key());
    let sql = format!(
        "SELECT {} FROM {} ORDER BY {order}",
        schema.column_list(&fields),
        quoted(&schema.name)
    );
    select(connection, &sql, |row| {
        let fields = fields
            .iter()
            .enumerate()
            .map(|(index, name)| Ok((name.clone(), value(row.get_ref(index)?))));
        Ok(Record {
            fields: fields.collect::<rusqlite::Result<_>>()?,
            ..Record::new()
        })
    })
}

/// Writes to one table.
pub(super) struct Writer<'a> {
    pub connection: &'a Connection,
    pub schema: &'a SqliteTable,
    /// Each column with text that is not UTF-8, and the blobs in it. Its other bytes go back as text.
    broken_texts: Vec<(&'a str, Vec<Vec<u8>>)>,
}

impl<'a> Writer<'a> {
    /// `old` has the rows that are in the table now.
    pub fn new(connection: &'a Connection, schema: &'a SqliteTable, old: &[Record]) -> rusqlite::Result<Self> {
        let mut broken_texts = Vec::new();
        for name in schema.columns.iter().map(|column| column.name.as_str()) {
            let loaded = old
                .iter()
                .filter(|record| matches!(record.get(name), Some(Value::Bytes(_))))
                .count();
            if loaded == 0 {
                continue;
            }
            let sql = format!(
                "SELECT {0} FROM {1} WHERE typeof({0}) = 'blob'",
                quoted(name),
                quoted(&schema.name)
            );
            let blobs = select(connection, &sql, |row| row.get(0))?;
            if blobs.len() < loaded {
                broken_texts.push((name, blobs));
            }
        }
        Ok(Self {
            connection,
            schema,
            broken_texts,
        })
    }

    pub fn insert<'r>(&self, records: impl IntoIterator<Item = &'r Record>) -> rusqlite::Result<()> {
        let fields = self.schema.fields();
        let columns = self.schema.column_list(&fields);
        let places: Vec<_> = (1..)
            .zip(&fields)
            .map(|(number, field)| self.place(number, field))
            .collect();
        // `OR ABORT` overrides a table's own conflict rule, which could replace or skip a row in silence.
        let table = quoted(&self.schema.name);
        let sql = format!(
            "INSERT OR ABORT INTO {table} ({columns}) VALUES ({})",
            places.join(", ")
        );
        self.execute_for_each(&sql, &fields, records)
    }

    pub fn delete(&self, records: Vec<&Record>) -> rusqlite::Result<()> {
        let key = self.schema.key();
        let condition = |(number, field): (usize, &String)| {
            format!("{} IS {}", self.schema.column(field), self.place(number, field))
        };
        let conditions: Vec<_> = (1..).zip(&key).map(condition).collect();
        let sql = format!(
            "DELETE FROM {} WHERE {}",
            quoted(&self.schema.name),
            conditions.join(" AND ")
        );
        self.execute_for_each(&sql, &key, records)
    }

    /// Each field has two parameters: its value, and then its bytes if they are text that rusqlite could not bind.
    fn place(&self, number: usize, field: &str) -> String {
        let value = format!("?{}", 2 * number - 1);
        match self.broken_texts.iter().any(|(column, _)| *column == field) {
            true => format!("coalesce(CAST(?{} AS TEXT), {value})", 2 * number),
            false => value,
        }
    }

    fn execute_for_each<'r>(
        &self,
        sql: &str,
        fields: &[String],
        records: impl IntoIterator<Item = &'r Record>,
    ) -> rusqlite::Result<()> {
        let mut statement = self.connection.prepare(sql)?;
        let count = statement.parameter_count();
        for record in records {
            let parameters = fields.iter().flat_map(|field| {
                let value = record.get(field);
                [
                    parameter(value),
                    parameter(value.filter(|value| self.is_broken_text(field, value))),
                ]
            });
            statement.execute(params_from_iter(parameters.take(count)))?;
        }
        Ok(())
    }

    fn is_broken_text(&self, field: &str, value: &Value) -> bool {
        let Value::Bytes(bytes) = value else { return false };
        self.broken_texts
            .iter()
            .any(|(column, blobs)| *column == field && !blobs.contains(bytes))
            && std::str::from_utf8(bytes).is_err()
    }
}
