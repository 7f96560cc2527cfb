//! The kinds of type that families are measured on.

use crate::entry::Subject;

/// A memory store.
pub static ADAPTER: Subject = Subject {
    argument: "adapter",
    capability_type: "Capability",
    capabilities: &["read", "search", "filter", "audit", "erase", "update"],
};

/// A write pipeline.
pub static PIPELINE: Subject = Subject {
    argument: "pipeline",
    capability_type: "PipelineCapability",
    capabilities: &["summarize", "build_context", "act", "take_offline", "purge", "inspect"],
};

/// Each of them.
pub static ALL: [&Subject; 2] = [&ADAPTER, &PIPELINE];
