//! Attacks that come through the store's own API.

#[derive(Clone, Default)]
pub(crate) struct Options {}
