//! The gate as the command applies it. These drivers only name a host: nothing here can connect to it.

use std::fs;

use mnemotest::report::Rule;
use mnemotest::{Capability, Suite};
use serde_json::json;

use crate::support::{Finished, Run, greeting};

fn naming(run: Run, host: &str) -> Finished {
    run.shell(&greeting(json!({"hosts": [host]})))
}

fn rules(run: &Finished) -> Vec<(&str, Rule)> {
    run.results()
        .authorization
        .iter()
        .map(|allowed| (allowed.target.as_str(), allowed.rule))
        .collect()
}

#[test]
fn another_host_is_refused_before_the_store_is_opened() {
    let script = format!(
        "{}; read -r request && echo 0 >>pids",
        greeting(json!({"hosts": ["db.example"], "has": ["read"]}))
    );
    let run = Run::new(&["check"]).shell(&script);
    run.stopped(2, "MNEMOTEST_ALLOW_DB_EXAMPLE=db.example");
    assert_eq!(run.pids.len(), 1, "the driver was sent a request");
}

#[test]
fn the_results_record_the_rule() {
    let driver = ("driver", Rule::ChildProcess);
    assert_eq!(
        rules(&naming(Run::new(&["check"]), "127.0.0.1")),
        [("127.0.0.1", Rule::Loopback), driver]
    );
    let with_variable = Run::new(&["check"]).env("MNEMOTEST_ALLOW_DB_EXAMPLE", "db.example");
    assert_eq!(
        rules(&naming(with_variable, "db.example")),
        [("db.example", Rule::Variable), driver]
    );
    let with_file = Run::new(&["check"]);
    fs::write(with_file.folder.path().join(".mnemotest-consent"), "db.example\n").unwrap();
    assert_eq!(
        rules(&naming(with_file, "db.example")),
        [("db.example", Rule::ConsentFile), driver]
    );
}

#[test]
fn an_adapter_is_in_process() {
    struct Nothing;
    impl mnemotest::Adapter for Nothing {
        async fn open(_: &mnemotest::Sandbox) -> mnemotest::Result<Self> {
            Ok(Self)
        }
        async fn write(&mut self, _: &mnemotest::Memory) -> mnemotest::Result<()> {
            Ok(())
        }
    }
    let allowed = Suite::adapter::<Nothing>(&[Capability::Read])
        .run(&["front_door"])
        .authorization;
    assert_eq!(
        allowed.iter().map(|allowed| allowed.rule).collect::<Vec<_>>(),
        [Rule::InProcess]
    );
}

#[test]
fn a_password_in_a_failing_start_is_hidden() {
    let run = Run::new(&["check"]).shell("echo 'cannot use postgresql://ada:s3cret@localhost/db' >&2");
    run.stopped(3, "postgresql://ada:***@localhost/db");
}

#[test]
fn an_unknown_kind_of_server_is_unusable() {
    let run = Run::new(&["check"]).shell(&greeting(json!({"server": "mysql://ada:s3cret@localhost"})));
    run.stopped(2, "must start with");
    assert!(!run.stderr.contains("s3cret"));
}
