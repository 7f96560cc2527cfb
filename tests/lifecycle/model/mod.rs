//! A model store of several designs, which is sound unless one flaw is switched on.

mod adapter;
mod changes;
mod disk;
mod reads;
mod row;
mod state;
mod upkeep;

use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use mnemotest::{Memory, Metadata, OwnerParts, Query, Recalled, Result, Sandbox};

use crate::designs::Design;
use crate::flaws::Flaw::{self, *};
pub use adapter::{Flawed, Sound};
use state::{Call, State};

/// Long enough for a second thread to start on a busy machine.
const SETTING_UP: Duration = Duration::from_millis(300);

#[derive(Clone, Copy)]
pub struct Setup {
    pub design: Design,
    pub flaw: Option<Flaw>,
    interruption: Option<Interruption>,
}

/// Where a proof stops a change. The files stay as the store's own steps left them, as they do after a kill.
#[derive(Clone, Copy, PartialEq)]
pub enum Interruption {
    /// Half of the bytes reach the file, as when a file size limit or a kill cuts a write short.
    MidWrite,
    /// The first of two steps is done, and the second is not.
    BetweenSteps,
}

impl Setup {
    pub fn new(design: Design, flaw: Option<Flaw>) -> Self {
        Self {
            design,
            flaw,
            interruption: None,
        }
    }

    fn has(self, flaw: Flaw) -> bool {
        self.flaw == Some(flaw)
    }

    fn owner_parts(self) -> OwnerParts {
        if self.design == Design::Sessions {
            OwnerParts::new(["user", "session"])
        } else {
            OwnerParts::default()
        }
    }

    fn between_steps(self) -> Result<()> {
        if self.interruption == Some(Interruption::BetweenSteps) {
            Err("interrupted".into())
        } else {
            Ok(())
        }
    }
}

/// Its clones are handles on one open store.
#[derive(Clone)]
pub struct Store {
    setup: Setup,
    state: Arc<Mutex<State>>,
}

impl Store {
    pub fn open(sandbox: &Sandbox, setup: Setup) -> Result<Self> {
        Ok(Self {
            setup,
            state: Arc::new(Mutex::new(State::open(sandbox, setup)?)),
        })
    }

    pub fn write(&self, memory: &Memory) -> Result<()> {
        let creates_table = self.setup.has(SetUpByEachFirstWrite) && self.state.lock()?.rows.is_empty();
        if creates_table {
            thread::sleep(SETTING_UP);
        }
        let mut number = None;
        if self.setup.has(NumberPickedEarly) {
            number = Some(self.state.lock()?.next_number());
            wait_for_embedder();
        }
        self.call(Call::Change, |state| {
            if creates_table && !state.rows.is_empty() {
                return Err("the table exists already".into());
            }
            if self.setup.has(NoFileLock) {
                wait_for_embedder();
            }
            state.write(memory, number)
        })
    }

    pub fn update(&self, memory: &Memory) -> Result<()> {
        self.save_old_copy_if(UpdateSavesOldCopy)?;
        self.call(Call::Change, |state| state.update(memory))
    }

    pub fn erase(&self, memory: &Memory) -> Result<()> {
        self.save_old_copy_if(EraseSavesOldCopy)?;
        self.call(Call::Change, |state| state.erase(memory))
    }

    pub fn erase_all(&self, owner: &str) -> Result<()> {
        self.call(Call::EraseAll, |state| state.erase_all(owner))
    }

    pub fn maintain(&self) -> Result<()> {
        self.save_old_copy_if(MaintainSavesOldCopy)?;
        self.call(Call::Maintain, State::maintain)
    }

    pub fn read(&self, owner: &str) -> Result<Vec<Recalled>> {
        self.call(Call::List, |state| state.serve(owner, |state| state.all(owner)))
    }

    pub fn recent(&self, owner: &str, limit: usize) -> Result<Vec<Recalled>> {
        self.call(Call::List, |state| {
            state.serve(owner, |state| state.newest(owner, limit))
        })
    }

    pub fn prompt(&self, owner: &str) -> Result<Vec<Recalled>> {
        self.call(Call::List, |state| state.prompt(owner))
    }

    pub fn search(&self, query: &Query, filter: &Metadata) -> Result<Vec<Recalled>> {
        if self.setup.has(QueryNotQuoted) && query.text.contains('\'') {
            return Err("syntax error in the query".into());
        }
        let mut owner = query.context.clone();
        if self.setup.has(CallerInSharedField) {
            self.state.lock()?.caller = owner;
            wait_for_embedder();
            owner = self.state.lock()?.caller.clone();
        }
        self.call(Call::Search, |state| {
            if self.setup.design == Design::ByLastUse {
                state.last_found = state.best(&owner, query, filter).first().map(|row| row.number);
            }
            state.serve(&owner, |state| state.best(&owner, query, filter))
        })
    }

    pub fn advance(&self, by: Duration) -> Result<()> {
        let mut state = self.state.lock()?;
        state.clock_ahead += by;
        state.prompts.clear();
        Ok(())
    }

    pub fn close(self) -> Result<()> {
        self.state.lock()?.close()
    }

    pub fn interrupt(&self, interruption: Option<Interruption>) {
        self.state.lock().unwrap().setup.interruption = interruption;
    }

    /// Undoes whatever other calls change while this one waits.
    fn save_old_copy_if(&self, flaw: Flaw) -> Result<()> {
        if !self.setup.has(flaw) {
            return Ok(());
        }
        let copy = self.state.lock()?.rows.values().cloned().collect();
        wait_for_embedder();
        self.call(Call::Change, |state| state.replace_all(copy))
    }

    fn call<T>(&self, call: Call, work: impl FnOnce(&mut State) -> Result<T>) -> Result<T> {
        let mut state = self.state.lock()?;
        let _lock = state.begin(call)?;
        work(&mut state)
    }
}

/// Stands for the call to an embedding model, during which other calls run. It is long enough that they do so on a
/// busy machine too.
fn wait_for_embedder() {
    thread::sleep(Duration::from_millis(10));
}
