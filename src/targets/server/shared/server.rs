//! What the trials on one server have in common.

use std::cell::Cell;
use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use super::cells::{self, Standing};
use super::turn;
use crate::harness::mutex::lock;
use crate::results::run::{Footprint, LeftBehind};
use crate::targets::caution::Caution;
use crate::targets::server::link::Setup;
use crate::targets::server::trouble::{Kind, Trouble};

/// After so many contexts that could not be erased, the run writes no more.
const MOST_LEFT_BEHIND: usize = 20;

thread_local! {
    /// How many foreign texts were served in the trials that this thread has started. A visit adds its own as it ends.
    pub(super) static SIGHTINGS: Cell<usize> = const { Cell::new(0) };
}

pub(in crate::targets::server) struct SharedServer {
    pub(super) setup: Arc<Setup>,
    pub(super) lock_file: PathBuf,
    /// It is false until the probe has shown it.
    pub keeps_contexts_apart: AtomicBool,
    /// Foreign texts are told apart by a hash whose key ends with the run.
    hasher: RandomState,
    foreign_texts: Mutex<HashSet<u64>>,
    left_behind: Mutex<Vec<LeftBehind>>,
}

impl SharedServer {
    pub fn new(setup: &Arc<Setup>) -> Self {
        let file = &setup.file;
        let address = file.url(&file.constants).ok().flatten();
        let command = || file.launch().filter_map(|it| it.fill(&file.constants).ok()).collect();
        Self {
            setup: setup.clone(),
            lock_file: turn::lock_file(&address.map_or_else(command, |url| url.origin().ascii_serialization())),
            keeps_contexts_apart: AtomicBool::new(false),
            hasher: RandomState::new(),
            foreign_texts: Mutex::default(),
            left_behind: Mutex::default(),
        }
    }

    pub(super) fn standing(&self) -> Standing {
        let server = &self.setup.file.server;
        Standing {
            is_disposable: server.disposable,
            has_fixed_accounts: !server.tokens.is_empty(),
            keeps_contexts_apart: self.keeps_contexts_apart.load(Ordering::Relaxed),
        }
    }

    pub(super) fn count_foreign(&self, text: &str) {
        lock(&self.foreign_texts).insert(self.hasher.hash_one(text));
    }

    /// It is also said at once, because a test or an interrupted run writes no results.
    pub(super) fn leave_behind(&self, left: LeftBehind) {
        let LeftBehind { context, reason } = &left;
        let _ = writeln!(
            io::stderr(),
            "warning: the context {context:?} is left on the server: {reason:?}"
        );
        lock(&self.left_behind).push(left);
    }

    pub(super) fn may_write_more(&self) -> Result<(), Trouble> {
        let standing = self.standing();
        // These use the same contexts in every trial, so what is left would pass for a later trial's memory.
        let most = if standing.is_disposable || standing.has_fixed_accounts {
            1
        } else {
            MOST_LEFT_BEHIND
        };
        if lock(&self.left_behind).len() < most {
            return Ok(());
        }
        Err(Trouble::new(
            Kind::Unusable,
            "nothing more is written, because earlier memories could not be erased",
        ))
    }
}

impl Caution for SharedServer {
    fn withheld(&self, id: &str) -> Option<&'static str> {
        cells::withheld(id, self.standing())
    }

    fn foreign_sightings(&self) -> usize {
        SIGHTINGS.get()
    }

    fn footprint(&self) -> Footprint {
        Footprint {
            foreign_texts: lock(&self.foreign_texts).len(),
            left_behind: lock(&self.left_behind).clone(),
        }
    }
}
