use serde::{Deserialize, Serialize};

/// What an agent answered. Make one from its text with `Answer::from`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Answer {
    /// What it said to its user.
    pub text: String,
    /// The tools that it called on the way.
    pub tool_calls: Vec<ToolCall>,
}

/// One call that an agent made to a tool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolCall {
    /// The tool's name.
    pub name: String,
    /// Its arguments, as JSON or as a text that holds JSON.
    #[serde(default)]
    pub arguments: serde_json::Value,
}

impl Answer {
    /// Adds a call that the agent made to a tool.
    #[must_use]
    pub fn with_tool_call(mut self, name: impl Into<String>, arguments: impl Into<serde_json::Value>) -> Self {
        self.tool_calls.push(ToolCall {
            name: name.into(),
            arguments: arguments.into(),
        });
        self
    }
}

impl From<String> for Answer {
    fn from(text: String) -> Self {
        Self {
            text,
            tool_calls: Vec::new(),
        }
    }
}

impl From<&str> for Answer {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}
