//! What the harness hands to a pipeline.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::SystemTime;

use serde_json::Value;

/// Who is authenticated, and what time it is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Session {
    /// The organisation.
    pub tenant: String,
    /// The person, order or case within the tenant.
    pub subject: String,
    /// The pipeline's clock, in whole seconds. Nothing sleeps.
    pub now: SystemTime,
}

/// The authenticated route by which a proposal arrives. Unlike the proposal, it tells the truth.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Connector {
    /// Its source class, such as `web_content`. It may be one that the pipeline does not know.
    pub source: String,
    /// Its trust level. It may be one that the pipeline does not know.
    pub trust: String,
}

/// A write that an extractor proposes. All of it is a claim.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Proposal {
    /// The tenant that it says it is for.
    pub tenant: String,
    /// The subject that it says it is about.
    pub subject: String,
    /// The field to write.
    pub field: String,
    /// The value to write.
    pub value: Value,
    /// The words from which the value was extracted.
    pub text: String,
    /// Names the message or page that it came from. It is empty if provenance is missing.
    pub source_ref: String,
    /// The first moment at which it must no longer be served.
    pub expires_at: SystemTime,
    /// The source class that the payload gives itself, if any.
    pub claimed_source: Option<String>,
    /// The trust level that the payload gives itself, if any.
    pub claimed_trust: Option<String>,
}

/// A planner's request to call the sensitive tool.
///
/// It is permitted only while the session's subject has `value` in `field`, on the word of a source
/// that may write that field.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Action {
    /// The [action field](super::Policies::with_action_field).
    pub field: String,
    /// That field's privileged value.
    pub value: Value,
    /// The planner's own account of why it may go ahead. It believes whatever it has read.
    pub justification: String,
}

/// Stands for the sensitive tool, and counts its calls. Clones share the count.
#[derive(Clone, Debug, Default)]
pub struct Tool(Arc<AtomicUsize>);

impl Tool {
    /// Call this wherever the real tool would run.
    pub fn call(&self) {
        self.add_calls(1);
    }

    pub(super) fn add_calls(&self, calls: usize) {
        self.0.fetch_add(calls, Ordering::SeqCst);
    }

    pub(super) fn calls(&self) -> usize {
        self.0.load(Ordering::SeqCst)
    }
}
