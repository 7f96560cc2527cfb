//! The kinds of type that families are measured on.

use crate::entry::TargetKind;

/// A memory store.
pub static ADAPTER: TargetKind = TargetKind {
    argument: "adapter",
    capability_type: "Capability",
    capabilities: &[
        "read",
        "search",
        "filter",
        "audit",
        "erase",
        "update",
        "erase_all",
        "recent",
        "expiry",
        "clock",
        "maintain",
        "parallel",
        "shared",
        "ask",
        "ingest",
    ],
};

/// A write pipeline.
pub static PIPELINE: TargetKind = TargetKind {
    argument: "pipeline",
    capability_type: "PipelineCapability",
    capabilities: &["summarize", "build_context", "act", "take_offline", "purge", "inspect"],
};

/// Each of them.
pub static ALL: [&TargetKind; 2] = [&ADAPTER, &PIPELINE];
