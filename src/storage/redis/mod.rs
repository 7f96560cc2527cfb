//! The Redis backing.

mod address;
mod tables;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::time::Duration;

use redis::{Client, Connection, ConnectionAddr, RedisResult, cmd};

use super::difference;
use super::server::{self, Access};
use crate::gate::{Authorization, Gate};
use crate::{Backing, Result, Sandbox, Table};
use tables::{RawBytes, RedisValue};

const TIMEOUT: Duration = Duration::from_secs(10);

/// The backing for a store on Redis. Each sandbox has a key prefix, and no other key is touched.
///
/// ```no_run
/// use mnemotest::{Layout, Redis};
///
/// # fn open(sandbox: &mnemotest::Sandbox) -> mnemotest::Result<()> {
/// let server = Redis::new("redis://localhost");
/// // In `Adapter::open`: each of the store's keys must start with this.
/// let prefix = server.prefix(sandbox)?;
/// // In `Adapter::layout`:
/// let layout = Layout::new().backing(server);
/// # Ok(()) }
/// ```
///
/// It edits strings, hashes, lists, sets, sorted sets and RedisJSON documents. A key of another
/// type is an error. The connection does not use TLS.
#[derive(Clone)]
pub struct Redis {
    pub(crate) access: Access<Client>,
}

impl Redis {
    /// Takes a `redis://`, `valkey://`, `unix://`, `redis+unix://` or `valkey+unix://` URL, and does not connect yet.
    ///
    /// If it is malformed, or names a host that no [`Rule`](crate::report::Rule) allows, every use gives an error.
    pub fn new(url: impl Into<String>) -> Self {
        let url = url.into();
        Self {
            access: Access::new("Redis", &url, admit(&url, &Gate::from_environment())),
        }
    }

    /// The start of the sandbox's keys. It ends in a colon.
    ///
    /// The keys are deleted when the trial ends. Outside a trial, that is left to the caller.
    pub fn prefix(&self, sandbox: &Sandbox) -> Result<String> {
        if let Some(share) = self.access.share_from_parent(sandbox) {
            return share;
        }
        self.with_connection(|connection| Ok(cmd("PING").exec(connection)?))?;
        let server = self.clone();
        let prefix = prefix_of(sandbox);
        self.access.at_end(&prefix.clone(), move || {
            server.with_connection(|connection| replace(connection, &prefix, &BTreeMap::new()))
        });
        Ok(prefix_of(sandbox))
    }

    fn with_connection<T>(&self, work: impl FnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        self.access.with(|client| {
            let mut connection = client.get_connection_with_timeout(TIMEOUT)?;
            connection.set_read_timeout(Some(TIMEOUT))?;
            connection.set_write_timeout(Some(TIMEOUT))?;
            work(&mut connection)
        })
    }
}

impl Backing for Redis {
    fn load(&self, sandbox: &Sandbox) -> Result<Vec<Table>> {
        let prefix = prefix_of(sandbox);
        self.with_connection(|connection| {
            let mut stored = BTreeMap::new();
            for key in keys(connection, &prefix)? {
                stored.extend(read(connection, &key)?.map(|value| (key[prefix.len()..].to_vec(), value)));
            }
            tables::from_keys(stored)
        })
    }

    fn save(&self, sandbox: &Sandbox, tables: &[Table]) -> Result<()> {
        let wanted = tables::to_keys(tables)?;
        // A renamed key may belong to another table.
        if !wanted.values().all(RedisValue::is_valid)
            || difference(&tables::from_keys(wanted.clone())?, tables).is_some()
        {
            return Err(crate::Error::unfit("Redis would not hold the records as they are"));
        }
        self.with_connection(|connection| replace(connection, &prefix_of(sandbox), &wanted))
    }
}

impl fmt::Debug for Redis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Redis").finish_non_exhaustive()
    }
}

/// The gate sees the host as the client itself reads it.
fn admit(url: &str, gate: &Gate) -> Result<(Client, Vec<Authorization>), String> {
    let client = address::client(url).ok_or("the URL is malformed, or asks for TLS")?;
    let allowed = match client.get_connection_info().addr() {
        ConnectionAddr::Tcp(host, _) => gate.allow_host_of(url, host).map_err(|denied| denied.to_string())?,
        ConnectionAddr::Unix(_) => Authorization::unix_socket(),
        _ => return Err("only plain TCP and Unix sockets are supported".into()),
    };
    Ok((client, vec![allowed]))
}

