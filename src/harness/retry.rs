//! How long the harness waits for a transient failure to pass.

use std::future::poll_fn;
use std::task::Poll;
use std::thread;
use std::time::{Duration, Instant};

use super::trial::Trial;
use crate::adapter::{ErrorKind, Result};

/// The wait before each further try.
pub(crate) const PAUSES: [Duration; 6] = [
    Duration::from_millis(1),
    Duration::from_millis(5),
    Duration::from_millis(25),
    Duration::from_millis(125),
    Duration::from_millis(600),
    Duration::from_secs(3),
];

/// Waits without blocking the adapter's runtime, whose own tasks may be what keeps the store busy.
pub(crate) async fn pause(length: Duration) {
    let end = Instant::now() + length;
    poll_fn(|context| {
        let Some(left) = end.checked_duration_since(Instant::now()) else { return Poll::Ready(()) };
        let waker = context.waker().clone();
        thread::spawn(move || {
            thread::sleep(left);
            waker.wake();
        });
        Poll::Pending
    })
    .await
}

/// Calls a backing, and again if it fails. Loading and saving can be repeated safely, so even an error
/// that is not known to be transient gets two more tries.
pub(crate) fn patiently<T>(mut call: impl FnMut() -> Result<T>) -> Result<T> {
    for (tries, length) in PAUSES.into_iter().enumerate() {
        match call() {
            Err(error) if error.kind() == Some(ErrorKind::Transient) => thread::sleep(length),
            Err(error) if error.kind() != Some(ErrorKind::Unfit) && tries < 2 && !has_timed_out() => {}
            result => return result,
        }
    }
    call()
}

fn has_timed_out() -> bool {
    Trial::current().is_some_and(|trial| trial.has_timed_out())
}
