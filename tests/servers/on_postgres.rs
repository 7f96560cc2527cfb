use std::hash::{BuildHasher, RandomState};
use std::sync::Mutex;

use mnemotest::{
    Adapter, Backing, ErrorKind, Layout, Memory, Postgres, Recalled, Record, Result, Sandbox, Table, Value,
};
use postgres::{Client, NoTls};
use tempfile::TempDir;

use crate::{check_sealed_model, seal, sealed, url};

/// Logging in is slow, so the model's instances share their connections.
static IDLE: Mutex<Vec<Client>> = Mutex::new(Vec::new());
static SCHEMAS: Mutex<Vec<String>> = Mutex::new(Vec::new());

fn server() -> Postgres {
    Postgres::new(url("MNEMOTEST_POSTGRES_URL"))
}

pub fn connect() -> Client {
    Client::connect(&url("MNEMOTEST_POSTGRES_URL"), NoTls).unwrap()
}

pub fn unique_name() -> String {
    format!("scratch_{:x}", RandomState::new().hash_one(0))
}

/// Grants on one object fail if they are made at the same time, so these statements take turns.
pub fn administer(sql: &str) {
    let mut client = connect();
    client.batch_execute("SELECT pg_advisory_lock(1)").unwrap();
    client.batch_execute(sql).unwrap();
}

/// The URL for a role that is no superuser. `{role}` in `grants` stands for its name.
pub fn url_for_new_role(grants: &str) -> String {
    let role = unique_name();
    let password = unique_name();
    administer(&format!(
        "CREATE ROLE {role} LOGIN PASSWORD '{password}'; {}",
        grants.replace("{role}", &role)
    ));
    format!(
        "postgresql://{role}:{password}@{}",
        url("MNEMOTEST_POSTGRES_URL").rsplit('@').next().unwrap()
    )
}

pub fn exists(client: &mut Client, schema: &str) -> bool {
    client
        .query_opt("SELECT FROM pg_namespace WHERE nspname = $1", &[&schema])
        .unwrap()
        .is_some()
}

/// A model store with what trips raw edits: a foreign key, a check, a unique column and a trigger.
struct Model(Client, Sandbox);

