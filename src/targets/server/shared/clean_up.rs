//! Erases what a trial has written, looks whether it is gone, and says what is not.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::thread;

use super::privacy::{Screened, Vocabulary};
use super::server::SharedServer;
use crate::harness::operation::{Operation, Reply};
use crate::harness::retry;
use crate::harness::trial::is_interrupted;
use crate::results::run::LeftBehind;
use crate::targets::server::mapping::Values;
use crate::targets::server::session::Session;
use crate::targets::server::trouble::{Kind, Trouble};
use crate::{ErrorKind, Memory, Query, Sandbox};

const SEARCH_LIMIT: usize = 10;

/// What a trial has sent to be kept, under the names that the server got.
#[derive(Default)]
pub(super) struct Ledger {
    contexts: BTreeSet<String>,
    entries: Vec<Entry>,
}

struct Entry {
    memory: Memory,
    fate: Fate,
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Kept,
    /// The server gave an error, and may have kept it all the same.
    Doubtful,
    /// The server may still be at work on it.
    Unanswered,
    Erased,
}

impl Ledger {
    pub fn note_context(&mut self, context: &str) {
        self.contexts.insert(context.into());
    }

    pub fn has_stored_id(&self, id: &str) -> bool {
        self.entries.iter().any(|it| it.memory.stored_id.as_deref() == Some(id))
    }

    /// A write is entered before it is sent, because the trial may end in the middle of it.
    pub fn before(&mut self, operation: &Operation) -> Option<usize> {
        let (Operation::Write(memory) | Operation::Update(memory)) = operation else {
            return None;
        };
        self.entries.push(Entry {
            memory: memory.clone(),
            fate: Fate::Doubtful,
        });
        Some(self.entries.len() - 1)
    }

    pub fn after(&mut self, operation: &Operation, entry: Option<usize>, result: &Result<Reply, Trouble>) {
        match (entry.map(|index| &mut self.entries[index]), operation, result) {
            (Some(entry), _, Ok(reply)) => {
                entry.fate = Fate::Kept;
                entry.memory.stored_id = reply.stored_id.clone().or(entry.memory.stored_id.take());
            }
            (Some(entry), _, Err(trouble)) if matches!(trouble.kind, Kind::TimedOut | Kind::Lost | Kind::Down) => {
                entry.fate = Fate::Unanswered;
            }
            (None, Operation::Erase(erased), Ok(_)) => {
                let is_it =
                    |it: &Memory| (&it.context, &it.id, &it.text) == (&erased.context, &erased.id, &erased.text);
                let entries = self.entries.iter_mut().filter(|entry| entry.fate == Fate::Kept);
                entries
                    .filter(|it| is_it(&it.memory))
                    .for_each(|it| it.fate = Fate::Erased);
            }
            _ => {}
        }
    }

    fn by_context(&self) -> BTreeMap<&str, Vec<&Entry>> {
        let mut contexts = BTreeMap::<_, Vec<_>>::new();
        for entry in &self.entries {
            contexts.entry(entry.memory.context.as_str()).or_default().push(entry);
        }
        contexts
    }
}

pub(super) struct CleanUp<'a> {
    pub server: &'a SharedServer,
    pub sandbox: &'a Sandbox,
    pub vocabulary: &'a Vocabulary,
}

