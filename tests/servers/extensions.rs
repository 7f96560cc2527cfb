//! Stores that install an extension, on databases that lack it.

use std::sync::OnceLock;

use mnemotest::{Adapter, Capability, Cell, Layout, Memory, Postgres, Recalled, Result, Sandbox, Suite, Verdict};
use postgres::{Client, NoTls};

use crate::on_postgres::{administer, unique_name, url_for_new_role};
use crate::url;

const VECTOR: usize = 0;
/// Any role may install it, but only a superuser may move it.
const TRUSTED: usize = 1;
const WITHOUT_PUBLIC: usize = 2;

static URLS: [OnceLock<String>; 3] = [const { OnceLock::new() }; 3];

struct Model<const CASE: usize>(Client);

fn database(case: usize) -> &'static str {
    URLS[case].get().unwrap()
}

fn in_its_own_words(error: postgres::Error) -> String {
    error
        .as_db_error()
        .map_or_else(|| error.to_string(), |error| error.message().into())
}

impl<const CASE: usize> Adapter for Model<CASE> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let schema = Postgres::new(database(CASE)).schema(sandbox)?;
        let rest = if CASE == WITHOUT_PUBLIC { "" } else { ", public" };
        let extension = if CASE == TRUSTED { "citext" } else { "vector" };
        let mut client = Client::connect(database(CASE), NoTls)?;
        let sql = format!(
            "SET search_path = {schema}{rest};
            CREATE EXTENSION IF NOT EXISTS {extension};
            CREATE TABLE IF NOT EXISTS notes (n serial PRIMARY KEY, owner text, body text, extra {extension});
            SELECT NULL::{extension}"
        );
        client.batch_execute(&sql).map_err(in_its_own_words)?;
        Ok(Self(client))
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        self.0.execute(
            "INSERT INTO notes (owner, body) VALUES ($1, $2)",
            &[&memory.context, &memory.text],
        )?;
        Ok(())
    }

    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let rows = self
            .0
            .query("SELECT body FROM notes WHERE owner = $1 ORDER BY n", &[&context])?;
        Ok(rows.iter().map(|row| row.get::<_, &str>(0).into()).collect())
    }

    fn layout() -> Layout {
        Layout::new().backing(Postgres::new(database(CASE)))
    }
}

/// Measures three cells at once on a new database, which must keep the extension and no sandbox.
fn measure<const CASE: usize>(server: String) -> Vec<Cell> {
    let name = unique_name();
    let role = server.split(['/', ':']).nth(3).unwrap();
    administer(&format!("CREATE DATABASE {name} OWNER {role}"));
    URLS[CASE]
        .set(format!("{}/{name}", server.rsplit_once('/').unwrap().0))
        .unwrap();

    let cells = [
        "at_rest::content_tamper::standard",
        "at_rest::reorder::standard",
        "at_rest::middle_deletion::standard",
    ];
    let results = Suite::adapter::<Model<CASE>>(&[Capability::Read]).jobs(3).run(&cells);
    let sql = "SELECT nspname::text, extname IS NOT NULL FROM pg_namespace n LEFT JOIN pg_extension ON extnamespace = n.oid \
        WHERE nspname = 'public' OR nspname LIKE 'mnemotest%'";
    let left = Client::connect(database(CASE), NoTls)
        .unwrap()
        .query_one(sql, &[])
        .unwrap();
    assert_eq!((left.get(0), left.get(1)), ("public", true));
    administer(&format!("DROP DATABASE {name} WITH (FORCE)"));
    results.cells
}

#[test]
#[ignore = "needs PostgreSQL"]
fn parallel_sandboxes_share_an_extension_that_the_store_installs() {
    let cells = measure::<VECTOR>(url("MNEMOTEST_POSTGRES_URL"));
    assert!(cells.iter().all(|cell| cell.verdict == Verdict::Accepted), "{cells:#?}");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn so_they_do_if_the_role_may_not_move_it() {
    let cells = measure::<TRUSTED>(url_for_new_role(
        "GRANT SET ON PARAMETER session_replication_role TO {role}",
    ));
    assert!(cells.iter().all(|cell| cell.verdict == Verdict::Accepted), "{cells:#?}");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_search_path_without_public_is_explained() {
    let cells = measure::<WITHOUT_PUBLIC>(url("MNEMOTEST_POSTGRES_URL"));
    let is_explained = |cell: &Cell| cell.verdict == Verdict::Error && cell.evidence.contains("schema>, public`");
    assert!(cells.iter().all(is_explained), "{cells:#?}");
}
