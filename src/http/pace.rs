//! Spaces requests out.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

/// No run lasts longer, and a far longer wait would overflow the clock.
const LONGEST_PAUSE: Duration = Duration::from_secs(7 * 86_400);

/// Shared by all that call one server, so that a limit holds for them together.
#[derive(Debug, Default)]
pub(crate) struct Pace {
    gap: Duration,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    next_turn: Option<Instant>,
    /// Until when the server has asked to be left alone, and with which status.
    pause: Option<(Instant, u16)>,
}

impl Pace {
    /// Lets requests start `gap` apart. The default has no gap.
    pub fn with_gap(gap: Duration) -> Self {
        Self { gap, ..Self::default() }
    }

    /// Blocks until a request may start. If the server has asked for a longer pause than `patience`, the error is
    /// the status with which it did.
    pub fn wait_for_turn(&self, patience: Duration) -> Result<(), u16> {
        loop {
            let mut state = self.state();
            let now = Instant::now();
            if let Some((_, status)) = state.pause.filter(|(end, _)| end.duration_since(now) > patience) {
                return Err(status);
            }
            let Some(turn) = state
                .next_turn
                .max(state.pause.map(|(end, _)| end))
                .filter(|turn| *turn > now)
            else {
                state.next_turn = Some(now + self.gap);
                return Ok(());
            };
            drop(state);
            thread::sleep(turn - now);
        }
    }

    /// Blocks until the last request lies one gap back.
    pub fn wait_out_the_gap(&self) {
        let next_turn = self.state().next_turn;
        thread::sleep(next_turn.map_or(Duration::ZERO, |turn| turn.duration_since(Instant::now())));
    }

    /// Lets no request start for this long.
    pub(super) fn pause(&self, length: Duration, status: u16) {
        let mut state = self.state();
        state.pause = state
            .pause
            .max(Some((Instant::now() + length.min(LONGEST_PAUSE), status)));
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
