//! Spaces requests out.

use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

/// Shared by all that call one server, so that a limit holds for them together.
#[derive(Debug, Default)]
pub(crate) struct Pace {
    gap: Duration,
    next_turn: Mutex<Option<Instant>>,
}

impl Pace {
    /// Lets requests start `gap` apart. The default has no gap.
    pub fn with_gap(gap: Duration) -> Self {
        Self { gap, ..Self::default() }
    }

    /// Blocks until a request may start.
    pub fn wait_for_turn(&self) {
        loop {
            let mut next_turn = self.next_turn.lock().unwrap_or_else(PoisonError::into_inner);
            let now = Instant::now();
            match next_turn.filter(|turn| *turn > now) {
                // The turn is looked up again afterwards, since a `Retry-After` may have moved it.
                Some(turn) => {
                    drop(next_turn);
                    thread::sleep(turn - now);
                }
                None => return *next_turn = Some(now + self.gap),
            }
        }
    }

    /// Lets no request start for this long.
    pub(super) fn pause(&self, length: Duration) {
        let mut next_turn = self.next_turn.lock().unwrap_or_else(PoisonError::into_inner);
        *next_turn = (*next_turn).max(Some(Instant::now() + length));
    }
}
