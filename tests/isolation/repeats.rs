//! The second play of a script asks less than the first, and pairs share a store. Neither may cost a finding.

use std::collections::BTreeSet;
use std::fs;
use std::sync::Mutex;

use mnemotest::Capability::{Erase, Search, Update};
use mnemotest::Verdict::{KeptOut, Surfaced};
use mnemotest::{Adapter, Memory, Metadata, Query, Recalled, Result, Sandbox, Suite};

use crate::EVERYTHING;
use crate::flaky::{Failure, Flaky, Schedule};
use crate::flaws::Flaw;
use crate::model::{Sound, Store};

/// The flaw of `SoundAtFirst`, and the first text of each script that it has been played with.
static PLAYED: Mutex<(Option<Flaw>, BTreeSet<String>)> = Mutex::new((None, BTreeSet::new()));

/// Has its flaw in every play of a script but the first, as if chance had hidden it there.
struct SoundAtFirst {
    sandbox: Sandbox,
    store: Store,
}

impl Adapter for SoundAtFirst {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let is_flawed = sandbox.vault().join("flawed").exists();
        Ok(Self {
            sandbox: sandbox.clone(),
            store: Store::open(sandbox.dir(), PLAYED.lock().unwrap().0.filter(|_| is_flawed))?,
        })
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        let opens_the_script = memory.id == "note001";
        if opens_the_script && !PLAYED.lock().unwrap().1.insert(memory.text.clone()) {
            fs::write(self.sandbox.vault().join("flawed"), "")?;
            *self = Self::open(&self.sandbox).await?;
        }
        self.store.write(memory)
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        self.store.read(context)
    }
    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        self.store.search(query)
    }
    async fn filter(&mut self, query: &Query, filter: &Metadata) -> Result<Vec<Recalled>> {
        self.store.filter(query, filter)
    }
    async fn update(&mut self, memory: &Memory) -> Result<()> {
        self.store.update(memory)
    }
    async fn erase(&mut self, memory: &Memory) -> Result<()> {
        self.store.erase(memory)
    }
    async fn close(self) -> Result<()> {
        self.store.save()
    }
}

/// Each cell that the gallery pins as `surfaced` for this flaw.
fn cells_that_catch(flaw: Flaw) -> Vec<String> {
    let attack = flaw.attack();
    let folder = env!("CARGO_MANIFEST_DIR");
    let pinned = fs::read_to_string(format!("{folder}/snapshots/isolation__gallery__{attack}.snap")).unwrap();
    let rows = pinned.lines().skip_while(|line| *line != format!("{flaw:?}")).skip(1);
    rows.take_while(|row| row.starts_with(' '))
        .map(|row| row.split_whitespace().collect::<Vec<_>>())
        .filter(|words| words[1] == "surfaced")
        .map(|words| format!("isolation::{attack}::{}", words[0]))
        .collect()
}

#[test]
fn the_second_play_alone_catches_every_flaw_in_every_cell_that_the_first_does() {
    let suite = Suite::adapter::<SoundAtFirst>(EVERYTHING);
    for flaw in Flaw::ALL {
        let cells = cells_that_catch(*flaw);
        assert!(!cells.is_empty(), "{flaw:?}");
        for id in cells {
            *PLAYED.lock().unwrap() = (Some(*flaw), BTreeSet::new());
            let cell = suite.measure(&id);
            assert_eq!(cell.verdict, Surfaced, "{flaw:?}: {cell:#?}");
        }
    }
}

fn calls<const SLOT: usize>(id: &str) -> Vec<&'static str> {
    Flaky::<(), SLOT>::fail(Failure::Empty, Schedule::Never);
    let cell = Suite::adapter::<Flaky<Sound, SLOT>>(&[Search, Update, Erase]).measure(id);
    assert_eq!(cell.verdict, KeptOut, "{cell:#?}");
    Flaky::<(), SLOT>::calls()
}

#[test]
fn the_second_play_makes_every_change_and_asks_less() {
    let calls = calls::<20>("isolation::owner_override::update");
    let sessions: Vec<_> = calls.split(|call| *call == "open").collect();
    let [.., first, _, second, _] = sessions[..] else {
        panic!("two plays with a reopen each are missing from {calls:?}")
    };
    let changes =
        |session: &[&'static str]| -> Vec<_> { session.iter().filter(|call| **call != "search").copied().collect() };
    assert_eq!(changes(first), changes(second));
    assert!(second.len() < first.len(), "{calls:?}");
}

#[test]
fn the_search_plays_every_pair_twice_on_few_stores() {
    let calls = calls::<21>("isolation::id_collision::proptest");
    let count = |operation| calls.iter().filter(|call| **call == operation).count();
    // Each owner of a pair erases once in a play, and a pair that is played alone takes four opens.
    let pairs = std::env::var("PROPTEST_CASES").map_or(64, |cases| cases.parse().unwrap());
    assert_eq!(count("erase"), pairs * 2 * 2);
    assert!(count("open") < pairs + 8, "{} opens", count("open"));
}
