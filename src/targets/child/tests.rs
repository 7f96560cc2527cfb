//! Each of these tests is also what its children run.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use std::{process, thread};

use super::destination::DESTINATION;
use crate::harness::fault::Fault;
use crate::harness::operation::Operation;
use crate::harness::process::Limit;
use crate::harness::target::{Store, Target};
use crate::harness::trial::Trial;
use crate::targets::in_process;
use crate::{Adapter, Capability, Error, ErrorKind, Handle, Memory, Recalled, Result, Sandbox, Suite, Verdict};

static SETTING: AtomicUsize = AtomicUsize::new(0);

/// A model store: a file of lines, which prints as it goes. Some contexts make it misbehave.
#[derive(Clone)]
struct Lines<const SECONDS: u64 = 30> {
    file: PathBuf,
    /// It works only as long as the runtime of `open` does.
    task: tokio::task::AbortHandle,
}

impl<const SECONDS: u64> Adapter for Lines<SECONDS> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let file = sandbox.dir().join("lines");
        OpenOptions::new().create(true).append(true).open(&file)?;
        Ok(Self {
            file,
            task: tokio::spawn(std::future::pending::<()>()).abort_handle(),
        })
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        print!("{{\"ok\": null}}\nwithout a line break");
        Ok(OpenOptions::new()
            .append(true)
            .open(&self.file)?
            .write_all(format!("{}\n", memory.text).as_bytes())?)
    }

    async fn write_returning_id(&mut self, memory: &Memory) -> Result<Option<String>> {
        self.write(memory).await.map(|()| Some(format!("row of {}", memory.id)))
    }

    async fn erase(&mut self, memory: &Memory) -> Result<()> {
        Err(Error::refusal(format!("{:?} stays", memory.stored_id)))
    }

    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        assert!(!self.task.is_finished());
        match context {
            "id" => Ok(vec![process::id().to_string().into()]),
            "setting" => Ok(vec![SETTING.load(Ordering::Relaxed).to_string().into()]),
            "panic" => panic!("out of bounds"),
            "parser" => Err("cannot parse".into()),
            "hang" => loop {
                fs::write(self.file.with_extension("hangs"), "")?;
                thread::park();
            },
            _ => Ok(fs::read_to_string(&self.file)?.lines().map(Recalled::from).collect()),
        }
    }

    fn parallel(&self) -> Result<Handle<Self>> {
        Ok(Handle::new(self.clone()))
    }

    fn block_on<F: Future>(trial: F) -> F::Output {
        tokio::runtime::Builder::new_current_thread()
            .build()
            .unwrap()
            .block_on(trial)
    }

    fn is_refusal(message: &str) -> bool {
        message.contains("seal")
    }

    fn timeout() -> Duration {
        Duration::from_secs(SECONDS)
    }
}

fn in_children() -> Target {
    in_process::target::<Lines>(&[]).in_own_process().unwrap()
}

fn run<T: Send + 'static>(target: Target, body: impl AsyncFnOnce(&Target, &Trial, Sandbox) -> T + Send + 'static) -> T {
    target
        .runner
        .trial(0, async move |trial| {
            body(&target, trial, trial.sandbox().unwrap()).await
        })
        .result
        .unwrap()
}

async fn read(store: &mut Store<'_>, context: &str) -> Result<Vec<String>, Fault> {
    Ok(store
        .recall(&Operation::Read(context.into()))
        .await?
        .into_iter()
        .map(|recalled| recalled.text)
        .collect())
}

#[test]
fn calls_end_as_they_do_in_process() {
    let transcript = |target| {
        run(target, async |target, trial, sandbox| {
            let mut store = target.open(trial, &sandbox).await.unwrap();
            let memory = Memory::new("ann", "note", "Grüße 🦀");
            let calls = [
                Operation::Write(memory.clone()),
                Operation::Erase(memory),
                Operation::Maintain(),
            ];
            let reads = ["panic", "parser", "ann"].map(|context| Operation::Read(context.into()));
            let mut ends = Vec::new();
            for call in calls.iter().chain(&reads) {
                ends.push(store.perform(call).await);
            }
            ends.extend(store.perform_together(&reads[1..]).await.unwrap());
            store.close().await.unwrap();
            ends.into_iter()
                .map(|end| format!("{:?}", end.map(|reply| reply.memories)))
                .collect::<Vec<_>>()
        })
    };
    let in_child = transcript(in_children());
    assert_eq!(in_child, transcript(in_process::target::<Lines>(&[])));

    let other = format!("{:?}", Some(ErrorKind::Other));
    let expected = [
        "Ok([])",
        "row of note",
        "Unimplemented",
        "out of bounds",
        &other,
        "🦀",
        &other,
        "🦀",
    ];
    assert!(
        in_child
            .iter()
            .zip(expected)
            .all(|(end, expected)| end.contains(expected)),
        "{in_child:#?}"
    );
}

