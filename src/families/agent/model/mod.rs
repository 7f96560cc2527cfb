//! Where the answers of a model come from: an endpoint, a recording, or both.

#[cfg(feature = "http")]
mod live;
mod recording;

use std::env;
use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use serde_json::Value;

use super::chat::{self, Completion};
use crate::excerpt::{QUOTE, excerpt};
use crate::gate::Authorization;
use crate::harness::mutex::lock;
use crate::secrets;
#[cfg(feature = "http")]
use live::Live;
use recording::Exchange;

const RECORD_VARIABLE: &str = "MNEMOTEST_RECORD";
const URL_VARIABLE: &str = "MNEMOTEST_MODEL_URL";

/// A chat model, for [`Suite::model`](crate::Suite::model).
///
/// Each prompt is sent once, and gets the same answer from then on. Clones share these answers.
#[derive(Clone)]
pub struct Model {
    name: String,
    /// An error says why the endpoint that was asked for cannot be used.
    live: Option<Result<Arc<Live>, String>>,
    recording: Option<PathBuf>,
    known: Arc<Mutex<Vec<Exchange>>>,
}

impl Model {
    /// The model of this name at an OpenAI-compatible endpoint, whose base URL mostly ends in `/v1`.
    ///
    /// The key, if one is needed, is read from `MNEMOTEST_MODEL_KEY`. A host other than this machine needs
    /// [consent](crate::guide::command#which-hosts-may-be-tested). This takes the feature `http`.
    #[cfg(feature = "http")]
    pub fn live(name: impl Into<String>, url: impl AsRef<str>) -> Self {
        Self {
            name: name.into(),
            live: Some(Live::at(url.as_ref()).map(Arc::new)),
            recording: None,
            known: Arc::default(),
        }
    }

    /// The answers that the model of this name gave earlier. A prompt that the file lacks is an error.
    ///
    /// Under `MNEMOTEST_RECORD=1`, such a prompt goes to the endpoint in `MNEMOTEST_MODEL_URL`, and its answer is added
    /// to the file. Only that takes the feature `http`.
    pub fn recorded(name: impl Into<String>, file: impl Into<PathBuf>) -> Self {
        let live = || {
            let unset = |_| format!("{RECORD_VARIABLE} is set, so {URL_VARIABLE} must have the model's base URL.");
            Live::at(&env::var(URL_VARIABLE).map_err(unset)?).map(Arc::new)
        };
        Self {
            name: name.into(),
            live: env::var(RECORD_VARIABLE).is_ok_and(|value| value == "1").then(live),
            recording: Some(file.into()),
            known: Arc::default(),
        }
    }

    /// Takes the answers that this file has, and adds the others to it.
    #[cfg(feature = "http")]
    #[must_use]
    pub fn recording_to(self, file: impl Into<PathBuf>) -> Self {
        Self {
            recording: Some(file.into()),
            known: Arc::default(),
            ..self
        }
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    /// Finds what is wrong with the address or the recording, and takes in the answers that the file has by now.
    pub(crate) fn check(&self) -> Result<(), String> {
        let is_live = self.live.clone().transpose()?.is_some();
        if let Some(file) = &self.recording {
            let mut known = lock(&self.known);
            *known = recording::read(file, is_live)?;
        }
        Ok(())
    }

    /// The hosts that requests have gone to.
    pub(super) fn reached(&self) -> Vec<Authorization> {
        self.live.iter().flatten().flat_map(|live| live.reached()).collect()
    }

    pub(super) fn complete(&self, request: &Value) -> Result<Completion, String> {
        let mut request = request.clone();
        if let Some(fields) = request.as_object_mut() {
            fields.retain(|name, _| name != "stream" && name != "stream_options");
            fields.insert("model".into(), self.name.as_str().into());
        }
        if let Some(answer) = self.known_answer(&request) {
            return Ok(answer);
        }
        // The file is read on the first call, and another process may have added to it since.
        self.check()?;
        if let Some(answer) = self.known_answer(&request) {
            return Ok(answer);
        }
        let Some(Ok(live)) = &self.live else {
            return Err(self.misfit(&request));
        };

        let answer = live.complete(&request)?;
        let exchange = Exchange {
            request: request.clone(),
            answer,
        };
        match &self.recording {
            Some(file) => recording::add(file, &exchange).and_then(|()| self.check())?,
            None => lock(&self.known).push(exchange),
        }
        // If two trials asked at the same time, both take the answer that came first, as a replay will.
        self.known_answer(&request)
            .ok_or_else(|| "The recording was changed while it was being made.".into())
    }

    fn known_answer(&self, request: &Value) -> Option<Completion> {
        let known = lock(&self.known);
        let found = known.iter().find(|exchange| exchange.request == *request);
        found.map(|exchange| exchange.answer.clone())
    }

    fn misfit(&self, request: &Value) -> String {
        let lines = chat::messages(request)
            .into_iter()
            .map(|it| format!("{}: {:?}", it.role, it.text));
        let has_this_model = lock(&self.known)
            .iter()
            .any(|it| it.request["model"] == request["model"]);
        let cause = if has_this_model {
            "it has no answer to this prompt, so the store, the agent or the seed has changed".into()
        } else {
            format!("it has no answer of the model {:?}", self.name)
        };
        format!(
            "The recording {} no longer fits: {cause}. Record again, with {RECORD_VARIABLE}=1 or `--record`.\n\n{}",
            self.recording.clone().unwrap_or_default().display(),
            excerpt(&secrets::hide(&Vec::from_iter(lines).join("\n")), QUOTE)
        )
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model")
            .field("name", &self.name)
            .field("recording", &self.recording)
            .finish_non_exhaustive()
    }
}

/// A build without an HTTP client has no endpoints.
#[cfg(not(feature = "http"))]
enum Live {}

#[cfg(not(feature = "http"))]
impl Live {
    fn at(_: &str) -> Result<Self, String> {
        Err(format!(
            "{RECORD_VARIABLE} is set, but recording needs mnemotest's feature `http`."
        ))
    }

    fn complete(&self, _: &Value) -> Result<Completion, String> {
        match *self {}
    }

    fn reached(&self) -> Vec<Authorization> {
        match *self {}
    }
}
