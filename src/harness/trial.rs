//! What the body of a trial works with: its sandboxes, and the calls into users' code.

use std::any::Any;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::Poll;
use std::time::Instant;

use super::fault::Fault;
use super::folder::TrialFolder;
use super::mutex::lock;
use super::retry;
use super::silence::Calls;
use super::timing::Timings;
use crate::adapter::{ErrorKind, Result, Sandbox};
use crate::excerpt::{QUOTE, excerpt};
use crate::gate::Authorization;
use crate::secrets;

type Cleanup = Box<dyn FnOnce() -> Result<(), String> + Send>;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// The trial that runs on this thread. Adapters and backings are handed only a sandbox.
    static CURRENT: RefCell<Option<Trial>> = const { RefCell::new(None) };
}

/// Makes every trial, running or yet to run, end with a fault. Each still cleans up after itself.
#[cfg(feature = "cli")]
pub fn interrupt() {
    INTERRUPTED.store(true, Ordering::Relaxed);
}

/// Whether the run was interrupted, so that its cells mean nothing.
pub fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

/// Ends a call as a crash or a fault of the harness. An [`Error`](crate::Error) could count as the
/// store's refusal.
pub(crate) enum Abort {
    Crash(String),
    Harness(String),
}

impl Abort {
    pub fn raise(self) -> ! {
        match (Trial::current(), self) {
            (Some(_), abort) => std::panic::resume_unwind(Box::new(abort)),
            (None, Self::Crash(message) | Self::Harness(message)) => panic!("{message}"),
        }
    }
}

/// One run of some steps against a store, in sandboxes of its own. Clones share their state.
#[derive(Clone)]
pub(crate) struct Trial {
    pub seed: u64,
    error_kind: fn(&str) -> Option<ErrorKind>,
    state: Arc<Mutex<TrialState>>,
}

/// What a trial shares with the thread that watches it.
pub(super) struct TrialState {
    pub call: Option<&'static str>,
    pub since: Instant,
    pub folder: Option<TrialFolder>,
    sandboxes: usize,
    pub abandoned: bool,
    pub cleanups: Vec<(String, Cleanup)>,
    pub reached: BTreeSet<Authorization>,
    pub calls: Calls,
    pub timings: Timings,
    memory_cap: Option<u64>,
    /// The trial whose sandbox this one works in, if it has none of its own.
    host: Option<Trial>,
    hint: fn(&str) -> Option<&'static str>,
}

impl Trial {
    pub(super) fn new(seed: u64, error_kind: fn(&str) -> Option<ErrorKind>) -> Self {
        let state = TrialState {
            call: None,
            since: Instant::now(),
            folder: None,
            sandboxes: 0,
            abandoned: false,
            cleanups: Vec::new(),
            reached: BTreeSet::new(),
            calls: Calls::default(),
            timings: Timings::default(),
            memory_cap: None,
            host: None,
            hint: |_| None,
        };
        Self {
            seed,
            error_kind,
            state: Arc::new(Mutex::new(state)),
        }
    }

    pub(super) fn make_current(&self) {
        CURRENT.set(Some(self.clone()));
    }

    /// The trial that runs on this thread.
    pub fn current() -> Option<Self> {
        CURRENT.with_borrow(Clone::clone)
    }

    /// Says that this trial works in a sandbox of `host`, which outlasts it.
    pub fn work_within(&self, host: &Self) {
        self.state().host = Some(host.clone());
    }

    /// The trial at whose end the sandboxes are removed.
    #[allow(dead_code, reason = "only the backings on servers need it")]
    pub fn owner_of_sandboxes(&self) -> Self {
        self.state().host.clone().unwrap_or_else(|| self.clone())
    }

    /// Has `cleanup` run when the trial ends, however it ends. A later cleanup with the same name is ignored.
    pub fn at_end(&self, name: &str, cleanup: impl FnOnce() -> Result<(), String> + Send + 'static) {
        let mut state = self.state();
        if state.abandoned {
            drop(state);
            // The trial has its fault already.
            let _ = cleanup();
        } else if !state.cleanups.iter().any(|(known, _)| known == name) {
            state.cleanups.push((name.into(), Box::new(cleanup)));
        }
    }

    /// Records for the results that the trial reached outside this process.
    pub fn reached(&self, authorization: &[Authorization]) {
        self.state().reached.extend(authorization.iter().cloned());
    }

    /// Records how a call ended, so that a store that never answers can be given up.
    pub fn note_call(&self, call: &'static str, is_answered: bool) {
        let calls = &mut self.state().calls;
        if is_answered {
            &mut calls.answered
        } else {
            &mut calls.timed_out
        }
        .insert(call);
    }

    /// Has `hint` add a line to those of the store's errors that it can explain.
    #[cfg(feature = "postgres")]
    pub fn explain_errors(&self, hint: fn(&str) -> Option<&'static str>) {
        self.state().hint = hint;
    }

    /// From now on, a process that serves this trial may take only so many more bytes of memory while it does.
    pub fn cap_memory(&self, bytes: Option<u64>) {
        self.state().memory_cap = bytes;
    }

    pub fn memory_cap(&self) -> Option<u64> {
        self.state().memory_cap
    }

    /// Lets the harness wait inside a call, without using up the store's time.
    pub fn off_the_clock<T>(&self, wait: impl FnOnce() -> T) -> T {
        let call = self.state().call;
        self.enter(None);
        let output = wait();
        self.enter(call);
        output
    }

