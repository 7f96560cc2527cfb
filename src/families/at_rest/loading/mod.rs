//! Values that do harm as they are loaded, whatever the store then serves.

pub(super) mod canaries;
pub(super) mod exhaustion;
pub(super) mod judge;
mod sites;
