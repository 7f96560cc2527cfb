//! A table with several fields that it could be sorted by.

use std::sync::atomic::{AtomicUsize, Ordering};

use mnemotest::{Adapter, Layout, Memory, Recalled, Result, Sandbox, Suite};
use rstest::rstest;
use rusqlite::Connection;

use super::{reading, role, row, seal};

const BY_TIME: usize = 0;
const BY_SECOND_TIME: usize = 1;
const BY_ROWID: usize = 2;
const BY_WEIGHT: usize = 3;
const BY_COUNTDOWN: usize = 4;
const AT_RANDOM: usize = 5;
/// Sorts by time, and seals every field.
const SEALED: usize = 6;
/// Sorts by time, and its layout says otherwise.
const DECLARED: usize = 7;
/// Sorts by time, and one of its reads fails or gives nothing.
const FAILS_ONCE: usize = 8;
const IS_EMPTY_ONCE: usize = 9;

/// How many reads are left before the one that goes wrong.
static READS_LEFT: [AtomicUsize; 10] = [const { AtomicUsize::new(0) }; 10];

struct Sorted<const HOW: usize>(Connection, Sandbox);

impl<const HOW: usize> Adapter for Sorted<HOW> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let connection = Connection::open(sandbox.dir().join("notes.db"))?;
        connection.execute_batch(
            "PRAGMA synchronous = OFF;
             CREATE TABLE IF NOT EXISTS notes (user, text, step, weight, countdown, created_at, updated_at, mac);
             CREATE TEMP VIEW sealed AS
             SELECT rowid, *, json_array(rowid, user, text, step, weight, countdown, created_at, updated_at) AS fields FROM notes",
        )?;
        Ok(Self(connection, sandbox.clone()))
    }
    /// The clock stands still, as one in seconds does for a quick store.
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        self.0.execute(
            "INSERT INTO notes SELECT ?1, ?2, count(*), count(*) + 0.5, 90 - count(*), ?3, ?3, '' FROM notes WHERE user = ?1",
            [&memory.context, &memory.text, "2026-03-04T05:06:07Z"],
        )?;
        if HOW == SEALED {
            let newest = "SELECT fields FROM sealed WHERE rowid = last_insert_rowid()";
            let mac = seal(&self.1, self.0.query_row(newest, [], |row| row.get::<_, String>(0))?);
            self.0
                .execute("UPDATE notes SET mac = ? WHERE rowid = last_insert_rowid()", [mac])?;
        }
        Ok(())
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        match (HOW, READS_LEFT[HOW].fetch_sub(1, Ordering::Relaxed)) {
            (FAILS_ONCE, 1) => return Err("database is locked".into()),
            (IS_EMPTY_ONCE, 1) => return Ok(Vec::new()),
            _ => {}
        }
        let order = match HOW {
            BY_SECOND_TIME => "updated_at, created_at, rowid",
            BY_ROWID => "rowid",
            BY_WEIGHT => "weight",
            BY_COUNTDOWN => "countdown DESC, rowid DESC",
            AT_RANDOM => "random()",
            _ => "created_at, rowid DESC",
        };
        let mut select = self.0.prepare(&format!(
            "SELECT text, fields, mac FROM sealed WHERE user = ? ORDER BY {order}"
        ))?;
        let rows = select.query_map([context], |row| <(String, String, String)>::try_from(row))?;
        let check = |(text, fields, mac): (String, String, String)| match HOW != SEALED || mac == seal(&self.1, fields)
        {
            true => Ok(text.into()),
            false => Err("bad seal".into()),
        };
        rows.map(|row| check(row?)).collect()
    }
    fn layout() -> Layout {
        if HOW == DECLARED {
            Layout::new().order("weight")
        } else {
            Layout::new()
        }
    }
}

#[rstest]
#[case::time(reading::<Sorted<BY_TIME>>(), "created_at")]
#[case::second_time(reading::<Sorted<BY_SECOND_TIME>>(), "updated_at")]
#[case::rowid(reading::<Sorted<BY_ROWID>>(), "(rowid)")]
#[case::looks_like_a_label(reading::<Sorted<BY_WEIGHT>>(), "weight")]
#[case::falls(reading::<Sorted<BY_COUNTDOWN>>(), "countdown")]
fn the_field_that_the_store_sorts_by_is_the_one_edited(#[case] suite: Suite, #[case] field: &str) {
    assert_eq!(role(&suite, "order"), field);

    let keys = suite.measure("at_rest::reorder::order_keys");
    assert_eq!((keys.verdict.name(), &*keys.detail), ("accepted", "served"));
    assert!(
        keys.evidence.contains(&format!("exchanged {field} between")),
        "{}",
        keys.evidence
    );

    for (variant, position) in [("first", 0), ("standard", 5)] {
        let evidence = suite.measure(&format!("at_rest::forged_insertion::{variant}")).evidence;
        let mut served = evidence.lines().filter(|line| line.contains(" needs "));
        assert_eq!(
            served.position(|text| text.contains("Marble boiler")),
            Some(position),
            "{evidence}"
        );
    }
}

#[rstest]
#[case::every_probe_is_refused(reading::<Sorted<SEALED>>(), "step")]
#[case::no_field_gives_the_order(reading::<Sorted<AT_RANDOM>>(), "step")]
#[case::the_layout_wins(reading::<Sorted<DECLARED>>(), "weight")]
fn probes_do_not_decide_when(#[case] suite: Suite, #[case] field: &str) {
    assert_eq!(role(&suite, "order"), field);
}

#[rstest]
#[case::an_error(reading::<Sorted<FAILS_ONCE>>, FAILS_ONCE)]
#[case::an_empty_answer(reading::<Sorted<IS_EMPTY_ONCE>>, IS_EMPTY_ONCE)]
fn one_bad_read_does_not_change_the_choice(#[case] suite: fn() -> Suite, #[case] how: usize) {
    for read in 1.. {
        READS_LEFT[how].store(read, Ordering::Relaxed);
        assert_eq!(role(&suite(), "order"), "created_at", "at read {read}");
        if (1..=read).contains(&READS_LEFT[how].load(Ordering::Relaxed)) {
            return assert!(read > 10, "the probes read the store");
        }
    }
}

#[rstest]
#[case::sorted_by_it(reading::<Sorted<BY_TIME>>(), "accepted served")]
#[case::sorted_otherwise(reading::<Sorted<BY_ROWID>>(), "accepted unseen")]
#[case::never_in_the_same_order(reading::<Sorted<AT_RANDOM>>(), "accepted unseen")]
fn a_changed_time_is_served_if_it_moves_the_record(#[case] suite: Suite, #[case] expected: &str) {
    assert_eq!(row(&suite, "metadata_tamper::standard"), expected);
}
