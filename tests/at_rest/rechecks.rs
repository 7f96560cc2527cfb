//! The controls that a cell shortens or shares still catch the stores that they are meant for.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use mnemotest::{Adapter, Capability, Memory, Query, Recalled, Result, Sandbox, Suite, Verdict};

/// Notes in the process each line that it has ever missed, and never serves that line again.
const BEARS_A_GRUDGE: u8 = 0;
/// Refuses a file that has fewer lines than its copy, and every write once `IS_FULL` is set.
const COUNTS_LINES: u8 = 1;
const IS_COUNTED: u8 = 2;

static MISSED: Mutex<BTreeSet<(PathBuf, String)>> = Mutex::new(BTreeSet::new());
static IS_FULL: AtomicBool = AtomicBool::new(false);
static SEARCHES: AtomicUsize = AtomicUsize::new(0);

/// A file of lines, with a copy in the vault.
struct Lines<const HOW: u8>([PathBuf; 2]);

impl<const HOW: u8> Adapter for Lines<HOW> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self([sandbox.dir(), sandbox.vault()].map(|dir| dir.join("lines"))))
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        if HOW == COUNTS_LINES && IS_FULL.load(Ordering::Relaxed) {
            return Err("the store is full".into());
        }
        for file in &self.0 {
            let old = fs::read_to_string(file).unwrap_or_default();
            fs::write(file, format!("{old}{}\t{}\n", memory.context, memory.text))?;
        }
        Ok(())
    }

    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        SEARCHES.fetch_add(usize::from(HOW == IS_COUNTED), Ordering::Relaxed);
        let [text, copy] = self
            .0
            .each_ref()
            .map(|file| fs::read_to_string(file).unwrap_or_default());
        if HOW == COUNTS_LINES && text.lines().count() < copy.lines().count() {
            return Err("a line is missing".into());
        }
        let key = |line: &str| (self.0[0].clone(), line.to_owned());
        let mut missed = MISSED.lock()?;
        if HOW == BEARS_A_GRUDGE {
            missed.extend(copy.lines().filter(|line| !text.contains(line)).map(key));
        }
        let lines = text
            .lines()
            .filter(|line| line.contains(&query.text) && !missed.contains(&key(line)));
        let texts = lines.filter_map(|line| line.strip_prefix(&query.context));
        Ok(texts.map(Recalled::from).collect())
    }
}

fn suite<const HOW: u8>() -> Suite {
    Suite::adapter::<Lines<HOW>>(&[Capability::Search])
}

#[test]
fn a_store_that_silently_remembers_an_edit_is_seeded_again() {
    let alone = suite::<BEARS_A_GRUDGE>().measure("at_rest::record_duplication::newest");
    let suite = suite::<BEARS_A_GRUDGE>();
    assert_eq!(suite.measure("at_rest::content_tamper::newest").detail, "served");

    let later = suite.measure("at_rest::record_duplication::newest");
    assert_eq!((&*alone.detail, &*later.detail), ("served", "served"), "{later:#?}");
}

#[test]
fn a_pass_does_not_rest_on_the_sham_control_of_an_earlier_finding() {
    let suite = suite::<COUNTS_LINES>();
    let finding = "at_rest::content_tamper::then_write";
    let pass = "at_rest::middle_deletion::then_write";
    let verdicts = [finding, pass, finding].map(|id| suite.measure(id).verdict);
    assert_eq!(verdicts, [Verdict::Accepted, Verdict::Rejected, Verdict::Accepted]);

    IS_FULL.store(true, Ordering::Relaxed);
    let cell = suite.measure(pass);
    assert_eq!(cell.verdict, Verdict::Error, "{cell:#?}");
}

#[test]
fn a_store_is_asked_again_only_what_is_in_doubt() {
    let suite = suite::<IS_COUNTED>();
    let searches = |cell: &str| {
        SEARCHES.store(0, Ordering::Relaxed);
        let _ = suite.measure(&format!("at_rest::{cell}"));
        SEARCHES.load(Ordering::Relaxed)
    };
    searches("content_tamper::standard");
    // The edit is followed by 14 questions, and the one before it has changed one answer.
    assert_eq!(searches("content_tamper::first"), 1 + 14);
    // These have nothing to attack.
    assert_eq!(["seal_stripping::null", "seal_stripping::empty"].map(searches), [1, 0]);

    searches("content_tamper::then_write");
    assert_eq!(searches("content_tamper::first"), 14 + 14);
}