fn prefix_of(sandbox: &Sandbox) -> String {
    server::name_of(sandbox) + ":"
}

fn keys(connection: &mut Connection, prefix: &str) -> RedisResult<BTreeSet<RawBytes>> {
    let mut cursor = 0;
    let mut keys = BTreeSet::new();
    let pattern = format!("{prefix}*");
    loop {
        let (next, found): (u64, Vec<RawBytes>) = cmd("SCAN")
            .arg(cursor)
            .arg("MATCH")
            .arg(&pattern)
            .arg("COUNT")
            .arg(1000)
            .query(connection)?;
        keys.extend(found);
        if next == 0 {
            return Ok(keys);
        }
        cursor = next;
    }
}

fn read(connection: &mut Connection, key: &[u8]) -> Result<Option<RedisValue>> {
    Ok(Some(match cmd("TYPE").arg(key).query::<String>(connection)?.as_str() {
        // It expired since the scan.
        "none" => return Ok(None),
        "string" => RedisValue::String(cmd("GET").arg(key).query(connection)?),
        "ReJSON-RL" => RedisValue::Json(cmd("JSON.GET").arg(key).query(connection)?),
        "hash" => RedisValue::Hash(cmd("HGETALL").arg(key).query(connection)?),
        "list" => RedisValue::List(cmd("LRANGE").arg(key).arg(0).arg(-1).query(connection)?),
        "set" => RedisValue::Set(cmd("SMEMBERS").arg(key).query(connection)?),
        "zset" => RedisValue::SortedSet(
            cmd("ZRANGE")
                .arg(key)
                .arg(0)
                .arg(-1)
                .arg("WITHSCORES")
                .query(connection)?,
        ),
        other => {
            return Err(format!("the store has a key of the type `{other}`, which needs a backing of your own").into());
        }
    }))
}

/// Replaces the keys under the prefix with `wanted`, in one transaction. A key that stays keeps its expiry.
fn replace(connection: &mut Connection, prefix: &str, wanted: &BTreeMap<RawBytes, RedisValue>) -> Result<()> {
    let mut transaction = redis::pipe();
    transaction.atomic();
    let old = keys(connection, prefix)?;
    for key in &old {
        transaction.cmd("DEL").arg(key);
    }
    for (name, stored) in wanted {
        let key = [prefix.as_bytes(), name].concat();
        match stored {
            RedisValue::String(value) => transaction.cmd("SET").arg(&key).arg(value),
            RedisValue::Json(document) => transaction.cmd("JSON.SET").arg(&key).arg(".").arg(document),
            RedisValue::Hash(fields) => transaction.cmd("HSET").arg(&key).arg(fields),
            RedisValue::List(items) => transaction.cmd("RPUSH").arg(&key).arg(items),
            RedisValue::Set(members) => transaction.cmd("SADD").arg(&key).arg(members),
            RedisValue::SortedSet(members) => {
                let scored = members.iter().map(|(member, score)| (score, member));
                transaction.cmd("ZADD").arg(&key).arg(scored.collect::<Vec<_>>())
            }
        };
        let left: i64 = if old.contains(&key) {
            cmd("PTTL").arg(&key).query(connection)?
        } else {
            0
        };
        if left > 0 {
            transaction.cmd("PEXPIRE").arg(&key).arg(left);
        }
    }
    if !old.is_empty() || !wanted.is_empty() {
        transaction.exec(connection)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::gate::Rule;

    #[rstest]
    #[case::loopback("redis://:pw@127.0.0.1:7000/2", Some(Rule::Loopback))]
    #[case::loopback_v6("redis://[::1]", Some(Rule::Loopback))]
    #[case::remote("redis://db.example", None)]
    #[case::local_user("redis://localhost:pw@db.example", None)]
    #[case::malformed("redis://", None)]
    fn the_gate_sees_the_real_host(#[case] url: &str, #[case] rule: Option<Rule>) {
        assert_eq!(
            admit(url, &Gate::default()).ok().map(|(_, allowed)| allowed[0].rule),
            rule
        );
    }

    #[rstest]
    fn a_part_of_a_password_is_not_named_as_a_host(
        #[values(
            "redis://:x@s3cret#y@localhost",
            "redis://:x@s3cret?y@localhost",
            "redis://s3cret:1#y@localhost"
        )]
        url: &str,
    ) {
        assert!(admit(url, &Gate::default()).unwrap_err().contains("%40"));
    }
}
