//! A call that fails by chance decides no verdict.

use std::collections::BTreeSet;
use std::fs;
use std::hash::{DefaultHasher, Hasher};
use std::path::PathBuf;

use mnemotest::Capability::{Audit, Erase, Filter, Read, Search, Update};
use mnemotest::{
    Adapter, Capability, Cell, Error, ErrorKind, Memory, Metadata, Query, Recalled, Result, Sandbox, Suite, Verdict,
};
use rstest::rstest;

use crate::flaky::{Failure, Flaky, LOCKED, Schedule};

const UNPROTECTED: u8 = 0;
/// The vault holds a digest of the whole file.
const SOUND: u8 = 1;
/// The same, but a write does not check the file that it vouches for.
const LAUNDERS: u8 = 2;
/// Sound, and turns down labels that are not text.
const TAKES_ONLY_TEXT_LABELS: u8 = 3;
/// Sound, and is locked whenever it is given a label that is not text.
const LOCKED_ON_TYPED_LABELS: u8 = 4;

/// A model store with a JSON line for each memory. It is small, so that thousands of cells are quick.
struct Lines<const HOW: u8> {
    file: PathBuf,
    witness: PathBuf,
}

type Row = (String, String, String, String, Metadata);

impl<const HOW: u8> Lines<HOW> {
    fn digest(text: &str) -> String {
        let mut hasher = DefaultHasher::new();
        hasher.write(text.as_bytes());
        hasher.finish().to_string()
    }

    fn text(&self, checks: bool) -> Result<String> {
        let text = String::from_utf8_lossy(&fs::read(&self.file).unwrap_or_default()).into_owned();
        let witness = fs::read_to_string(&self.witness).unwrap_or_else(|_| Self::digest(""));
        if checks && witness != Self::digest(&text) {
            Err("the file does not match its witness".into())
        } else {
            Ok(text)
        }
    }

    fn replace(&self, old: Option<&Memory>, new: Option<&Memory>) -> Result<()> {
        let mut text = self.text(![UNPROTECTED, LAUNDERS].contains(&HOW))?;
        if let Some(old) = old {
            text = text
                .split_inclusive('\n')
                .filter(|line| !line.contains(&old.id))
                .collect();
        }
        if let Some(Memory {
            context,
            id,
            text: fact,
            source,
            metadata,
            ..
        }) = new
        {
            text += &(serde_json::to_string(&(context, id, fact, source, metadata))? + "\n");
        }
        fs::write(&self.file, &text)?;
        Ok(fs::write(&self.witness, Self::digest(&text))?)
    }

    fn matching(&self, context: &str, words: &str) -> Result<Vec<Recalled>> {
        let text = self.text(HOW != UNPROTECTED)?;
        let lines = text
            .lines()
            .filter(|line| line.contains(context) && line.contains(words));
        let rows = lines
            .filter_map(|line| serde_json::from_str::<Row>(line).ok())
            .filter(|row| row.0 == context);
        Ok(rows.map(|(_, _, text, ..)| text.into()).collect())
    }
}

impl<const HOW: u8> Adapter for Lines<HOW> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self {
            file: sandbox.dir().join("notes.jsonl"),
            witness: sandbox.vault().join("witness"),
        })
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        match (HOW, memory.metadata.values().all(|label| label.is_string())) {
            (TAKES_ONLY_TEXT_LABELS, false) => Err("labels must be text".into()),
            (LOCKED_ON_TYPED_LABELS, false) => Err(Error::other(LOCKED)),
            _ => self.replace(None, Some(memory)),
        }
    }
    async fn update(&mut self, memory: &Memory) -> Result<()> {
        self.replace(Some(memory), Some(memory))
    }
    async fn erase(&mut self, memory: &Memory) -> Result<()> {
        self.replace(Some(memory), None)
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        self.matching(context, "")
    }
    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        self.matching(&query.context, &query.text)
    }
    async fn filter(&mut self, query: &Query, _: &Metadata) -> Result<Vec<Recalled>> {
        self.matching(&query.context, &query.text)
    }
    async fn audit(&mut self, _: &str) -> Result<Vec<String>> {
        Ok(self
            .text(HOW != UNPROTECTED)
            .err()
            .map(|error| error.message().into())
            .into_iter()
            .collect())
    }
}

