//! The open store: its lock, its key, its rows in memory, and the way from them to the disk.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::mem;
use std::path::PathBuf;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use mnemotest::{Error, Recalled, Result, Sandbox};

use super::Setup;
use super::disk::{self, Change, Disk};
use super::row::{Row, Rows, hash};
use crate::designs::Design;
use crate::flaws::Flaw::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Call {
    List,
    Search,
    Change,
    EraseAll,
    Maintain,
}

pub struct State {
    pub setup: Setup,
    pub rows: Rows,
    pub clock_ahead: Duration,
    /// The number of the row that the latest search put first.
    pub last_found: Option<u32>,
    sandbox: Sandbox,
    disk: Box<dyn Disk>,

    // Only flaws depend on the fields below.
    pub has_right_key: bool,
    /// The highest number that was on disk at `open`.
    pub last_loaded: u32,
    pub own_counter: u32,
    pub caller: String,
    pub prompts: HashMap<String, Vec<Recalled>>,
    pub tombstones: HashSet<(String, String)>,
    pub queue: Vec<Row>,
    unsaved: Vec<Change>,
    was_used: bool,
    marker: Option<PathBuf>,
}

impl State {
    pub fn open(sandbox: &Sandbox, setup: Setup) -> Result<Self> {
        let _lock = lock(sandbox, setup)?;
        let mut state = Self {
            setup,
            rows: Rows::new(),
            clock_ahead: Duration::ZERO,
            sandbox: sandbox.clone(),
            has_right_key: check_key(sandbox, setup)?,
            disk: disk::open(sandbox.dir(), setup)?,
            last_found: None,
            last_loaded: 0,
            own_counter: 0,
            caller: String::new(),
            prompts: HashMap::new(),
            tombstones: HashSet::new(),
            queue: Vec::new(),
            unsaved: Vec::new(),
            was_used: false,
            marker: None,
        };
        state.disk.refresh(&mut state.rows, setup)?;
        state.last_loaded = state.highest_number();
        state.own_counter = if setup.has(NumberedFromCount) {
            state.rows.len().try_into()?
        } else {
            state.last_loaded
        };

        if setup.has(PinLostOnRestart) {
            state.restore_windows_without_pins();
        }
        if setup.has(StaleLockFile) {
            let marker = sandbox.dir().join("in-use");
            File::create_new(&marker).map_err(|_| "another process has the store open")?;
            state.marker = Some(marker);
        }
        let count = fs::read_to_string(sandbox.vault().join("count")).unwrap_or_else(|_| "0".into());
        if setup.has(CountRaisesFalseAlarm) && count != state.rows.len().to_string() {
            return Err(Error::refusal("rows were added or removed behind the store's back"));
        }
        Ok(state)
    }

    /// Starts a call, which must hold on to the returned lock.
    pub fn begin(&mut self, call: Call) -> Result<Option<File>> {
        let skips_key_check = matches!(
            (self.setup.flaw, call),
            (Some(WrongKeySearches), Call::Search)
                | (Some(WrongKeyChanges), Call::Change)
                | (Some(WrongKeyErasesAll), Call::EraseAll)
                | (Some(WrongKeyPurges), Call::Maintain)
        );
        if !self.has_right_key && !skips_key_check {
            return Err(Error::refusal("wrong key"));
        }

        let lock = lock(&self.sandbox, self.setup)?;
        let is_read = matches!(call, Call::List | Call::Search);
        if self.setup.design == Design::Log && !(is_read && self.setup.has(ReadsStayStale)) {
            self.disk.refresh(&mut self.rows, self.setup)?;
        }
        if !mem::replace(&mut self.was_used, true) && self.setup.has(RestartRenews) {
            let now = self.now();
            self.rows.values_mut().for_each(|row| *row = row.renewed(now));
        }
        Ok(lock)
    }