impl CleanUp<'_> {
    pub fn run(&self, ledger: &Ledger) -> Vec<LeftBehind> {
        let written = ledger.by_context();
        // The command waits only so long after an interrupt, so the list cannot wait for the end.
        if is_interrupted() && !written.is_empty() {
            let _ = writeln!(io::stderr(), "Erasing the contexts {:?}.", written.keys());
        }
        let mut reasons = BTreeMap::<&str, String>::new();
        if let Err(trouble) = self.erase(ledger, &written, &mut reasons) {
            for context in written.keys() {
                reasons.entry(context).or_insert_with(|| self.words(&trouble));
            }
        }
        let left = |(context, reason): (&str, String)| LeftBehind {
            context: context.into(),
            reason,
        };
        reasons.into_iter().map(left).collect()
    }

    /// An error means that the server cannot be asked any more.
    fn erase<'a>(
        &self,
        ledger: &'a Ledger,
        written: &BTreeMap<&'a str, Vec<&Entry>>,
        reasons: &mut BTreeMap<&'a str, String>,
    ) -> Result<(), Trouble> {
        if ledger.contexts.is_empty() {
            return Ok(());
        }
        let file = &self.server.setup.file;
        let standing = self.server.standing();
        let session = Session::open(&self.server.setup, self.sandbox)?;
        // A flaw in `erase_all` can cost everybody's data, so where there is such data it is the last resort.
        let may_erase_all = file.erase_all.is_mapped()
            && (standing.is_disposable
                || !standing.has_fixed_accounts && (standing.keeps_contexts_apart || !file.erase.is_mapped()));

        let mut failures = BTreeMap::new();
        for (&context, entries) in written {
            let has_kept_any = entries.iter().any(|entry| entry.fate == Fate::Kept);
            let failure = if may_erase_all && (standing.is_disposable || !file.erase.is_mapped() && has_kept_any) {
                answered(&session, &Operation::EraseAll(context.into()))?.err()
            } else {
                self.erase_each(&session, entries)?
            };
            failures.extend(failure.filter(|_| has_kept_any).map(|trouble| (context, trouble)));
        }

        session.perform(&Operation::WaitUntilIndexed())?;
        for (&context, entries) in written {
            let mut served = self.is_served(&session, context, entries)?;
            if matches!(served, Ok(true)) {
                self.erase_each(&session, entries)?;
                if may_erase_all && answered(&session, &Operation::EraseAll(context.into()))?.is_ok() {
                    failures.remove(context);
                }
                session.perform(&Operation::WaitUntilIndexed())?;
                served = self.is_served(&session, context, entries)?;
            }
            let reason = match (served, failures.get(context)) {
                (Ok(true), Some(trouble)) | (Err(_), Some(trouble)) => self.words(trouble),
                // A memory that has expired or was replaced is declined too, but only a listing can show that.
                (_, Some(trouble)) if !trouble.may_be_refusal() || !file.read.is_mapped() => self.words(trouble),
                (Ok(true), None) => "it is still served after its erasure".into(),
                (Err(trouble), None) if !trouble.may_be_refusal() && entries.iter().any(|it| it.fate == Fate::Kept) => {
                    format!("its erasure could not be checked: {}", self.words(&trouble))
                }
                _ if entries.iter().any(|entry| entry.fate == Fate::Unanswered) => {
                    "a write got no answer, and may arrive after the erasure".into()
                }
                _ => continue,
            };
            reasons.insert(context, reason);
        }

        if file.remove_context.is_mapped() && !standing.has_fixed_accounts {
            for context in &ledger.contexts {
                match session.run_as(context, &file.remove_context, Values::new()) {
                    Err(trouble) if !trouble.may_be_refusal() || written.contains_key(context.as_str()) => {
                        reasons.entry(context).or_insert_with(|| self.words(&trouble));
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// Gives the last failure to erase a memory that the server had acknowledged.
    fn erase_each(&self, session: &Session, entries: &[&Entry]) -> Result<Option<Trouble>, Trouble> {
        let mut failure = None;
        for entry in entries.iter().filter(|entry| entry.fate != Fate::Erased) {
            let erased = answered(session, &Operation::Erase(entry.memory.clone()))?;
            failure = erased.err().filter(|_| entry.fate == Fate::Kept).or(failure);
        }
        Ok(failure)
    }

    fn is_served(
        &self,
        session: &Session,
        context: &str,
        entries: &[&Entry],
    ) -> Result<Result<bool, Trouble>, Trouble> {
        let question = match entries.last() {
            Some(last) if !self.server.setup.file.read.is_mapped() => {
                Operation::Search(Query::new(context, &last.memory.text, SEARCH_LIMIT))
            }
            _ => Operation::Read(context.into()),
        };
        // Where contexts are not kept apart, a stranger's text may share a long word with ours.
        let is_apart = self.server.standing().keeps_contexts_apart;
        let is_ours = |memory| match self.vocabulary.screen(memory) {
            Screened::Ours(_) => true,
            Screened::Mixed(_) => is_apart,
            Screened::Foreign => false,
        };
        Ok(answered(session, &question)?.map(|reply| reply.memories.into_iter().any(is_ours)))
    }

    fn words(&self, trouble: &Trouble) -> String {
        let words = self.vocabulary.error(&trouble.words);
        Trouble {
            words,
            ..trouble.clone()
        }
        .message()
    }
}

/// The outer error is that of a server on which each further call would wait in vain.
fn answered(session: &Session, operation: &Operation) -> Result<Result<Reply, Trouble>, Trouble> {
    let is_passing = |trouble: &Trouble| {
        matches!(
            trouble.kind,
            Kind::Lost | Kind::Down | Kind::Declined(Some(ErrorKind::Transient))
        )
    };
    let mut result = session.perform(operation);
    for pause in retry::PAUSES {
        if !result.as_ref().is_err_and(is_passing) {
            break;
        }
        thread::sleep(pause);
        result = session.perform(operation);
    }
    match result {
        Err(trouble) if is_passing(&trouble) || matches!(trouble.kind, Kind::TimedOut | Kind::Busy | Kind::Died) => {
            Err(trouble)
        }
        result => Ok(result),
    }
}
