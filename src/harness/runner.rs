//! Runs users' code under watch, so that a panic or a hang is a value and not the end of the test.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{mem, thread};

use super::fault::Fault;
use super::folder::TrialFolder;
use super::trial::{Trial, is_interrupted, panic_text};
use crate::adapter::ErrorKind;
use crate::gate::Authorization;

/// Between calls only the harness and the adapter's `block_on` run, and a short time-out that was
/// chosen for the store should not apply to them.
const PATIENCE_BETWEEN_CALLS: Duration = Duration::from_secs(120);
/// As much as a main thread gets, because debug builds of async stores need more than a spawned thread's default.
const STACK_SIZE: usize = 8 << 20;

pub(crate) type LocalFuture<'a, T> = Pin<Box<dyn Future<Output = T> + 'a>>;

thread_local! {
    /// What the trials that this thread started have reached.
    static REACHED: RefCell<BTreeSet<Authorization>> = const { RefCell::new(BTreeSet::new()) };
}

/// What the trials that `run` starts have reached outside this process.
pub(crate) fn reached_during(run: impl FnOnce()) -> BTreeSet<Authorization> {
    REACHED.take();
    run();
    REACHED.take()
}

/// How the trials of one adapter are run.
#[derive(Clone, Copy)]
pub(crate) struct Runner {
    pub block_on: fn(LocalFuture<'_, ()>),
    pub timeout: Duration,
    /// Gives a kind to an error that has none.
    pub error_kind: fn(&str) -> Option<ErrorKind>,
}

/// A finished trial. Its sandboxes last as long as `folder` does.
pub(crate) struct Finished<T> {
    /// An error is a hang, or a panic outside any call.
    pub result: Result<T, Fault>,
    pub folder: Option<TrialFolder>,
}

impl Runner {
    /// Runs `body` on a thread of its own, inside one `block_on`. A thread that hangs is left behind,
    /// because it cannot be stopped.
    pub fn trial<T: Send + 'static>(
        self,
        seed: u64,
        body: impl AsyncFnOnce(&Trial) -> T + Send + 'static,
    ) -> Finished<T> {
        if is_interrupted() {
            return Finished {
                result: Err(Fault::Harness("the run was interrupted".into())),
                folder: None,
            };
        }
        let trial = Trial::new(seed, self.error_kind);
        let (sender, receiver) = mpsc::channel();
        let worker = trial.clone();
        let spawned = thread::Builder::new()
            .name("mnemotest trial".into())
            .stack_size(STACK_SIZE)
            .spawn(move || {
                worker.make_current();
                let mut output = None;
                let ran = catch_unwind(AssertUnwindSafe(|| {
                    (self.block_on)(Box::pin(async { output = Some(body(&worker).await) }));
                }));
                let result = match ran {
                    Ok(()) => output.ok_or_else(|| Fault::Harness("`block_on` did not finish the trial".into())),
                    Err(payload) => Err(Fault::Harness(format!(
                        "a panic outside any call: {}",
                        panic_text(&*payload)
                    ))),
                };
                // The receiver is gone if the trial was given up as hung.
                let _ = sender.send(result);
            });
        let mut result = spawned.map_err(Fault::from).and_then(|_| self.watch(&trial, &receiver));
        let mut state = trial.state();
        state.abandoned = true;
        REACHED.with_borrow_mut(|reached| reached.append(&mut state.reached));
        mem::take(&mut state.calls).hand_in();
        let folder = state.folder.take();
        let cleanups = mem::take(&mut state.cleanups);
        let timings = mem::take(&mut state.timings);
        drop(state);
        if let Err(error) = timings.save() {
            result = result.and(Err(Fault::Harness(format!(
                "`MNEMOTEST_TIMINGS` cannot be written: {error}"
            ))));
        }
        for (_, cleanup) in cleanups.into_iter().rev() {
            if let Err(message) = cleanup() {
                result = result.and(Err(Fault::Harness(message)));
            }
        }
        Finished { result, folder }
    }

    fn watch<T>(self, trial: &Trial, receiver: &mpsc::Receiver<Result<T, Fault>>) -> Result<T, Fault> {
        let interval = (self.timeout / 4).clamp(Duration::from_millis(1), Duration::from_secs(1));
        loop {
            match receiver.recv_timeout(interval) {
                Ok(result) => return result,
                Err(RecvTimeoutError::Disconnected) => return Err(Fault::Harness("the trial's thread died".into())),
                Err(RecvTimeoutError::Timeout) => {}
            }
            let mut state = trial.state();
            match (state.call, state.since.elapsed()) {
                (Some(call), waited) if waited > self.timeout => {
                    state.calls.timed_out.insert(call);
                    return Err(Fault::Hang {
                        call,
                        limit: self.timeout,
                    });
                }
                (None, waited) if waited > self.timeout.max(PATIENCE_BETWEEN_CALLS) => {
                    state.calls.timed_out.insert("block_on");
                    return Err(Fault::Harness(
                        "the trial hung outside any call; look at `block_on`".into(),
                    ));
                }
                _ => {}
            }
        }
    }
}