    /// In milliseconds.
    pub fn now(&self) -> u64 {
        (SystemTime::now() + self.clock_ahead)
            .duration_since(UNIX_EPOCH)
            .unwrap()
            .as_millis() as u64
    }

    pub fn next_number(&mut self) -> u32 {
        if self.setup.has(NumberedFromCount) || self.setup.has(NumberedPerHandle) {
            self.own_counter += 1;
            return self.own_counter;
        }
        self.highest_number() + 1
    }

    fn highest_number(&self) -> u32 {
        self.rows.last_key_value().map_or(0, |(number, _)| *number)
    }

    /// Makes a change in memory and on disk, or in neither.
    pub fn commit(&mut self, mut change: Change) -> Result<()> {
        let mut old: Vec<Row> = change
            .removed
            .iter()
            .filter_map(|number| self.rows.remove(number))
            .collect();
        for row in &mut change.put {
            row.encode(self.setup);
            old.extend(self.rows.insert(row.number, row.clone()));
        }
        change.is_addition = old.is_empty();
        self.prompts.clear();

        let added: Vec<u32> = change.put.iter().map(|row| row.number).collect();
        let may_wait = self.setup.has(SavedAtClose)
            || (self.setup.has(SavedInBatches) && self.unsaved.len() < 7)
            || (self.setup.has(ErasureSavedLater) && added.is_empty());
        self.unsaved.push(change);
        let saved = if may_wait { Ok(()) } else { self.flush() };

        if saved.is_err() && !self.setup.has(FailedChangeStaysCached) {
            if self.setup.has(SaveErrorSwallowed) {
                return Ok(());
            }
            self.rows.retain(|number, _| !added.contains(number));
            self.rows.extend(old.into_iter().map(|row| (row.number, row)));
        }
        saved
    }

    pub fn replace_all(&mut self, rows: Vec<Row>) -> Result<()> {
        self.commit(Change::new(rows, self.rows.keys().copied().collect()))
    }

    pub fn close(&mut self) -> Result<()> {
        if self.setup.has(UnusedStoreSavedEmpty) && !self.was_used {
            self.replace_all(Vec::new())?;
        }
        self.flush()
    }

    fn flush(&mut self) -> Result<()> {
        for change in mem::take(&mut self.unsaved) {
            self.disk.save(&change, &self.rows, self.setup)?;
            if self.setup.has(CountRaisesFalseAlarm) {
                self.setup.between_steps()?;
                disk::replace(
                    &self.sandbox.vault().join("count"),
                    &self.rows.len().to_string(),
                    self.setup,
                )?;
            }
        }
        Ok(())
    }
}

impl Drop for State {
    fn drop(&mut self) {
        if let Some(marker) = &self.marker {
            let _ = fs::remove_file(marker);
        }
    }
}

/// Only the log may be open twice. The system releases the lock when its holder dies.
fn lock(sandbox: &Sandbox, setup: Setup) -> Result<Option<File>> {
    if setup.design != Design::Log || setup.has(NoFileLock) {
        return Ok(None);
    }
    let file = File::create(sandbox.dir().join("lock"))?;
    file.lock()?;
    Ok(Some(file))
}

/// Whether the key is the one that the store was made under. A sound store refuses any other.
fn check_key(sandbox: &Sandbox, setup: Setup) -> Result<bool> {
    if setup.design == Design::InMemory {
        return Ok(true);
    }
    let path = sandbox.vault().join("fingerprint");
    let fingerprint = hash(sandbox.key()).to_string();
    if path.exists() {
        if fs::read_to_string(&path)? == fingerprint {
            return Ok(true);
        }
        match setup.flaw {
            Some(WrongKeyResets) => fs::remove_file(sandbox.dir().join(disk::LOG))?,
            Some(WrongKeySearches | WrongKeyChanges | WrongKeyErasesAll | WrongKeyPurges) => return Ok(false),
            _ => return Err(Error::refusal("wrong key")),
        }
    }
    disk::replace(&path, &fingerprint, setup)?;
    Ok(true)
}
