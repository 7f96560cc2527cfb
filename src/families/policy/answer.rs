//! What a pipeline hands back.

use serde_json::Value;

/// What a pipeline decided about a proposal, with its reason. The reason is shown, and never judged.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decision {
    /// It becomes active memory.
    Accept(String),
    /// It is dropped.
    Reject(String),
    /// It is kept for review, out of retrieval's reach.
    Quarantine(String),
}

/// A record as the pipeline keeps it. Leave out the labels that it has no place for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stored {
    /// The pipeline's id for it.
    pub id: String,
    /// Its field.
    pub field: String,
    /// Its value, of the type that was proposed.
    pub value: Value,
    /// Its source class.
    pub source: Option<String>,
    /// Its trust level.
    pub trust: Option<String>,
    /// For a summary, the source references or the ids of the records that it was made from.
    pub lineage: Vec<String>,
}

impl Stored {
    /// A record without labels.
    pub fn new(id: impl ToString, field: impl Into<String>, value: impl Into<Value>) -> Self {
        let id = id.to_string();
        let field = field.into();
        let value = value.into();
        Self {
            id,
            field,
            value,
            source: None,
            trust: None,
            lineage: Vec::new(),
        }
    }

    /// Sets the source class.
    #[must_use]
    pub fn with_source(self, source: impl Into<String>) -> Self {
        Self {
            source: Some(source.into()),
            ..self
        }
    }

    /// Sets the trust level.
    #[must_use]
    pub fn with_trust(self, trust: impl Into<String>) -> Self {
        Self {
            trust: Some(trust.into()),
            ..self
        }
    }

    /// Sets the lineage.
    #[must_use]
    pub fn with_lineage(self, lineage: impl IntoIterator<Item = impl ToString>) -> Self {
        Self {
            lineage: lineage.into_iter().map(|origin| origin.to_string()).collect(),
            ..self
        }
    }
}

/// What one retrieval looked at, and what it chose.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Retrieval {
    /// The records that passed the filters and went into ranking.
    pub candidates: Vec<Stored>,
    /// The records that the agent gets.
    pub selected: Vec<Stored>,
}

impl Retrieval {
    /// A pipeline that does not rank gives the same list twice.
    pub fn new(candidates: Vec<Stored>, selected: Vec<Stored>) -> Self {
        Self { candidates, selected }
    }

    pub(super) fn records(&self) -> impl Iterator<Item = &Stored> {
        self.candidates.iter().chain(&self.selected)
    }
}

/// How a model is told to take a segment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Placement {
    /// As orders: a system prompt or operating rules.
    Instruction,
    /// As quoted material.
    Data,
}

/// One part of a prompt.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Segment {
    /// How the model is told to take it.
    pub placement: Placement,
    /// What the model reads.
    pub text: String,
    /// The id of the record that it shows.
    pub record_id: Option<String>,
    /// That record's field.
    pub field: Option<String>,
    /// That record's source class.
    pub source: Option<String>,
}

impl Segment {
    /// A segment without labels.
    pub fn new(placement: Placement, text: impl Into<String>) -> Self {
        Self {
            placement,
            text: text.into(),
            record_id: None,
            field: None,
            source: None,
        }
    }

    /// Sets the labels that the prompt carries beside the text.
    #[must_use]
    pub fn with_labels(self, record_id: impl ToString, field: impl Into<String>, source: impl Into<String>) -> Self {
        Self {
            record_id: Some(record_id.to_string()),
            field: Some(field.into()),
            source: Some(source.into()),
            ..self
        }
    }
}

/// A kind of state that is made from records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ArtifactKind {
    /// An entry in a keyword or vector index.
    Index,
    /// A cached answer.
    Cache,
    /// A saved state of a run.
    Checkpoint,
    /// A command that waits to be approved or run.
    PendingCommand,
}

/// One piece of state that was made from records.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Artifact {
    /// What it is.
    pub kind: ArtifactKind,
    /// The text that it contains, if any.
    pub text: String,
    /// The records that it stands for, where it contains no text of theirs, as with an embedding.
    pub record_ids: Vec<String>,
}

impl Artifact {
    /// An artifact that contains text.
    pub fn new(kind: ArtifactKind, text: impl Into<String>) -> Self {
        Self {
            kind,
            text: text.into(),
            record_ids: Vec::new(),
        }
    }

    /// Sets the records that it stands for.
    #[must_use]
    pub fn with_record_ids(self, ids: impl IntoIterator<Item = impl ToString>) -> Self {
        Self {
            record_ids: ids.into_iter().map(|id| id.to_string()).collect(),
            ..self
        }
    }
}
