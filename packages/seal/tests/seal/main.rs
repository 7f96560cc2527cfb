//! Tests of the crate alone. Those that run mnemotest on a sealed store are in the repository's `examples/seal`.

mod edits;
mod failures;
mod files;
mod migration;
mod properties;
mod support;
mod vectors;
