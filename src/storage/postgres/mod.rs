//! The PostgreSQL backing.

mod constraints;
mod errors;
mod extensions;
mod full_text;
mod guards;
mod load;
mod rows;
mod save;
mod schema;

use std::sync::Mutex;
use std::time::Duration;
use std::{fmt, thread};

use postgres::config::Host;
use postgres::{Client, Config, IsolationLevel, NoTls};

use super::server::{self, Access};
use crate::gate::{Authorization, Gate};
use crate::harness::mutex::lock;
use crate::harness::trial::Trial;
use crate::{Backing, Result, Sandbox, Table};
use errors::{explained, with_remedy};
use guards::Purpose;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Values are read and written as text, whose form these fix. With `row_security` off, a policy
/// that would hide rows is an error.
const SETTINGS: &str = "SET search_path = pg_catalog; SET TimeZone = 'UTC'; SET DateStyle = ISO; \
    SET extra_float_digits = 3; SET row_security = off; SET jit = off; \
    SET lock_timeout = '5s'; SET statement_timeout = '25s'";

/// Connections are kept, because logging in costs more than a trial's queries and each `open` makes a new `Postgres`.
static IDLE: Mutex<Vec<(String, Client)>> = Mutex::new(Vec::new());

/// The backing for a store on PostgreSQL. Each sandbox has a schema, and no other is edited.
///
/// ```no_run
/// use mnemotest::{Layout, Postgres};
///
/// # fn open(sandbox: &mnemotest::Sandbox) -> mnemotest::Result<()> {
/// let server = Postgres::new("postgresql://tester@localhost/scratch");
/// // In `Adapter::open`: the store must keep its tables in this schema.
/// let schema = server.schema(sandbox)?;
/// // In `Adapter::layout`:
/// let layout = Layout::new().backing(server);
/// # Ok(()) }
/// ```
///
/// The store's search path should be that schema and then `public`. An extension that the store
/// installs is moved to `public`, and stays there.
///
/// Edits bypass triggers and foreign keys, so the role must be a superuser or have been granted
/// `SET ON PARAMETER session_replication_role`. The connection does not use TLS.
#[derive(Clone)]
pub struct Postgres {
    url: String,
    pub(crate) access: Access<Config>,
}

impl Postgres {
    /// Takes a URL or a `key=value` string, and does not connect yet.
    ///
    /// If it is malformed, or names a host that no [`Rule`](crate::report::Rule) allows, every use gives an error.
    pub fn new(url: impl Into<String>) -> Self {
        let url = url.into();
        Self {
            access: Access::new("PostgreSQL", &url, admit(&url, &Gate::from_environment())),
            url,
        }
    }

    /// Creates the sandbox's schema if it is missing, and gives its name, which needs no quoting.
    ///
    /// The schema is dropped when the trial ends. Outside a trial, that is left to the caller.
    pub fn schema(&self, sandbox: &Sandbox) -> Result<String> {
        if let Some(share) = self.access.share_from_parent(sandbox) {
            return share;
        }
        let name = server::name_of(sandbox);
        extensions::wait_for_first_trial(&self.url);
        self.with_client(|client| {
            extensions::move_out(client, &name)?;
            create_schema(client, &name)
        })?;
        Trial::current().inspect(|trial| trial.explain_errors(extensions::hint));

        let server = self.clone();
        let schema = name.clone();
        self.access.at_end(&name, move || {
            server.with_client(|client| extensions::drop_schema(client, &schema))
        });
        Ok(name)
    }

    /// Runs `work` on a new thread, because the client's own tokio runtime must not start inside the adapter's.
    fn with_client<T: Send>(&self, work: impl FnOnce(&mut Client) -> Result<T> + Send) -> Result<T> {
        let run = |config: &Config| {
            let kept = lock(&IDLE).extract_if(.., |(url, _)| *url == self.url).next();
            let alive = kept.and_then(|(_, mut client)| client.is_valid(CONNECT_TIMEOUT).is_ok().then_some(client));
            let mut client = alive.map_or_else(|| connect(config), Ok).map_err(explained)?;
            let output = work(&mut client);
            lock(&IDLE).push((self.url.clone(), client));
            output
        };
        self.access.with(|config| {
            thread::scope(|scope| scope.spawn(|| run(config)).join())
                .unwrap_or_else(|_| Err("the client panicked".into()))
        })
    }
}

