//! The audit of event traces.
