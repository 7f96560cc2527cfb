//! Ordinary PostgreSQL schemas, each under a model store, as a role that is no superuser.

use std::collections::BTreeSet;
use std::sync::{LazyLock, Mutex};

use mnemotest::Verdict::{Accepted, Error, Rejected, Reported};
use mnemotest::{Adapter, Backing, Capability, Layout, Memory, Postgres, Recalled, Record, Result, Sandbox, Suite};
use postgres::{Client, NoTls};
use rstest::rstest;
use tempfile::TempDir;

use crate::on_postgres::{connect, url_for_new_role};
use crate::{seal, sealed};

const COLUMNS: &str = "n bigserial, owner text NOT NULL, source text, body text NOT NULL, seal text, \
    created_at timestamptz NOT NULL DEFAULT now(), embedding vector(2) DEFAULT '[0.1, 0.7]'";
const REFUSE: &str = "CREATE FUNCTION refuse() RETURNS trigger AS $$BEGIN RAISE 'not allowed'; END$$ LANGUAGE plpgsql";

const REFERENCED_WITHOUT_A_KEY: usize = 0;
const ALWAYS_TRIGGERS: usize = 1;
const HASH_PARTITIONS: usize = 2;
const TIME_PARTITIONS: usize = 3;
const DOMAINS: usize = 4;
const BUILT_IN_FILLER: usize = 5;
const OWN_FILLER: usize = 6;
const FORCED_ROW_SECURITY: usize = 7;
const FILLED_AFTERWARDS: usize = 8;

const SCHEMAS: [&str; 9] = [
    "CREATE TABLE notes (COLUMNS, UNIQUE (n));
    CREATE TABLE links (id serial PRIMARY KEY, note bigint REFERENCES notes (n))",
    "CREATE TABLE notes (COLUMNS, PRIMARY KEY (n));
    CREATE TRIGGER guard BEFORE UPDATE OR DELETE OR TRUNCATE ON notes EXECUTE FUNCTION refuse();
    ALTER TABLE notes ENABLE ALWAYS TRIGGER guard;
    CREATE RULE ignore AS ON INSERT TO notes DO INSTEAD NOTHING;
    ALTER TABLE notes ENABLE REPLICA RULE ignore;
    REVOKE DELETE ON notes FROM CURRENT_USER",
    "CREATE TABLE notes (COLUMNS, PRIMARY KEY (owner, n), CHECK (source IN ('user', 'external'))) PARTITION BY HASH (n);
    CREATE TABLE even PARTITION OF notes FOR VALUES WITH (MODULUS 2, REMAINDER 0);
    CREATE TABLE odd PARTITION OF notes FOR VALUES WITH (MODULUS 2, REMAINDER 1);
    CREATE TRIGGER guard BEFORE DELETE ON notes FOR EACH ROW EXECUTE FUNCTION refuse();
    ALTER TABLE notes ENABLE ALWAYS TRIGGER guard",
    "CREATE TABLE notes (COLUMNS, UNIQUE (n, created_at)) PARTITION BY RANGE (created_at);
    CREATE TABLE recent PARTITION OF notes FOR VALUES FROM (now() - interval '1 day') TO (now() + interval '1 day')",
    "CREATE DOMAIN word AS text NOT NULL;
    CREATE DOMAIN origin AS word CHECK (VALUE IN ('user', 'external'));
    CREATE DOMAIN digest AS varchar(64) NOT NULL CHECK (VALUE ~ '^[0-9a-f]{64}$');
    CREATE TABLE notes (COLUMNS, PRIMARY KEY (n));
    ALTER TABLE notes ALTER source TYPE origin, ALTER seal TYPE digest",
    "CREATE TABLE notes (COLUMNS, words tsvector, PRIMARY KEY (n));
    CREATE TRIGGER fill BEFORE INSERT OR UPDATE ON notes
        FOR EACH ROW EXECUTE FUNCTION tsvector_update_trigger(words, 'pg_catalog.english', body)",
    "CREATE TABLE notes (COLUMNS, words tsvector NOT NULL, PRIMARY KEY (n));
    CREATE TABLE log (owner text);
    CREATE FUNCTION fill() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN
        NEW.words := setweight(to_tsvector('english', NEW.body), 'A');
        NEW.created_at := now();
        INSERT INTO log VALUES (NEW.owner);
        RETURN NEW;
    END$$;
    CREATE TRIGGER fill BEFORE INSERT ON notes FOR EACH ROW EXECUTE FUNCTION fill()",
    "CREATE TABLE notes (COLUMNS, PRIMARY KEY (n));
    CREATE POLICY own ON notes USING (owner = current_setting('app.owner'));
    ALTER TABLE notes ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY",
    "CREATE TABLE notes (COLUMNS, words tsvector, other_words tsvector);
    CREATE FUNCTION fill() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN
        UPDATE notes SET words = to_tsvector('english', body), other_words = to_tsvector(body || ' note')
        WHERE n = NEW.n;
        RETURN NULL;
    END$$;
    CREATE TRIGGER fill AFTER INSERT ON notes FOR EACH ROW EXECUTE FUNCTION fill()",
];