impl Backing for Postgres {
    fn load(&self, sandbox: &Sandbox) -> Result<Vec<Table>> {
        let name = server::name_of(sandbox);
        self.with_client(|client| {
            // The transaction is never committed, which puts the guards back.
            let transaction = client
                .build_transaction()
                .isolation_level(IsolationLevel::RepeatableRead)
                .start();
            let mut transaction = transaction.map_err(explained)?;
            guards::lift(&mut transaction, &name, Purpose::Reading)?;
            load::load(&mut transaction, &name).map_err(explained)
        })
    }

    fn save(&self, sandbox: &Sandbox, tables: &[Table]) -> Result<()> {
        let name = server::name_of(sandbox);
        self.with_client(|client| save::save(client, &name, tables))
    }
}

impl fmt::Debug for Postgres {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Postgres").finish_non_exhaustive()
    }
}

/// The gate sees the hosts as the client itself reads them.
fn admit(url: &str, gate: &Gate) -> Result<(Config, Vec<Authorization>), String> {
    // The parser's message may quote a part of the password.
    let mut config: Config = url
        .parse()
        .map_err(|_| "the URL is malformed, or has an option that is not supported")?;
    let hosts = config.get_hosts().iter().map(|host| match host {
        Host::Tcp(name) => gate.allow_host_of(url, name),
        #[cfg(unix)]
        Host::Unix(_) => Ok(Authorization::unix_socket()),
    });
    let addresses = config
        .get_hostaddrs()
        .iter()
        .map(|address| gate.allow_host_of(url, &address.to_string()));
    let allowed: Vec<_> = hosts
        .chain(addresses)
        .collect::<Result<_, _>>()
        .map_err(|denied| denied.to_string())?;
    if allowed.is_empty() {
        return Err("the URL names no host".into());
    }
    if config.get_connect_timeout().is_none() {
        config.connect_timeout(CONNECT_TIMEOUT);
    }
    Ok((config, allowed))
}

fn connect(config: &Config) -> Result<Client, postgres::Error> {
    let mut client = config.connect(NoTls)?;
    client.batch_execute(SETTINGS)?;
    Ok(client)
}

fn create_schema(client: &mut Client, name: &str) -> Result<()> {
    let Err(error) = client.batch_execute(&format!("CREATE SCHEMA IF NOT EXISTS {name}")) else {
        return Ok(());
    };
    let sql = "SELECT format('GRANT CREATE ON DATABASE %I TO %I', current_database(), current_user)";
    let grant = client.query_one(sql, &[]).map_err(explained)?;
    Err(with_remedy(error, "each sandbox needs a schema", grant.get(0)))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case::plain("postgresql://db.example/scratch")]
    #[case::second_host("postgresql://localhost,db.example/scratch")]
    #[case::host_option("postgresql://localhost/scratch?host=db.example")]
    #[case::address_option("postgresql://localhost/scratch?hostaddr=192.0.2.1")]
    #[case::local_user("postgresql://localhost:pw@db.example/scratch")]
    #[case::keywords("host=localhost host=db.example")]
    fn every_host_in_a_url_needs_consent(#[case] url: &str) {
        assert!(
            admit(url, &Gate::default())
                .unwrap_err()
                .contains("is not on this machine")
        );
    }

    #[rstest]
    #[case::no_host("postgresql:///scratch")]
    #[case::malformed("postgresql://ada:s3cret@localhost:port")]
    #[case::unescaped("postgresql://ada:x@s3cret@localhost")]
    #[case::in_an_option("postgresql://localhost/db?password=x@s3cret")]
    #[case::before_a_slash("postgresql://ada:x@s3cret/y@localhost/db")]
    #[case::before_a_comma("postgresql://ada:x@s3cret,y@localhost/db")]
    fn an_unclear_url_is_refused_and_not_quoted(#[case] url: &str) {
        assert!(
            !admit(url, &Gate::default())
                .unwrap_err()
                .to_lowercase()
                .contains("s3cret")
        );
    }

    #[test]
    #[cfg(unix)]
    fn a_socket_is_local() {
        assert_eq!(
            admit("host=/tmp/scratch", &Gate::default()).unwrap().1,
            [Authorization::unix_socket()]
        );
    }
}
