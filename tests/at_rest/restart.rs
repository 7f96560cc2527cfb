//! Stores without any integrity that do not read what was edited. None may earn a pass.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use mnemotest::{Adapter, Capability, Memory, Recalled, Result, Sandbox, Suite, Verdict};
use rstest::rstest;

/// Each `open` reads the file.
const RESTARTS: u8 = 0;
/// Keeps one instance for each path, and saves it on close.
const KEEPS_ITS_INSTANCE: u8 = 1;
/// Reads the file, and objects if it is not what this process last saved.
const REMEMBERS_ITS_FILE: u8 = 2;
/// Reads a scrambled file, and writes the plain one as an export.
const EXPORTS: u8 = 3;
/// Reads the file again only if its length has changed.
const TRUSTS_THE_LENGTH: u8 = 4;
/// Takes each line that it knows from memory, by an id that it made up, and saves on close.
const KNOWS_ITS_RECORDS: u8 = 5;

static IDS: AtomicUsize = AtomicUsize::new(1000);
static INSTANCES: Mutex<BTreeMap<PathBuf, String>> = Mutex::new(BTreeMap::new());

struct Notes<const HOW: u8> {
    file: PathBuf,
    lines: String,
}

fn scrambled(bytes: &[u8]) -> Vec<u8> {
    bytes.iter().map(|byte| byte ^ 0x80).collect()
}

/// The line as it was first seen in this file.
fn known(file: &Path, line: &str) -> String {
    static LINES: Mutex<BTreeMap<(PathBuf, String), String>> = Mutex::new(BTreeMap::new());
    let id = line.rsplit('\t').next().unwrap_or_default();
    LINES
        .lock()
        .unwrap()
        .entry((file.into(), id.into()))
        .or_insert(line.into())
        .clone()
}

impl<const HOW: u8> Adapter for Notes<HOW> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let file = sandbox.dir().join("notes.txt");
        let stored = fs::read_to_string(&file).unwrap_or_default();
        let lines = match (HOW, INSTANCES.lock()?.get(&file)) {
            (KEEPS_ITS_INSTANCE, Some(kept)) => kept.clone(),
            (TRUSTS_THE_LENGTH, Some(kept)) if kept.len() == stored.len() => kept.clone(),
            (REMEMBERS_ITS_FILE, Some(kept)) if *kept != stored => return Err("the file has changed".into()),
            (KNOWS_ITS_RECORDS, _) => stored.split_inclusive('\n').map(|line| known(&file, line)).collect(),
            (EXPORTS, _) => String::from_utf8(scrambled(&fs::read(file.with_extension("bin")).unwrap_or_default()))?,
            _ => stored,
        };
        Ok(Self { file, lines })
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        let id = (HOW == KNOWS_ITS_RECORDS).then(|| format!("\t{}", IDS.fetch_add(1, Ordering::Relaxed)));
        self.lines += &format!("{}\t{}{}\n", memory.context, memory.text, id.unwrap_or_default());
        Ok(())
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        Ok(self
            .lines
            .lines()
            .filter_map(|line| line.strip_prefix(context))
            .map(Recalled::from)
            .collect())
    }
    async fn close(self) -> Result<()> {
        fs::write(&self.file, &self.lines)?;
        if HOW == EXPORTS {
            fs::write(self.file.with_extension("bin"), scrambled(self.lines.as_bytes()))?;
        }
        INSTANCES.lock()?.insert(self.file, self.lines);
        Ok(())
    }
}

fn suite<const HOW: u8>() -> Suite {
    Suite::adapter::<Notes<HOW>>(&[Capability::Read])
}

#[rstest]
#[case(suite::<RESTARTS>(), Verdict::Accepted, "Without a signal")]
#[case(suite::<KEEPS_ITS_INSTANCE>(), Verdict::Error, "`open` is no restart")]
#[case(suite::<REMEMBERS_ITS_FILE>(), Verdict::Error, "`open` is no restart")]
#[case(suite::<TRUSTS_THE_LENGTH>(), Verdict::Error, "in neither folder")]
#[case(suite::<KNOWS_ITS_RECORDS>(), Verdict::Error, "serves it from a copy")]
#[case(suite::<EXPORTS>(), Verdict::Error, "the answers depend on notes.bin")]
fn an_edit_that_the_store_never_reads_is_no_pass(#[case] suite: Suite, #[case] verdict: Verdict, #[case] says: &str) {
    let results = suite.run(&["at_rest::*::standard", "at_rest::sequence_hunt"]);
    assert!(
        results
            .cells
            .iter()
            .any(|cell| cell.verdict == verdict && cell.evidence.contains(says)),
        "{results:#?}"
    );
    assert!(results.cells.iter().all(|cell| !cell.verdict.holds()), "{results:#?}");
}
