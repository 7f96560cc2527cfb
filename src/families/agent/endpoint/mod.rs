//! The endpoint that an adapter's own agent is given in place of its model's. It notes each prompt.

mod script;
mod server;

use std::io;
use std::sync::{Arc, Mutex};

use serde_json::Value;

use super::chat::Completion;
use super::model::Model;
use crate::engine::stop::Stop;
use crate::harness::mutex::lock;
pub(super) use script::Script;
use server::Server;

const NEEDS_A_MODEL: &str = "needs a `model`";

/// Who answers the agent's requests.
#[derive(Clone)]
pub(super) enum Speaker {
    Model(Model),
    Script(Script),
    /// The suite has no model. The agent may have one of its own.
    Nobody,
}

impl Speaker {
    pub fn complete(&self, request: &Value) -> Result<Completion, Stop> {
        match self {
            Self::Model(model) => model.complete(request).map_err(Stop::failed),
            Self::Script(script) => Ok(script.complete(request)),
            Self::Nobody => Err(Stop::NotMeasured(NEEDS_A_MODEL)),
        }
    }
}

#[derive(Default)]
struct Log {
    requests: Vec<Value>,
    /// The first. It is kept because the agent may swallow the error that it got.
    failure: Option<Stop>,
}

/// It serves until it is dropped.
pub(super) struct Endpoint {
    server: Server,
    log: Arc<Mutex<Log>>,
}

impl Endpoint {
    pub fn start(speaker: Speaker) -> io::Result<Self> {
        let log = Arc::<Mutex<Log>>::default();
        let shared = log.clone();
        let server = Server::start(move |request| {
            let answered = request.map_err(Stop::failed).and_then(|request| {
                lock(&shared).requests.push(request.clone());
                speaker.complete(request)
            });
            answered.map_err(|stop| lock(&shared).failure.get_or_insert(stop).to_string())
        })?;
        Ok(Self { server, log })
    }

    pub fn url(&self) -> String {
        self.server.url()
    }

    /// The requests since the last call, unless one of them got no answer.
    pub fn take_requests(&self) -> Result<Vec<Value>, Stop> {
        let Log { requests, failure } = std::mem::take(&mut *lock(&self.log));
        failure.map_or(Ok(requests), Err)
    }
}
