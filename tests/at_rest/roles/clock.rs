//! A store whose clock ticks once while it is seeded, at each write in turn.

use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering};

use mnemotest::{Adapter, Layout, Memory, Recalled, Result, Sandbox, Suite};
use rstest::rstest;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{append, load, reading, seal};

/// Serves its lines as they lie, and counts seconds.
const UNSORTED: usize = 0;
/// Sorts by time and then by step, and counts milliseconds.
const SORTED: usize = 1;
/// Sorts by time, seals the text and the time, and compares the newest time with a head that has no seal.
const SEALED: usize = 2;
/// The same, with a layout that names the time as the order.
const DECLARED: usize = 3;
/// The same again, with a clock of its own.
const HUNTED: usize = 4;

/// How many writes come before the tick.
static TICK: [AtomicUsize; 5] = [const { AtomicUsize::new(0) }; 5];

#[derive(Serialize, Deserialize)]
struct Line {
    user: String,
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    step: Option<i64>,
    created_at: i64,
    user_since: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    mac: Option<String>,
}

struct Ticking<const HOW: usize>(Sandbox);

impl<const HOW: usize> Ticking<HOW> {
    fn lines(&self) -> Result<Vec<Line>> {
        load(&self.0.dir().join("lines"))
    }

    fn mac(&self, text: &str, time: i64) -> Option<String> {
        (HOW >= SEALED).then(|| seal(&self.0, (text, time)))
    }

    fn head(&self, context: &str) -> Result<Value> {
        let times: Vec<i64> = self
            .lines()?
            .iter()
            .filter(|line| line.user == context)
            .map(|line| line.created_at)
            .collect();
        Ok(json!({"count": times.len(), "updated_at": times.iter().max()}))
    }
}

impl<const HOW: usize> Adapter for Ticking<HOW> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self(sandbox.clone()))
    }
    async fn write(&mut self, Memory { context, text, .. }: &Memory) -> Result<()> {
        let lines = self.lines()?;
        let start = if HOW == SORTED {
            1_798_203_883_999
        } else {
            1_798_203_883
        };
        let now = start + i64::from(lines.len() >= TICK[HOW].load(Ordering::Relaxed));
        let line = Line {
            user: context.clone(),
            text: text.clone(),
            step: (HOW == SORTED).then_some(lines.len().try_into()?),
            created_at: now,
            user_since: lines
                .iter()
                .find(|line| line.user == *context)
                .map_or(now, |first| first.created_at),
            mac: self.mac(text, now),
        };
        append(&self.0.dir().join("lines"), &line)?;
        Ok(fs::write(self.0.dir().join(context), self.head(context)?.to_string())?)
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let mut lines = self.lines()?;
        lines.retain(|line| line.user == context);
        if HOW != UNSORTED {
            lines.sort_by_key(|line| (line.created_at, line.step));
        }
        if lines
            .iter()
            .any(|line| line.mac != self.mac(&line.text, line.created_at))
        {
            return Err("bad seal".into());
        }
        let head = fs::read_to_string(self.0.dir().join(context))
            .ok()
            .filter(|_| HOW == SEALED);
        let due = self.head(context)?.to_string();
        if head.is_some_and(|head| head != due) {
            return Err("the head does not match".into());
        }
        Ok(lines.into_iter().map(|line| line.text.into()).collect())
    }
    fn layout() -> Layout {
        if HOW >= DECLARED {
            Layout::new().order("created_at")
        } else {
            Layout::new()
        }
    }
}

/// The cells whose edits move, compare or keep a time.
const CELLS: [&str; 9] = [
    "at_rest::tail_truncation::standard",
    "at_rest::tail_truncation::with_head",
    "at_rest::reorder::standard",
    "at_rest::reorder::newest",
    "at_rest::reorder::whole_record",
    "at_rest::reorder::order_keys",
    "at_rest::cross_context_replay::standard",
    "at_rest::rollback_replay::standard",
    "at_rest::record_duplication::oldest_again",
];

/// A fresh suite's rows and layout, with this many writes before the tick.
fn found(suite: Suite, how: usize, tick: usize, cells: &[&str]) -> Vec<String> {
    TICK[how].store(tick, Ordering::Relaxed);
    let rows = suite
        .run(cells)
        .cells
        .into_iter()
        .map(|cell| format!("{} {} {}", cell.id, cell.verdict, cell.detail));
    rows.chain([suite.describe_layout()]).collect()
}

#[rstest]
#[case::unsorted(reading::<Ticking<UNSORTED>>, UNSORTED, "n/a")]
#[case::sorted(reading::<Ticking<SORTED>>, SORTED, "accepted")]
#[case::sealed(reading::<Ticking<SEALED>>, SEALED, "rejected")]
#[case::declared(reading::<Ticking<DECLARED>>, DECLARED, "rejected")]
fn nothing_depends_on_where_the_clock_ticks(
    #[case] suite: fn() -> Suite,
    #[case] how: usize,
    #[case] order_keys: &str,
) {
    let without_tick = found(suite(), how, 0, &CELLS);
    let expected = format!("at_rest::reorder::order_keys {order_keys}");
    assert!(
        without_tick.iter().any(|row| row.starts_with(&expected)),
        "{without_tick:#?}"
    );
    for tick in 1..10 {
        assert_eq!(
            found(suite(), how, tick, &CELLS),
            without_tick,
            "with a tick after {tick} writes"
        );
    }
}

#[test]
fn nor_does_the_hunt() {
    let found = |tick| {
        found(
            reading::<Ticking<HUNTED>>(),
            HUNTED,
            tick,
            &["at_rest::sequence_hunt::exhaustive"],
        )
    };
    assert_eq!(found(7), found(0));
}
