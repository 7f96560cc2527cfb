//! What a test has measured so far.
//!
//! On the way to its suite, a child passes the test's earlier suites and the assertions on them. It
//! is given the parent's results, so that it takes the same way without measuring anything again.

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::sync::{Arc, LazyLock, Mutex};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::destination::DESTINATION;
use crate::harness::mutex::lock;

/// A key, and a result as JSON.
type Entry = (String, String);

thread_local! {
    static OF_THIS_THREAD: Journal = Journal::default();
}

/// In a child, the parent's results for each key, oldest first. They are the first line of its input.
static INHERITED: LazyLock<Mutex<BTreeMap<String, VecDeque<String>>>> = LazyLock::new(|| {
    let line = DESTINATION.as_ref().and_then(|_| io::stdin().lines().next()?.ok());
    let entries: Vec<Entry> = line
        .and_then(|line| serde_json::from_str(&line).ok())
        .unwrap_or_default();
    let mut results = BTreeMap::<_, VecDeque<_>>::new();
    for (key, result) in entries {
        results.entry(key).or_default().push_back(result);
    }
    Mutex::new(results)
});

/// The results of the suites that one thread has made, on whichever threads they were measured.
#[derive(Clone, Default)]
pub(crate) struct Journal(Arc<Mutex<Vec<Entry>>>);

impl Journal {
    pub fn of_this_thread() -> Self {
        LazyLock::force(&INHERITED);
        OF_THIS_THREAD.with(Clone::clone)
    }

    pub fn inherited_or<T: Serialize + DeserializeOwned>(&self, key: String, measure: impl FnOnce() -> T) -> T {
        let inherited = lock(&INHERITED).get_mut(&key).and_then(VecDeque::pop_front);
        let result = inherited
            .and_then(|json| serde_json::from_str(&json).ok())
            .unwrap_or_else(measure);
        lock(&self.0).extend(serde_json::to_string(&result).ok().map(|json| (key, json)));
        result
    }

    pub(super) fn length(&self) -> usize {
        lock(&self.0).len()
    }

    /// The line that hands the first `length` results to a child.
    pub(super) fn line(&self, length: usize) -> String {
        format!("{}\n", serde_json::json!(lock(&self.0)[..length]))
    }
}
