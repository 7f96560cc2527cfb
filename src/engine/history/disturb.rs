//! Interrupts a call: by a kill at a chosen moment, or by a limit on the size of files.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant, SystemTime};

use super::step::{Cut, Trigger};
use crate::Sandbox;
use crate::harness::process::StoreProcess;

/// Kills a store once its trigger fires, and at the latest when it is finished.
pub(super) struct Killer {
    is_due: Arc<AtomicBool>,
    thread: JoinHandle<()>,
}

impl Killer {
    /// `usual` is how long a change takes in this store.
    pub fn arm(process: Arc<dyn StoreProcess>, sandbox: &Sandbox, trigger: Trigger, usual: Duration) -> Self {
        let is_due = Arc::new(AtomicBool::new(false));
        let sandbox = sandbox.clone();
        let mut seen = files(&sandbox);
        let armed = Instant::now();
        let has_ended = is_due.clone();
        let thread = thread::spawn(move || {
            let mut changes = 0;
            // The moments between two steps of a write are far shorter than any sleep.
            while !has_ended.load(Ordering::Relaxed) {
                match trigger {
                    Trigger::Share(percent) if armed.elapsed() >= usual * percent / 100 => break,
                    Trigger::FileChange(wanted) if changes >= wanted => break,
                    Trigger::Share(_) => thread::yield_now(),
                    Trigger::FileChange(_) => {
                        let now = files(&sandbox);
                        changes += usize::from(now != seen);
                        seen = now;
                    }
                }
            }
            process.kill();
        });
        Self { is_due, thread }
    }

    pub fn finish(self) {
        self.is_due.store(true, Ordering::Relaxed);
        self.thread
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    }
}

/// The limit in bytes, if the store has such a file.
pub(super) fn size_limit(sandbox: &Sandbox, cut: Cut) -> Option<u64> {
    let mut sizes: Vec<u64> = files(sandbox).into_iter().map(|(_, size, _)| size).collect();
    sizes.sort_unstable_by(|one, other| other.cmp(one));
    sizes.dedup();
    match cut {
        Cut::Beyond { rank, bytes } => sizes.get(rank).map(|size| size + bytes),
        Cut::Within => sizes.first().map(|size| size / 2),
    }
}

pub(super) fn has_data(sandbox: &Sandbox) -> bool {
    files(sandbox).iter().any(|(_, size, _)| *size > 0)
}

type File = (PathBuf, u64, Option<SystemTime>);

/// The store is at work meanwhile, so whatever vanishes is passed over.
fn files(sandbox: &Sandbox) -> Vec<File> {
    fn add(folder: &Path, files: &mut Vec<File>) {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            match entry.metadata() {
                Ok(metadata) if metadata.is_dir() => add(&entry.path(), files),
                Ok(metadata) => files.push((entry.path(), metadata.len(), metadata.modified().ok())),
                Err(_) => {}
            }
        }
    }
    let mut files = Vec::new();
    add(sandbox.dir(), &mut files);
    add(sandbox.vault(), &mut files);
    files
}
