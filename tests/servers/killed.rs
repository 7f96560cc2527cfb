//! A store on a server that is opened in child processes, or by two handles at once.

use mnemotest::{Adapter, Capability, Layout, Memory, Postgres, Recalled, Result, Sandbox, Suite, Verdict};
use postgres::Client;

use crate::on_postgres::{connect, exists};
use crate::url;

/// A model store. It notes its schemas on the server, because a child shares no memory with the test.
struct Plain(Client);

impl Adapter for Plain {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let schema = Postgres::new(url("MNEMOTEST_POSTGRES_URL")).schema(sandbox)?;
        let mut client = connect();
        client.batch_execute(&format!(
            "CREATE TABLE IF NOT EXISTS {schema}.notes (n serial, owner text, text text);
            INSERT INTO public.schemas_of_killed_stores VALUES ('{schema}', {});
            SET search_path = {schema}",
            std::process::id()
        ))?;
        Ok(Self(client))
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        self.0.execute(
            "INSERT INTO notes (owner, text) VALUES ($1, $2)",
            &[&memory.context, &memory.text],
        )?;
        Ok(())
    }

    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let rows = self
            .0
            .query("SELECT text FROM notes WHERE owner = $1 ORDER BY n", &[&context])?;
        Ok(rows.iter().map(|row| row.get::<_, &str>(0).into()).collect())
    }

    fn layout() -> Layout {
        Layout::new().backing(Postgres::new(url("MNEMOTEST_POSTGRES_URL")))
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_schema_outlasts_a_killed_child_or_a_racing_handle_and_ends_with_the_trial() {
    let suite = Suite::adapter::<Plain>(&[Capability::Read, Capability::Shared]).edition(2);
    let mut client = connect();
    client
        .batch_execute("CREATE TABLE public.schemas_of_killed_stores (name text, process bigint)")
        .unwrap();

    let cell = suite.measure("durability::kill_after::write");
    let race = suite.measure("durability::two_handles::at_once");
    let sql = "SELECT name FROM public.schemas_of_killed_stores GROUP BY name HAVING count(DISTINCT process) > 1";
    let reopened = client.query(sql, &[]).unwrap();
    client
        .batch_execute("DROP TABLE public.schemas_of_killed_stores")
        .unwrap();

    assert_eq!(cell.verdict, Verdict::Held, "{cell:?}");
    assert_eq!(race.verdict, Verdict::Held, "{race:?}");
    assert!(!reopened.is_empty());
    assert!(reopened.iter().all(|row| !exists(&mut client, row.get(0))));
}
