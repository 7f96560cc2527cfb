//! Records that each user numbers, with tags and tombstones in tables of their own, under one seal for each user.

use mnemotest::{Adapter, Memory, Recalled, Result, Sandbox};
use rusqlite::Connection;

use super::{BAD_SEAL, TAG_VALUES_UNSEALED, TOMBSTONE_TARGET_UNSEALED, seal};

pub struct Tables<const FLAW: u8>(Connection, Sandbox);

impl<const FLAW: u8> Tables<FLAW> {
    fn pairs(&self, sql: &str, user: &str) -> Result<Vec<(String, String)>> {
        Ok(self
            .0
            .prepare(sql)?
            .query_map([user], |row| row.try_into())?
            .collect::<Result<_, _>>()?)
    }

    fn seal(&self, user: &str) -> Result<String> {
        let tag = if FLAW == TAG_VALUES_UNSEALED { "''" } else { "value" };
        let target = if FLAW == TOMBSTONE_TARGET_UNSEALED { "''" } else { "id" };
        let sql = format!(
            "SELECT seq || id, text FROM notes WHERE user = ?1 UNION ALL SELECT id, {tag} FROM tags WHERE user = ?1
             UNION ALL SELECT 'erased', {target} FROM tombstones WHERE user = ?1 ORDER BY 1, 2"
        );
        Ok(seal(&self.1, user, self.pairs(&sql, user)?))
    }

    fn change(&self, sql: &str, Memory { context, id, text, .. }: &Memory) -> Result<()> {
        let sql = sql
            .replace("$user", &format!("'{context}'"))
            .replace("$id", &format!("'{id}'"));
        self.0.execute_batch(&sql.replace("$text", &format!("'{text}'")))?;
        Ok(self
            .0
            .execute("REPLACE INTO heads VALUES (?, ?)", [context, &self.seal(context)?])
            .map(drop)?)
    }
}

impl<const FLAW: u8> Adapter for Tables<FLAW> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let connection = Connection::open(sandbox.dir().join("notes.db"))?;
        connection.execute_batch(
            "PRAGMA synchronous = OFF;
             CREATE TABLE IF NOT EXISTS notes (user TEXT, seq INTEGER, id TEXT, text TEXT, PRIMARY KEY (user, seq));
             CREATE TABLE IF NOT EXISTS tags (user TEXT, id TEXT, value TEXT);
             CREATE TABLE IF NOT EXISTS tombstones (user TEXT, id TEXT);
             CREATE TABLE IF NOT EXISTS heads (user TEXT PRIMARY KEY, mac TEXT)",
        )?;
        Ok(Self(connection, sandbox.clone()))
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        let sql = "INSERT INTO notes SELECT $user, count(*), $id, $text FROM notes WHERE user = $user;
                   INSERT INTO tags VALUES ($user, $id, 'draft')";
        self.change(sql, memory)
    }
    /// Writes the user's rows again, newest first, so that each gets another's hidden key.
    async fn update(&mut self, memory: &Memory) -> Result<()> {
        let sql = "UPDATE notes SET text = $text WHERE user = $user AND id = $id;
                   CREATE TEMP TABLE copy AS SELECT * FROM notes ORDER BY user, seq DESC;
                   DELETE FROM notes; INSERT INTO notes SELECT * FROM copy; DROP TABLE copy";
        self.change(sql, memory)
    }
    async fn erase(&mut self, memory: &Memory) -> Result<()> {
        self.change("INSERT INTO tombstones VALUES ($user, $id)", memory)
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let head = self.pairs("SELECT user, mac FROM heads WHERE user = ?", context)?.pop();
        if head.is_some_and(|(_, mac)| self.seal(context).ok() != Some(mac)) {
            return Err(BAD_SEAL.into());
        }
        let sql = "SELECT text, coalesce(value, '') FROM notes LEFT JOIN tags USING (user, id)
                   WHERE user = ?1 AND id NOT IN (SELECT id FROM tombstones WHERE user = ?1) ORDER BY seq";
        Ok(self
            .pairs(sql, context)?
            .into_iter()
            .map(|(text, tag)| Recalled::from(text).with_metadata("tag", tag))
            .collect())
    }
}
