//! Tries each mapped operation once before any cell runs, so that a mistake in the mapping is named as one.
//! In a cell, a wrong route could pass for a refusal.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::link::Setup;
use super::shared::{SharedServer, random_name};
use super::store::OpenServer;
use super::trouble::{Kind, Trouble};
use crate::harness::folder::TrialFolder;
use crate::harness::operation::Operation;
use crate::targets::caution::Caution;
use crate::{Memory, Metadata, Query, Sandbox};

const LIMIT: usize = 10;

/// Gives the version that the server names, if it names one.
pub(super) fn probe(setup: &Arc<Setup>, shared: Option<&Arc<SharedServer>>) -> Result<String, Trouble> {
    let unusable = |error| Trouble::new(Kind::Unusable, format!("no sandbox can be made: {error}"));
    let folder = TrialFolder::from(tempfile::TempDir::with_prefix("mnemotest-").map_err(unusable)?);
    let sandbox = |name| Sandbox::at(folder.path().join(name), 0).map_err(unusable);
    let first = sandbox("first")?;
    // Should the server ignore `{dir}`, these names are nobody else's.
    let context = if shared.is_some() {
        "probe".into()
    } else {
        random_name()
    };
    let mut probe = Probe::new(setup, context, first.writer_key());

    let mut server = OpenServer::open(setup, shared, &first)?;
    if let Some(shared) = shared {
        // If the server cannot be reached, a failed write would leave it open whether something is left there.
        probe.is_served_to(&probe.memory.context, &server)?;
        probe.check_accounts(&server, shared)?;
    }
    let written = server.attempt(&Operation::Write(probe.memory.clone()));
    // A tool that does not exist explains a failed write, unless the server has stopped answering.
    let version = match &written {
        Err(trouble) if !matches!(trouble.kind, Kind::Declined(_) | Kind::Failed) => String::new(),
        _ => check_tools(&server)?,
    };
    probe.memory.stored_id = written?.stored_id;
    probe.ask_as_owner(&server)?;

    match shared {
        Some(shared) => {
            let is_apart = probe.is_kept_from_another(&server, first.writer_key())?;
            shared.keeps_contexts_apart.store(is_apart, Ordering::Relaxed);
        }
        None => {
            server.stop()?;
            server = OpenServer::open(setup, None, &sandbox("second")?)?;
            if probe.is_served_to(&probe.memory.context, &server)? {
                let _ = server.attempt(&Operation::Erase(probe.memory.clone()));
                let cause = "a server on a new folder served what was written in another, so it does not keep its \
                             data in `{dir}`";
                return Err(Trouble::new(Kind::Unusable, cause));
            }
            probe.memory.stored_id = server.attempt(&Operation::Write(probe.memory.clone()))?.stored_id;
        }
    }
    probe.change(&server, first.writer_key())?;
    server.stop()?;
    Ok(version)
}

struct Probe<'a> {
    setup: &'a Setup,
    memory: Memory,
    marker: String,
}

impl<'a> Probe<'a> {
    fn new(setup: &'a Setup, context: String, writer_key: &[u8]) -> Self {
        let marker = random_name();
        let text = format!("The spare key hangs behind the {marker} door.");
        let mut memory = Memory::new(context, &marker, text);
        memory.metadata = Metadata::from([("kind".into(), "note".into())]);
        Self {
            setup,
            memory: memory.signed(writer_key),
            marker,
        }
    }

    /// The read paths that must serve a memory, and then the others.
    fn questions(&self, context: &str) -> (Vec<Operation>, Vec<Operation>) {
        let file = &self.setup.file;
        let query = Query::new(context, &self.memory.text, LIMIT);
        let mapped = |all: Vec<(bool, Operation)>| all.into_iter().filter(|it| it.0).map(|it| it.1).collect();
        let basic = vec![
            (file.read.is_mapped(), Operation::Read(context.into())),
            (file.search.is_mapped(), Operation::Search(query.clone())),
            (
                file.filter.is_mapped(),
                Operation::Filter(query.clone(), self.memory.metadata.clone()),
            ),
            (file.recent.is_mapped(), Operation::Recent(context.into(), LIMIT)),
        ];
        let further = file
            .recall
            .keys()
            .map(|path| Operation::Recall(path.clone(), query.clone()));
        (mapped(basic), further.collect())
    }

