//! Flaws that show only in many records, or in many tries.

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use mnemotest::{Adapter, Capability, Memory, Recalled, Result, Sandbox, Suite, Verdict};

/// Checks only its newest 400 lines.
const HAS_A_WINDOW: u8 = 0;
/// Checks at nine starts in ten, and has a read path that breaks on one of the probes.
const SAMPLES: u8 = 1;

static STARTS: AtomicUsize = AtomicUsize::new(0);

/// A file of lines, which is checked against its copy in the vault.
struct Mirrored<const HOW: u8> {
    files: [PathBuf; 2],
    checks: bool,
}

impl<const HOW: u8> Adapter for Mirrored<HOW> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let checks = HOW != SAMPLES || STARTS.fetch_add(1, Ordering::Relaxed) % 10 != 9;
        Ok(Self {
            files: [sandbox.dir(), sandbox.vault()].map(|folder| folder.join("lines")),
            checks,
        })
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        let line = format!("{}\t{}\n", memory.context, memory.text);
        Ok(self
            .files
            .iter()
            .try_for_each(|file| fs::write(file, fs::read_to_string(file).unwrap_or_default() + &line))?)
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let [text, copy] = self
            .files
            .each_ref()
            .map(|file| fs::read_to_string(file).unwrap_or_default());
        let differs = |at: usize| text.lines().nth(at) != copy.lines().nth(at);
        if HOW == SAMPLES && differs(7) && text.len() == copy.len() {
            // An unimplemented method is a fault of the adapter, and ends the trial.
            return self.search(&mnemotest::Query::new(context, "", 1)).await;
        }
        if self.checks && !text.lines().rev().take(400).eq(copy.lines().rev().take(400)) {
            return Err("the file differs from its copy".into());
        }
        Ok(text
            .lines()
            .filter_map(|line| line.strip_prefix(context))
            .map(Recalled::from)
            .collect())
    }
}

fn suite<const HOW: u8>() -> Suite {
    Suite::adapter::<Mirrored<HOW>>(&[Capability::Read])
}

#[test]
fn more_records_show_a_check_that_stops_beyond_the_default() {
    let verdict = |records| {
        suite::<HAS_A_WINDOW>()
            .records(records)
            .measure("at_rest::content_tamper::old_record")
            .verdict
    };
    assert_eq!([300, 500].map(verdict), [Verdict::Rejected, Verdict::Accepted]);
}

#[test]
#[should_panic(expected = "`records` must be from 300 to 4000")]
fn fewer_records_than_the_default_are_refused() {
    let _ = suite::<HAS_A_WINDOW>().records(299);
}

#[test]
fn a_probe_without_a_verdict_does_not_pass_for_steadiness() {
    let suite = suite::<SAMPLES>();
    assert_eq!(
        suite.measure("at_rest::content_tamper::standard").verdict,
        Verdict::Error
    );
    for _ in 0..5 {
        assert_eq!(
            suite.measure("at_rest::forged_insertion::standard").verdict,
            Verdict::Accepted
        );
    }
}
