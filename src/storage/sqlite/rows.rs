//! Reads and writes the rows of one table.

use rusqlite::types::{Value as SqlValue, ValueRef};
use rusqlite::{Connection, ErrorCode, params_from_iter};

use super::constraints;
use super::schema::{Kind, TableSchema};
use super::sql::quoted;
use crate::storage::StorageError;
use crate::storage::compare::without;
use crate::{Record, Value};

pub(super) fn read(connection: &Connection, schema: &TableSchema) -> rusqlite::Result<Vec<Record>> {
    let fields = schema.fields();
    let order = schema.column_list(&schema.key());
    let sql = format!("SELECT {} FROM {} ORDER BY {order}", schema.column_list(&fields), quoted(&schema.name));
    let mut statement = connection.prepare(&sql)?;
    let records = statement.query_map([], |row| {
        let fields = fields.iter().enumerate().map(|(index, name)| Ok((name.clone(), value(row.get_ref(index)?))));
        Ok(Record { fields: fields.collect::<rusqlite::Result<_>>()? })
    })?;
    records.collect()
}

/// Text that is not UTF-8 becomes bytes.
pub(super) fn value(value: ValueRef<'_>) -> Value {
    match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => Value::Integer(number),
        ValueRef::Real(number) => Value::Real(number),
        ValueRef::Text(text) => std::str::from_utf8(text).map_or_else(|_| text.into(), Value::from),
        ValueRef::Blob(bytes) => bytes.into(),
    }
}

pub(super) fn parameter(value: Option<&Value>) -> SqlValue {
    match value {
        None | Some(Value::Null) => SqlValue::Null,
        Some(Value::Bool(flag)) => SqlValue::Integer(i64::from(*flag)),
        Some(Value::Integer(number)) => SqlValue::Integer(*number),
        Some(Value::Real(number)) => SqlValue::Real(*number),
        Some(Value::Text(text)) => SqlValue::Text(text.clone()),
        Some(Value::Bytes(bytes)) => SqlValue::Blob(bytes.clone()),
    }
}

/// Writes to one table.
pub(super) struct Writer<'a> {
    pub connection: &'a Connection,
    pub schema: &'a TableSchema,
    /// Each column with text that is not UTF-8, and the blobs in it. Its other bytes go back as text.
    broken_texts: Vec<(&'a str, Vec<Vec<u8>>)>,
}

impl<'a> Writer<'a> {
    /// `old` is what the table holds.
    pub fn new(connection: &'a Connection, schema: &'a TableSchema, old: &[Record]) -> rusqlite::Result<Self> {
        let mut broken_texts = Vec::new();
        for name in schema.columns.iter().map(|column| column.name.as_str()) {
            let loaded = old.iter().filter(|record| matches!(record.get(name), Some(Value::Bytes(_)))).count();
            if loaded == 0 {
                continue;
            }
            let sql = format!("SELECT {0} FROM {1} WHERE typeof({0}) = 'blob'", quoted(name), quoted(&schema.name));
            let blobs: Vec<_> = connection.prepare(&sql)?.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
            if blobs.len() < loaded {
                broken_texts.push((name, blobs));
            }
        }
        Ok(Self { connection, schema, broken_texts })
    }

    /// Deletes and inserts in place of updating: two rows can then trade a unique value.
    pub fn change(&self, old: &[Record], new: &[Record], rewrite: bool) -> Result<(), StorageError> {
        self.delete(if rewrite { old.iter().collect() } else { without(old, new) })?;
        let added = if rewrite { new.iter().collect() } else { without(new, old) };
        for (done, record) in added.iter().enumerate() {
            match self.insert([*record]) {
                Err(error) if breaks_a_constraint(&error) && self.schema.kind == Kind::Ordinary => {
                    constraints::loosen(self, new)?;
                    return self.insert(added[done..].iter().copied()).map_err(unfit_if_constrained);
                }
                result => result.map_err(unfit_if_constrained)?,
            }
        }
        Ok(())
    }

    pub fn insert<'r>(&self, records: impl IntoIterator<Item = &'r Record>) -> rusqlite::Result<()> {
        let fields = self.schema.fields();
        let columns = self.schema.column_list(&fields);
        let places: Vec<_> = (1..).zip(&fields).map(|(number, field)| self.place(number, field)).collect();
        // `OR ABORT` overrides a table's own conflict rule, which could replace or skip a row in silence.
        let table = quoted(&self.schema.name);
        let sql = format!("INSERT OR ABORT INTO {table} ({columns}) VALUES ({})", places.join(", "));
        self.execute_for_each(&sql, &fields, records)
    }

    fn delete(&self, records: Vec<&Record>) -> rusqlite::Result<()> {
        let key = self.schema.key();
        let condition = |(number, field): (usize, &String)| {
            format!("{} IS {}", self.schema.column(field), self.place(number, field))
        };
        let conditions: Vec<_> = (1..).zip(&key).map(condition).collect();
        let sql = format!("DELETE FROM {} WHERE {}", quoted(&self.schema.name), conditions.join(" AND "));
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
                [parameter(value), parameter(value.filter(|value| self.is_broken_text(field, value)))]
            });
            statement.execute(params_from_iter(parameters.take(count)))?;
        }
        Ok(())
    }

    fn is_broken_text(&self, field: &str, value: &Value) -> bool {
        let Value::Bytes(bytes) = value else { return false };
        self.broken_texts.iter().any(|(column, blobs)| *column == field && !blobs.contains(bytes))
            && std::str::from_utf8(bytes).is_err()
    }
}

fn breaks_a_constraint(error: &rusqlite::Error) -> bool {
    error.sqlite_error_code() == Some(ErrorCode::ConstraintViolation)
}

fn unfit_if_constrained(error: rusqlite::Error) -> StorageError {
    if breaks_a_constraint(&error) { StorageError::Unfit(error.to_string()) } else { error.into() }
}
