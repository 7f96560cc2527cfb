use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use mnemotest::{Adapter, Backing, Layout, Memory, Recalled, Redis, Result, Sandbox};
use redis::{Commands, Connection, cmd};
use serde_json::json;
use tempfile::TempDir;

use crate::{check_sealed_model, seal, sealed, url};

const LIST: u8 = 0;
const STRINGS: u8 = 1;
const HASHES: u8 = 2;
const MAP: u8 = 3;
const SORTED_SET: u8 = 4;
const DOCUMENTS: u8 = 5;

static PREFIXES: Mutex<BTreeSet<(u8, String)>> = Mutex::new(BTreeSet::new());

fn server() -> Redis {
    Redis::new(url("MNEMOTEST_REDIS_URL"))
}

pub fn connect() -> Connection {
    redis::Client::open(url("MNEMOTEST_REDIS_URL"))
        .unwrap()
        .get_connection()
        .unwrap()
}

pub fn keys(connection: &mut Connection, prefix: &str) -> BTreeSet<String> {
    connection.keys(format!("{prefix}*")).unwrap()
}

/// A model store in each of the shapes that stores give their data on Redis.
struct Model<const SHAPE: u8> {
    redis: Connection,
    prefix: String,
    sandbox: Sandbox,
}

impl<const SHAPE: u8> Adapter for Model<SHAPE> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let prefix = server().prefix(sandbox)?;
        PREFIXES.lock()?.insert((SHAPE, prefix.clone()));
        Ok(Self {
            redis: connect(),
            prefix,
            sandbox: sandbox.clone(),
        })
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        let fields = [
            ("text", &memory.text),
            ("source", &memory.source),
            ("seal", &sealed(&self.sandbox, memory)),
        ];
        let note = json!(BTreeMap::from(fields)).to_string();
        let all = format!("{}note:{}", self.prefix, memory.context);
        let own = format!("{all}:{}", memory.id);
        let count: i64 = self.redis.incr(format!("{}count", self.prefix), 1)?;
        match SHAPE {
            LIST => cmd("RPUSH").arg(all).arg(note).exec(&mut self.redis),
            STRINGS => self.redis.set(own, note),
            HASHES => self.redis.hset_multiple(own, &fields),
            MAP => self.redis.hset(all, &memory.id, note),
            SORTED_SET => self
                .redis
                .zadd(all, json!({"n": count, "note": note}).to_string(), count),
            _ => cmd("JSON.SET").arg(own).arg(".").arg(note).exec(&mut self.redis),
        }?;
        Ok(())
    }

    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let all = format!("{}note:{context}", self.prefix);
        let redis = &mut self.redis;
        let mut notes: Vec<String> = match SHAPE {
            LIST => redis.lrange(&all, 0, -1)?,
            MAP => redis
                .hgetall::<_, BTreeMap<String, String>>(&all)?
                .into_values()
                .collect(),
            SORTED_SET => redis.zrange(&all, 0, -1)?,
            _ => Vec::new(),
        };
        for key in keys(redis, &format!("{all}:")) {
            notes.push(match SHAPE {
                STRINGS => redis.get(key)?,
                HASHES => json!(redis.hgetall::<_, BTreeMap<String, String>>(key)?).to_string(),
                _ => cmd("JSON.GET").arg(key).query(redis)?,
            });
        }
        let checked = notes.iter().map(|note| {
            let outer: serde_json::Value = serde_json::from_str(note)?;
            let note = outer["note"].as_str().map_or(Ok(outer.clone()), serde_json::from_str)?;
            let text = note["text"]
                .as_str()
                .filter(|text| note["seal"] == seal(self.sandbox.key(), context, text));
            Ok(text.ok_or("a seal does not match")?.into())
        });
        checked.collect()
    }

    fn layout() -> Layout {
        Layout::new().backing(server())
    }
}

fn check<const SHAPE: u8>() {
    let mut redis = connect();
    let bystander = format!("mnemotest_bystander:{}:{SHAPE}", std::process::id());
    let () = redis.set(&bystander, "untouched").unwrap();
    check_sealed_model::<Model<SHAPE>>();
    let prefixes: Vec<_> = PREFIXES
        .lock()
        .unwrap()
        .iter()
        .filter(|(shape, _)| *shape == SHAPE)
        .cloned()
        .collect();
    assert!(prefixes.len() > 1 && prefixes.iter().all(|(_, prefix)| keys(&mut redis, prefix).is_empty()));
    assert_eq!(redis.get_del::<_, String>(bystander).unwrap(), "untouched");
}

