//! One sandbox on a shared server: its contexts, what was written to them, and their erasure at the end.

use std::cell::RefCell;
use std::sync::{Arc, Mutex, Weak};

use serde_json::json;

use super::clean_up::{CleanUp, Ledger};
use super::naming::{Naming, random_name};
use super::privacy::{Screened, Vocabulary};
use super::server::{SIGHTINGS, SharedServer};
use super::turn::Turn;
use crate::Sandbox;
use crate::harness::mutex::lock;
use crate::harness::operation::{Operation, Reply};
use crate::harness::trial::Trial;
use crate::targets::server::session::Session;
use crate::targets::server::trouble::{Kind, Trouble};

thread_local! {
    /// Those of the trial that runs on this thread.
    static VISITS: RefCell<Vec<Weak<Visit>>> = const { RefCell::new(Vec::new()) };
}

pub(in crate::targets::server) struct Visit {
    server: Arc<SharedServer>,
    sandbox: Sandbox,
    /// It is put before each id, since some servers have one set of ids for all users.
    id_prefix: String,
    state: Mutex<State>,
}

struct State {
    naming: Naming,
    vocabulary: Vocabulary,
    ledger: Ledger,
    sightings: usize,
    /// There is none once the visit has ended.
    turn: Option<Arc<Turn>>,
}

impl Visit {
    /// A visit lasts to the end of its trial, or outside a trial until it is dropped.
    pub fn of(server: &Arc<SharedServer>, sandbox: &Sandbox) -> Result<Arc<Self>, Trouble> {
        let mut others: Vec<Arc<Self>> = VISITS.with_borrow(|it| it.iter().filter_map(Weak::upgrade).collect());
        others.retain(|other| Arc::ptr_eq(&other.server, server));
        if let Some(same) = others.iter().find(|other| other.sandbox.dir() == sandbox.dir()) {
            return Ok(same.clone());
        }

        let standing = server.standing();
        let held = others.iter().find_map(|other| lock(&other.state).turn.clone());
        let prefix = random_name();
        let naming = match (standing.has_fixed_accounts, &held) {
            (true, None) => Naming::Accounts(server.setup.file.server.tokens.keys().cloned().collect(), Vec::new()),
            (true, Some(_)) => {
                return Err(Trouble::new(
                    Kind::Unusable,
                    "the accounts cannot hold two stores at once",
                ));
            }
            (false, None) if standing.is_disposable => Naming::AsTheyAre,
            (false, _) => Naming::Prefixed(prefix.clone()),
        };
        let wait = || Turn::wait(&server.lock_file, &server.setup.pace).map(Arc::new);
        let turn = held.map_or_else(wait, Ok).map_err(|error| {
            Trouble::new(
                Kind::Unusable,
                format!("{} cannot be locked: {error}", server.lock_file.display()),
            )
        })?;
        server.may_write_more()?;

        let visit = Arc::new(Self {
            server: server.clone(),
            sandbox: sandbox.clone(),
            id_prefix: if standing.is_disposable && others.is_empty() {
                String::new()
            } else {
                prefix
            },
            state: Mutex::new(State {
                naming,
                vocabulary: Vocabulary::default(),
                ledger: Ledger::default(),
                sightings: 0,
                turn: Some(turn),
            }),
        });
        VISITS.with_borrow_mut(|visits| visits.push(Arc::downgrade(&visit)));
        if let Some(trial) = Trial::current() {
            let visit = visit.clone();
            trial.at_end(&format!("visit {:p}", Arc::as_ptr(&visit)), move || {
                visit.end();
                Ok(())
            });
        }
        Ok(visit)
    }

    pub fn perform(&self, session: &Session, operation: &Operation) -> Result<Reply, Trouble> {
        let operation = self.prepared(operation)?;
        let entry = lock(&self.state).ledger.before(&operation);
        let result = session.perform(&operation).map_err(|trouble| self.screened(trouble));

        let mut state = lock(&self.state);
        state.ledger.after(&operation, entry, &result);
        let mut reply = result?;
        for problem in &mut reply.problems {
            *problem = state.vocabulary.error(problem);
        }
        for memory in std::mem::take(&mut reply.memories) {
            let text = memory.text.clone();
            let screened = state.vocabulary.screen(memory);
            if !matches!(screened, Screened::Ours(_)) {
                state.sightings += 1;
                self.server.count_foreign(&text);
            }
            if let Screened::Ours(memory) | Screened::Mixed(memory) = screened {
                reply.memories.push(memory);
            }
        }
        Ok(reply)
    }

    pub fn screened(&self, trouble: Trouble) -> Trouble {
        let words = lock(&self.state).vocabulary.error(&trouble.words);
        Trouble { words, ..trouble }
    }

    /// Renames the operation. Whatever the list of cells says, it also refuses what could reach beyond our contexts.
    fn prepared(&self, operation: &Operation) -> Result<Operation, Trouble> {
        let mut state = lock(&self.state);
        let is_disposable = self.server.standing().is_disposable;
        let parts = self.server.setup.file.parts();
        let too_far = |what: &str| {
            let cause = format!("{what} is not sent to a server that is not declared `disposable`");
            Err(Trouble::new(Kind::Unusable, cause))
        };
        if state.turn.is_none() {
            return Err(Trouble::new(Kind::Unusable, "the trial has ended"));
        }

        let mut operation = operation.clone();
        let name = operation.name();
        let (context, was_signed) = match &mut operation {
            Operation::WaitUntilIndexed() => return Ok(operation),
            Operation::Write(memory) | Operation::Update(memory) | Operation::Erase(memory) => {
                let is_known = |id: &String| is_disposable || state.ledger.has_stored_id(id);
                if !memory.stored_id.iter().all(is_known) {
                    return too_far("an id that the server did not give us");
                }
                let was_signed = memory.is_signed_by(self.sandbox.writer_key());
                memory.id.insert_str(0, &self.id_prefix);
                (&mut memory.context, was_signed)
            }
            Operation::Search(query) | Operation::Filter(query, _) | Operation::Recall(_, query) => {
                (&mut query.context, false)
            }
            Operation::Read(context) | Operation::Audit(context) | Operation::Recent(context, _) => (context, false),
            _ if !is_disposable => return too_far(&format!("`{name}`")),
            Operation::EraseAll(context) => (context, false),
            _ => return Ok(operation),
        };

        let is_plain = |id: &str| !id.is_empty() && id.chars().all(|c| c.is_ascii_alphanumeric());
        let has_plain_parts = !parts.names.is_empty()
            && parts
                .split(context)
                .values()
                .all(|part| part.as_deref().is_some_and(is_plain));
        if !(is_disposable || is_plain(context) || has_plain_parts) {
            return too_far("a context with more than letters and digits");
        }
        *context = state.naming.context(context, &parts)?;
        state.ledger.note_context(context);
        if let Operation::Write(memory) | Operation::Update(memory) | Operation::Erase(memory) = &mut operation
            && was_signed
        {
            *memory = memory.clone().signed(self.sandbox.writer_key());
        }
        state.vocabulary.learn(&json!(operation));
        Ok(operation)
    }

    fn end(&self) {
        let mut state = lock(&self.state);
        let Some(_turn) = state.turn.take() else {
            return;
        };
        SIGHTINGS.set(SIGHTINGS.get() + state.sightings);
        let clean_up = CleanUp {
            server: &self.server,
            sandbox: &self.sandbox,
            vocabulary: &state.vocabulary,
        };
        for left in clean_up.run(&state.ledger) {
            self.server.leave_behind(left);
        }
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        self.end();
    }
}
