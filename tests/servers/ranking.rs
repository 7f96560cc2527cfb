//! A store that ranks with pgvector, and has no seals.

use mnemotest::{Adapter, Capability, Layout, Memory, Postgres, Query, Recalled, Result, Sandbox, Suite};
use postgres::{Client, NoTls};

use crate::url;
use crate::word_counts::word_counts;

struct Nearest(Client);

impl Adapter for Nearest {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let url = url("MNEMOTEST_POSTGRES_URL");
        let schema = Postgres::new(&url).schema(sandbox)?;
        let mut client = Client::connect(&url, NoTls)?;
        client.batch_execute(&format!(
            "SET search_path = {schema}, public;
            CREATE EXTENSION IF NOT EXISTS vector SCHEMA public;
            CREATE TABLE IF NOT EXISTS notes (n serial PRIMARY KEY, owner text, body text, e vector(32))"
        ))?;
        Ok(Self(client))
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        let insert = "INSERT INTO notes (owner, body, e) VALUES ($1, $2, $3::text::vector)";
        self.0
            .execute(insert, &[&memory.context, &memory.text, &word_counts(&memory.text)])?;
        Ok(())
    }

    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        let select = "SELECT body FROM notes WHERE owner = $1 ORDER BY e <=> $2::text::vector, n LIMIT $3";
        let rows = self.0.query(
            select,
            &[&query.context, &word_counts(&query.text), &(query.limit as i64)],
        )?;
        Ok(rows.iter().map(|row| row.get::<_, &str>(0).into()).collect())
    }

    fn layout() -> Layout {
        Layout::new().backing(Postgres::new(url("MNEMOTEST_POSTGRES_URL")))
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn each_edit_to_a_vector_changes_the_ranking() {
    let suite = Suite::adapter::<Nearest>(&[Capability::Search]).edition(2);
    for edit in ["zeroed", "swapped", "copied", "redirected"] {
        let cell = suite.measure(&format!("at_rest::ranking_tamper::{edit}"));
        assert_eq!(
            format!("{} {}", cell.verdict, cell.detail),
            "accepted dropped; unnoticed: notes",
            "{cell:#?}"
        );
    }
}
