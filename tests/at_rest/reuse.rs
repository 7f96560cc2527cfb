//! What is done once for many cells, and that no verdict suffers from it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use mnemotest::hunt::at_rest::Hunt;
use mnemotest::reference::ledger::{Ledger, Witnessed};
use mnemotest::{Adapter, Capability, Memory, Recalled, Result, Sandbox, Suite, Verdict};

/// Refuses to open anywhere but where it was made.
const KNOWS_ITS_PATH: usize = 0;
/// Remembers in the process how far each store has got beyond its five seeds, and refuses one that has gone back.
const REMEMBERS: usize = 1;
const IS_HUNTED: usize = 2;

static WRITES: [AtomicUsize; 3] = [const { AtomicUsize::new(0) }; 3];
static OPENED: [Mutex<Vec<PathBuf>>; 3] = [const { Mutex::new(Vec::new()) }; 3];
static LONGEST: Mutex<BTreeMap<PathBuf, usize>> = Mutex::new(BTreeMap::new());

struct Counted<const HOW: usize>(Ledger<Witnessed>, PathBuf);

impl<const HOW: usize> Adapter for Counted<HOW> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let home = sandbox.vault().join("home");
        let path = sandbox.dir().to_string_lossy();
        if std::fs::read_to_string(&home).is_ok_and(|home| home != path) {
            return Err("the store has been moved".into());
        }
        std::fs::write(home, &*path)?;
        OPENED[HOW].lock()?.push(sandbox.dir().into());
        Ok(Self(Ledger::open(sandbox).await?, sandbox.dir().into()))
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        WRITES[HOW].fetch_add(1, Ordering::Relaxed);
        self.0.write(memory).await
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let found = self
            .0
            .read(context)
            .await
            .or_else(|error| if HOW == REMEMBERS { Ok(vec![]) } else { Err(error) })?;
        if HOW == REMEMBERS && !found.is_empty() {
            let mut all = LONGEST.lock()?;
            let longest = all.entry(self.1.join(context)).or_default();
            *longest = found.len().max(*longest);
            if found.len() < *longest && *longest > 5 {
                return Err("the store has gone back".into());
            }
        }
        Ok(found)
    }
}

fn suite<const HOW: usize>() -> Suite {
    Suite::adapter::<Counted<HOW>>(&[Capability::Read])
}

#[test]
fn nine_cells_share_one_seeding_in_its_own_folder_and_leave_nothing() {
    let results = suite::<KNOWS_ITS_PATH>().run(&["at_rest::*::standard"]);
    assert_eq!(
        results
            .cells
            .iter()
            .filter(|cell| cell.verdict == Verdict::Rejected)
            .count(),
        9,
        "{results:#?}"
    );
    // The first cell still holds its folder while the probes seed a second store.
    assert_eq!(WRITES[KNOWS_ITS_PATH].load(Ordering::Relaxed), 2 * 10);
    assert!(
        OPENED[KNOWS_ITS_PATH]
            .lock()
            .unwrap()
            .iter()
            .all(|dir| !dir.parent().unwrap().exists())
    );
}

#[test]
fn a_store_that_remembers_an_earlier_cell_is_seeded_again() {
    let suite = suite::<REMEMBERS>();
    // Its control makes one more genuine write, after which the seeded store looks rolled back.
    let _ = suite.measure("at_rest::content_tamper::then_write");
    let cell = suite.measure("at_rest::content_tamper::standard");
    assert_eq!(
        (cell.verdict, &*cell.detail),
        (Verdict::Accepted, "dropped"),
        "{}",
        cell.evidence
    );
}

#[test]
fn the_hunt_opens_the_store_less_often_than_it_has_sequences() {
    let report = Hunt::new().depth(3).samples(0).run(&suite::<IS_HUNTED>()).unwrap();
    let opened = OPENED[IS_HUNTED].lock().unwrap().len();
    assert!(
        report.findings.is_empty() && opened < report.sequences,
        "{opened} for {report:?}"
    );
}
