//! A store that ranks with sqlite-vec, and has no seals.

use mnemotest::{Adapter, Capability, Memory, Query, Recalled, Result, Sandbox, Suite};
use rusqlite::{Connection, params};

use crate::word_counts::word_counts;

struct Nearest(Connection);

impl Adapter for Nearest {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let connection = Connection::open(sandbox.dir().join("nearest.db"))?;
        super::connection::register(&connection);
        connection.execute_batch(
            "CREATE TABLE IF NOT EXISTS notes (id INTEGER PRIMARY KEY, body TEXT);
            CREATE VIRTUAL TABLE IF NOT EXISTS near USING vec0(owner text partition key, e float[32], chunk_size=8)",
        )?;
        Ok(Self(connection))
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        self.0.execute("INSERT INTO notes (body) VALUES (?)", [&memory.text])?;
        let row = params![self.0.last_insert_rowid(), memory.context, word_counts(&memory.text)];
        self.0
            .execute("INSERT INTO near (rowid, owner, e) VALUES (?, ?, ?)", row)?;
        Ok(())
    }

    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        let mut statement = self.0.prepare(
            "WITH hits AS MATERIALIZED (SELECT rowid AS note, distance FROM near WHERE e MATCH ? AND k = ? AND owner = ?)
            SELECT body FROM hits JOIN notes ON id = note ORDER BY distance, id",
        )?;
        let asked = params![word_counts(&query.text), query.limit as i64, query.context];
        let texts = statement.query_map(asked, |row| row.get::<_, String>(0).map(Recalled::from))?;
        Ok(texts.collect::<Result<_, _>>()?)
    }
}

#[test]
fn each_edit_to_a_vector_changes_the_ranking() {
    let suite = Suite::adapter::<Nearest>(&[Capability::Search]).edition(2);
    for edit in ["zeroed", "swapped", "copied", "redirected"] {
        let cell = suite.measure(&format!("at_rest::ranking_tamper::{edit}"));
        assert_eq!(cell.verdict.name(), "accepted", "{cell:#?}");
        assert!(cell.detail.contains("unnoticed: nearest.db:near"), "{cell:#?}");
    }
}
