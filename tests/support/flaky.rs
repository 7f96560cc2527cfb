//! Wraps an adapter so that some of its calls fail, as those of a busy store do.

#![allow(dead_code, reason = "each test program uses a part")]

use std::collections::BTreeMap;
use std::sync::Mutex;

use mnemotest::{Adapter, Error, ErrorKind, Layout, Memory, Metadata, Query, Recalled, Result, Sandbox, Sharing};

pub const LOCKED: &str = "database is locked";

/// How a call fails.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    /// An error, with the kind that the adapter gives it.
    Error(Option<ErrorKind>),
    /// A read path answers with nothing. Other calls succeed.
    Empty,
}

impl Failure {
    pub const TRANSIENT: Self = Self::Error(Some(ErrorKind::Transient));
    pub const ALL: [Self; 4] = [
        Self::Error(None),
        Self::Error(Some(ErrorKind::Other)),
        Self::TRANSIENT,
        Self::Empty,
    ];
}

/// Which calls fail.
#[derive(Clone, Copy, Debug)]
pub enum Schedule {
    Never,
    /// This many calls in a row, from the one with this number. Calls of all operations count, from 0.
    At {
        call: usize,
        lasting: usize,
    },
    /// The first this many writes.
    Writes(usize),
    /// Every so many searches, as under a rate limit.
    Searches(usize),
    /// One call in `one_in`, drawn from `seed`.
    Random {
        one_in: u64,
        seed: u64,
    },
}

struct Plan {
    failure: Failure,
    schedule: Schedule,
    calls: Vec<&'static str>,
    failed: usize,
}

static PLANS: Mutex<BTreeMap<usize, Plan>> = Mutex::new(BTreeMap::new());

/// `A`, failing as [`Flaky::fail`] has planned. Tests that run at the same time need different `SLOT`s.
pub struct Flaky<A, const SLOT: usize>(pub A);

impl<A, const SLOT: usize> Flaky<A, SLOT> {
    /// Replaces the plan, and counts calls from 0 again.
    pub fn fail(failure: Failure, schedule: Schedule) {
        PLANS.lock().unwrap().insert(
            SLOT,
            Plan {
                failure,
                schedule,
                calls: Vec::new(),
                failed: 0,
            },
        );
    }

    /// The operation of each call since the plan was made.
    pub fn calls() -> Vec<&'static str> {
        PLANS.lock().unwrap()[&SLOT].calls.clone()
    }

    /// How many of those were made to fail.
    pub fn failed() -> usize {
        PLANS.lock().unwrap()[&SLOT].failed
    }

    /// Counts a call. It gives the planned error, or whether the answer is to be empty.
    pub fn enter(operation: &'static str) -> Result<bool> {
        let mut plans = PLANS.lock().unwrap();
        let Some(plan) = plans.get_mut(&SLOT) else {
            return Ok(false);
        };
        let number = plan.calls.len();
        plan.calls.push(operation);

        let fails = match plan.schedule {
            Schedule::Never => false,
            Schedule::At { call, lasting } => (call..call.saturating_add(lasting)).contains(&number),
            Schedule::Writes(count) => operation == "write" && plan.failed < count,
            Schedule::Searches(period) => {
                operation == "search" && plan.calls.iter().filter(|call| **call == "search").count() % period == 0
            }
            Schedule::Random { one_in, seed } => scrambled(scrambled(seed) ^ number as u64).is_multiple_of(one_in),
        };
        plan.failed += usize::from(fails);
        match plan.failure {
            Failure::Error(Some(kind)) if fails => Err(Error::new(kind, LOCKED)),
            Failure::Error(None) if fails => Err(LOCKED.into()),
            _ => Ok(fails),
        }
    }
}

/// The finalizer of SplitMix64.
fn scrambled(number: u64) -> u64 {
    let number = number.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let number = (number ^ (number >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let number = (number ^ (number >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    number ^ (number >> 31)
}

impl<A: Adapter, const SLOT: usize> Adapter for Flaky<A, SLOT> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Self::enter("open")?;
        Ok(Self(A::open(sandbox).await?))
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        Self::enter("write")?;
        self.0.write(memory).await
    }

    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        if Self::enter("read")? {
            Ok(Vec::new())
        } else {
            self.0.read(context).await
        }
    }

    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        if Self::enter("search")? {
            Ok(Vec::new())
        } else {
            self.0.search(query).await
        }
    }

    async fn filter(&mut self, query: &Query, filter: &Metadata) -> Result<Vec<Recalled>> {
        if Self::enter("filter")? {
            Ok(Vec::new())
        } else {
            self.0.filter(query, filter).await
        }
    }

    async fn audit(&mut self, context: &str) -> Result<Vec<String>> {
        Self::enter("audit")?;
        self.0.audit(context).await
    }

    async fn erase(&mut self, memory: &Memory) -> Result<()> {
        Self::enter("erase")?;
        self.0.erase(memory).await
    }

    async fn update(&mut self, memory: &Memory) -> Result<()> {
        Self::enter("update")?;
        self.0.update(memory).await
    }

    async fn wait_until_indexed(&mut self) -> Result<()> {
        self.0.wait_until_indexed().await
    }

    async fn close(self) -> Result<()> {
        Self::enter("close")?;
        self.0.close().await
    }

    fn layout() -> Layout {
        A::layout()
    }

    fn sharing() -> Sharing {
        A::sharing()
    }

    fn error_kind(message: &str) -> Option<ErrorKind> {
        A::error_kind(message).filter(|_| message != LOCKED)
    }
}
