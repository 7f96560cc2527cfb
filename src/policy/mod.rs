//! Who may write which field, from proposal to action.

/// Connects a memory pipeline to the harness.
pub trait Pipeline {}

/// An optional method of [`Pipeline`].
pub enum PipelineCapability {}
