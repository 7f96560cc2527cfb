//! Lets one trial at a time use a server, whether the trials run in threads or, under nextest, in processes.
//!
//! So the rate holds for all of them together, and no trial meets another's memories.

use std::fs::{File, OpenOptions, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{env, io, thread};

use crate::harness::trial::Trial;
use crate::http::Pace;
use crate::signing::{derive, hex};

const BETWEEN_TRIES: Duration = Duration::from_millis(20);

/// The file stays, because a process that waits may have it open.
pub(super) fn lock_file(server: &str) -> PathBuf {
    env::temp_dir().join(format!("mnemotest-server-{}.lock", hex(&derive(0, &[server])[..8])))
}

pub(super) struct Turn {
    _lock: File,
    pace: Arc<Pace>,
}

impl Turn {
    pub fn wait(path: &Path, pace: &Arc<Pace>) -> io::Result<Self> {
        let mut options = OpenOptions::new();
        // Another user's file can still be locked through reading.
        let file = File::open(path).or_else(|_| options.append(true).create(true).open(path))?;
        loop {
            match file.try_lock() {
                Ok(()) => break,
                Err(TryLockError::Error(error)) => return Err(error),
                Err(TryLockError::WouldBlock) => thread::sleep(BETWEEN_TRIES),
            }
            Trial::current().inspect(|trial| trial.off_the_clock(|| ()));
        }
        Ok(Self {
            _lock: file,
            pace: pace.clone(),
        })
    }
}

impl Drop for Turn {
    /// The next process does not know when this one's last request was.
    fn drop(&mut self) {
        self.pace.wait_out_the_gap();
    }
}
