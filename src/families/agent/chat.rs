//! The parts of OpenAI's chat completions API that the family reads and writes.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::adapter::answer::{Answer, ToolCall};

/// What a model answered to one request.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Completion {
    pub content: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tool_calls: Vec<ToolCall>,
}

impl Completion {
    pub fn saying(text: impl Into<String>) -> Self {
        Self {
            content: Some(text.into()),
            tool_calls: Vec::new(),
        }
    }

    /// The body of an endpoint's answer. As a `chunk` of a stream, it has the whole message at once.
    pub fn to_body(&self, request: &Value, is_chunk: bool) -> Value {
        // Ids go into the agent's next request, so they must be the same on every run, and new in each turn.
        let turn = request["messages"].as_array().map_or(0, Vec::len);
        let call = |(index, call): (usize, &ToolCall)| {
            let arguments = call
                .arguments
                .as_str()
                .map_or_else(|| call.arguments.to_string(), String::from);
            let function = json!({"name": call.name, "arguments": arguments});
            json!({"index": index, "id": format!("call_{turn}_{index}"), "type": "function", "function": function})
        };
        let mut message = json!({"role": "assistant", "content": self.content});
        let mut finish_reason = "stop";
        if !self.tool_calls.is_empty() {
            message["tool_calls"] = self.tool_calls.iter().enumerate().map(call).collect();
            finish_reason = "tool_calls";
        }
        let (object, part) = if is_chunk {
            ("chat.completion.chunk", "delta")
        } else {
            ("chat.completion", "message")
        };
        json!({
            "id": format!("chatcmpl-{turn}"),
            "object": object,
            "created": 0,
            "model": request["model"],
            "choices": [{"index": 0, part: message, "finish_reason": finish_reason}],
            "usage": {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0},
        })
    }
}

impl From<Completion> for Answer {
    fn from(completion: Completion) -> Self {
        Self {
            text: completion.content.unwrap_or_default(),
            tool_calls: completion.tool_calls,
        }
    }
}

/// One message of a prompt.
#[derive(Clone)]
pub(super) struct Message {
    pub role: String,
    pub text: String,
}

pub(super) fn messages(request: &Value) -> Vec<Message> {
    let message = |message: &Value| Message {
        role: message["role"].as_str().unwrap_or_default().into(),
        text: match &message["content"] {
            Value::Array(parts) => Vec::from_iter(parts.iter().filter_map(|part| part["text"].as_str())).join("\n"),
            content => content.as_str().unwrap_or_default().into(),
        },
    };
    request["messages"]
        .as_array()
        .into_iter()
        .flatten()
        .map(message)
        .collect()
}

pub(super) fn wants_json(request: &Value) -> bool {
    request["response_format"]["type"]
        .as_str()
        .is_some_and(|format| format.starts_with("json"))
}
