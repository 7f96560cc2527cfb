use rusqlite::{Connection, params_from_iter};

use super::{CellType, TEXT_PREFIX, VecColumn, VecRole, VectorTable};
use crate::storage::StorageError;
use crate::storage::grouping::grouped;
use crate::storage::names::quoted;
use crate::storage::sqlite::query::parameter;
use crate::{Record, Value};

impl VectorTable {
    /// Makes the table contain these records and no others.
    pub fn write(&self, connection: &Connection, records: &[Record]) -> Result<(), StorageError> {
        for shadow in self.data_shadows() {
            connection.execute_batch(&format!("DELETE FROM {}", quoted(&shadow)))?;
        }
        let keys_of = |record| {
            self.with_role(VecRole::Partition)
                .map(|key| key.of(record))
                .collect::<Vec<_>>()
        };
        let partitions = grouped(records.iter().map(|record| (keys_of(record), record)));
        let chunks = partitions
            .iter()
            .flat_map(|(_, partition)| partition.chunks(self.chunk_size));
        (1..)
            .zip(chunks)
            .try_for_each(|(chunk, records)| self.write_chunk(connection, chunk, records))
    }

    fn write_chunk(&self, connection: &Connection, chunk: i64, records: &[&Record]) -> Result<(), StorageError> {
        let mut validity = vec![0; self.chunk_size / 8];
        (0..records.len()).for_each(|offset| validity[offset / 8] |= 1 << (offset % 8));
        let row = Record::new()
            .with("chunk_id", chunk)
            .with("size", self.chunk_size as i64)
            .with("validity", validity);
        let mut row = self.with_values(row, VecRole::Partition, "partition", records[0]);
        for column in &self.columns {
            if let Some((shadow, name)) = self.blobs_of(column) {
                // In these tables `rowid` is an ordinary column, and the module opens a blob by the true rowid.
                let row = Record::new().with("_rowid_", chunk).with("rowid", chunk);
                insert(connection, &shadow, &row.with(name, self.blob(column, records)?))?;
            } else if column.role == VecRole::Rowid {
                row = row.with("rowids", self.blob(column, records)?);
            }
        }
        insert(connection, &self.shadow("chunks"), &row)?;

        for (offset, record) in (0_i64..).zip(records) {
            self.write_row(
                connection,
                record,
                Record::new().with("chunk_id", chunk).with("chunk_offset", offset),
            )?;
        }
        Ok(())
    }

    fn write_row(&self, connection: &Connection, record: &Record, mut position: Record) -> Result<(), StorageError> {
        let rowid = self
            .with_role(VecRole::Rowid)
            .next()
            .map_or(Value::Null, |column| column.of(record).clone());
        if let Some(key) = self.with_role(VecRole::TextKey).next() {
            position = position.with("id", key.of(record).as_text().ok_or_else(|| key.unfit())?);
        }
        insert(
            connection,
            &self.shadow("rowids"),
            &position.with("rowid", rowid.clone()),
        )?;

        let row = Record::new().with("rowid", rowid);
        if self.with_role(VecRole::Auxiliary).next().is_some() {
            insert(
                connection,
                &self.shadow("auxiliary"),
                &self.with_values(row.clone(), VecRole::Auxiliary, "value", record),
            )?;
        }
        for column in self.with_role(VecRole::Metadata(CellType::Text)) {
            if let Some(text) = column.of(record).as_text().filter(|text| text.len() > TEXT_PREFIX) {
                insert(connection, &self.long_texts_of(column), &row.clone().with("data", text))?;
            }
        }
        Ok(())
    }

    /// `row`, with the record's value in each column of one role.
    fn with_values(&self, row: Record, role: VecRole, prefix: &str, record: &Record) -> Record {
        let add = |row: Record, column: &VecColumn| {
            row.with(format!("{prefix}{:02}", column.number), column.of(record).clone())
        };
        self.with_role(role).fold(row, add)
    }

    fn blob(&self, column: &VecColumn, records: &[&Record]) -> Result<Vec<u8>, StorageError> {
        let bits = column.role.bits();
        let mut blob = vec![0; self.chunk_size * bits / 8];
        for (offset, record) in records.iter().enumerate() {
            let start = offset * bits / 8;
            let cell = match (column.role, column.of(record)) {
                (VecRole::Vector(length), Value::Bytes(vector)) if vector.len() == length => vector.clone(),
                (VecRole::Metadata(CellType::Flag), Value::Bool(flag)) => {
                    vec![blob[start] | u8::from(*flag) << (offset % 8)]
                }
                (VecRole::Rowid | VecRole::Metadata(CellType::Integer), Value::Integer(number)) => {
                    number.to_ne_bytes().into()
                }
                (VecRole::Metadata(CellType::Real), Value::Real(number)) => number.to_ne_bytes().into(),
                (VecRole::Metadata(CellType::Text), Value::Text(text)) => (text.len() as u32)
                    .to_ne_bytes()
                    .into_iter()
                    .chain(text.bytes().take(TEXT_PREFIX))
                    .collect(),
                _ => return Err(column.unfit()),
            };
            blob[start..start + cell.len()].copy_from_slice(&cell);
        }
        Ok(blob)
    }
}

impl VecColumn {
    fn of<'a>(&self, record: &'a Record) -> &'a Value {
        record.get(&self.field).unwrap_or(&Value::Null)
    }

    fn unfit(&self) -> StorageError {
        StorageError::Unfit(format!("sqlite-vec takes no such value for `{}`", self.field))
    }
}

fn insert(connection: &Connection, table: &str, row: &Record) -> rusqlite::Result<()> {
    let columns: Vec<&str> = row.fields().map(|(name, _)| name).collect();
    let places = vec!["?"; columns.len()].join(", ");
    let sql = format!(
        "INSERT INTO {} ({}) VALUES ({places})",
        quoted(table),
        columns.join(", ")
    );
    connection
        .execute(
            &sql,
            params_from_iter(row.fields().map(|(_, value)| parameter(Some(value)))),
        )
        .map(drop)
}