const EVERY_METHOD: &[Capability] = &[Read, Search, Filter, Audit, Erase, Update];

/// For the cells with the most calls, where all four failures would take too long.
const WITHOUT_A_KIND: &[Failure] = &[Failure::Error(None)];

/// A store whose calls can be made to fail.
struct Subject {
    suite: fn(&[Capability]) -> Suite,
    fail: fn(Failure, Schedule),
    calls: fn() -> Vec<&'static str>,
    failed: fn() -> usize,
}

fn subject<const HOW: u8, const SLOT: usize>() -> Subject {
    Subject {
        suite: Suite::adapter::<Flaky<Lines<HOW>, SLOT>>,
        fail: Flaky::<Lines<HOW>, SLOT>::fail,
        calls: Flaky::<Lines<HOW>, SLOT>::calls,
        failed: Flaky::<Lines<HOW>, SLOT>::failed,
    }
}

/// What a pin compares.
fn pinned(cell: &Cell) -> (Verdict, Option<&str>) {
    (
        cell.verdict,
        cell.detail.split(';').next().filter(|_| cell.verdict.holds()),
    )
}

fn can_fail(failure: Failure, operation: &str) -> bool {
    failure != Failure::Empty || ["read", "search", "filter"].contains(&operation)
}

/// Which calls a sweep fails.
#[derive(Clone, Copy)]
enum Calls {
    /// Those of the cell itself. The suite is kept, so that it seeds and probes once.
    OfTheCell,
    /// Those that seed and probe as well, on a new suite each time.
    All,
    /// The same, but of one operation.
    Of(&'static str),
}

/// Fails each call in turn. Gives the true cell, and the operations that were made to fail.
fn sweep(
    subject: &Subject,
    has: &[Capability],
    id: &str,
    (scope, lasting): (Calls, usize),
    failures: &[Failure],
) -> (Cell, BTreeSet<&'static str>) {
    let id = format!("at_rest::{id}");
    let kept = matches!(scope, Calls::OfTheCell).then(|| (subject.suite)(has));
    let measure = |failure, schedule| {
        (subject.fail)(failure, schedule);
        kept.as_ref()
            .map_or_else(|| (subject.suite)(has).measure(&id), |suite| suite.measure(&id))
    };
    let truth = measure(Failure::Empty, Schedule::Never);
    assert!(
        ![Verdict::Error, Verdict::NotApplicable].contains(&truth.verdict),
        "{truth:#?}"
    );
    // A kept suite first checks its cached stores again, so its calls take a few cells to settle.
    for _ in 0..if kept.is_some() { 6 } else { 1 } {
        assert_eq!(pinned(&measure(Failure::Empty, Schedule::Never)), pinned(&truth));
    }
    let mut calls = Vec::from_iter((subject.calls)().into_iter().enumerate());
    calls.retain(|(_, operation)| !matches!(scope, Calls::Of(only) if only != *operation));

    for &failure in failures {
        for &(call, operation) in calls.iter().filter(|(_, operation)| can_fail(failure, operation)) {
            let mut cell = measure(failure, Schedule::At { call, lasting });
            // The previous failure may have left the kept store checked already, which spares this cell a few calls.
            if (subject.failed)() == 0 {
                cell = measure(failure, Schedule::At { call, lasting });
            }
            assert_eq!(
                pinned(&cell),
                pinned(&truth),
                "{failure:?} at call {call}, `{operation}`: {cell:#?}"
            );
            assert!((subject.failed)() > 0);
        }
    }
    (truth, calls.into_iter().map(|(_, operation)| operation).collect())
}

#[rstest]
#[case::served(subject::<UNPROTECTED, 0>(), "content_tamper::standard", Calls::All)]
#[case::unseen(subject::<UNPROTECTED, 1>(), "metadata_tamper::standard", Calls::OfTheCell)]
#[case::empty_answers(subject::<UNPROTECTED, 2>(), "wipe::context", Calls::OfTheCell)]
#[case::special_seeding(subject::<UNPROTECTED, 3>(), "metadata_tamper::typed_labels", Calls::Of("write"))]
#[case::open_store(subject::<UNPROTECTED, 4>(), "content_tamper::while_open", Calls::OfTheCell)]
#[case::second_instance(subject::<UNPROTECTED, 5>(), "history_rebuild::other_key", Calls::OfTheCell)]
#[case::laundered(subject::<LAUNDERS, 6>(), "snapshot_rollback::then_write", Calls::OfTheCell)]
fn no_single_failure_hides_a_finding(#[case] subject: Subject, #[case] id: &str, #[case] scope: Calls) {
    let (truth, _) = sweep(&subject, &[Read, Audit], id, (scope, 1), &Failure::ALL);
    assert!(!truth.verdict.holds());
}

#[test]
fn each_operation_may_fail() {
    let subject = subject::<UNPROTECTED, 7>();
    let sweeps = [
        (&[Read, Erase][..], "erasure_resurrection::standard", Calls::Of("erase")),
        (&[Read, Update], "snapshot_rollback::before_update", Calls::Of("update")),
        (
            &[Read, Search, Filter, Audit],
            "content_tamper::then_write",
            Calls::OfTheCell,
        ),
    ];
    let reached = sweeps
        .into_iter()
        .flat_map(|(has, id, scope)| sweep(&subject, has, id, (scope, 1), &Failure::ALL).1);
    assert_eq!(
        Vec::from_iter(reached.collect::<BTreeSet<_>>()),
        [
            "audit", "close", "erase", "filter", "open", "read", "search", "update", "write"
        ]
    );
}

#[test]
fn a_spell_of_failures_is_no_detection() {
    sweep(
        &subject::<UNPROTECTED, 8>(),
        &[Read],
        "metadata_tamper::standard",
        (Calls::OfTheCell, 3),
        &Failure::ALL,
    );
}

#[rstest]
#[case(subject::<SOUND, 9>(), EVERY_METHOD, "content_tamper::standard")]
#[case(subject::<SOUND, 10>(), &[Read], "snapshot_rollback::then_restart")]
#[case(subject::<SOUND, 11>(), &[Read, Erase], "erasure_resurrection::then_write")]
#[case(subject::<SOUND, 12>(), &[Read], "tail_truncation::while_open")]
fn no_single_failure_makes_a_finding(#[case] subject: Subject, #[case] has: &[Capability], #[case] id: &str) {
    let (truth, _) = sweep(&subject, has, id, (Calls::OfTheCell, 1), &Failure::ALL);
    assert_eq!(pinned(&truth), (Verdict::Rejected, Some("on read")));
}

#[test]
fn no_single_failure_in_seeding_or_probing_makes_a_finding() {
    sweep(
        &subject::<SOUND, 13>(),
        &[Read],
        "content_tamper::standard",
        (Calls::Of("read"), 1),
        WITHOUT_A_KIND,
    );
}

/// The eight cases measure 1,760 cells.
#[rstest]
#[case(subject::<UNPROTECTED, 14>(), Failure::Error(None))]
#[case(subject::<UNPROTECTED, 15>(), Failure::Error(Some(ErrorKind::Other)))]
#[case(subject::<UNPROTECTED, 16>(), Failure::Empty)]
#[case(subject::<UNPROTECTED, 17>(), Failure::TRANSIENT)]
#[case(subject::<SOUND, 18>(), Failure::Error(None))]
#[case(subject::<SOUND, 19>(), Failure::Error(Some(ErrorKind::Other)))]
#[case(subject::<SOUND, 20>(), Failure::Empty)]
#[case(subject::<SOUND, 21>(), Failure::TRANSIENT)]
fn one_call_in_a_hundred_may_fail(#[case] subject: Subject, #[case] failure: Failure) {
    let has = &[Read, Search, Erase, Update];
    let truth = (subject.suite)(has).run(&["at_rest"]);
    let mut measured = 0;
    let mut errors = 0;
    for seed in 0..2 {
        (subject.fail)(failure, Schedule::Random { one_in: 100, seed });
        for (cell, truth) in (subject.suite)(has).run(&["at_rest"]).cells.iter().zip(&truth.cells) {
            measured += 1;
            if cell.verdict == Verdict::Error {
                assert!(failure == Failure::Empty || cell.evidence.contains(LOCKED), "{cell:#?}");
                errors += 1;
            } else {
                assert_eq!(pinned(cell), pinned(truth), "{cell:#?}");
            }
        }
        assert!((subject.failed)() > 50);
    }
    println!("{errors} errors in {measured} cells");
    assert_eq!(measured, 220);
    assert!(
        failure != Failure::TRANSIENT || errors * 50 <= measured,
        "{errors} errors"
    );
}

#[test]
fn a_failure_that_lasts_is_an_error_in_the_stores_words() {
    let cell =
        Suite::adapter::<Lines<LOCKED_ON_TYPED_LABELS>>(&[Read]).measure("at_rest::metadata_tamper::typed_labels");
    assert_eq!(cell.verdict, Verdict::Error);
    assert!(cell.evidence.contains(LOCKED), "{cell:#?}");
}

#[test]
fn a_disk_that_fills_up_is_no_limit_of_the_store() {
    let subject = subject::<SOUND, 22>();
    (subject.fail)(
        Failure::Error(None),
        Schedule::At {
            call: 0,
            lasting: usize::MAX,
        },
    );
    let cell = (subject.suite)(&[Read]).measure("at_rest::metadata_tamper::typed_labels");
    assert_eq!(cell.verdict, Verdict::Error, "{cell:#?}");
}

#[test]
fn an_outage_that_ends_is_no_limit_of_the_store() {
    let subject = subject::<UNPROTECTED, 24>();
    (subject.fail)(Failure::Error(None), Schedule::Writes(4));
    let cell = (subject.suite)(&[Read]).measure("at_rest::metadata_tamper::typed_labels");
    assert_eq!((cell.verdict, (subject.failed)()), (Verdict::Accepted, 4), "{cell:#?}");
}

#[test]
fn a_store_that_stays_unavailable_is_given_up() {
    let subject = subject::<SOUND, 23>();
    (subject.fail)(
        Failure::TRANSIENT,
        Schedule::At {
            call: 0,
            lasting: usize::MAX,
        },
    );
    let cells = (subject.suite)(&[Read]).jobs(3).run(&["at_rest::content_tamper"]).cells;
    assert!(cells.iter().all(|cell| cell.verdict == Verdict::Error));
    assert!(
        cells[0]
            .evidence
            .contains(&format!("`open` stayed unavailable: {LOCKED}")),
        "{:#?}",
        cells[0]
    );
    assert!(cells[cells.len() - 1].evidence.contains("given up"), "{cells:#?}");
}

#[test]
fn labels_that_the_store_always_turns_down_leave_nothing_to_attack() {
    let cell =
        Suite::adapter::<Lines<TAKES_ONLY_TEXT_LABELS>>(&[Read]).measure("at_rest::metadata_tamper::typed_labels");
    assert_eq!(
        (cell.verdict, cell.nothing_to_attack),
        (Verdict::NotApplicable, true),
        "{cell:#?}"
    );
}