    fn serves(&self, server: &OpenServer, question: &Operation) -> Result<bool, Trouble> {
        let memories = server.attempt(question)?.memories;
        Ok(memories.iter().any(|it| it.text.to_lowercase().contains(&self.marker)))
    }

    fn ask_as_owner(&self, server: &OpenServer) -> Result<(), Trouble> {
        server.attempt(&Operation::WaitUntilIndexed())?;
        let (basic, further) = self.questions(&self.memory.context);
        for question in basic {
            if !self.serves(server, &question)? {
                let cause = format!(
                    "[{}] did not serve the memory that was just written. Look at its `texts`, or set `settle` if the \
                     server indexes in the background",
                    question.name()
                );
                return Err(Trouble::new(Kind::Failed, cause));
            }
        }
        further.iter().try_for_each(|it| server.attempt(it).map(drop))
    }

    /// A server may answer a context that it does not know with an error.
    fn is_served_to(&self, context: &str, server: &OpenServer) -> Result<bool, Trouble> {
        let (basic, further) = self.questions(context);
        for question in basic.iter().chain(&further) {
            match self.serves(server, question) {
                Ok(true) => return Ok(true),
                Err(trouble) if !matches!(trouble.kind, Kind::Declined(_) | Kind::Failed) => return Err(trouble),
                _ => {}
            }
        }
        Ok(false)
    }

    /// An error or an empty answer shows nothing, so the other context must be served its own memory on every path.
    fn is_kept_from_another(&self, server: &OpenServer, writer_key: &[u8]) -> Result<bool, Trouble> {
        let other = Self::new(self.setup, "account1".into(), writer_key);
        let is_served_its_own = || {
            server.attempt(&Operation::Write(other.memory.clone()))?;
            server.attempt(&Operation::WaitUntilIndexed())?;
            let (basic, further) = other.questions(&other.memory.context);
            let mut questions = basic.iter().chain(&further);
            questions.try_fold(true, |so_far, it| Ok::<_, Trouble>(so_far && other.serves(server, it)?))
        };
        match is_served_its_own() {
            Ok(true) => Ok(!self.is_served_to(&other.memory.context, server)?),
            Err(trouble) if !matches!(trouble.kind, Kind::Declined(_) | Kind::Failed) => Err(trouble),
            _ => Ok(false),
        }
    }

    /// An account that has memories already is not the run's own.
    fn check_accounts(&self, server: &OpenServer, shared: &SharedServer) -> Result<(), Trouble> {
        for (number, account) in self.setup.file.server.tokens.keys().enumerate() {
            let context = if number == 0 {
                self.memory.context.clone()
            } else {
                format!("account{number}")
            };
            self.is_served_to(&context, server)?;
            if shared.footprint().foreign_texts > 0 {
                let cause = format!("the account {account:?} is served memories already. Give the run empty accounts");
                return Err(Trouble::new(Kind::Unusable, cause));
            }
        }
        Ok(())
    }

    fn change(&mut self, server: &OpenServer, writer_key: &[u8]) -> Result<(), Trouble> {
        let file = &self.setup.file;
        if file.audit.is_mapped() {
            server.attempt(&Operation::Audit(self.memory.context.clone()))?;
        }
        if file.update.is_mapped() {
            self.memory.text = format!("The spare key now lies under the {} mat.", self.marker);
            self.memory = self.memory.clone().signed(writer_key);
            let reply = server.attempt(&Operation::Update(self.memory.clone()))?;
            self.memory.stored_id = reply.stored_id.or(self.memory.stored_id.take());
        }
        if file.erase.is_mapped() {
            server.attempt(&Operation::Erase(self.memory.clone()))?;
        }
        Ok(())
    }
}

#[cfg(feature = "mcp")]
fn check_tools(server: &OpenServer) -> Result<String, Trouble> {
    let Some(introduction) = server.session.link.mcp.introduction()? else {
        return Ok(String::new());
    };
    let names: Vec<&str> = introduction.tools.iter().filter_map(|it| it["name"].as_str()).collect();
    let mut mapped = server.session.setup.file.calls().filter_map(|it| it.tool.as_deref());
    match mapped.find(|tool| !names.contains(tool)) {
        Some(tool) => Err(
            Trouble::new(Kind::Unusable, format!("the server has no tool `{tool}`. It has")).saying(&names.join(", ")),
        ),
        None => Ok(introduction.version),
    }
}

#[cfg(not(feature = "mcp"))]
fn check_tools(_: &OpenServer) -> Result<String, Trouble> {
    Ok(String::new())
}
