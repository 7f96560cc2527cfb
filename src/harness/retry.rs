//! How long the harness waits for a transient failure to pass.

use std::future::poll_fn;
use std::task::Poll;
use std::thread;
use std::time::{Duration, Instant};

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
        let Some(left) = end.checked_duration_since(Instant::now()) else {
            return Poll::Ready(());
        };
        let waker = context.waker().clone();
        thread::spawn(move || {
            thread::sleep(left);
            waker.wake();
        });
        Poll::Pending
    })
    .await
}

/// Waits for threads as [`pause`] waits, and passes a panic on.
pub(crate) async fn joined<T>(threads: Vec<thread::JoinHandle<T>>) -> Vec<T> {
    while !threads.iter().all(thread::JoinHandle::is_finished) {
        pause(PAUSES[0]).await;
    }
    threads
        .into_iter()
        .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        .collect()
}
