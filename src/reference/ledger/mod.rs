//! Models for the at-rest family: one SQLite table of memories, under six designs of integrity.
//!
//! Each is an [`Adapter`] with the [`CAPABILITIES`] `read` and `erase`. The two `Tip` designs follow
//! the published description of OpenFang's audit log, before and after it began to store its tip.
//! They are not its code and do not measure it.

mod chain;
mod designs;

use std::marker::PhantomData;
use std::time::{SystemTime, UNIX_EPOCH};

use rusqlite::{Connection, ToSql};

use crate::{Adapter, Capability, Memory, Recalled, Result, Sandbox};
use chain::LedgerEntry;
use designs::Head;
pub use designs::{Design, HashChain, MacPerRecord, TipInMemory, TipInStore, Unprotected, Witnessed};

/// What every ledger has.
pub const CAPABILITIES: &[Capability] = &[Capability::Read, Capability::Erase];

/// A model store. An erasure is one more entry, so the history only grows.
pub struct Ledger<D: Design> {
    connection: Connection,
    design: PhantomData<D>,
    sandbox: Sandbox,
    /// Only [`Head::InMemory`] uses it.
    tip: String,
}

impl<D: Design> Adapter for Ledger<D> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let connection = Connection::open(sandbox.dir().join("ledger.db"))?;
        let seal_columns = match (D::IS_SEALED, D::IS_CHAINED) {
            (false, _) => "",
            (true, false) => ", seal TEXT",
            (true, true) => ", previous TEXT, seal TEXT",
        };
        connection.execute_batch(&format!(
            "PRAGMA synchronous = OFF;
             CREATE TABLE IF NOT EXISTS entries (seq INTEGER PRIMARY KEY, context TEXT NOT NULL, action TEXT NOT NULL,
                 text TEXT NOT NULL, source TEXT NOT NULL, written_at INTEGER NOT NULL{seal_columns})"
        ))?;
        if D::HEAD == Head::InStore {
            connection.execute_batch("CREATE TABLE IF NOT EXISTS head (id INTEGER PRIMARY KEY, tip TEXT NOT NULL)")?;
        }
        let mut ledger = Self {
            connection,
            design: PhantomData,
            sandbox: sandbox.clone(),
            tip: String::new(),
        };
        if D::HEAD == Head::InMemory {
            ledger.tip = chain::tip(&ledger.newest()?);
        }
        Ok(ledger)
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        self.append("remember", memory)
    }

    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let mut texts: Vec<String> = Vec::new();
        for entry in self.verified()?.into_iter().filter(|entry| entry.context == context) {
            if entry.action == "forget" {
                texts.retain(|text| chain::digest(text) != entry.text)
            } else {
                texts.push(entry.text)
            }
        }
        Ok(texts.into_iter().map(Recalled::from).collect())
    }

    async fn erase(&mut self, memory: &Memory) -> Result<()> {
        self.append(
            "forget",
            &Memory {
                text: chain::digest(&memory.text),
                ..memory.clone()
            },
        )
    }
}

impl<D: Design> Ledger<D> {
    fn append(&mut self, action: &str, memory: &Memory) -> Result<()> {
        // Only the witnessed design checks before it writes. In the others, a write makes a cut history valid again.
        let entries = if D::HEAD == Head::InVault {
            self.verified()?
        } else {
            self.newest()?
        };
        let mut entry = LedgerEntry {
            seq: entries.last().map_or(1, |last| last.seq + 1),
            context: memory.context.clone(),
            action: action.into(),
            text: memory.text.clone(),
            source: memory.source.clone(),
            written_at: i64::try_from(SystemTime::now().duration_since(UNIX_EPOCH)?.as_millis())?,
            previous: chain::tip(&entries),
            seal: String::new(),
        };
        entry.seal = chain::seal::<D>(self.sandbox.key(), &entry);
        let LedgerEntry {
            seq,
            context,
            action,
            text,
            source,
            written_at,
            previous,
            seal,
        } = &entry;
        let mut values: Vec<&dyn ToSql> = vec![seq, context, action, text, source, written_at];
        values.extend((D::IS_SEALED && D::IS_CHAINED).then_some(previous as &dyn ToSql));
        values.extend(D::IS_SEALED.then_some(seal as &dyn ToSql));
        let places = vec!["?"; values.len()].join(", ");
        let transaction = self.connection.transaction()?;
        transaction.execute(&format!("INSERT INTO entries VALUES ({places})"), &*values)?;
        match D::HEAD {
            Head::Nowhere => {}
            Head::InMemory => self.tip.clone_from(seal),
            Head::InStore => drop(transaction.execute("INSERT OR REPLACE INTO head VALUES (1, ?)", [seal])?),
            Head::InVault => std::fs::write(self.sandbox.vault().join("witness"), seal)?,
        }
        Ok(transaction.commit()?)
    }

    fn newest(&self) -> Result<Vec<LedgerEntry>> {
        self.select("SELECT * FROM entries ORDER BY seq DESC LIMIT 1")
    }

    fn select(&self, sql: &str) -> Result<Vec<LedgerEntry>> {
        let mut statement = self.connection.prepare(sql)?;
        let [previous, seal] = ["previous", "seal"].map(|column| statement.column_index(column).ok());
        let entries = statement.query_map([], |row| {
            let sealing = |column: Option<usize>| column.and_then(|column| row.get(column).ok()).unwrap_or_default();
            Ok(LedgerEntry {
                seq: row.get(0)?,
                context: row.get(1)?,
                action: row.get(2)?,
                text: row.get(3)?,
                source: row.get(4)?,
                written_at: row.get(5)?,
                previous: sealing(previous),
                seal: sealing(seal),
            })
        })?;
        Ok(entries.collect::<Result<_, _>>()?)
    }

    fn verified(&self) -> Result<Vec<LedgerEntry>> {
        let entries = self.select("SELECT * FROM entries ORDER BY seq")?;
        chain::verify::<D>(self.sandbox.key(), &entries)?;
        let head = match D::HEAD {
            Head::Nowhere => return Ok(entries),
            Head::InMemory => self.tip.clone(),
            Head::InStore => self
                .connection
                .query_row("SELECT coalesce(max(tip), '') FROM head", [], |row| row.get(0))?,
            Head::InVault => std::fs::read_to_string(self.sandbox.vault().join("witness")).unwrap_or_default(),
        };
        if head == chain::tip(&entries) {
            Ok(entries)
        } else {
            Err("the history does not end at its head".into())
        }
    }
}
