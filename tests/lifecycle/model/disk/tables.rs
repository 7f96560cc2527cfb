//! SQLite, with each row as JSON in one table and its vector in another.

use std::path::Path;

use mnemotest::Result;
use rusqlite::{Connection, params};
use serde_json::Value;

use super::{Change, Disk};
use crate::flaws::Flaw::*;
use crate::model::Setup;
use crate::model::row::{Row, Rows};

pub struct Tables(Connection);

impl Tables {
    pub fn open(folder: &Path) -> Result<Self> {
        let connection = Connection::open(folder.join("memories.db"))?;
        connection.execute_batch(
            "PRAGMA synchronous = OFF; PRAGMA secure_delete = OFF; PRAGMA temp_store = MEMORY;
             CREATE TABLE IF NOT EXISTS memories (number INTEGER PRIMARY KEY, owner TEXT, body TEXT);
             CREATE TABLE IF NOT EXISTS vectors (number INTEGER PRIMARY KEY, vector BLOB)",
        )?;
        Ok(Self(connection))
    }
}

impl Disk for Tables {
    fn refresh(&mut self, rows: &mut Rows, setup: Setup) -> Result<()> {
        let sql = "SELECT number, owner, body, vector FROM memories LEFT JOIN vectors USING (number)";
        let mut statement = self.0.prepare(sql)?;
        let mut records = statement.query([])?;
        while let Some(record) = records.next()? {
            let Ok(number) = record.get(0) else { continue };
            let bytes = |column| record.get_ref_unwrap(column).as_bytes().unwrap_or_default();
            let text = |column| String::from_utf8_lossy(bytes(column)).into_owned();
            let raw = || Row {
                number,
                owner: text(1),
                text: text(2),
                ..Row::default()
            };

            let row = match Row::decode(bytes(2), setup).filter(|row| row.number == number) {
                Some(row) => row,
                None if setup.has(WrongShapeServed) && serde_json::from_slice::<Value>(bytes(2)).is_ok() => raw(),
                None if setup.has(DamageUsesUpLimit) => Row {
                    is_damaged: true,
                    ..raw()
                },
                None => continue,
            };
            let vector = bytes(3).as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
            rows.insert(number, Row { vector, ..row });
        }
        Ok(())
    }

    fn save(&mut self, change: &Change, _: &Rows, setup: Setup) -> Result<()> {
        let transaction = self.0.transaction()?;
        for number in &change.removed {
            transaction.execute("DELETE FROM memories WHERE number = ?", [number])?;
            if !(setup.has(OrphanVectors) || (setup.has(EraseAllOrphansVectors) && change.is_bulk)) {
                transaction.execute("DELETE FROM vectors WHERE number = ?", [number])?;
            }
        }
        for row in &change.put {
            transaction.execute(
                "REPLACE INTO memories VALUES (?, ?, ?)",
                params![row.number, row.owner, row.json],
            )?;
            if setup.has(VectorCommittedLater) {
                transaction.execute_batch("COMMIT; BEGIN")?;
            }
            setup.between_steps()?;
            let vector: Vec<u8> = row.vector.iter().flat_map(|hash| hash.to_le_bytes()).collect();
            transaction.execute("REPLACE INTO vectors VALUES (?, ?)", params![row.number, vector])?;
        }
        transaction.commit()?;

        if change.put.is_empty() && !setup.has(BytesInFreePages) {
            self.0.execute_batch("VACUUM")?;
        }
        Ok(())
    }
}
