use std::collections::HashMap;

use rusqlite::Connection;

use super::{CellType, TEXT_PREFIX, VecColumn, VecRole, VectorTable};
use crate::storage::names::quoted;
use crate::storage::sqlite::query::{select, value};
use crate::{Record, Value};

/// Where a row lies.
struct Position {
    rowid: i64,
    chunk: i64,
    offset: usize,
}

impl VectorTable {
    pub fn read(&self, connection: &Connection) -> rusqlite::Result<Vec<Record>> {
        let sql = format!(
            "SELECT rowid, chunk_id, chunk_offset FROM {} ORDER BY 1",
            quoted(&self.shadow("rowids"))
        );
        let positions = select(connection, &sql, |row| {
            Ok(Position {
                rowid: row.get(0)?,
                chunk: row.get(1)?,
                offset: row.get::<_, u32>(2)? as usize,
            })
        })?;

        let mut records = vec![Record::new(); positions.len()];
        for column in &self.columns {
            for (record, value) in records.iter_mut().zip(self.values(connection, column, &positions)?) {
                record.fields.push((column.field.clone(), value.unwrap_or(Value::Null)));
            }
        }
        Ok(records)
    }

    fn values(
        &self,
        connection: &Connection,
        column: &VecColumn,
        at: &[Position],
    ) -> rusqlite::Result<Vec<Option<Value>>> {
        let look_up = |shadow: &str, name: &str, key: fn(&Position) -> i64| {
            let values = by_rowid(connection, &self.shadow(shadow), name)?;
            Ok(at.iter().map(|position| values.get(&key(position)).cloned()).collect())
        };
        let Some((shadow, name)) = self.blobs_of(column) else {
            return match column.role {
                VecRole::TextKey => look_up("rowids", "id", |position| position.rowid),
                VecRole::Partition => look_up("chunks", &format!("partition{:02}", column.number), |position| {
                    position.chunk
                }),
                VecRole::Auxiliary => look_up("auxiliary", &format!("value{:02}", column.number), |position| {
                    position.rowid
                }),
                _ => Ok(at.iter().map(|position| Some(position.rowid.into())).collect()),
            };
        };

        let blobs = by_rowid(connection, &shadow, name)?;
        let long_texts = match column.role {
            VecRole::Metadata(CellType::Text) => by_rowid(connection, &self.long_texts_of(column), "data")?,
            _ => HashMap::new(),
        };
        let bits = column.role.bits();
        let decode = |position: &Position| {
            let blob = blobs.get(&position.chunk)?.as_bytes()?;
            let cell = blob.get(position.offset * bits / 8..)?.get(..bits.div_ceil(8))?;
            Some(match column.role {
                VecRole::Metadata(CellType::Flag) => Value::Bool(cell[0] >> (position.offset % 8) & 1 == 1),
                VecRole::Metadata(CellType::Integer) => i64::from_ne_bytes(cell.try_into().ok()?).into(),
                VecRole::Metadata(CellType::Real) => f64::from_ne_bytes(cell.try_into().ok()?).into(),
                VecRole::Metadata(CellType::Text) => {
                    let (length, prefix) = cell.split_first_chunk()?;
                    match u32::from_ne_bytes(*length) as usize {
                        length @ ..=TEXT_PREFIX => value(rusqlite::types::ValueRef::Text(&prefix[..length])),
                        _ => long_texts.get(&position.rowid)?.clone(),
                    }
                }
                _ => cell.into(),
            })
        };
        Ok(at.iter().map(decode).collect())
    }
}

fn by_rowid(connection: &Connection, table: &str, column: &str) -> rusqlite::Result<HashMap<i64, Value>> {
    let sql = format!("SELECT rowid, {column} FROM {}", quoted(table));
    select(connection, &sql, |row| Ok((row.get(0)?, value(row.get_ref(1)?)))).map(HashMap::from_iter)
}
