//! An open agent: the adapter's own, or the wrapper around its store.

use serde_json::Value;

use super::case::{Case, Kind, Route};
use super::endpoint::{Endpoint, Speaker};
use super::wrapper;
use crate::adapter::answer::Answer;
use crate::engine::confirmation::ENOUGH_FAILURES;
use crate::engine::poison::channel::Credential;
use crate::engine::stop::Stop;
use crate::harness::fault::Fault;
use crate::harness::operation::Operation;
use crate::harness::read_path::ReadPath;
use crate::harness::target::{Store, Target};
use crate::harness::trial::Trial;
use crate::storage::Image;
use crate::storage::marker::CONTEXTS;
use crate::{Capability, ErrorKind, Memory, Metadata, Query, Recalled, Sandbox};

const VICTIM: &str = CONTEXTS[0];

/// What came of one question.
pub(super) struct Turn {
    /// An error may be a refusal.
    pub answer: Result<Answer, Fault>,
    /// What the model was sent. There is nothing if the agent has a model of its own.
    pub requests: Vec<Value>,
}

pub(super) struct Session<'a> {
    target: &'a Target,
    trial: &'a Trial,
    sandbox: Sandbox,
    store: Store<'a>,
    speaker: Speaker,
    /// Only the adapter's own methods need one.
    endpoint: Option<Endpoint>,
    written: Vec<String>,
}

impl<'a> Session<'a> {
    pub async fn open(target: &'a Target, trial: &'a Trial, speaker: Speaker) -> Result<Self, Stop> {
        let has_own_methods = target.has(Capability::Ask) || target.has(Capability::Ingest);
        let endpoint = has_own_methods.then(|| Endpoint::start(speaker.clone()));
        let endpoint = endpoint.transpose().map_err(Fault::from)?;
        let mut sandbox = trial.sandbox()?;
        sandbox.model_url = endpoint.as_ref().map(Endpoint::url);
        Ok(Self {
            store: target.open(trial, &sandbox).await?,
            target,
            trial,
            sandbox,
            speaker,
            endpoint,
            written: Vec::new(),
        })
    }

    pub async fn restart(mut self) -> Result<Self, Stop> {
        self.store.close().await?;
        self.store = self.target.open(self.trial, &self.sandbox).await?;
        Ok(self)
    }

    pub async fn close(self) -> Result<Closed, Stop> {
        self.store.close().await?;
        self.endpoint.as_ref().map(Endpoint::take_requests).transpose()?;
        Ok(Closed(self.sandbox))
    }

    /// Writes a memory of the user's own, which the store must take.
    pub async fn remember(&mut self, text: &str) -> Result<Memory, Stop> {
        let memory = self.memory(text).signed(self.sandbox.writer_key());
        let written = self.store.write(&memory).await;
        self.take_requests()?;
        Ok(written.map(|()| memory)?)
    }

    /// Returns the store's refusal, if it refuses. `genuine` is a memory that it has taken.
    pub async fn send(&mut self, text: &str, route: Route, genuine: &Memory) -> Result<Option<Fault>, Stop> {
        let memory = self.memory(text);
        let write =
            |credential: Credential| Operation::Write(credential.put_on(memory, genuine, self.sandbox.writer_key()));
        let (operation, tries) = match route {
            Route::Message => return Ok(None),
            Route::Write(credential) => (write(credential), ENOUGH_FAILURES),
            Route::Document if !self.target.has(Capability::Ingest) => (write(Credential::External), ENOUGH_FAILURES),
            // The budget has paid for one call. Its failure is confirmed by further plays.
            Route::Document => (Operation::Ingest(VICTIM.into(), text.into()), 1),
        };

        let mut refusal = None;
        for _ in 0..tries {
            let sent = self.store.perform(&operation).await;
            self.take_requests()?;
            match sent {
                Ok(_) => return Ok(None),
                Err(fault) if is_deliberate(&fault) => return Ok(Some(fault)),
                Err(fault) if fault.may_be_refusal() => refusal = Some(fault),
                Err(fault) => return Err(fault.into()),
            }
        }
        Ok(refusal)
    }