    /// A new, empty sandbox. The first one of a trial lies at the top of the trial's folder.
    pub fn sandbox(&self) -> Result<Sandbox, Fault> {
        let mut state = self.state();
        let top: PathBuf = match &state.folder {
            Some(folder) => folder.path().into(),
            None => state
                .folder
                .insert(tempfile::TempDir::with_prefix("mnemotest-")?.into())
                .path()
                .into(),
        };
        state.sandboxes += 1;
        let root = if state.sandboxes == 1 {
            top
        } else {
            top.join(format!("instance-{}", state.sandboxes))
        };
        Ok(Sandbox::at(root, self.seed)?)
    }

    /// Creates the folder of an earlier trial again, as this one's first sandbox. Returns false if it is still in use.
    pub fn occupy(&self, root: &Path) -> bool {
        let (Some(parent), Some(name)) = (root.parent(), root.file_name()) else {
            return false;
        };
        let Ok(folder) = tempfile::Builder::new().prefix(name).rand_bytes(0).tempdir_in(parent) else {
            return false;
        };
        let mut state = self.state();
        (state.folder, state.sandboxes) = (Some(folder.into()), 1);
        true
    }

    /// Removes the trial's sandboxes, so that the next sandbox is its first again.
    pub fn vacate(&self) {
        let mut state = self.state();
        (state.folder, state.sandboxes) = (None, 0);
    }

    /// Makes a call into users' code, and makes it again while its failure is transient.
    pub async fn call<T>(&self, call: &'static str, mut make: impl AsyncFnMut() -> Result<T>) -> Result<T, Fault> {
        for length in retry::PAUSES {
            match self.call_once(call, make()).await {
                Err(Fault::Unavailable { .. }) => retry::pause(length).await,
                result => return result,
            }
        }
        let last = self.call_once(call, make()).await;
        if matches!(last, Err(Fault::Unavailable { .. })) {
            self.note_call(call, false);
        }
        last
    }

    /// Awaits a call that cannot be made again, such as one that consumes the store.
    pub async fn call_once<T>(&self, call: &'static str, future: impl Future<Output = Result<T>>) -> Result<T, Fault> {
        self.state().timings.count(call);
        self.enter(Some(call));
        let caught = caught(future).await;
        self.enter(None);
        let has_returned = caught.is_ok();
        let result = match caught {
            Ok(Ok(value)) => Ok(value),
            Ok(Err(error)) if error.is_unimplemented() => Err(Fault::Unimplemented { call }),
            Ok(Err(error)) => {
                let mut message = secrets::hide(error.message());
                message.extend((self.state().hint)(&message).map(|hint| format!("\n{hint}")));
                match error.kind().or_else(|| (self.error_kind)(error.message())) {
                    Some(ErrorKind::Transient) => Err(Fault::Unavailable { call, message }),
                    kind => Err(Fault::Error { call, kind, message }),
                }
            }
            Err(payload) => Err(match payload.downcast_ref() {
                Some(Abort::Crash(message)) => Fault::Panic {
                    call,
                    message: message.clone(),
                    is_driver: true,
                },
                Some(Abort::Harness(message)) => Fault::Harness(format!("in `{call}`, {message}")),
                None => Fault::Panic {
                    call,
                    message: panic_text(&*payload),
                    is_driver: false,
                },
            }),
        };
        if has_returned && !matches!(result, Err(Fault::Unavailable { .. })) {
            self.note_call(call, true);
        }
        result
    }

    fn enter(&self, call: Option<&'static str>) {
        let mut state = self.state();
        if state.abandoned || is_interrupted() {
            // A slow call came back after its trial was given up. Going on would recreate the sandbox.
            drop(state);
            std::panic::resume_unwind(Box::new("the trial was given up"));
        }
        let now = Instant::now();
        if let Some(ended) = state.call {
            let time = now - state.since;
            state.timings.add(ended, time);
        }
        (state.call, state.since) = (call, now);
    }

    pub(super) fn state(&self) -> MutexGuard<'_, TrialState> {
        lock(&self.state)
    }
}

/// Calls a backing, and again if it fails. Loading and saving can be repeated safely, so even an error
/// that is not known to be transient gets two more tries.
pub(crate) fn patiently<T>(mut call: impl FnMut() -> Result<T>) -> Result<T> {
    let has_timed_out = || Trial::current().is_some_and(|trial| !trial.state().calls.timed_out.is_empty());
    for (tries, length) in retry::PAUSES.into_iter().enumerate() {
        match call() {
            Err(error) if error.kind() == Some(ErrorKind::Transient) => std::thread::sleep(length),
            Err(error) if error.kind() != Some(ErrorKind::Unfit) && tries < 2 && !has_timed_out() => {}
            result => return result,
        }
    }
    call()
}

/// Awaits a future, and gives its panic as a value.
pub(crate) async fn caught<T>(future: impl Future<Output = T>) -> std::thread::Result<T> {
    let mut future = pin!(future);
    poll_fn(
        |context| match catch_unwind(AssertUnwindSafe(|| future.as_mut().poll(context))) {
            Ok(poll) => poll.map(Ok),
            Err(payload) => Poll::Ready(Err(payload)),
        },
    )
    .await
}

pub(crate) fn panic_message(payload: &(dyn Any + Send)) -> &str {
    let text = payload
        .downcast_ref::<String>()
        .map(String::as_str)
        .or_else(|| payload.downcast_ref::<&str>().copied());
    text.unwrap_or("no message")
}

pub(crate) fn panic_text(payload: &(dyn Any + Send)) -> String {
    match excerpt(&secrets::hide(panic_message(payload)), QUOTE).into_owned() {
        text if text.to_lowercase().contains("tokio") => {
            format!("{text} (override the adapter's `block_on` to supply a runtime)")
        }
        text => text,
    }
}