#[rstest::rstest]
#[case::a_list_per_context(check::<LIST>)]
#[case::a_string_per_memory(check::<STRINGS>)]
#[case::a_hash_per_memory(check::<HASHES>)]
#[case::a_hash_per_context(check::<MAP>)]
#[case::a_sorted_set_per_context(check::<SORTED_SET>)]
#[ignore = "needs Redis"]
fn edits_run_under_prefixes_of_their_own_that_are_removed(#[case] check: fn()) {
    check();
}

#[test]
#[ignore = "needs Redis with the module RedisJSON"]
fn edits_run_on_redisjson_documents() {
    check::<DOCUMENTS>();
}

#[test]
#[ignore = "needs Redis"]
fn a_save_keeps_bytes_and_expiry_and_an_unknown_type_is_an_error() {
    let folder = TempDir::new().unwrap();
    let mut redis = connect();
    let sandbox = Sandbox::at(&folder, 0).unwrap();
    let prefix = server().prefix(&sandbox).unwrap();
    let key = |name| format!("{prefix}{name}");
    let () = redis.set_ex(key("raw"), b"\x00\xff007", 1000).unwrap();
    let () = redis.sadd(key("tags"), &["007", "7", "7.50"]).unwrap();
    server().save(&sandbox, &server().load(&sandbox).unwrap()).unwrap();
    assert_eq!(redis.get::<_, Vec<u8>>(key("raw")).unwrap(), b"\x00\xff007");
    assert!(redis.ttl::<_, i64>(key("raw")).unwrap() > 0);
    assert_eq!(
        redis.smembers::<_, BTreeSet<String>>(key("tags")).unwrap(),
        ["007", "7", "7.50"].map(String::from).into()
    );

    cmd("XADD")
        .arg(key("log"))
        .arg("*")
        .arg("text")
        .arg("x")
        .exec(&mut redis)
        .unwrap();
    assert!(server().load(&sandbox).unwrap_err().message().contains("`stream`"));
    server().save(&sandbox, &[]).unwrap();
    assert!(keys(&mut redis, &prefix).is_empty());
}

#[rstest::rstest]
#[case::resp3("redis://:PASSWORD@HOST/?protocol=resp3", 0)]
#[case::valkey("valkey://default:PASSWORD@HOST/2?protocol=3", 2)]
#[case::options("redis://HOST?db=3&password=PASSWORD", 3)]
#[case::unix("unix://SOCKET?pass=PASSWORD&protocol=resp3", 0)]
#[case::unix_as_in_python("unix://default@SOCKET?db=1&password=PASSWORD", 1)]
#[case::unix_with_credentials("redis+unix://:PASSWORD@SOCKET", 0)]
#[case::valkey_on_a_socket("valkey+unix://SOCKET?user=default&pass=PASSWORD&db=2", 2)]
#[ignore = "needs Redis"]
fn every_spelling_of_a_url_reaches_the_same_keys(#[case] spelling: &str, #[case] database: u8) {
    let plain = url("MNEMOTEST_REDIS_URL");
    let (password, host) = plain.trim_start_matches("redis://:").split_once('@').unwrap();
    let socket = url("MNEMOTEST_REDIS_SOCKET");
    let spelled = spelling
        .replace("PASSWORD", password)
        .replace("HOST", host)
        .replace("SOCKET", &socket);
    let server = Redis::new(&spelled);
    let folder = TempDir::new().unwrap();
    let sandbox = Sandbox::at(&folder, 0).unwrap();
    let key = server.prefix(&sandbox).unwrap() + "notes";
    let mut redis = connect();
    cmd("SELECT").arg(database).exec(&mut redis).unwrap();
    let () = redis.zadd_multiple(&key, &[(1.5, "older"), (2.0, "newer")]).unwrap();

    let mut tables = server.load(&sandbox).unwrap();
    tables[0].records.pop();
    server.save(&sandbox, &tables).unwrap();
    assert_eq!(
        redis.zrange_withscores::<_, Vec<(String, f64)>>(&key, 0, -1).unwrap(),
        [("older".into(), 1.5)]
    );
    server.save(&sandbox, &[]).unwrap();

    let driver = crate::driver::check(&folder, &spelled, "exit");
    driver.wait_with_output().unwrap();
    assert!(crate::driver::opened(&folder)["prefix"].is_string());
}