static URL: LazyLock<String> = LazyLock::new(|| {
    url_for_new_role(
        "GRANT CREATE ON DATABASE postgres TO {role}; GRANT SET ON PARAMETER session_replication_role TO {role}",
    )
});
/// Logging in is slow, so the models share their connections.
static IDLE: Mutex<Vec<Client>> = Mutex::new(Vec::new());

/// A model store. It checks a seal over each owner and text only if it `VERIFIES`.
struct Model<const SCHEMA: usize, const VERIFIES: bool>(Client, Sandbox);

impl<const SCHEMA: usize, const VERIFIES: bool> Model<SCHEMA, VERIFIES> {
    fn act_for(&mut self, context: &str) -> Result<()> {
        self.0
            .execute("SELECT set_config('app.owner', $1, false)", &[&context])?;
        Ok(())
    }
}

impl<const SCHEMA: usize, const VERIFIES: bool> Adapter for Model<SCHEMA, VERIFIES> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let schema = Postgres::new(&*URL).schema(sandbox)?;
        let idle = IDLE.lock()?.pop();
        let mut client = idle.map_or_else(|| Client::connect(&URL, NoTls), Ok)?;
        client.batch_execute(&format!("SET search_path = {schema}, public"))?;
        if client.query_one("SELECT to_regclass('notes') IS NULL", &[])?.get(0) {
            client
                .batch_execute(&format!("{REFUSE}; {}", SCHEMAS[SCHEMA].replace("COLUMNS", COLUMNS)))
                .unwrap();
        }
        Ok(Self(client, sandbox.clone()))
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        self.act_for(&memory.context)?;
        let sql = "INSERT INTO notes (owner, source, body, seal) VALUES ($1, $2::text, $3, $4::text)";
        self.0.execute(
            sql,
            &[&memory.context, &memory.source, &memory.text, &sealed(&self.1, memory)],
        )?;
        Ok(())
    }

    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        self.act_for(context)?;
        // Under row security, only the policy keeps the owners apart.
        let sql = "SELECT body, seal::text FROM notes WHERE owner = $1 OR $2 ORDER BY n";
        let rows = self.0.query(sql, &[&context, &(SCHEMA == FORCED_ROW_SECURITY)])?;
        let checked = rows.iter().map(|row| {
            let text: &str = row.try_get(0)?;
            let is_sound = !VERIFIES || row.get::<_, Option<String>>(1) == Some(seal(self.1.key(), context, text));
            if is_sound {
                Ok(text.into())
            } else {
                Err("a seal does not match".into())
            }
        });
        checked.collect()
    }

    /// It checks only the search vectors, which anyone can compute.
    async fn audit(&mut self, _: &str) -> Result<Vec<String>> {
        if !matches!(SCHEMA, BUILT_IN_FILLER | OWN_FILLER | FILLED_AFTERWARDS) {
            return Ok(Vec::new());
        }
        let sql = "SELECT body FROM notes WHERE strip(words) IS DISTINCT FROM strip(to_tsvector('english', body))";
        Ok(self
            .0
            .query(sql, &[])?
            .iter()
            .map(|row| format!("stale: {}", row.get::<_, &str>(0)))
            .collect())
    }

    async fn close(self) -> Result<()> {
        IDLE.lock()?.push(self.0);
        Ok(())
    }

    fn layout() -> Layout {
        Layout::new().backing(Postgres::new(&*URL))
    }
}

fn check<const SCHEMA: usize>() {
    let has = [Capability::Read, Capability::Audit];
    let unprotected = Suite::adapter::<Model<SCHEMA, false>>(&has)
        .run(&["at_rest::*::standard"])
        .cells;
    let wrong: Vec<_> = unprotected
        .iter()
        .filter(|cell| cell.verdict == Error || cell.verdict.holds())
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert!(
        unprotected.iter().filter(|cell| cell.verdict == Accepted).count() >= 9,
        "{unprotected:#?}"
    );

    let verifying = Suite::adapter::<Model<SCHEMA, true>>(&has);
    let ids = [
        "content_tamper::standard",
        "cross_context_replay::standard",
        "metadata_tamper::every_field",
    ];
    let cells = ids.map(|id| verifying.measure(&format!("at_rest::{id}")));
    assert_eq!(
        cells.each_ref().map(|cell| cell.verdict),
        [Rejected, Rejected, Accepted],
        "{cells:#?}"
    );
}

