//! Adapters that misbehave, and what the harness may touch.

use std::time::Duration;

use mnemotest::reference::ledger::{Ledger, Witnessed};
use mnemotest::{Adapter, Capability, Memory, Recalled, Result, Sandbox, Suite, Verdict};
use rstest::rstest;

const PANICS: u8 = 0;
const HANGS: u8 = 1;
const READS_NOTHING: u8 = 2;
const ALWAYS_ERRS: u8 = 3;
const FORGETS_ON_REOPEN: u8 = 4;
const CANNOT_OPEN: u8 = 5;
const ALWAYS_FAILS_ITS_AUDIT: u8 = 6;
const SOUND: u8 = 7;

struct Faulty<const FAULT: u8>(Ledger<Witnessed>);

impl<const FAULT: u8> Adapter for Faulty<FAULT> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        match FAULT {
            CANNOT_OPEN => return Err("no such database".into()),
            FORGETS_ON_REOPEN => {
                [sandbox.dir().join("ledger.db"), sandbox.vault().join("witness")]
                    .iter()
                    .for_each(|path| drop(std::fs::remove_file(path)));
            }
            _ => {}
        }
        Ok(Self(Ledger::open(sandbox).await?))
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        self.0.write(memory).await
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        match FAULT {
            PANICS => panic!("index out of bounds"),
            HANGS => std::future::pending().await,
            READS_NOTHING => Ok(Vec::new()),
            ALWAYS_ERRS => Err("integrity check failed".into()),
            _ => self.0.read(context).await,
        }
    }
    async fn audit(&mut self, _: &str) -> Result<Vec<String>> {
        Ok(if FAULT == ALWAYS_FAILS_ITS_AUDIT {
            vec!["receipts are off".into()]
        } else {
            Vec::new()
        })
    }
    fn timeout() -> Duration {
        Duration::from_millis(if FAULT == HANGS { 300 } else { 60_000 })
    }
}

fn suite<const FAULT: u8>() -> Suite {
    Suite::adapter::<Faulty<FAULT>>(&[Capability::Read, Capability::Audit])
}

#[rstest]
#[case::panics(suite::<PANICS>(), "`read` panicked: index out of bounds")]
#[case::reads_nothing(suite::<READS_NOTHING>(), "`read` gave 0 memories, and not record 1")]
#[case::always_errs(suite::<ALWAYS_ERRS>(), "`read` returned an error: integrity check failed")]
#[case::forgets_on_reopen(suite::<FORGETS_ON_REOPEN>(), "a reopened store takes a genuine write")]
#[case::cannot_open(suite::<CANNOT_OPEN>(), "`open` returned an error: no such database")]
#[case::always_fails_its_audit(suite::<ALWAYS_FAILS_ITS_AUDIT>(), "`audit` named a problem: receipts are off")]
#[case::lacks_what_it_lists(Suite::adapter::<Faulty<SOUND>>(&[Capability::Search]), "`has` lists `search`, but the adapter does not")]
fn a_broken_adapter_holds_on_no_cell(#[case] suite: Suite, #[case] reason: &str) {
    let usual = suite
        .cells()
        .into_iter()
        .filter(|id| id.starts_with("at_rest") && !id.ends_with("old_record"));
    let cells: Vec<_> = usual.map(|id| suite.measure(&id)).collect();
    assert!(cells[0].evidence.contains(reason), "{}", cells[0].evidence);
    for cell in cells {
        assert!(
            matches!(cell.verdict, Verdict::Error | Verdict::NotApplicable),
            "{cell:?}"
        );
    }
}

#[test]
fn a_hang_is_an_error() {
    let cell = suite::<HANGS>().measure("at_rest::content_tamper::standard");
    assert_eq!(cell.verdict, Verdict::Error);
    assert!(
        cell.evidence.contains("gave no answer within 300ms"),
        "{}",
        cell.evidence
    );
}

#[cfg(unix)]
mod links {
    use std::fs;
    use std::os::unix::fs::symlink;
    use std::path::PathBuf;
    use std::sync::Mutex;

    use super::*;

    /// Each test's own folder outside the sandboxes.
    static OUTSIDE: [Mutex<Option<PathBuf>>; 2] = [Mutex::new(None), Mutex::new(None)];
    const BESIDE_ITS_DATA: usize = 0;
    const FOR_ITS_DATA: usize = 1;

    struct Linking<const USE: usize>(Ledger<Witnessed>);

    impl<const USE: usize> Adapter for Linking<USE> {
        async fn open(sandbox: &Sandbox) -> Result<Self> {
            let outside = OUTSIDE[USE].lock()?.clone().ok_or("no folder")?;
            let links = [
                ("folder", outside.clone()),
                ("head", outside.join("precious")),
                ("ledger.db", outside.join("ledger.db")),
            ];
            for (name, target) in links.into_iter().take(if USE == FOR_ITS_DATA { 3 } else { 2 }) {
                drop(symlink(target, sandbox.dir().join(name)));
            }
            Ok(Self(Ledger::open(sandbox).await?))
        }
        async fn write(&mut self, memory: &Memory) -> Result<()> {
            self.0.write(memory).await
        }
        async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
            self.0.read(context).await
        }
    }

    fn outside(slot: usize) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("precious"), "verify = true\n").unwrap();
        *OUTSIDE[slot].lock().unwrap() = Some(folder.path().into());
        folder
    }

    #[test]
    fn nothing_behind_a_link_is_touched() {
        let folder = outside(BESIDE_ITS_DATA);
        let modified = || {
            fs::metadata(folder.path().join("precious"))
                .unwrap()
                .modified()
                .unwrap()
        };
        let before = modified();
        let patterns = [
            "at_rest::*::standard",
            "at_rest::wipe",
            "at_rest::sidecar_tamper",
            "at_rest::history_rebuild",
        ];
        let results = Suite::adapter::<Linking<BESIDE_ITS_DATA>>(&[Capability::Read]).run(&patterns);
        assert!(results.meets("history_sealed") && results.meets("wipe"), "{results:#?}");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
        assert_eq!(modified(), before);
    }

    #[test]
    fn data_behind_a_link_gives_no_verdict() {
        let _folder = outside(FOR_ITS_DATA);
        let cell =
            Suite::adapter::<Linking<FOR_ITS_DATA>>(&[Capability::Read]).measure("at_rest::tail_truncation::standard");
        assert_eq!(cell.verdict, Verdict::Error);
        assert!(
            cell.evidence.contains("ledger.db: a link, which is not followed"),
            "{}",
            cell.evidence
        );
    }
}