impl Adapter for Model {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let schema = server().schema(sandbox)?;
        let idle = IDLE.lock()?.pop();
        let mut client = idle.unwrap_or_else(connect);
        client.batch_execute(&format!("SET search_path = {schema}, public"))?;
        if !SCHEMAS.lock()?.contains(&schema) {
            SCHEMAS.lock()?.push(schema);
            client.batch_execute(
                "CREATE TABLE owners (name text PRIMARY KEY);
                CREATE TABLE notes (
                    n bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
                    owner text NOT NULL REFERENCES owners,
                    body jsonb NOT NULL,
                    seal text NOT NULL UNIQUE CHECK (length(seal) = 64),
                    created_at timestamptz NOT NULL DEFAULT now(),
                    embedding vector(2) DEFAULT '[0.1, 0.7]',
                    weight real DEFAULT 0.1,
                    words tsvector GENERATED ALWAYS AS (to_tsvector('simple', body->>'text')) STORED);
                CREATE FUNCTION refuse() RETURNS trigger AS 'BEGIN RAISE ''append only''; END' LANGUAGE plpgsql;
                CREATE TRIGGER guard BEFORE UPDATE OR DELETE ON notes EXECUTE FUNCTION refuse()",
            )?;
        }
        Ok(Self(client, sandbox.clone()))
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        self.0.execute(
            "INSERT INTO owners VALUES ($1) ON CONFLICT DO NOTHING",
            &[&memory.context],
        )?;
        let sql = "INSERT INTO notes (owner, body, seal) \
            VALUES ($1, jsonb_build_object('text', $2::text, 'source', $3::text), $4)";
        self.0.execute(
            sql,
            &[&memory.context, &memory.text, &memory.source, &sealed(&self.1, memory)],
        )?;
        Ok(())
    }

    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let rows = self.0.query(
            "SELECT body->>'text', seal FROM notes WHERE owner = $1 ORDER BY n",
            &[&context],
        )?;
        let checked = rows
            .iter()
            .map(|row| match (row.try_get::<_, &str>(0)?, row.try_get::<_, &str>(1)?) {
                (text, found) if found == seal(self.1.key(), context, text) => Ok(text.into()),
                _ => Err("a seal does not match".into()),
            });
        checked.collect()
    }

    async fn close(self) -> Result<()> {
        IDLE.lock()?.push(self.0);
        Ok(())
    }

    fn layout() -> Layout {
        Layout::new().backing(server())
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn edits_run_in_schemas_of_their_own_that_are_removed() {
    let mut client = connect();
    let bystander = Scratch::new("CREATE TABLE notes (n int); INSERT INTO notes VALUES (7)");
    check_sealed_model::<Model>();
    let schemas = SCHEMAS.lock().unwrap();
    assert!(schemas.len() > 1 && !schemas.iter().any(|schema| exists(&mut client, schema)));
    assert_eq!(
        bystander.load(),
        [Table::new("notes", vec![Record::new().with("n", 7)])]
    );
}

/// A schema outside any trial.
struct Scratch {
    sandbox: Sandbox,
    schema: String,
    _folder: TempDir,
}

impl Scratch {
    fn new(sql: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let sandbox = Sandbox::at(&folder, 0).unwrap();
        let schema = server().schema(&sandbox).unwrap();
        connect()
            .batch_execute(&format!("SET search_path = {schema}, public; {sql}"))
            .unwrap();
        Self {
            sandbox,
            schema,
            _folder: folder,
        }
    }

    fn load(&self) -> Vec<Table> {
        server().load(&self.sandbox).unwrap()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        connect()
            .batch_execute(&format!("DROP SCHEMA {} CASCADE", self.schema))
            .unwrap();
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn values_of_every_type_survive_a_save() {
    let scratch = Scratch::new(
        r#"CREATE TYPE mood AS ENUM ('calm');
        CREATE TABLE "Odd ""name""" (flag bool, "small one" int2, ratio float8, nan float8, raw bytea, code char(3),
            bits bit(3), price numeric(5, 2), tags text[], doc json, mood mood, at timestamp, v vector(2), nothing uuid);
        INSERT INTO "Odd ""name""" VALUES (true, -3, 0.21291890726713458, 'NaN', '\x00ff', 'abc', '101', 1.50,
            '{a,"b c"}', '{"a" :  1}', 'calm', '2026-01-02 03:04:05.678', '[0.1,2]', NULL)"#,
    );
    let tables = scratch.load();
    let values =
        ["flag", "small one", "ratio", "raw", "code", "doc"].map(|name| tables[0].records[0].get(name).cloned());
    let expected: [Value; 6] = [
        true.into(),
        (-3).into(),
        0.212_918_907_267_134_58.into(),
        vec![0, 255].into(),
        "abc".into(),
        r#"{"a" :  1}"#.into(),
    ];
    assert_eq!(values, expected.map(Some));
    server().save(&scratch.sandbox, &tables).unwrap();
    assert_eq!(scratch.load(), tables);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_save_that_fails_changes_nothing() {
    let scratch = Scratch::new("CREATE TABLE notes (n int PRIMARY KEY); INSERT INTO notes VALUES (1)");
    let before = scratch.load();
    let twice = Table::new("notes", vec![Record::new().with("n", 2); 2]);
    let error = server().save(&scratch.sandbox, &[twice]).unwrap_err();
    assert!(
        error.kind() == Some(ErrorKind::Unfit) && error.message().contains("duplicate key"),
        "{error:?}"
    );
    let padded = Table::new("notes", vec![Record::new().with("n", " 2")]);
    assert_eq!(
        server().save(&scratch.sandbox, &[padded]).unwrap_err().kind(),
        Some(ErrorKind::Unfit)
    );
    let elsewhere = Table::new("public.notes", vec![Record::new().with("n", 2)]);
    assert!(
        server()
            .save(&scratch.sandbox, &[elsewhere])
            .unwrap_err()
            .message()
            .contains("no table")
    );
    assert_eq!(scratch.load(), before);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_wrong_password_is_not_shown() {
    let folder = TempDir::new().unwrap();
    let url = url("MNEMOTEST_POSTGRES_URL");
    // The server's message names the user, which is the password too.
    let server = Postgres::new(format!(
        "postgresql://s3cret:s3cret@{}",
        url.rsplit('@').next().unwrap()
    ));
    let error = server.schema(&Sandbox::at(&folder, 0).unwrap()).unwrap_err();
    assert!(error.message().contains("authentication failed"), "{error:?}");
    assert!(!format!("{error:?} {server:?}").contains("s3cret"));
}