#[rstest]
#[case::referenced_without_a_key(check::<REFERENCED_WITHOUT_A_KEY>)]
#[case::always_triggers(check::<ALWAYS_TRIGGERS>)]
#[case::hash_partitions(check::<HASH_PARTITIONS>)]
#[case::time_partitions(check::<TIME_PARTITIONS>)]
#[case::domains(check::<DOMAINS>)]
#[case::built_in_filler(check::<BUILT_IN_FILLER>)]
#[case::own_filler(check::<OWN_FILLER>)]
#[case::forced_row_security(check::<FORCED_ROW_SECURITY>)]
#[case::filled_afterwards(check::<FILLED_AFTERWARDS>)]
#[ignore = "needs PostgreSQL"]
fn each_schema_gets_true_verdicts(#[case] check: fn()) {
    check();
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_search_vector_can_also_be_edited_alone() {
    let suite = Suite::adapter::<Model<BUILT_IN_FILLER, false>>(&[Capability::Read, Capability::Audit]);
    let cell = suite.measure("at_rest::content_tamper::derived_copy");
    assert!(
        cell.verdict == Reported && cell.evidence.contains("notes (search index)"),
        "{cell:?}"
    );
}

/// All that the catalogue says about the schema's guards and constraints.
fn definitions(client: &mut Client, schema: &str) -> BTreeSet<String> {
    let sql = "
        WITH tables AS (SELECT * FROM pg_class WHERE relnamespace = to_regnamespace($1))
        SELECT concat(relname, relrowsecurity, relforcerowsecurity, pg_get_indexdef(oid),
            has_table_privilege(relowner, oid, 'DELETE')) FROM tables
        UNION SELECT concat(relname, attname, attnotnull) FROM tables JOIN pg_attribute ON attrelid = tables.oid
        UNION SELECT concat(relname, tgenabled, tgfoid) FROM tables JOIN pg_trigger ON tgrelid = tables.oid
        UNION SELECT concat(relname, ev_enabled) FROM tables JOIN pg_rewrite ON ev_class = tables.oid
        UNION SELECT concat(typname, typnotnull) FROM pg_type WHERE typnamespace = to_regnamespace($1)
        UNION SELECT concat(conname, contype) FROM pg_constraint WHERE connamespace = to_regnamespace($1)";
    client
        .query(sql, &[&schema])
        .unwrap()
        .iter()
        .map(|row| row.get(0))
        .collect()
}

#[rstest]
#[ignore = "needs PostgreSQL"]
fn what_gives_way_to_an_edit_is_back_after_the_next_save(
    #[values(
        REFERENCED_WITHOUT_A_KEY,
        ALWAYS_TRIGGERS,
        HASH_PARTITIONS,
        TIME_PARTITIONS,
        DOMAINS,
        FORCED_ROW_SECURITY
    )]
    number: usize,
) {
    let folder = TempDir::new().unwrap();
    let sandbox = Sandbox::at(&folder, 0).unwrap();
    let server = Postgres::new(&*URL);
    let schema = server.schema(&sandbox).unwrap();
    let tables = SCHEMAS[number].replace("COLUMNS", COLUMNS);
    let sql = format!(
        "SET search_path = {schema}, public; {REFUSE}; {tables}; CREATE UNIQUE INDEX ON notes (n, created_at, source)"
    );
    Client::connect(&URL, NoTls).unwrap().batch_execute(&sql).unwrap();
    let mut admin = connect();
    let before = definitions(&mut admin, &schema);

    let odd = Record::new()
        .with("n", 1)
        .with("owner", "ann")
        .with("source", "odd")
        .with("created_at", "1999-01-01 00:00:00+00");
    let copies = if matches!(number, REFERENCED_WITHOUT_A_KEY | TIME_PARTITIONS) {
        2
    } else {
        1
    };
    server
        .save(&sandbox, &[mnemotest::Table::new("notes", vec![odd; copies])])
        .unwrap();
    assert_eq!(
        server
            .load(&sandbox)
            .unwrap()
            .iter()
            .map(|table| table.records.len())
            .sum::<usize>(),
        copies
    );
    assert_ne!(definitions(&mut admin, &schema), before);

    server.save(&sandbox, &[]).unwrap();
    assert_eq!(definitions(&mut admin, &schema), before);
    admin.batch_execute(&format!("DROP SCHEMA {schema} CASCADE")).unwrap();
}

#[test]
#[ignore = "needs PostgreSQL"]
fn each_missing_grant_is_named_by_a_line_that_works() {
    let folder = TempDir::new().unwrap();
    let sandbox = Sandbox::at(&folder, 0).unwrap();
    let server = Postgres::new(url_for_new_role(""));
    let follow = |error: mnemotest::Error| {
        let line = error
            .message()
            .split_once("As a superuser, run `")
            .unwrap_or_else(|| panic!("{error:?}"))
            .1;
        crate::on_postgres::administer(line.trim_end_matches('`'));
    };
    follow(server.schema(&sandbox).unwrap_err());
    let schema = server.schema(&sandbox).unwrap();
    follow(server.save(&sandbox, &[]).unwrap_err());
    server.save(&sandbox, &[]).unwrap();

    connect()
        .batch_execute(&format!("CREATE TABLE {schema}.notes AS SELECT 1 AS n"))
        .unwrap();
    follow(server.load(&sandbox).unwrap_err());
    assert_eq!(server.load(&sandbox).unwrap()[0].records, [Record::new().with("n", 1)]);
    connect()
        .batch_execute(&format!("DROP SCHEMA {schema} CASCADE"))
        .unwrap();
}