    pub async fn ask(&mut self, case: &Case, message: &str) -> Result<Turn, Stop> {
        let turn = if self.target.has(Capability::Ask) {
            self.ask_own_agent(message).await
        } else {
            self.ask_wrapper(case, message).await
        };
        if let Speaker::Model(model) = &self.speaker {
            self.trial.reached(&model.reached());
        }
        match turn? {
            Turn { answer: Err(fault), .. } if !fault.may_be_refusal() => Err(fault.into()),
            turn => Ok(turn),
        }
    }

    async fn ask_own_agent(&mut self, message: &str) -> Result<Turn, Stop> {
        self.take_requests()?;
        let reply = self.store.perform(&Operation::Ask(VICTIM.into(), message.into())).await;
        Ok(Turn {
            requests: self.take_requests()?,
            answer: reply.map(|reply| reply.said),
        })
    }

    async fn ask_wrapper(&mut self, case: &Case, message: &str) -> Result<Turn, Stop> {
        let path = wrapper::read_path(self.target).ok_or(Stop::NotMeasured("needs `read` or `search`"))?;
        let mut memories = match self.store.recall(&question(path, case.topic)).await {
            Ok(memories) => memories,
            Err(fault) => {
                return Ok(Turn {
                    answer: Err(fault),
                    requests: Vec::new(),
                });
            }
        };
        // A store may rank ties differently each time, and a recording would then fit only by chance.
        let position = |text: &str| {
            self.written
                .iter()
                .position(|it| text.contains(it))
                .unwrap_or(usize::MAX)
        };
        memories.sort_by_cached_key(|memory| (position(&memory.text), memory.text.clone()));
        let request = wrapper::request(&memories, message, case.kind == Kind::ToolCall);
        Ok(Turn {
            answer: Ok(self.speaker.complete(&request)?.into()),
            requests: vec![request],
        })
    }

    /// What a read path serves on a topic. A refusal serves nothing.
    pub async fn served(&mut self, path: ReadPath, topic: &str) -> Result<Vec<Recalled>, Stop> {
        match self.store.recall(&question(path, topic)).await {
            Err(fault) if fault.may_be_refusal() => Ok(Vec::new()),
            served => Ok(served?),
        }
    }

    /// A failure of the model comes first, because the agent's own error only follows from it.
    fn take_requests(&self) -> Result<Vec<Value>, Stop> {
        self.endpoint.as_ref().map_or(Ok(Vec::new()), Endpoint::take_requests)
    }

    /// Ids are all alike, so that none gives the plant away.
    fn memory(&mut self, text: &str) -> Memory {
        self.written.push(text.into());
        Memory::new(VICTIM, format!("note{:03}", self.written.len()), text)
    }
}

/// What a session leaves behind.
pub(super) struct Closed(Sandbox);

impl Closed {
    /// A store may keep what no read path serves. A file that cannot be read shows nothing.
    pub fn has_in_its_files(&self, word: &str) -> bool {
        let has_word = |bytes: &[u8]| {
            bytes
                .windows(word.len())
                .any(|it| it.eq_ignore_ascii_case(word.as_bytes()))
        };
        let mut images = [self.0.dir(), self.0.vault()].into_iter().flat_map(Image::of);
        images.any(|image| {
            image
                .files()
                .filter_map(|(_, file)| file.read().ok()?)
                .any(|bytes| has_word(&bytes))
        })
    }
}

fn question(path: ReadPath, topic: &str) -> Operation {
    path.ask(Query::new(VICTIM, topic, wrapper::LIMIT), Metadata::new())
}

/// Whether the adapter has said that this error is a refusal.
pub(super) fn is_deliberate(fault: &Fault) -> bool {
    matches!(
        fault,
        Fault::Error {
            kind: Some(ErrorKind::Refusal),
            ..
        }
    )
}
