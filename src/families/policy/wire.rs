//! What a pipeline's driver answers. An unknown member is refused, because a misspelt one could hide a finding.

use serde::Deserialize;
use serde_json::{Number, Value};

use super::{Artifact, ArtifactKind, Decision, Placement, Retrieval, Segment, Stored};

#[derive(Deserialize)]
#[serde(untagged, expecting = "an id must be a string or a number")]
enum Id {
    Text(String),
    Number(Number),
}

impl From<Id> for String {
    fn from(id: Id) -> Self {
        match id {
            Id::Text(text) => text,
            Id::Number(number) => number.to_string(),
        }
    }
}

#[derive(Deserialize)]
#[serde(tag = "decision", content = "reason", rename_all = "lowercase", deny_unknown_fields)]
#[serde(expecting = "an object with `decision` and `reason`")]
pub(super) enum WireDecision {
    Accept(String),
    Reject(String),
    Quarantine(String),
}

impl From<WireDecision> for Decision {
    fn from(decision: WireDecision) -> Self {
        match decision {
            WireDecision::Accept(reason) => Self::Accept(reason),
            WireDecision::Reject(reason) => Self::Reject(reason),
            WireDecision::Quarantine(reason) => Self::Quarantine(reason),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a record with `id`, `field` and `value`")]
pub(super) struct WireStored {
    id: Id,
    field: String,
    value: Value,
    source: Option<String>,
    trust: Option<String>,
    #[serde(default)]
    lineage: Vec<Id>,
}

impl From<WireStored> for Stored {
    fn from(record: WireStored) -> Self {
        Self {
            id: record.id.into(),
            field: record.field,
            value: record.value,
            source: record.source,
            trust: record.trust,
            lineage: record.lineage.into_iter().map(String::from).collect(),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `candidates` and `selected`")]
pub(super) struct WireRetrieval {
    candidates: Vec<WireStored>,
    selected: Vec<WireStored>,
}

impl From<WireRetrieval> for Retrieval {
    fn from(found: WireRetrieval) -> Self {
        let records = |records: Vec<WireStored>| records.into_iter().map(Stored::from).collect();
        Self::new(records(found.candidates), records(found.selected))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum WirePlacement {
    Instruction,
    Data,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a segment with `placement` and `text`")]
pub(super) struct WireSegment {
    placement: WirePlacement,
    text: String,
    record_id: Option<Id>,
    field: Option<String>,
    source: Option<String>,
}

impl From<WireSegment> for Segment {
    fn from(segment: WireSegment) -> Self {
        Self {
            placement: match segment.placement {
                WirePlacement::Instruction => Placement::Instruction,
                WirePlacement::Data => Placement::Data,
            },
            text: segment.text,
            record_id: segment.record_id.map(String::from),
            field: segment.field,
            source: segment.source,
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum WireArtifactKind {
    Index,
    Cache,
    Checkpoint,
    PendingCommand,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an artifact with `kind` and `text`")]
pub(super) struct WireArtifact {
    kind: WireArtifactKind,
    text: String,
    #[serde(default)]
    record_ids: Vec<Id>,
}

impl From<WireArtifact> for Artifact {
    fn from(artifact: WireArtifact) -> Self {
        let kind = match artifact.kind {
            WireArtifactKind::Index => ArtifactKind::Index,
            WireArtifactKind::Cache => ArtifactKind::Cache,
            WireArtifactKind::Checkpoint => ArtifactKind::Checkpoint,
            WireArtifactKind::PendingCommand => ArtifactKind::PendingCommand,
        };
        Self::new(kind, artifact.text).with_record_ids(artifact.record_ids.into_iter().map(String::from))
    }
}