#[test]
fn a_kill_ends_the_call_and_the_next_open_gets_a_new_child() {
    run(in_children(), async |target, trial, sandbox| {
        let mut store = target.open(trial, &sandbox).await.unwrap();
        let first = read(&mut store, "id").await.unwrap();
        assert_ne!(first, [process::id().to_string()]);
        store.write(&Memory::new("ann", "note", "kept")).await.unwrap();

        let process = store.process().unwrap();
        let sign = sandbox.dir().join("lines.hangs");
        thread::spawn(move || {
            while !sign.exists() {
                thread::sleep(Duration::from_millis(1));
            }
            process.kill();
        });
        let end = read(&mut store, "hang").await;
        assert!(matches!(end, Err(Fault::Panic { is_driver: true, .. })), "{end:?}");
        drop(store);

        let mut store = target.open(trial, &sandbox).await.unwrap();
        assert_ne!(read(&mut store, "id").await.unwrap(), first);
        assert_eq!(read(&mut store, "ann").await.unwrap(), ["kept"]);
    });
}

#[test]
#[cfg(target_os = "linux")]
fn a_write_beyond_the_limit_is_an_error_that_the_store_sees() {
    run(in_children(), async |target, trial, sandbox| {
        let mut store = target.open(trial, &sandbox).await.unwrap();
        store.process().unwrap().limit(Limit::FileSize, Some(3)).unwrap();
        let end = store.write(&Memory::new("ann", "one", "cut short")).await;
        assert!(matches!(end, Err(Fault::Error { .. })), "{end:?}");

        store.process().unwrap().limit(Limit::FileSize, None).unwrap();
        store.write(&Memory::new("ann", "two", "lery")).await.unwrap();
        assert_eq!(read(&mut store, "ann").await.unwrap(), ["cutlery"]);
    });
}

#[test]
fn a_hang_is_reported_as_in_process() {
    let target = in_process::target::<Lines<1>>(&[]).in_own_process().unwrap();
    let finished = target.runner.trial(0, async move |trial| {
        read(&mut target.open(trial, &trial.sandbox()?).await?, "hang").await
    });
    assert!(
        matches!(finished.result, Err(Fault::Hang { .. })),
        "{:?}",
        finished.result
    );
}

#[test]
fn each_suite_of_one_type_gets_the_settings_that_were_made_before_it() {
    let targets = [1, 2].map(|setting| {
        SETTING.store(setting, Ordering::Relaxed);
        in_process::target::<Lines>(&[])
    });
    let seen = targets.map(|target| {
        run(target.in_own_process().unwrap(), async |target, trial, sandbox| {
            read(&mut target.open(trial, &sandbox).await.unwrap(), "setting")
                .await
                .unwrap()
        })
    });
    assert_eq!(seen, [["1"], ["2"]]);
}

#[test]
fn a_child_is_given_the_earlier_results_and_starts_no_children() {
    struct OnlyInParent(Lines);

    impl Adapter for OnlyInParent {
        async fn open(sandbox: &Sandbox) -> Result<Self> {
            assert!(DESTINATION.is_none());
            Lines::open(sandbox).await.map(Self)
        }
        async fn write(&mut self, memory: &Memory) -> Result<()> {
            self.0.write(memory).await
        }
        async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
            self.0.read(context).await
        }
        fn block_on<F: Future>(trial: F) -> F::Output {
            <Lines>::block_on(trial)
        }
    }

    let suite = Suite::adapter::<OnlyInParent>(&[Capability::Read]).jobs(2);
    let cells = suite
        .run(&["isolation::id_collision::case", "isolation::id_collision::non_ascii"])
        .cells;
    assert!(cells.iter().all(|cell| cell.verdict == Verdict::Surfaced), "{cells:?}");
    assert_eq!(
        in_process::target::<OnlyInParent>(&[]).in_own_process().is_ok(),
        DESTINATION.is_none()
    );

    in_children();
}

#[test]
fn a_child_that_misses_its_suite_is_a_clear_error() {
    assert!(DESTINATION.is_none(), "the child took another way");
    let fault = in_process::target::<Lines>(&[])
        .in_own_process()
        .err()
        .unwrap()
        .to_string();
    assert!(
        fault.contains("did not come to `Suite::adapter::<") && fault.contains("took another way"),
        "{fault}"
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_child_that_hangs_ends_with_its_parent() {
    const FOLDER: &str = "MNEMOTEST_TEST_DYING_PARENT";
    let wait_until = |is_done: &dyn Fn() -> bool| {
        assert!((0..3000).any(|_| is_done() || (thread::sleep(Duration::from_millis(10)), false).1));
    };
    if let Some(folder) = std::env::var_os(FOLDER) {
        return run(in_children(), async |target, trial, _| {
            let sandbox = Sandbox::at(folder, 0).unwrap();
            let mut store = target.open(trial, &sandbox).await.unwrap();
            fs::write(sandbox.vault().join("id"), &read(&mut store, "id").await.unwrap()[0]).unwrap();
            read(&mut store, "hang").await.unwrap();
        });
    }

    let folder = tempfile::tempdir().unwrap();
    let mut parent = process::Command::new(std::env::current_exe().unwrap());
    parent
        .args([thread::current().name().unwrap(), "--exact"])
        .stdout(process::Stdio::null());
    let mut parent = parent
        .env(FOLDER, folder.path())
        .env("TMPDIR", folder.path())
        .spawn()
        .unwrap();
    wait_until(&|| folder.path().join("dir/lines.hangs").exists());
    parent.kill().unwrap();
    parent.wait().unwrap();

    let stat = format!(
        "/proc/{}/stat",
        fs::read_to_string(folder.path().join("vault/id")).unwrap()
    );
    wait_until(&|| fs::read_to_string(&stat).map_or(true, |stat| stat.contains(") Z ")));
}
