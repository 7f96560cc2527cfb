//! Kills and limits a driver that has started other processes.

use std::process::Command;
use std::time::Duration;
use std::{fs, thread};

use super::{Driver, Timeouts};
use crate::Sandbox;
use crate::harness::fault::Fault;
use crate::harness::operation::Operation;
use crate::harness::process::Limit;
use crate::harness::target::{Store, Target};
use crate::harness::trial::Trial;

/// `audit` lists its processes: itself, one in its group, a daemon, and one that has dropped its
/// environment and left the group. `maintain` kills time.
const SCRIPT: &str = r#"
sleep 600 & ids="\"$$\", \"$!\""
ids="$ids, \"$(setsid sleep 600 >/dev/null & echo $!)\""
env -i setsid sleep 600 & ids="$ids, \"$!\""
read -r request
echo '{"ok": {"protocol": 1, "name": "model", "version": "1", "has": ["audit", "maintain"]}}'
while read -r request; do
    case $request in
        *'"op":"audit"'*) echo "{\"ok\": [$ids]}" ;;
        *'"op":"maintain"'*) sleep 600 ;;
        *) echo '{"ok": null}' ;;
    esac
done
kill $!
"#;

fn run(body: impl AsyncFnOnce(&Target, &Trial, Sandbox) + Send + 'static) {
    let command = || {
        let mut command = Command::new("sh");
        command.args(["-c", SCRIPT]);
        command
    };
    let driver = Driver::start(command, Timeouts::default()).unwrap();
    let target = driver.target().in_own_process().unwrap();
    target
        .runner
        .trial(0, async move |trial| {
            body(&target, trial, trial.sandbox().unwrap()).await
        })
        .result
        .unwrap();
}

async fn ids(store: &mut Store<'_>) -> Vec<String> {
    store.perform(&Operation::Audit(String::new())).await.unwrap().problems
}

fn is_running(id: &String) -> bool {
    fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

fn soft_limit(id: &str) -> String {
    let limits = fs::read_to_string(format!("/proc/{id}/limits")).unwrap();
    limits
        .split_once("Max file size")
        .unwrap()
        .1
        .split_whitespace()
        .next()
        .unwrap()
        .into()
}

#[test]
fn a_kill_from_another_thread_ends_the_call_and_every_process() {
    run(async |target, trial, sandbox| {
        let mut store = target.open(trial, &sandbox).await.unwrap();
        let before = ids(&mut store).await;
        assert_eq!(before.iter().filter(|id| is_running(id)).count(), 4);

        let process = store.process().unwrap();
        thread::spawn(move || {
            // The outcome is the same if the kill comes before the call.
            thread::sleep(Duration::from_millis(20));
            process.kill();
        });
        let end = store.perform(&Operation::Maintain()).await.map(drop);
        assert!(matches!(end, Err(Fault::Panic { is_driver: true, .. })), "{end:?}");
        assert!(!before.iter().any(is_running));
        drop(store);

        assert_ne!(ids(&mut target.open(trial, &sandbox).await.unwrap()).await, before);
    });
}

#[test]
fn a_limit_reaches_every_process_and_one_that_keeps_it_is_not_used_again() {
    run(async |target, trial, sandbox| {
        let mut store = target.open(trial, &sandbox).await.unwrap();
        let before = ids(&mut store).await;
        store.process().unwrap().limit(Limit::FileSize, Some(700)).unwrap();
        assert!(before.iter().all(|id| soft_limit(id) == "700"));
        store.process().unwrap().limit(Limit::FileSize, None).unwrap();
        assert!(before.iter().all(|id| soft_limit(id) == soft_limit("self")));
        store.close().await.unwrap();

        let mut store = target.open(trial, &sandbox).await.unwrap();
        assert_eq!(ids(&mut store).await, before);
        store.process().unwrap().limit(Limit::FileSize, Some(700)).unwrap();
        store.close().await.unwrap();

        assert_ne!(ids(&mut target.open(trial, &sandbox).await.unwrap()).await, before);
        assert!(!before.iter().any(is_running));
    });
}

#[test]
fn a_late_kill_spares_the_next_store() {
    run(async |target, trial, sandbox| {
        let store = target.open(trial, &sandbox).await.unwrap();
        let process = store.process().unwrap();
        store.close().await.unwrap();

        let mut store = target.open(trial, &sandbox).await.unwrap();
        process.kill();
        assert!(process.limit(Limit::FileSize, Some(1)).is_err());
        assert!(ids(&mut store).await.iter().all(is_running));
    });
}

#[test]
fn stores_that_are_open_on_one_folder_have_a_process_each() {
    run(async |target, trial, sandbox| {
        let mut first = target.open(trial, &sandbox).await.unwrap();
        let mut second = target.open(trial, &sandbox).await.unwrap();
        let target = target.clone();
        let nested = target.runner.trial(0, async move |trial| {
            ids(&mut target.open(trial, &sandbox).await.unwrap()).await
        });

        let [one, two, three] = [ids(&mut first).await, ids(&mut second).await, nested.result.unwrap()];
        assert!(one != two && two != three && one != three);
        first.process().unwrap().kill();
        assert!(two.iter().all(is_running));
    });
}
