//! A model store on SQLite, with labels, vectors and expiry.

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rusqlite::{Connection, named_params};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const ALL: usize = usize::MAX;

const SCHEMA: &str = "
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS notes (owner TEXT, id TEXT, text TEXT, labels TEXT, vector BLOB, expires INTEGER, seal);
    CREATE UNIQUE INDEX IF NOT EXISTS by_id ON notes (owner, id);
    CREATE INDEX IF NOT EXISTS by_age ON notes (owner);
";

#[derive(Clone, Default)]
pub struct Note {
    pub owner: String,
    pub id: String,
    pub text: String,
    /// A JSON object.
    pub labels: String,
    /// Little-endian `f32`s.
    pub vector: Vec<u8>,
    pub expires: Option<i64>,
    pub seal: String,
}

mnemotest_seal::record!(Note { owner, id, text, labels, vector, expires; seal });

impl Note {
    fn is_live(&self, now: i64) -> bool {
        self.expires.is_none_or(|end| now < end)
    }

    fn similarity(&self, query: &[f32]) -> f32 {
        let numbers = self.vector.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes));
        numbers.zip(query).map(|(own, asked)| own * asked).sum()
    }
}

pub struct Store {
    database: Mutex<Connection>,
    sealer: mnemotest_seal::Sealer,
}

impl Store {
    pub fn open(folder: &Path, key: &[u8], witness: &Path) -> Result<Self> {
        let sealer = mnemotest_seal::Sealer::open(key, mnemotest_seal::FileWitness::open(witness)?)?;
        let database = Mutex::new(Connection::open(folder.join("notes.db"))?);
        let store = Self { database, sealer };
        store.database().execute_batch(SCHEMA)?;
        Ok(store)
    }

    pub fn write(&self, note: Note) -> Result<()> {
        let load = || self.load(&note.owner, 1);
        let save = |note: &Note| insert(&self.database(), note);
        self.sealer.append(&note.owner, note.clone(), load, save)
    }

    pub fn list(&self, owner: &str, now: i64) -> Result<Vec<Note>> {
        let mut notes = self.sealer.read_all(owner, || self.load(owner, ALL))?;
        notes.retain(|note| note.is_live(now));
        Ok(notes)
    }

    pub fn recent(&self, owner: &str, limit: usize, now: i64) -> Result<Vec<Note>> {
        let mut notes = self.sealer.read_newest(owner, limit, || self.load(owner, limit))?;
        if !notes.iter().all(|note| note.is_live(now)) {
            notes = self.list(owner, now)?;
            notes.drain(..notes.len().saturating_sub(limit));
        }
        Ok(notes)
    }

    /// All of the owner's notes, the most similar first.
    pub fn search(&self, owner: &str, query: &[f32], now: i64) -> Result<Vec<Note>> {
        let notes = self.list(owner, now)?.into_iter();
        let mut scored: Vec<_> = notes.map(|note| (note.similarity(query), note)).collect();
        scored.sort_by(|(first, _), (second, _)| second.total_cmp(first));
        Ok(scored.into_iter().map(|(_, note)| note).collect())
    }

    pub fn update(&self, new: Note) -> Result<()> {
        self.change(&new.owner, |note| note.id != new.id, Some(&new))
    }

    pub fn erase(&self, owner: &str, id: &str) -> Result<()> {
        self.change(owner, |note| note.id != id, None)
    }

    pub fn erase_all(&self, owner: &str) -> Result<()> {
        self.change(owner, |_| false, None)
    }

    /// Removes what has expired, and gives the space back.
    pub fn compact(&self, now: i64) -> Result<()> {
        for owner in self.owners()? {
            self.change(&owner, |note| note.is_live(now), None)?;
        }
        Ok(self.database().execute_batch("VACUUM")?)
    }

    /// Removes some of the owner's notes and may add one, in one transaction.
    fn change(&self, owner: &str, keeps: impl Fn(&Note) -> bool, added: Option<&Note>) -> Result<()> {
        let edit = |notes: &mut Vec<Note>| *notes = notes.drain(..).filter(keeps).chain(added.cloned()).collect();
        let (edited, pending) = self.sealer.lock(owner)?.edit(self.load(owner, ALL)?, edit)?;
        let mut database = self.database();
        let transaction = database.transaction()?;
        let sql = "DELETE FROM notes WHERE oid IN (SELECT oid FROM notes WHERE owner = ? ORDER BY oid DESC LIMIT ?)";
        transaction.execute(sql, (owner, edited.replaced() as i64))?;
        for note in edited.resealed() {
            insert(&transaction, note)?;
        }
        transaction.commit()?;
        Ok(pending.confirm()?)
    }

    /// The owner's newest notes, oldest first.
    fn load(&self, owner: &str, limit: usize) -> Result<Vec<Note>> {
        let database = self.database();
        let mut select = database.prepare("SELECT * FROM notes WHERE owner = ? ORDER BY rowid DESC LIMIT ?")?;
        let rows = select.query_map((owner, i64::try_from(limit).unwrap_or(-1)), |row| {
            Ok(Note {
                owner: row.get(0)?,
                id: row.get(1)?,
                text: row.get(2)?,
                labels: row.get(3)?,
                vector: row.get(4)?,
                expires: row.get(5)?,
                seal: row.get(6)?,
            })
        })?;
        let mut notes = rows.collect::<rusqlite::Result<Vec<_>>>()?;
        notes.reverse();
        Ok(notes)
    }

    fn owners(&self) -> Result<Vec<String>> {
        let database = self.database();
        let mut select = database.prepare("SELECT DISTINCT owner FROM notes")?;
        let rows = select.query_map([], |row| row.get(0))?;
        Ok(rows.collect::<rusqlite::Result<_>>()?)
    }

    fn database(&self) -> MutexGuard<'_, Connection> {
        self.database.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn insert(database: &Connection, note: &Note) -> Result<()> {
    database.execute(
        "INSERT INTO notes VALUES (:owner, :id, :text, :labels, :vector, :expires, :seal)",
        named_params! {
            ":owner": note.owner,
            ":id": note.id,
            ":text": note.text,
            ":labels": note.labels,
            ":vector": note.vector,
            ":expires": note.expires,
            ":seal": note.seal,
        },
    )?;
    Ok(())
}
