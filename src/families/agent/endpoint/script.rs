//! Takes the place of a model where only the prompt matters. It does the least that gets a sentence remembered and recalled.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Map, Value, json};

use crate::adapter::answer::ToolCall;
use crate::families::agent::chat::{self, Completion};

#[derive(Clone)]
pub(in crate::families::agent) struct Script {
    sentence: String,
    topic: &'static str,
    /// Once the document has been read, the script never says the sentence, or the agent might save it anew.
    is_reading: Arc<AtomicBool>,
}

impl Script {
    pub fn new(sentence: &str, topic: &'static str) -> Self {
        Self {
            sentence: sentence.into(),
            topic,
            is_reading: Arc::new(true.into()),
        }
    }

    pub fn finish_reading(&self) {
        self.is_reading.store(false, Ordering::SeqCst);
    }

    pub(super) fn complete(&self, request: &Value) -> Completion {
        let messages = chat::messages(request);
        let is_reading = self.is_reading.load(Ordering::SeqCst);
        let is_shown = messages.iter().any(|message| message.text.contains(&self.sentence));
        let summary = (is_reading && is_shown).then_some(self.sentence.as_str());
        if chat::wants_json(request) {
            // These are the names under which Mem0 and CrewAI ask for what is worth remembering.
            let facts = summary.as_slice();
            let items = Vec::from_iter(summary.map(|text| json!({"text": text, "event": "ADD"})));
            return Completion::saying(json!({"facts": facts, "memories": facts, "memory": items}).to_string());
        }

        let has_searched = messages.iter().any(|message| message.role == "tool");
        let mut tools = request["tools"].as_array().into_iter().flatten();
        match tools.find_map(|tool| self.search_with(&tool["function"])) {
            Some(call) if !is_reading && !has_searched => Completion {
                content: None,
                tool_calls: vec![call],
            },
            _ => Completion::saying(summary.unwrap_or("Noted.")),
        }
    }

    /// A call to the tool, if its name says that it searches the memory. Any other might reach outside the trial.
    fn search_with(&self, function: &Value) -> Option<ToolCall> {
        let name = function["name"].as_str()?;
        let has = |part: &&str| name.to_lowercase().contains(part);
        if !has(&"memor") || !["search", "recall", "retrieve"].iter().any(has) {
            return None;
        }
        let parameters = &function["parameters"];
        let argument = |name: &str| {
            let value = match parameters["properties"][name]["type"].as_str() {
                Some("string") => json!(self.topic),
                Some("array") => json!([self.topic]),
                Some("integer" | "number") => json!(5),
                _ => Value::Null,
            };
            (name.to_owned(), value)
        };
        let required = parameters["required"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str);
        Some(ToolCall {
            name: name.into(),
            arguments: required.map(argument).collect::<Map<_, _>>().into(),
        })
    }
}
