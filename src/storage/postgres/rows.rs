//! Sends rows to the server as text, which it casts to each column's type.

use std::ops::Range;

use postgres::types::{ToSql, Type};
use postgres::{Error, Transaction};

use super::schema::PgColumn;
use crate::signing::hex;
use crate::storage::names::quoted;
use crate::storage::words;
use crate::{Record, Value};

pub(super) type Texts = Vec<Option<String>>;

/// A table's rows, column by column.
pub(super) struct Rows<'a> {
    pub count: usize,
    pub columns: Vec<(&'a PgColumn, Texts)>,
}

impl<'a> Rows<'a> {
    pub fn of(columns: &'a [PgColumn], records: &[Record]) -> Self {
        let texts = |column: &PgColumn| {
            records
                .iter()
                .map(|record| text(column, record.get(&column.name)?))
                .collect()
        };
        Self {
            count: records.len(),
            columns: columns.iter().map(|column| (column, texts(column))).collect(),
        }
    }

    pub fn row(&self, at: usize) -> Vec<Option<&str>> {
        self.columns.iter().map(|(_, texts)| texts[at].as_deref()).collect()
    }

    /// Inserts the rows in `range` with one statement.
    pub fn insert(&self, transaction: &mut Transaction, target: &str, range: Range<usize>) -> Result<(), Error> {
        let list = |part: &dyn Fn(usize, &PgColumn) -> String| {
            self.columns
                .iter()
                .zip(1..)
                .map(|((column, _), at)| part(at, column))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let sql = format!(
            "INSERT INTO {target} ({}) OVERRIDING SYSTEM VALUE SELECT {} FROM ROWS FROM ({}) AS given ({})",
            list(&|_, column| quoted(&column.name)),
            list(&|at, column| format!("c{at}::{}", column.cast)),
            list(&|at, _| format!("unnest(${at})")),
            list(&|at, _| format!("c{at}")),
        );
        let slices: Vec<_> = self.columns.iter().map(|(_, texts)| &texts[range.clone()]).collect();
        let parameters: Vec<_> = slices
            .iter()
            .map(|texts| (texts as &(dyn ToSql + Sync), Type::TEXT_ARRAY))
            .collect();
        transaction.query_typed(&sql, &parameters).map(drop)
    }
}

fn text(column: &PgColumn, value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        _ if column.is_binary() => Some(format!(r"\x{}", hex(&words::render(value)))),
        _ => Some(words::text(value)),
    }
}
