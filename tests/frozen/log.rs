//! What the stores have seen. It is kept in sets, so that playing an attack again to confirm it changes nothing.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::Value;
use sha2::{Digest, Sha256};

/// The harness opens stores on threads of its own, so they can only report to a global.
static LOG: Mutex<Log> = Mutex::new(Log::EMPTY);
static TURN: Mutex<()> = Mutex::new(());

pub struct Log {
    /// The storage as a store found it, each time that it had been edited.
    pub edits: BTreeSet<String>,
    pub on_edited_storage: Calls,
    pub on_genuine_storage: Calls,
}

pub struct Calls {
    pub calls: BTreeSet<String>,
    /// For each time that a store was open, a digest of its calls in their order.
    pub sessions: BTreeSet<String>,
}

impl Log {
    const EMPTY: Self = Self {
        edits: BTreeSet::new(),
        on_edited_storage: Calls::EMPTY,
        on_genuine_storage: Calls::EMPTY,
    };
}

impl Calls {
    const EMPTY: Self = Self {
        calls: BTreeSet::new(),
        sessions: BTreeSet::new(),
    };
}

/// Gives one test at a time the use of the log.
pub struct Recorder {
    _turn: MutexGuard<'static, ()>,
}

impl Recorder {
    pub fn start() -> Self {
        let recorder = Self {
            _turn: TURN.lock().unwrap_or_else(PoisonError::into_inner),
        };
        recorder.take();
        recorder
    }

    pub fn take(&self) -> Log {
        std::mem::replace(&mut LOG.lock().unwrap(), Log::EMPTY)
    }
}

/// What a store sees between opening and closing. It is logged when it is dropped.
#[derive(Default)]
pub struct Session {
    steps: Vec<String>,
    calls: BTreeSet<String>,
    edits: BTreeSet<String>,
}

impl Session {
    pub fn call(&mut self, call: Value) {
        let call = call.to_string();
        self.steps.push(call.clone());
        self.calls.insert(call);
    }

    pub fn found_edit(&mut self, storage: String) {
        self.steps.push(digest(&storage));
        self.edits.insert(storage);
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let mut log = LOG.lock().unwrap();
        let seen = if self.edits.is_empty() {
            &mut log.on_genuine_storage
        } else {
            &mut log.on_edited_storage
        };
        seen.calls.append(&mut self.calls);
        seen.sessions.insert(digest(self.steps.join("\n")));
        log.edits.append(&mut self.edits);
    }
}

pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    hex(&Sha256::digest(bytes)[..8])
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
