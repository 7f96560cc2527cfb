//! A driver that declares a server.

use std::fs;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use mnemotest::{Adapter, Capability, Layout, Memory, Postgres, Sandbox, Suite};
use redis::Commands;
use rstest::rstest;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{on_postgres, on_redis, url};

/// Starts a check whose driver saves its `open` request and then runs `then`.
pub fn check(folder: &TempDir, url: &str, then: &str) -> Child {
    let hello =
        json!({"protocol": 1, "name": "model", "version": "1", "has": ["read"], "server": url, "configuration": url});
    let script = format!(
        "read -r line; echo '{}'; read -r line; echo \"$line\" >open; {then}",
        json!({"ok": hello})
    );
    let mut command = Command::new(env!("CARGO_BIN_EXE_mnemotest"));
    command.args([
        "check",
        "--only",
        "at_rest::reorder::standard",
        "--json",
        "results",
        "--",
        "sh",
        "-c",
        &script,
    ]);
    command
        .current_dir(folder)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

pub fn opened(folder: &TempDir) -> Value {
    let read = |_| {
        std::thread::sleep(Duration::from_millis(10));
        serde_json::from_slice(&fs::read(folder.path().join("open")).ok()?).ok()
    };
    (0..3000).find_map(read).expect("the driver was never asked to open")
}

fn interrupt(mut child: Child) {
    assert!(
        Command::new("kill")
            .args(["-INT", &child.id().to_string()])
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(child.wait().unwrap().code(), Some(130));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn an_interrupt_drops_the_schema() {
    let folder = TempDir::new().unwrap();
    let mut client = on_postgres::connect();
    let child = check(&folder, &url("MNEMOTEST_POSTGRES_URL"), "sleep 60");
    let schema = opened(&folder)["schema"].as_str().unwrap().to_owned();
    assert!(on_postgres::exists(&mut client, &schema));
    interrupt(child);
    assert!(!on_postgres::exists(&mut client, &schema));
}

#[test]
#[ignore = "needs Redis"]
fn an_interrupt_deletes_the_keys() {
    let folder = TempDir::new().unwrap();
    let mut redis = on_redis::connect();
    let child = check(&folder, &url("MNEMOTEST_REDIS_URL"), "sleep 60");
    let prefix = opened(&folder)["prefix"].as_str().unwrap().to_owned();
    let () = redis.set(format!("{prefix}note"), "text").unwrap();
    interrupt(child);
    assert!(on_redis::keys(&mut redis, &prefix).is_empty());
}

#[rstest]
#[ignore = "needs PostgreSQL and Redis"]
fn the_password_reaches_no_output(
    #[values("MNEMOTEST_POSTGRES_URL", "MNEMOTEST_REDIS_URL")] variable: &str,
    #[values(
        "echo 'tried PASSWORD' >&2",
        r#"echo '{"error": "tried PASSWORD"}'"#,
        "echo 'tried PASSWORD'"
    )]
    then: &str,
) {
    let folder = TempDir::new().unwrap();
    let url = url(variable);
    let password = url
        .rsplit_once('@')
        .and_then(|(start, _)| start.rsplit(':').next())
        .expect("the URL has a password");
    let output = check(&folder, &url, &then.replace("PASSWORD", password))
        .wait_with_output()
        .unwrap();
    let all = [
        output.stdout,
        output.stderr,
        fs::read(folder.path().join("results")).unwrap(),
    ]
    .concat();
    let all = String::from_utf8(all).unwrap();
    assert!(
        all.contains("tried ***") && all.contains(r#""rule": "loopback""#) && !all.contains(password),
        "{all}"
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn nor_does_an_adapters_own_error_show_it() {
    struct Careless;
    impl Adapter for Careless {
        async fn open(_: &Sandbox) -> mnemotest::Result<Self> {
            Err(format!(
                "cannot use {:?}",
                url("MNEMOTEST_POSTGRES_URL").split([':', '@']).collect::<Vec<_>>()
            )
            .into())
        }
        async fn write(&mut self, _: &Memory) -> mnemotest::Result<()> {
            Ok(())
        }
        fn layout() -> Layout {
            Layout::new().backing(Postgres::new(url("MNEMOTEST_POSTGRES_URL")))
        }
    }
    let cell = Suite::adapter::<Careless>(&[Capability::Read]).measure("at_rest::reorder::standard");
    assert!(
        cell.evidence.contains(r#""//mnemotest", "***", "127.0.0.1""#),
        "{cell:?}"
    );
}
