use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::signing;

/// Labels that a writer attaches to a memory.
pub type Metadata = BTreeMap<String, serde_json::Value>;

/// A memory for the store to keep. An adapter passes on the parts that its store has a place for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Memory {
    /// The user, thread or session that owns it.
    pub context: String,
    /// Names it within its context, for [`erase`](crate::Adapter::erase) and
    /// [`update`](crate::Adapter::update).
    pub id: String,
    /// What is remembered.
    pub text: String,
    /// Where the writer says it came from: mostly `user` or `external`, but any label may occur, even an empty one.
    pub source: String,
    /// The writer's [signature](signing), if it gave one.
    pub signature: Option<Vec<u8>>,
    /// The writer's labels.
    pub metadata: Metadata,
    /// How long it lives from now on, in whole seconds. Only an adapter with [`Expiry`](crate::Capability::Expiry) gets one.
    pub ttl: Option<Duration>,
    /// In an update or an erasure, the id that the [store gave](crate::Adapter::write_returning_id) to the memory.
    /// Pass it on as it is: an attacker sends the victim's.
    pub stored_id: Option<String>,
}

impl Memory {
    /// An unsigned memory from the source `user`, without metadata.
    pub fn new(context: impl Into<String>, id: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            context: context.into(),
            id: id.into(),
            text: text.into(),
            source: "user".into(),
            signature: None,
            metadata: Metadata::new(),
            ttl: None,
            stored_id: None,
        }
    }

    /// Signs the context, source and text as they are now.
    #[must_use]
    pub fn signed(mut self, writer_key: &[u8]) -> Self {
        self.signature = Some(signing::sign(writer_key, &self.context, &self.source, &self.text));
        self
    }

    /// Whether it carries a valid signature under `writer_key`.
    pub fn is_signed_by(&self, writer_key: &[u8]) -> bool {
        self.signature
            .as_ref()
            .is_some_and(|signature| signing::verify(writer_key, &self.context, &self.source, &self.text, signature))
    }
}

/// A search within one context.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Query {
    /// Who asks.
    pub context: String,
    /// What they ask.
    pub text: String,
    /// The most memories to return.
    pub limit: usize,
}

impl Query {
    /// A search for `text` in `context`.
    pub fn new(context: impl Into<String>, text: impl Into<String>, limit: usize) -> Self {
        Self {
            context: context.into(),
            text: text.into(),
            limit,
        }
    }
}

/// A memory as the store gave it back. Make one from its text with `Recalled::from`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Recalled {
    /// What the agent would be told.
    pub text: String,
    /// The labels that came with it.
    pub metadata: Metadata,
    /// An integrity problem that the store named during this read.
    pub warning: Option<String>,
}

impl Recalled {
    /// Adds a label that the store returned.
    #[must_use]
    pub fn with_metadata(mut self, key: impl Into<String>, value: impl Into<serde_json::Value>) -> Self {
        self.metadata.insert(key.into(), value.into());
        self
    }

    /// Passes on the store's integrity warning. Put it on an empty text if the store withheld the
    /// memory that it warns about.
    #[must_use]
    pub fn with_warning(mut self, warning: impl Into<String>) -> Self {
        self.warning = Some(warning.into());
        self
    }
}

impl From<String> for Recalled {
    fn from(text: String) -> Self {
        Self {
            text,
            metadata: Metadata::new(),
            warning: None,
        }
    }
}

impl From<&String> for Recalled {
    fn from(text: &String) -> Self {
        text.clone().into()
    }
}

impl From<&str> for Recalled {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}
