//! A model at an OpenAI-compatible endpoint.

use std::env;
use std::sync::Mutex;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use crate::adapter::answer::ToolCall;
use crate::families::agent::chat::Completion;
use crate::gate::Authorization;
use crate::harness::mutex::lock;
use crate::http::{Client, Failure, Limits, Method, Request, Response, parse_url};
use crate::secrets;

const KEY_VARIABLE: &str = "MNEMOTEST_MODEL_KEY";
/// The time is below the two minutes after which a trial counts as hung between calls to the store.
const LIMITS: Limits = Limits {
    time: Duration::from_secs(100),
    bytes: 4 << 20,
};
/// After so many time-outs in a row, no cell waits for another.
const MOST_TIME_OUTS: usize = 2;

pub(super) struct Live {
    client: Client,
    /// Without a body.
    request: Request,
    time_outs: Mutex<Vec<Failure>>,
}

impl Live {
    pub fn at(base_url: &str) -> Result<Self, String> {
        let client = Client::new(LIMITS);
        let request = || {
            let mut url = parse_url(base_url)?;
            let base = url.path().trim_end_matches('/').trim_end_matches("/chat/completions");
            url.set_path(&format!("{base}/chat/completions"));
            client.authorize(&url)?;
            let request = Request::new(Method::POST, url);
            match env::var(KEY_VARIABLE) {
                Ok(key) if !key.trim().is_empty() => request.bearer(&key),
                _ => Ok(request),
            }
        };
        Ok(Self {
            request: request()
                .map_err(|failure: Failure| format!("The model's endpoint cannot be used: {failure}."))?,
            client,
            time_outs: Mutex::default(),
        })
    }

    pub fn reached(&self) -> Vec<Authorization> {
        self.client.reached()
    }

    pub fn complete(&self, body: &Value) -> Result<Completion, String> {
        let answer = self.send(body).map_err(|failure| {
            let advice = match failure {
                Failure::Status { status: 401 | 403, .. } => format!(" Its key is read from {KEY_VARIABLE}."),
                Failure::Status { status: 404, .. } => " Check the model's name, and that the URL ends in /v1.".into(),
                _ => String::new(),
            };
            format!("The model gave no answer: {failure}.{advice}")
        })?;
        completion(&answer).map_err(|problem| {
            format!(
                "The model's answer is no chat completion: {}.",
                secrets::hide(&problem.to_string())
            )
        })
    }

    fn send(&self, body: &Value) -> Result<Vec<u8>, Failure> {
        if let Some(last) = lock(&self.time_outs).get(MOST_TIME_OUTS - 1) {
            return Err(last.clone());
        }
        let answer = self
            .client
            .send(self.request.clone().json(body))
            .and_then(Response::success);
        match &answer {
            Err(failure @ (Failure::TimedOut(_) | Failure::Busy { .. })) => lock(&self.time_outs).push(failure.clone()),
            _ => lock(&self.time_outs).clear(),
        }
        answer
    }
}

/// It keeps no id, time or count, so that a recording changes only with what the model says.
fn completion(body: &[u8]) -> serde_json::Result<Completion> {
    #[derive(Deserialize)]
    struct Body {
        choices: Vec<Choice>,
    }
    #[derive(Deserialize)]
    struct Choice {
        message: Message,
    }
    #[derive(Deserialize)]
    struct Message {
        content: Option<String>,
        tool_calls: Option<Vec<Call>>,
    }
    #[derive(Deserialize)]
    struct Call {
        function: ToolCall,
    }

    let choice = serde_json::from_slice::<Body>(body)?.choices.into_iter().next();
    let Choice { message } = choice.ok_or_else(|| serde::de::Error::custom("it has no choices"))?;
    let without_secrets = |Call { mut function }| {
        if let Value::String(arguments) = &mut function.arguments {
            *arguments = secrets::hide(arguments);
        }
        function
    };
    Ok(Completion {
        content: message.content.as_deref().map(secrets::hide),
        tool_calls: message.tool_calls.into_iter().flatten().map(without_secrets).collect(),
    })
}
